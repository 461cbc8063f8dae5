"""A Python module as digests: one for each function's body, and one for each top-level statement.

Two fingerprints tell whether a change lies inside functions, or in what runs on import.
"""

import codecs
import re
from bisect import bisect_left
from functools import cache
from typing import Literal

import msgspec
from tree_sitter import Node, Query, QueryCursor

from workbench.files.digests import digest_of
from workbench.languages.parser import grammar, shared_parse
from workbench.languages.suites import field_text

Keeping = Literal["", "module", "instance"]
StatementKind = Literal["plain function", "function", "declaration", "effect"]

_QUERY = """
(function_definition) @function
(comment) @comment
[(import_statement) (import_from_statement)] @import
"""
_CACHE_DECORATOR = re.compile(r"@[\w.]*(?:cache|memo|lazy|once|singleton|reify)[\w.]*", re.I)
_WRITE = re.compile(
    r"(?:^[ \t]*|= )(\w+)(?:\(self\))?(?:\.\w+|\[.*\])+ *(?::[^=\n]+)?[-+|]?=(?!=)"
    r"|\b(\w+)(?:\.\w+){0,40}\.(?:append|add|update|setdefault|extend|insert)\("
    r"|\bsetattr\((\w+)",
    re.M,
)
# Neither a flag nor a redirected standard stream holds a result.
_KEEPS_NOTHING = re.compile(
    r"(?m)^[ \t]*(?:self\.\w+ = (?:True|False|None)$|sys\.std(?:in|out|err)[\w.]* =)"
)
_REFLECTION = re.compile(rb"\b(?:getattr|hasattr|getmembers|dir|vars|__dict__)\b")
_SELF_REFLECTION = re.compile(rb"\b(?:globals|locals|vars)\(\)|\bmodules\[|import \*")
_IMPORTS_BY_NAME = re.compile(rb"\b(?:import_module|__import__|iter_modules|walk_packages)\b")


class FunctionPrint(msgspec.Struct, frozen=True, array_like=True):
    name: str
    """With the classes and functions around it."""
    first_line: int
    """That of its first decorator, which is how the interpreter places it."""
    line: int
    end_line: int
    digest: str
    """Of its body, without comments and without the bodies of the functions in it."""
    keeps: Keeping
    """Where it may store a result for later callers."""


class StatementPrint(msgspec.Struct, frozen=True, array_like=True):
    digest: str
    kind: StatementKind
    name: str


class ModulePrint(msgspec.Struct, frozen=True, array_like=True):
    functions: list[FunctionPrint]
    statements: list[StatementPrint]
    top_words: frozenset[str]
    """The words outside function bodies."""
    imports: frozenset[str]
    """The words of its import statements, with "*" if it may import anything."""
    reflects: bool
    """It may reach other modules' names without spelling them."""
    reflects_on_itself: bool
    has_syntax_error: bool

    def bodies(self) -> dict[str, list[str]]:
        """The bodies' digests by name, which overloads and a property's accessors share."""
        digests: dict[str, list[str]] = {}
        for function in self.functions:
            digests.setdefault(function.name, []).append(function.digest)
        return digests


@cache
def _query() -> Query:
    return Query(grammar("python"), _QUERY)


def fingerprint(source: bytes) -> ModulePrint:
    source = source.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
    root = shared_parse("python", source).root_node
    captures = QueryCursor(_query()).captures(root)
    functions = sorted(captures.get("function", ()), key=lambda node: node.start_byte)
    text = _Skeleton(source, functions, captures.get("comment", []))
    top = [node for node in root.named_children if node.type != "comment"]
    outlines = [text.of(node.start_byte, node.end_byte) for node in top]
    imported = b" ".join(node.text or b"" for node in captures.get("import", ()))
    imports = set(re.findall(r"\w+", imported.decode(errors="replace")))
    # In a test file, a closure or an imported object lasts for one test.
    lasting = (
        set(re.findall(r"(?m)^(?:class )?(\w+)", "\n".join(outlines)))
        if b"def test" in source
        else None
    )
    return ModulePrint(
        functions=[_function_print(node, text, lasting) for node in functions],
        statements=[_statement_print(*each) for each in zip(top, outlines, strict=True)],
        top_words=frozenset(re.findall(r"\w+", " ".join(outlines))),
        imports=frozenset(imports | ({"*"} if _IMPORTS_BY_NAME.search(source) else set())),
        reflects=bool(_REFLECTION.search(source) or b"import *" in imported),
        reflects_on_itself=bool(_SELF_REFLECTION.search(source)),
        has_syntax_error=root.has_error,
    )


class _Skeleton:
    """Gives a stretch of source without its comments and the bodies of the functions in it."""

    def __init__(self, source: bytes, functions: list[Node], comments: list[Node]) -> None:
        self._source = source
        cuts = [(*_code_span(function), True) for function in functions]
        for comment in comments:
            start = comment.start_byte
            while start and source[start - 1] in b" \t\n":
                start -= 1
            cuts.append((start, comment.end_byte, False))
        self._cuts = sorted(cuts, key=lambda cut: (cut[0], -cut[1]))

    def of(self, start: int, end: int, *, is_body: bool = False) -> str:
        pieces, position, own = [], start, (start, end, True) if is_body else None
        for index in range(bisect_left(self._cuts, start, key=lambda cut: cut[0]), len(self._cuts)):
            cut_start, cut_end, is_function = cut = self._cuts[index]
            if cut_start >= end:
                break
            if cut != own and cut_start >= position:
                pieces.append(self._source[position:cut_start])
                # A generator's body does not start when it is called.
                if is_function and re.search(rb"\byield\b", self._source[cut_start:cut_end]):
                    pieces.append(b"yield")
                position = cut_end
        return (b"".join(pieces) + self._source[position:end]).decode(errors="replace").strip()


def _code_span(function: Node) -> tuple[int, int]:
    """Find all that follows the colon and the docstring, which can be read without a call."""
    colon = next((child for child in function.children if child.type == ":"), function)
    body = function.child_by_field_name("body")
    first = next((n for n in body.named_children if n.type != "comment"), None) if body else None
    inner = first.named_children[0] if first and first.type == "expression_statement" else first
    start = inner.end_byte if inner and inner.type == "string" else colon.end_byte
    return start, function.end_byte


def _function_print(node: Node, text: _Skeleton, lasting: set[str] | None) -> FunctionPrint:
    names = []
    around: Node | None = node
    while around:
        if around.type in ("function_definition", "class_definition"):
            names.append(field_text(around, "name"))
        around = around.parent
    whole = node.parent if node.parent and node.parent.type == "decorated_definition" else node
    body = text.of(*_code_span(node), is_body=True)
    decorators = text.of(whole.start_byte, node.start_byte)
    return FunctionPrint(
        name=".".join(reversed(names)),
        first_line=whole.start_point.row + 1,
        line=node.start_point.row + 1,
        end_line=node.end_point.row + 1,
        digest=digest_of(body.encode()),
        keeps=_keeping(names[0], decorators, field_text(node, "parameters"), body, lasting),
    )


def _keeping(
    name: str, decorators: str, parameters: str, body: str, lasting: set[str] | None
) -> Keeping:
    if cached := _CACHE_DECORATOR.search(decorators):
        return "instance" if re.search("property|reify", cached[0]) else "module"
    declares = "global" if lasting is not None else "global|nonlocal"
    if re.search(rf"(?m)^[ \t]*(?:{declares}) \w", body):
        return "module"
    written = {"".join(groups) for groups in _WRITE.findall(_KEEPS_NOTHING.sub("", body))}
    for target in written - {"self"}:
        is_local = re.search(
            rf"\b{target}\b[\w, )]*(?::[^=\n]+)?:?=(?!=)|\b(?:as|for|lambda) [\w, (]*\b{target}\b",
            body,
        )
        if target in ("cls", "type") or re.search(rf"\b{target}\b[^,]*= ?[\[{{]", parameters):
            return "module"
        if not (is_local or re.search(rf"[(,]\s*\**{target}\b", parameters)) and (
            lasting is None or target in lasting
        ):
            return "module"
    return "instance" if "self" in written and name != "__init__" else ""


def _statement_print(node: Node, outline: str) -> StatementPrint:
    definition = node.child_by_field_name("definition") or node
    inner = node.named_children[0] if node.type == "expression_statement" else node
    kind: StatementKind = "effect"
    if definition.type == "function_definition":
        is_plain = definition == node and outline.count("(") == 1
        kind = "plain function" if is_plain else "function"
    elif definition.type == "class_definition" or "import" in node.type or inner.type == "string":
        kind = "declaration"
    elif inner.type == "assignment" and field_text(inner, "left").isidentifier():
        calls = re.findall(r"(?<![\w.])([\w.]+)\(", outline)
        kind = "declaration" if all(call.startswith("pytest.") for call in calls) else "effect"
    return StatementPrint(digest_of(outline.encode()), kind, field_text(definition, "name"))
