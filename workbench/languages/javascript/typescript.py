"""Valid TypeScript that the grammar misreads, respelt so that it does not."""

import re

from workbench.languages.javascript.dialect import ScriptDialect
from workbench.languages.reading.respelling import without
from workbench.languages.reading.unit import Builds

_GENERIC_SIGNATURE = re.compile(rb"\n[ \t]+<(?=\r?\n|const |\w+(?:,|>\(| extends | = ))")
_COMMENT_OR_BLANK = re.compile(rb"\s*(?://|/?\*|$)")
_END_OF_A_MEMBER = re.compile(rb"""(?=\s*[>)}\]|&]|.*:).*[\w>)}\]'"](?<!=>)\s*""")
_TYPES_EXPORTED = re.compile(rb"export (type) \*")


class TypeScriptDialect(ScriptDialect):
    def builds(self) -> Builds:
        source = self.text.source
        respelt = bytearray(without(source, (m.span(1) for m in _TYPES_EXPORTED.finditer(source))))
        # Without a semicolon, a generic call signature is joined to the member above it.
        for found in _GENERIC_SIGNATURE.finditer(source):
            if _END_OF_A_MEMBER.fullmatch(_code_above(source, found.start())):
                respelt[found.end() - 2] = ord(";")
        return Builds([bytes(respelt)], [])


def _code_above(source: bytes, line_end: int) -> bytes:
    while line_end > 0:
        start = source.rfind(b"\n", 0, line_end) + 1
        if not _COMMENT_OR_BLANK.match(line := source[start:line_end]):
            return line
        line_end = start - 1
    return b""
