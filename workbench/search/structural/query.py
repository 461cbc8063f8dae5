"""What to look for: a pattern or node kind, or a set of rules."""

from collections.abc import Collection, Sequence
from typing import Protocol

import msgspec
from msgspec.structs import astuple

from workbench.core.diagnostics import Diagnostic, Fault
from workbench.search.structural.languages import LENIENT, PROSE, language_named
from workbench.search.structural.model import Reading, StructuralParams
from workbench.search.structural.patterns import ParsedPattern, Pattern, parse_as_meant, parse_kind
from workbench.search.structural.program import AstGrep

RequiredWords = list[frozenset[bytes]]
"""Alternatives: a file can match only if it holds every word of one of them."""


class Query(Protocol):
    arguments: list[str]
    languages: list[str] | None
    """None leaves it to each file's name."""
    words_are_in_matches: bool
    """False when one word, in a node around them, can stand for any number of matches."""

    def arguments_for(self, language: str) -> list[str]:
        """The arguments for one language, which may need the query put another way."""

    def needs(self, language: str) -> RequiredWords: ...

    def as_scans(self, languages: Sequence[str]) -> list[list[str]]:
        """The same search as `scan` commands, since only those can stop at a number of matches."""

    def review(
        self, present: Sequence[str], matched: Collection[str]
    ) -> tuple[list[Reading], list[Diagnostic]]:
        """What to say about the query itself, given the languages of the files, commonest
        first, and of those that matched."""


class PatternQuery:
    words_are_in_matches = True

    def __init__(self, ast_grep: AstGrep, params: StructuralParams) -> None:
        self._ast_grep = ast_grep
        self._kind = params.kind
        self._pattern = Pattern(params.pattern or "", params.selector, params.strictness)
        self._parsed: dict[str, ParsedPattern] = {}
        self.languages = [language_named(params.language)] if params.language else None
        self.arguments = self._arguments(self._pattern)

    def arguments_for(self, language: str) -> list[str]:
        return self._arguments(self._parse(language).instead or self._pattern)

    def _arguments(self, pattern: Pattern) -> list[str]:
        sought = [f"--kind={self._kind}"] if self._kind else pattern.flags()
        return ["run", *sought, *(f"--lang={language}" for language in self.languages or ())]

    def needs(self, language: str) -> RequiredWords:
        parsed = self._parse(language)
        return [parsed.words] if parsed.usable else []

    def as_scans(self, languages: Sequence[str]) -> list[list[str]]:
        usable = (language for language in languages if self._parse(language).usable)
        return [["scan", f"--inline-rules={self._as_rule(language)}"] for language in usable]

    def _as_rule(self, language: str) -> str:
        text, selector, strictness = astuple(self._parse(language).instead or self._pattern)
        pattern = {"context": text, "selector": selector, "strictness": strictness}
        rule = {"kind": self._kind} if self._kind else {"pattern": pattern}
        return msgspec.json.encode({"id": "search", "language": language, "rule": rule}).decode()

    def review(
        self, present: Sequence[str], matched: Collection[str]
    ) -> tuple[list[Reading], list[Diagnostic]]:
        judged = self.languages or [each for each in present if each not in LENIENT] or present
        found = any(each in judged or each != PROSE for each in matched)
        readings = [self._parse(language).reading for language in judged]
        faulty = [reading for reading in readings if reading.problem]
        if not faulty:
            return [] if found else readings, []
        names = ", ".join(reading.language for reading in faulty)
        subject = "The kind is not valid in" if self._kind else "The pattern does not parse as"
        cause = f"{subject} {names}: {faulty[0].problem}."
        if len(faulty) < len(readings) and found:
            message = f"{cause} Matches may be missing there."
            return faulty, [Diagnostic("PATTERN_ERROR", "info", message)]
        remedy = (
            "Kinds differ by language; a pattern that finds nothing shows those of its nodes."
            if self._kind
            else "Write one complete piece of code, or give surrounding code and a `selector`."
        )
        tree = f" ast-grep read it as:\n{faulty[0].tree}" if faulty[0].tree else ""
        if found or len(faulty) < len(readings):
            note = Diagnostic(
                "PATTERN_ERROR", "warning", f"{cause} Matches may be missing or wrong."
            )
        else:
            note = Diagnostic(Fault.INVALID_ARGUMENT.value, "error", cause)
        message, plain = f"{note.message} {remedy}{tree}", note.message + tree
        return readings, [Diagnostic(note.code, note.severity, message, plain=plain)]

    def _parse(self, language: str) -> ParsedPattern:
        if language not in self._parsed:
            self._parsed[language] = (
                parse_kind(self._ast_grep, self._kind, language)
                if self._kind
                else parse_as_meant(self._ast_grep, self._pattern, language)
            )
        return self._parsed[language]
