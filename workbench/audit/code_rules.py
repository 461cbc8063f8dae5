"""The rules on added code, and where they match in the files of a change.

Each language's `added_code.yml` has `rules` and `marks`, and `terms` that those share. A mark is an
ast-grep rule that raises nothing itself: `test code` in a source file, a `check` that can fail a
test, a claim of mere `existence` or `definedness`, an error that is `checked`, and the name
of a function that does some `work`.
"""

import json
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import msgspec
from tree_sitter import Node

from workbench import languages
from workbench.audit.model import AuditCode, ChangedFile, decoded, module_of
from workbench.audit.tables import values_in
from workbench.core.diagnostics import Fault, ToolError
from workbench.core.tool import Context
from workbench.files import cache
from workbench.files.digests import digest_of
from workbench.languages.facts import Definition
from workbench.languages.parser import shared_parse
from workbench.languages.sides import is_test_side
from workbench.languages.suites import tokens_of
from workbench.languages.table import language_of
from workbench.languages.unchanged import without_unchanged_bodies
from workbench.search.structural import program

MAX_SECONDS = 60
MAX_LINE_BYTES = 5000

DIALECTS = {
    "python": ("python", "py"),
    "javascript": ("javascript", "tsx"),
    "typescript": ("javascript", "ts"),
    "tsx": ("javascript", "tsx"),
    "go": ("go", "go"),
    "rust": ("rust", "rs"),
}
"""The folder of each language's rules, and what ast-grep reads its files as."""

GENERATED = re.compile(rb"(?i)@generated\b|\b(?:do not edit|auto-?generated)\b")
_NOT_WRITTEN_HERE = re.compile(r"(?:^|/)(?:vendor|_vendor|third_party|node_modules|dist)/|\.pyi$")

Condition = Literal[
    "always",
    "in the product",
    "paired in a test",
    "not overridden",
    "around older code",
    "checked before",
    "worked before",
    "unknown package",
]


class CodeRule(msgspec.Struct, frozen=True, eq=False):
    code: AuditCode
    says: str
    """Words that follow the name of the function, or the words that matched."""
    rule: dict[str, Any]
    """For ast-grep. It binds `$KEY` and `$VALUE` where its condition needs them."""
    example: str
    counter: str
    before: str = ""
    """What the file held before the example and the counter-example."""
    when: Condition = "always"
    """What must hold beyond the file's syntax."""


class RuleFile(msgspec.Struct):
    rules: list[CodeRule]
    marks: dict[str, dict[str, Any]]


class Version(msgspec.Struct, eq=False, dict=True):
    """One file before or after the change, with what matched in it."""

    file: ChangedFile
    text: bytes
    language: str
    matches: list["Match"] = []
    marks: dict[str, list["Mark"]] = {}

    @cached_property
    def is_test_side(self) -> bool:
        return is_test_side(self.file.relative, lambda: self.text)

    @cached_property
    def lines(self) -> list[bytes]:
        return [*self.text.split(b"\n"), b""]

    @cached_property
    def test_lines(self) -> set[int]:
        return {line for each in self.marks.get("test code", ()) for line in each.lines}

    @cached_property
    def root(self) -> Node:
        return shared_parse(self.language, self.text).root_node

    @cached_property
    def constants(self) -> dict[str, Node]:
        """The names that stand for one word or number throughout the file."""
        return {name: each for name, each in values_in(self.root) if len(tokens_of(each)) == 1}

    @cached_property
    def definitions(self) -> Sequence[Definition]:
        return module_of(re.sub(r"\.(vue|svelte)$", ".ts", self.file.path), self.text).definitions


class Mark(msgspec.Struct, eq=False, dict=True):
    version: Version
    lines: range
    text: str
    bound: dict[str, tuple[int, int]]
    """The bytes of each variable of the rule."""

    def text_of(self, variable: str) -> str:
        return self.version.text[slice(*self.bound.get(variable, (0, 0)))].decode()

    @cached_property
    def owner(self) -> Definition | None:
        """The innermost definition around it, local variables aside."""
        around = (
            each
            for each in reversed(self.version.definitions)
            if each.line <= self.lines.start <= each.end_line
        )
        return next((e for e in around if not e.is_local or e.kind == "function"), None)

    @property
    def owner_name(self) -> str:
        return self.owner.qualified_name if self.owner else ""


class Match(Mark, eq=False):
    rule: CodeRule


def rules_in(folder: str, cached_for: Path | None = None) -> RuleFile:
    """A language's rules. A project's cache spares each stop the reading of YAML."""
    text = Path(languages.__file__).with_name(folder).joinpath("added_code.yml").read_bytes()
    name, key = f"rules-{folder}", digest_of(text)
    if cached_for and (known := cache.load(cached_for, name, RuleFile).get(key)):
        return known
    import yaml

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    rules = msgspec.convert(yaml.load(text, loader), RuleFile)
    if cached_for:
        cache.save(cached_for, name, {key: rules})
    return rules


def scanned(
    context: Context, files: Sequence[ChangedFile], *, whole: bool
) -> tuple[list[Version], list[Version]]:
    """The sources before and after, from one run of ast-grep with their languages' rules.

    Unless they are wanted `whole`, nothing matches in the functions that no edit came near.
    """
    after = list(_versions([(file, file.after) for file in files]))
    before = list(_versions([(file, file.before) for file in files])) if after else []
    texts = {version: version.text for version in (*before, *after)}
    earlier = {} if whole else {version.file.path: version for version in before}
    for new in after:
        if old := earlier.get(new.file.path):
            texts[old], texts[new] = without_unchanged_bodies(new.language, old.text, new.text)
    if after:
        with tempfile.TemporaryDirectory() as scratch:
            _scan(context, texts, Path(scratch))
    return before, after


def _versions(contents: list[tuple[ChangedFile, bytes | None]]) -> Iterator[Version]:
    for file, content in contents:
        language, text = language_of(file.path), decoded(content).encode()
        name = language.name if language else ""
        if name in ("vue", "svelte"):
            from workbench.languages.javascript.components import scripts_of

            name, text = "typescript", scripts_of(text)
        if not (text and name in DIALECTS):
            continue
        is_minified = max(map(len, text.split(b"\n"))) > MAX_LINE_BYTES
        is_foreign = _NOT_WRITTEN_HERE.search(file.relative) or GENERATED.search(text[:1000])
        if not (is_minified or is_foreign):
            yield Version(file, text, name)


def _scan(context: Context, texts: Mapping[Version, bytes], scratch: Path) -> None:
    versions = list(texts)
    (sources := scratch / "sources").mkdir()
    for number, version in enumerate(versions):
        # ast-grep would obey a comment that tells it to look away.
        text = texts[version].replace(b"ast-grep-ignore", b"ast_grep_ignore")
        (sources / f"{number}.{DIALECTS[version.language][1]}").write_bytes(text)
    meanings: list[CodeRule | str] = []
    documents: list[dict[str, Any]] = []
    for folder, dialect in {DIALECTS[version.language] for version in versions}:
        table = rules_in(folder, context.roots.project)
        meanings += [*table.marks, *table.rules]
        for rule in (*table.marks.values(), *(each.rule for each in table.rules)):
            documents.append({"id": str(len(documents)), "language": dialect, "rule": rule})
    (rules := scratch / "rules.yml").write_text("\n---\n".join(map(json.dumps, documents)))

    def note(lines: Sequence[bytes]) -> None:
        for found in map(json.loads, lines):
            version = versions[int(Path(found["file"]).stem)]
            meaning = meanings[int(found["ruleId"])]
            start, end = (found["range"][side]["line"] + 1 for side in ("start", "end"))
            variables = found.get("metaVariables", {}).get("single", {})
            spans = {name: each["range"]["byteOffset"] for name, each in variables.items()}
            bound = {name: (span["start"], span["end"]) for name, span in spans.items()}
            place = version, range(start, end + 1), found["text"], bound
            if isinstance(meaning, str):
                version.marks.setdefault(meaning, []).append(Mark(*place))
            else:
                version.matches.append(Match(*place, meaning))

    unignored = (f"--no-ignore={each}" for each in ("hidden", "parent", "global", "vcs"))
    arguments = ["scan", f"--rule={rules}", "--json=stream", *unignored]
    try:
        ast_grep = program.AstGrep(context, None, MAX_SECONDS)
        finished = ast_grep.call(arguments, [str(sources)], on_lines=note)
    except program.OutOfTimeError:
        raise ToolError(Fault.TIMEOUT, f"ast-grep took over {MAX_SECONDS} s.") from None
    if program.failed(finished):
        raise ToolError(Fault.TOOL_UNAVAILABLE, program.complaint(finished.stderr))
