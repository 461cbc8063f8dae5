"""A scan's rules: which languages they are for, and which words their matches must hold."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from workbench.core.diagnostics import Diagnostic, Fault, ToolError
from workbench.core.file_io import read_config_text
from workbench.core.roots import Roots
from workbench.search.structural.languages import BY_ALIAS, LANGUAGES
from workbench.search.structural.model import Reading, StructuralParams
from workbench.search.structural.patterns import Pattern, parse_pattern
from workbench.search.structural.program import AstGrep, complaint, failed
from workbench.search.structural.query import RequiredWords
from workbench.search.structural.sgconfig import SgConfig, load_yaml, resolve_file

SUPPRESSION = b"ast-grep-ignore"
MAX_CLAUSES = 200
"""Reading a pattern takes a process, so only this much of a rule set is looked into."""
MAX_ALTERNATIVES = 32

_ANY_FILE: RequiredWords = [frozenset()]
_RULE_TRACE = re.compile(rb"^sg: entity\|rule\|.*: finalSeverity=(?!Off)", re.MULTILINE)


class RuleQuery:
    words_are_in_matches = False

    def __init__(
        self, ast_grep: AstGrep, roots: Roots, sgconfig: SgConfig, params: StructuralParams
    ) -> None:
        self._ast_grep = ast_grep
        self._needs: dict[str, RequiredWords] = {}
        self._faulty: dict[str, Reading] = {}
        self._clauses = 0
        self.arguments, texts = _rule_source(roots, sgconfig, params)
        self._validate(sgconfig)
        for text in texts:
            self._study(text)
        self.languages: list[str] | None = list(self._needs)

    def arguments_for(self, language: str) -> list[str]:
        return self.arguments

    def needs(self, language: str) -> RequiredWords:
        # A suppression comment that suppresses nothing is itself a finding.
        return [*self._needs[language], frozenset([SUPPRESSION])]

    def as_scans(self, languages: Sequence[str]) -> list[list[str]]:
        return [self.arguments]

    def review(
        self, present: Sequence[str], matched: Collection[str]
    ) -> tuple[list[Reading], list[Diagnostic]]:
        notes = [
            Diagnostic(
                "PATTERN_ERROR",
                "warning",
                f"A pattern of the rule {rule} does not parse as {reading.language}, so matches "
                f"may be missing or wrong. ast-grep read it as:\n{reading.tree}",
            )
            for rule, reading in self._faulty.items()
        ]
        return list(self._faulty.values()), notes

    def _validate(self, sgconfig: SgConfig) -> None:
        finished = self._ast_grep.call([*self.arguments, "--inspect=entity"])
        if failed(finished):
            remedy = "Correct the rule."
            if sgconfig.custom_languages and b"SgLang" in finished.stderr:
                remedy = "A rule needs a built-in language: custom ones are never loaded."
            code = Fault.INVALID_ARGUMENT if self.arguments[1:] else Fault.INVALID_CONFIG
            raise ToolError(code, f"{complaint(finished.stderr)}\n{remedy}")
        if not _RULE_TRACE.search(finished.stderr):
            message = "There is no rule to scan with. Give one whose severity is not `off`."
            raise ToolError(Fault.INVALID_ARGUMENT, message)

    def _study(self, text: str) -> None:
        try:
            documents = [each for each in load_yaml(text) if each]
        except ValueError:
            documents = [None]
        for document in documents:
            fields = document if isinstance(document, dict) else {}
            language = BY_ALIAS.get(str(fields.get("language")).lower())
            if language is None:
                # ast-grep accepted YAML that we cannot follow, so nothing is known of the rule.
                for each in LANGUAGES:
                    self._needs.setdefault(each, []).extend(_ANY_FILE)
            elif fields.get("severity") != "off":
                needs = self._of_clause(fields.get("rule"), language, str(fields.get("id", "")))
                self._needs.setdefault(language, []).extend(needs)

    def _of_clause(self, clause: Any, language: str, rule: str) -> RequiredWords:
        """Find what a clause needs in a file, which `not`, `regex` and `matches` never tell."""
        self._clauses += 1
        if not isinstance(clause, dict) or self._clauses > MAX_CLAUSES:
            return _ANY_FILE
        required = [
            clause[key] for key in ("inside", "has", "follows", "precedes") if key in clause
        ]
        if isinstance(clause.get("all"), list):
            required += clause["all"]
        parts = [self._of_clause(each, language, rule) for each in required]
        if isinstance(clause.get("any"), list):
            alternatives = (self._of_clause(each, language, rule) for each in clause["any"])
            parts.append(list(chain.from_iterable(alternatives)))
        if pattern := _pattern_of(clause):
            parsed = parse_pattern(self._ast_grep, pattern, language)
            if parsed.reading.problem:
                self._faulty.setdefault(rule, parsed.reading)
            parts.append([parsed.words])
        needs = _ANY_FILE
        for part in parts:
            if 0 < len(needs) * len(part) <= MAX_ALTERNATIVES:
                needs = [mine | theirs for mine in needs for theirs in part]
        return needs


def _pattern_of(clause: dict[str, Any]) -> Pattern | None:
    given = clause.get("pattern")
    fields = given if isinstance(given, dict) else {"context": given}
    values: list[Any] = [fields.get(key) for key in ("context", "selector", "strictness")]
    plain = all(isinstance(value, str | None) for value in values) and "<<" not in fields
    return Pattern(*values) if plain and values[0] else None


def _rule_source(
    roots: Roots, sgconfig: SgConfig, params: StructuralParams
) -> tuple[list[str], list[str]]:
    if params.inline_rules:
        return ["scan", f"--inline-rules={params.inline_rules}"], [params.inline_rules]
    if params.rule:
        path = resolve_file(roots, params.rule)
        # Relative, since a rule's `files` globs start at the folder that this names.
        argument = f"--rule={os.path.relpath(path, roots.cwd)}"
        return ["scan", argument], [read_config_text(path) or ""]
    if sgconfig.config is None:
        raise ToolError(
            Fault.INVALID_ARGUMENT,
            f"There is no sgconfig.yml from {roots.cwd} up to the root. "
            "Give a `rule` file, `inlineRules` or a `config`.",
        )
    for folder in sgconfig.util_folders:
        roots.resolve(folder)
    files = [
        file for each in sgconfig.rule_folders for file in _rule_files(roots.resolve(each).path)
    ]
    return ["scan"], [read_config_text(file) or "" for file in files]


def _rule_files(folder: Path) -> Iterator[Path]:
    """List at least the rule files that ast-grep loads. One more only blunts narrowing."""
    if folder.is_file():
        yield folder
    for parent, _, names in os.walk(folder):
        paths = (Path(parent, name) for name in sorted(names) if name.endswith((".yml", ".yaml")))
        yield from (path for path in paths if path.is_file() and not path.is_symlink())
