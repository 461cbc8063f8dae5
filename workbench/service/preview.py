"""A file's lines, for a person to look at."""

from collections.abc import Sequence

from workbench.core.diagnostics import Fault, ToolError
from workbench.core.file_io import read_regular
from workbench.core.response import Response
from workbench.core.text import source_lines
from workbench.core.tool import Context
from workbench.service.workbench import Call, Workbench

MAX_PREVIEW_BYTES = 32 * 1024 * 1024
MAX_PARSED_CHARACTERS = 2_000_000


def read_lines(workbench: Workbench, path: str, call: Call) -> Response[list[str]]:
    return workbench.ask(lambda context: _lines(context, path), call)


def _lines(context: Context, path: str) -> list[str]:
    scope = context.roots.resolve(path)
    try:
        content = read_regular(scope.path, MAX_PREVIEW_BYTES)
    except OSError as error:
        message = f"{scope.path} cannot be shown: {error.strerror}. Open it in your editor."
        raise ToolError(Fault.INVALID_ARGUMENT, message) from None
    lines = source_lines(content)
    return lines if lines[-1] else lines[:-1]


class TokenBounds:
    """Where a file's strings and comments of several lines lie, so that a lexer can avoid them."""

    def __init__(self, grammar: str, lines: Sequence[str]) -> None:
        from workbench.languages.parser import parse

        self._root = parse(grammar, "\n".join(lines).encode(errors="replace")).root_node

    @classmethod
    def of(cls, path: str, lines: Sequence[str]) -> "TokenBounds | None":
        from workbench.languages.table import language_of

        language = language_of(path)
        is_small = sum(map(len, lines)) <= MAX_PARSED_CHARACTERS
        return cls(language.grammar, lines) if language and is_small else None

    def around(self, index: int) -> tuple[int, int]:
        """The first and last line of the token that the line at `index` starts in, from 0."""
        first = last = index
        node = self._root.descendant_for_point_range((index, 0), (index, 1))
        while node:
            if any(word in node.type for word in ("string", "comment", "heredoc")):
                first, last = min(first, node.start_point[0]), max(last, node.end_point[0])
            node = node.parent
        return (first, last) if first == index else (self.around(first)[0], last)
