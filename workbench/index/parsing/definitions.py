"""Turning the query's definition and variable captures into Definitions."""

import re
from bisect import bisect_right
from operator import itemgetter

from tree_sitter import Node

from workbench.index.parsing.attachments import Attachments
from workbench.languages.facts import Definition
from workbench.languages.language import Language
from workbench.languages.reading.captures import Captures, Match
from workbench.languages.reading.dialect import Dialect
from workbench.languages.reading.scopes import Scopes
from workbench.languages.reading.source_text import readable
from workbench.languages.reading.unit import Unit

MAX_SIGNATURE = 240
MAX_QUALIFIED_NAME = 1000
VALUE_KINDS = frozenset({"variable", "constant"})

_TYPE_KINDS = frozenset(
    {"class", "interface", "struct", "enum", "trait", "impl", "union", "object"}
)
_TAG_KINDS = frozenset({"struct", "union", "enum"})
_DECLARED_KINDS = VALUE_KINDS | {"type"}
_FUNCTION_KINDS = frozenset({"function", "method"})
_ROLES = {"constructor": "constructor", "property": "property"}
_COMMENT_MARK = re.compile(r"#|/[/*]")
_TYPE_ARGUMENTS = re.compile(r"<.*>|\[.*\]|[\s*&()]", re.S)

# start, negated end, the name's offset, name, the name's node, whole node, role, match
Draft = tuple[int, int, int, str, Node, Node, list[str], Match]


class DefinitionReader:
    def __init__(self, language: Language, dialect: Dialect, unit: Unit) -> None:
        self._language = language
        self._dialect = dialect
        self._unit = unit
        self._text = unit.text
        self._definitions = unit.definitions
        self._keywords = re.compile(rf"(?:\b(?:{'|'.join(language.keywords)})\s+)+\Z")
        self._is_test_name = re.compile(language.test_name or "(?!)").match
        self._is_test_attribute = re.compile(language.test_attribute or "(?!)").search
        self._drafts: dict[int, Draft] = {}

    def read(self) -> None:
        """Fill the unit's definitions."""
        captures = self._unit.captures
        self._draft_definitions(captures)
        self._draft_variables(captures, self._unit.scopes)
        for offset in self._definitions.ignored:
            self._drafts.pop(offset, None)
        if self._drafts:
            attributes = self._dialect.attributes()
            attachments = Attachments(self._language, captures, self._text.raw, attributes)
            for draft in sorted(self._drafts.values(), key=itemgetter(0, 1, 2)):
                self._add(draft, attachments)
        self._definitions.nesting.finish()

    def _draft(self, name_node: Node, node: Node, role: list[str], match: Match) -> None:
        """Note a definition. Of two patterns that find the same name, the first wins."""
        offset = name_node.start_byte
        if offset not in self._drafts and (name := self._dialect.name_of(name_node)):
            start, end = node.byte_range
            if "last" in match:
                end = match["last"][0].end_byte
            self._drafts[offset] = (start, -end, offset, name, name_node, node, role, match)

    def _draft_definitions(self, captures: Captures) -> None:
        for role, matches in [*captures.groups("definition"), *self._dialect.definitions(captures)]:
            parts = role.split(".")[1:]
            for match in matches:
                node = match[role][0]
                name_node = match["name"][0]
                if "ignored" in match:
                    self._definitions.ignored.append(match["ignored"][0].start_byte)
                if name_node.child_count and role != "definition.test":
                    found = self._dialect.defined_name(name_node, match)
                    if found is None:
                        continue
                    name_node = found
                self._draft(name_node, node, parts, match)

    def _draft_variables(self, captures: Captures, scopes: Scopes) -> None:
        bounds, owners = scopes.nesting.bounds, scopes.nesting.owners
        for role, matches in captures.groups("variable"):
            parts = role.split(".")[1:]
            for match in matches:
                target = match["name"][0]
                offset = target.start_byte
                if offset in self._drafts:
                    continue
                if owners[bisect_right(bounds, offset)].kind != "module":
                    self._definitions.local_variables.append((role, target, match[role][0]))
                elif not self._dialect.is_import(match[role][0]):
                    for name_node in self._dialect.bound_names(target):
                        self._draft(name_node, match[role][0], parts, match)

    def _add(self, draft: Draft, attachments: Attachments) -> None:
        start, negated_end, offset, name, name_node, node, role, match = draft
        definitions, text = self._definitions, self._text
        found, end, kind = definitions.found, -negated_end, role[0]
        parent = self._parent(start, end, kind)
        owner = found[parent] if parent >= 0 else None
        ends_with_owner = owner and definitions.spans[parent][1] == end and owner.kind == kind
        if "expression" in role and ends_with_owner:
            return  # `const a = function b() {}` is one definition
        if kind == "test":
            name = qualified = " ".join(name.strip("\"'`").split())[:MAX_SIGNATURE] or "test"
        else:
            qualified, kind = self._qualified(name, kind, match, owner)
        row, column = name_node.start_point
        first_row = row if offset - column <= start else node.start_point[0]
        last_row, last_column = (match["last"][0] if "last" in match else node).end_point
        head = self._with_keywords(start) if self._language.keywords else start
        attributes = ""
        if head in attachments.before or head in attachments.after:
            first_row, head, attributes = attachments.around(head, first_row)
            definitions.attributes[len(found)] = attributes
        overload, constructors = self._dialect.overload_attribute, self._language.constructor_names
        definitions.nesting.open(start, end, len(found))
        definitions.spans.append((start, end, offset))
        definitions.nodes.append((node, name_node, match))
        found.append(
            Definition(
                name,
                qualified,
                kind,
                row + 1,
                column + 1 if text.is_ascii else text.column(offset, column),
                first_row + 1,
                last_row + 1 if last_column or last_row == row else last_row,
                self._signature(node, match, head, offset),
                parent,
                kind == "test"
                or (kind in _FUNCTION_KINDS and self._is_test(name, attributes, owner)),
                "signature" in role or bool(overload and attributes.endswith(overload)),
                "member" in role or "owner" in match or "expression" in role or kind == "test",
                False,
                "constructor"
                if kind == "method" and name in constructors
                else _ROLES.get(kind, ""),
            )
        )

    def _parent(self, start: int, end: int, kind: str) -> int:
        found, spans = self._definitions.found, self._definitions.spans
        parent = self._definitions.nesting.advance(start)
        # `a, b = pair` and `a = b = 1` define siblings.
        while parent >= 0 and spans[parent][1] == end and self._is_sibling(parent, start):
            parent = found[parent].parent
        if kind in _TAG_KINDS and parent >= 0 and found[parent].kind in _DECLARED_KINDS:
            parent = found[parent].parent  # `typedef struct a {...} b`
        shares_body = self._dialect.heads_share_bodies and parent >= 0 and spans[parent][1] == end
        if shares_body and found[parent].kind in _FUNCTION_KINDS:
            parent = found[parent].parent
        return parent

    def _is_sibling(self, other: int, start: int) -> bool:
        other_start, _, offset = self._definitions.spans[other]
        whole_node = self._drafts[offset][5]
        return other_start == start or whole_node.type == self._dialect.chained_assignment

    def _qualified(
        self, name: str, kind: str, match: Match, owner: Definition | None
    ) -> tuple[str, str]:
        """The qualified name, and the kind that its owners make of `kind`."""
        separator = self._language.separator
        qualified, is_in_type = name, "owner" in match
        if is_in_type:
            qualified = separator.join([*map(self._owner_name, match["owner"]), name])
        if owner and owner.kind != "test":
            qualified = (owner.qualified_name + separator + qualified)[-MAX_QUALIFIED_NAME:]
            is_in_type = is_in_type or owner.kind in _TYPE_KINDS
        elif kind == "variable" and name.isupper() and self._dialect.capitals_are_constant:
            kind = "constant"
        return qualified, "method" if is_in_type and kind == "function" else kind

    def _is_test(self, name: str, attributes: str, owner: Definition | None) -> bool:
        if not attributes:
            return bool(self._is_test_name(name)) and not (owner and owner.kind in _FUNCTION_KINDS)
        is_marked = self._is_test_attribute(attributes) or self._dialect.marks_test(attributes)
        return bool(is_marked or self._is_test_name(name))

    def _owner_name(self, node: Node) -> str:
        return _TYPE_ARGUMENTS.sub("", self._text.of(node)[:MAX_QUALIFIED_NAME])

    def _with_keywords(self, start: int) -> int:
        raw = self._text.raw
        if not raw[start - 2 : start - 1].isalpha():
            return start
        found = self._keywords.search(raw, max(0, start - 32), start)
        return found.start() if found and "\n" not in found.group() else start

    def _signature(self, node: Node, match: Match, start: int, name_offset: int) -> str:
        """The text up to the body, or else to the end of the line or of a short declaration."""
        raw = self._text.raw
        limit = start + 4 * MAX_SIGNATURE
        if body := _body(node, match):
            end = body.start_byte
        else:
            end = node.end_byte
            line_end = raw.find("\n", name_offset, min(end, limit))
            if line_end >= 0 and not (end < limit and raw.count("(", start, line_end) > 0):
                end = line_end
        end = end if end < limit else limit
        signature = raw[start:end]
        if "#" in signature or "/" in signature:
            signature = _without_comments(raw, node, start, end)
        signature = signature.rstrip(" \t\r\n:;{")
        if "\n" in signature:
            signature = self._dialect.on_one_line(signature)
        if not self._text.is_ascii:
            signature = readable(signature)
        return signature if len(signature) <= MAX_SIGNATURE else signature[:MAX_SIGNATURE] + "…"


def _without_comments(raw: str, node: Node, start: int, end: int) -> str:
    pieces = []
    for mark in _COMMENT_MARK.finditer(raw, start, end):
        leaf = node.named_descendant_for_byte_range(*mark.span()) if mark.start() >= start else None
        if leaf and leaf.type.endswith("comment") and leaf.start_byte == mark.start():
            pieces.append(raw[start : leaf.start_byte].rstrip(" \t"))
            start = leaf.end_byte
    return "".join(pieces) + raw[start:end]


def _body(node: Node, match: Match) -> Node | None:
    if "last" in match:
        return match["last"][0]
    holder = match["value"][0] if "value" in match else node
    if body := holder.child_by_field_name("body") or holder.child_by_field_name("accessors"):
        return body
    count = holder.child_count
    last = holder.child(count - 1) if count else None
    return last if last and last.type.endswith("_body") else None
