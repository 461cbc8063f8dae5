"""Vue and Svelte: one build holds a component's scripts, another the expressions of its markup."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator

from workbench.languages.javascript.dialect import ScriptDialect
from workbench.languages.reading.respelling import blank, without
from workbench.languages.reading.unit import Builds

_BLOCK = re.compile(
    rb"""<!--.*?(?:-->|\Z)|<(script|style)(?=[\s>])((?>(?:"[^"]*"|'[^']*'|[^"'>])*))(?<!/)>"""
    rb"""(.*?)(?:</\1\s*>|\Z)""",
    re.S,
)
_DATA = re.compile(rb"""\btype=["'][^"']*(?:json|template|html)""")
_COMPONENT_TAG = re.compile(rb"<([A-Z][\w.]*)(?=[\s/>])")
_VUE_EXPRESSION = re.compile(
    rb"""\{\{((?:(?!\{\{).)*?)\}\}|\s(?:[:@]|v-(?!slot))[^\s=<>"']*+=(?:"([^"]*)"|'([^']*)')""",
    re.S,
)
_VUE_LOOP = re.compile(rb"\s*(?:\([^)]*\)|\{[^}]*\}|\w+)\s+(?:in|of)\s")
_SVELTE_KEYWORD = re.compile(rb"\s*(?:[#:@/]\w+(?:\s+if\b)?|\.\.\.)")
_SVELTE_BINDING = re.compile(rb"\s(?:as|then|catch)\s")
_BRACE = re.compile(rb"[{}]")


def scripts_of(source: bytes) -> bytes:
    """A component with all else blanked out, so that every position holds."""
    scripts = bytearray(blank(source))
    for block in _BLOCK.finditer(source):
        if block[1] == b"script" and not _DATA.search(block[2]):
            scripts[block.start(3) : block.end(3)] = block[3]
    return bytes(scripts)


class _ComponentDialect(ScriptDialect, ABC):
    def builds(self) -> Builds:
        source = self.text.source
        expressions = bytearray(blank(source))
        markup = without(source, (block.span() for block in _BLOCK.finditer(source)))
        tags = (tag.span(1) for tag in _COMPONENT_TAG.finditer(markup))
        for start, end in (*tags, *self._expressions(markup)):
            code = markup[start:end]
            # The marks around it make room for brackets, which tell an object from a block.
            is_object = code.lstrip().startswith(b"{") and start > 1
            head, tail = (b";(", b")") if is_object else (b";", b";")
            expressions[start - len(head) : end + 1] = head + code + tail
        return Builds([scripts_of(source), bytes(expressions)], [])

    @abstractmethod
    def _expressions(self, markup: bytes) -> Iterator[tuple[int, int]]: ...


class VueDialect(_ComponentDialect):
    def _expressions(self, markup: bytes) -> Iterator[tuple[int, int]]:
        for found in _VUE_EXPRESSION.finditer(markup):
            start, end = found.span(found.lastindex or 0)
            loop = _VUE_LOOP.match(markup, start, end) if b"v-for" in found[0][:8] else None
            yield loop.end() if loop and markup[loop.end() - 1] != ord("\n") else start, end


class SvelteDialect(_ComponentDialect):
    def _expressions(self, markup: bytes) -> Iterator[tuple[int, int]]:
        depth = start = 0
        for brace in _BRACE.finditer(markup):
            if brace[0] == b"{":
                start, depth = start if depth else brace.end(), depth + 1
            elif depth and (depth := depth - 1) == 0:
                end = brace.start()
                if keyword := _SVELTE_KEYWORD.match(markup, start, end):
                    binding = _SVELTE_BINDING.search(markup, keyword.end(), end)
                    start, end = keyword.end(), binding.start() if binding else end
                if markup[end] != ord("\n"):
                    yield start, end
