"""Valid TypeScript that the grammar misreads, respelt so that it does not."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from workbench.languages.javascript.dialect import ScriptDialect
from workbench.languages.parser import parse
from workbench.languages.reading.respelling import blank, without
from workbench.languages.reading.unit import Builds

MAX_TYPE_ARGUMENT_BYTES = 2000

_GENERIC_SIGNATURE = re.compile(rb"\n[ \t]+<(?=\r?\n|const |\w+(?:,|>\(| extends | = ))")
_COMMENT_OR_BLANK = re.compile(rb"\s*(?://|/?\*|$)")
_END_OF_A_MEMBER = re.compile(rb"""(?=\s*[>)}\]|&]|.*:).*[\w>)}\]'"](?<!=>)\s*""")
_TYPES_EXPORTED = re.compile(rb"export (type) \*")
_USING_AS_A_NAME = re.compile(rb"using(?=\s*[?:,)])")
_ANGLE_OR_TEMPLATE = re.compile(rb"(?<!=)>|[<`]|\$\{")


class TypeScriptDialect(ScriptDialect):
    grammar = "typescript"

    def builds(self) -> Builds:
        source = self.text.source
        plain = without(source, (found.span(1) for found in _TYPES_EXPORTED.finditer(source)))
        respelt = bytearray(_USING_AS_A_NAME.sub(b"usinG", plain))
        # Without a semicolon, a generic call signature is joined to the member above it.
        for found in _GENERIC_SIGNATURE.finditer(source):
            if _END_OF_A_MEMBER.fullmatch(_code_above(source, found.start())):
                respelt[found.end() - 2] = ord(";")
        for template in self._templates_with_type_arguments(bytes(respelt)):
            _respell_as_arguments(respelt, template)
        return Builds([bytes(respelt)], [])

    def _templates_with_type_arguments(self, source: bytes) -> Iterator[Node]:
        # Only a parse tells an opening backtick from one that ends `Array<T>` in a string.
        if spans := list(tag_type_arguments(source)):
            root = parse(self.grammar, without(source, spans)).root_node
            for _, backtick in spans:
                mark = root.descendant_for_byte_range(backtick, backtick + 1)
                template = mark and mark.parent
                if template and (template.type, template.start_byte) == (
                    "template_string",
                    backtick,
                ):
                    yield template


class TsxDialect(TypeScriptDialect):
    grammar = "tsx"


def _respell_as_arguments(source: bytearray, template: Node) -> None:
    """The grammar reads tag<T>(a, b), though not tag<T>`${a} and ${b}`."""
    for part in template.children:
        start, end = part.byte_range
        if part.type == "template_substitution":
            source[start : start + 2], source[end - 1] = b"  ", ord(",")
        else:
            source[start:end] = blank(bytes(source[start:end]))
    source[template.start_byte], source[template.end_byte - 1] = b"()"


def tag_type_arguments(source: bytes) -> Iterator[tuple[int, int]]:
    """Where template tags have type arguments, as styled.div<Props>`...` does."""
    for tag in re.finditer(rb">`", source):
        depth, end = 0, tag.start() + 1
        marks = _ANGLE_OR_TEMPLATE.finditer(source, max(0, end - MAX_TYPE_ARGUMENT_BYTES), end)
        for mark in reversed(list(marks)):
            depth += 1 if mark[0] == b">" else -1
            if mark[0] in (b"`", b"${"):
                break
            if depth == 0:
                if re.fullmatch(rb"[\w$)]", source[mark.start() - 1 : mark.start()]):
                    yield mark.start(), end
                break


def _code_above(source: bytes, line_end: int) -> bytes:
    while line_end > 0:
        start = source.rfind(b"\n", 0, line_end) + 1
        if not _COMMENT_OR_BLANK.match(line := source[start:line_end]):
            return line
        line_end = start - 1
    return b""
