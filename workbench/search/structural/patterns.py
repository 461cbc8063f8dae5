"""Asking ast-grep how it reads a pattern, and which words every match must therefore hold."""

import re
from collections.abc import Iterator

import msgspec

from workbench.search.structural.model import Reading
from workbench.search.structural.program import AstGrep, complaint, failed

MAX_TREE_LINES = 60

# Leaves that ast-grep compares by text. It compares keywords by kind, and may skip comments.
_COMPARED_BY_TEXT = re.compile(
    r"\w*identifier|name|constant|word|variable|string_content|string_fragment"
)
_SIGILS = re.compile(r"\$\$\$|\$+(?=[A-Z_])")
# ast-grep quotes the pattern with its own stand-in for `$`.
_ECHO = re.compile(r"\. Please check the pattern source .*|(?<=meta variable) `[^`]*`", re.DOTALL)
_PLAIN_CALL = re.compile(r"\s*[\w$.:]+\(.*\)\s*", re.DOTALL)
_CALL_KIND = "call_expression"
_AROUND_A_CALL = {
    "go": "func f() { _ = %s }",
    "c": "int f() { return %s; }",
    "cpp": "int f() { return %s; }",
}


class Pattern(msgspec.Struct, frozen=True):
    text: str
    selector: str | None = None
    strictness: str | None = None

    def flags(self) -> list[str]:
        given = {"pattern": self.text, "selector": self.selector, "strictness": self.strictness}
        return [f"--{name}={value}" for name, value in given.items() if value]


class ParsedPattern(msgspec.Struct, frozen=True):
    reading: Reading
    usable: bool = True
    """False when ast-grep refuses it. It does search with a tree that holds an ERROR node."""
    words: frozenset[bytes] = frozenset()
    instead: Pattern | None = None
    """What to search for in place of the pattern as it was given."""


def parse_as_meant(ast_grep: AstGrep, pattern: Pattern, language: str) -> ParsedPattern:
    """Parse a pattern as a call where C sees a type in `f($A)`, or Go a conversion."""
    parsed = parse_pattern(ast_grep, pattern, language)
    around = _AROUND_A_CALL.get(language)
    is_misread = parsed.reading.problem or not parsed.reading.tree.startswith(_CALL_KIND)
    if around and is_misread and not pattern.selector and _PLAIN_CALL.fullmatch(pattern.text):
        as_call = Pattern(around % pattern.text.strip(), _CALL_KIND, pattern.strictness)
        reparsed = parse_pattern(ast_grep, as_call, language)
        if not reparsed.reading.problem:
            return msgspec.structs.replace(reparsed, instead=as_call)
    return parsed


def parse_pattern(ast_grep: AstGrep, pattern: Pattern, language: str) -> ParsedPattern:
    flags = ["run", f"--lang={language}", *Pattern(pattern.text, pattern.selector).flags()]
    finished = ast_grep.call([*flags, "--debug-query=pattern"])
    if failed(finished):
        return ParsedPattern(_refused(ast_grep, pattern, language, finished.stderr), usable=False)
    tree = _dump(finished.stderr, "Debug Pattern:\n")
    broken = re.search(r"^ *ERROR( |$)", tree, re.MULTILINE)
    reading = Reading(language, _shortened(tree), "it holds an ERROR node" if broken else None)
    by_text = pattern.strictness != "signature"
    return ParsedPattern(reading, words=frozenset(_required_words(tree) if by_text else ()))


def _refused(ast_grep: AstGrep, pattern: Pattern, language: str, stderr: bytes) -> Reading:
    """Show a refused pattern's syntax tree, with no `$`, which would pass for an error."""
    as_code = _SIGILS.sub(lambda sigils: "_" * len(sigils[0]), pattern.text)
    flags = ["run", f"--lang={language}", f"--pattern={as_code}", "--debug-query=ast"]
    syntax = _dump(ast_grep.call(flags).stderr, "Debug AST:\n")
    problem = complaint(stderr).removeprefix("Cannot parse query as a valid pattern: ")
    return Reading(language, _shortened(syntax), _ECHO.sub("", problem))


def parse_kind(ast_grep: AstGrep, kind: str, language: str) -> ParsedPattern:
    finished = ast_grep.call(["run", f"--lang={language}", f"--kind={kind}"])
    if failed(finished):
        problem = complaint(finished.stderr).rpartition(": ")[2]
        return ParsedPattern(Reading(language, "", problem), usable=False)
    return ParsedPattern(Reading(language, kind))


def _dump(stderr: bytes, heading: str) -> str:
    dump = stderr.decode(errors="replace").partition(heading)[2]
    return re.split(r"\n\n(?:Warning|Error): ", dump)[0].rstrip()


def _shortened(tree: str) -> str:
    lines = [line[:200] for line in tree.split("\n")]
    if len(lines) > MAX_TREE_LINES:
        lines[MAX_TREE_LINES:] = ["…"]
    return "\n".join(lines)


def _required_words(tree: str) -> Iterator[bytes]:
    for line in tree.split("\n"):
        kind, _, text = line.strip().partition(" ")
        if "comment" in kind or "heredoc" in kind:
            return  # its text may run over lines that look like nodes
        if text and _COMPARED_BY_TEXT.fullmatch(kind):
            yield text.encode()
