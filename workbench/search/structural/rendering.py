"""Structural matches as text."""

from collections.abc import Iterator

from workbench.core.rendering import Line, Role, Span, place
from workbench.core.text import LINE_WIDTH, around, count
from workbench.search.context_lines import with_context
from workbench.search.structural.model import StructuralMatch, StructuralMatches

MAX_CAPTURE_WIDTH = 80

_ROLES: dict[str | None, Role] = {"error": "error", "warning": "warning"}


def render(result: StructuralMatches) -> Iterator[Line]:
    explained: set[str | None] = set()
    for match, before, after in with_context(result.matches, lambda match: match.end_line):
        yield from before
        yield from _match_lines(match, whole=bool(match.before or match.after))
        if match.note and match.rule_id not in explained:
            explained.add(match.rule_id)
            yield [Span(f"  note: {_one_line(match.note, 2 * LINE_WIDTH)}", "dim")]
        yield from after
    for reading in result.parsed_as[:1]:
        if not (result.total or reading.problem) and "\n" in reading.tree:
            yield [Span(f"Read as {reading.language}:", "dim")]
            yield from ([Span(f"  {line}", "dim")] for line in reading.tree.split("\n"))
    if isinstance(result.raw, str):
        yield result.raw


def _match_lines(match: StructuralMatch, *, whole: bool) -> Iterator[Line]:
    head: list[str | Span] = [*place(match.path, match.line, match.column), ": "]
    if match.rule_id is not None:
        head += [Span(f"{match.severity}[{match.rule_id}]", _ROLES.get(match.severity, "info"))]
        head += [f" {_one_line(match.message, LINE_WIDTH)}: " if match.message else " "]
    first, *rest = match.text.split("\n")
    folded = _one_line(match.text, LINE_WIDTH)
    if whole or not rest:
        head.append(around(first, 1))
    elif len(rest) < 8 and len(folded) <= LINE_WIDTH:
        head.append(folded)
    else:
        more = count(match.end_line - match.line, "line")
        head += [around(first, 1), Span(f" … +{more}", "dim")]
    for name, text in match.captures.items():
        if text != match.text:
            head += [Span(f"  ${name}=", "name"), _one_line(text, MAX_CAPTURE_WIDTH)]
    if match.replacement is not None:
        head += [Span("  fix: ", "good"), _one_line(match.replacement, LINE_WIDTH)]
    yield head
    if whole:
        for number, text in enumerate(rest, match.line + 1):
            yield [Span(f"{number:>6}: ", "number"), around(text, 1)]


def _one_line(text: str, width: int) -> str:
    return around(" ".join(line.strip() for line in text.strip().split("\n")), 1, width=width)
