"""Turning the query's definition and variable captures into Definitions."""

import re
from bisect import bisect_right
from operator import itemgetter

from tree_sitter import Node

from workbench.index.parsing.attachments import Attachments
from workbench.index.parsing.captures import Captures, Match
from workbench.index.parsing.nesting import Nesting
from workbench.index.parsing.scopes import Scopes
from workbench.index.parsing.source_text import SourceText, readable
from workbench.languages.dialect import Dialect
from workbench.languages.facts import FILE, Definition
from workbench.languages.table import Language

MAX_SIGNATURE = 240
MAX_QUALIFIED_NAME = 1000
VALUE_KINDS = frozenset({"variable", "constant"})

_TYPE_KINDS = frozenset(
    {"class", "interface", "struct", "enum", "trait", "impl", "union", "object"}
)
_TAG_KINDS = frozenset({"struct", "union", "enum"})
_DECLARED_KINDS = VALUE_KINDS | {"type"}
_FUNCTION_KINDS = frozenset({"function", "method"})
_TYPE_ARGUMENTS = re.compile(r"<.*>|\[.*\]|[\s*&()]", re.S)

# start, negated end, the name's offset, name, the name's node, whole node, role, match
Draft = tuple[int, int, int, str, Node, Node, list[str], Match]


class Definitions:
    def __init__(
        self,
        language: Language,
        dialect: Dialect,
        text: SourceText,
        captures: Captures,
        scopes: Scopes,
    ) -> None:
        self.found: list[Definition] = []
        self.spans: list[tuple[int, int, int]] = []
        """For each: its start, its end, and the offset of its name."""
        self.attributes: dict[int, str] = {}
        self.nesting = Nesting(FILE)
        self.local_variables: list[tuple[str, Node]] = []
        """(role, name) of the variables that are not at the top level."""
        self._language = language
        self._dialect = dialect
        self._text = text
        self._keywords = re.compile(rf"(?:\b(?:{'|'.join(language.keywords)})\s+)+\Z")
        self._drafts: dict[int, Draft] = {}
        self.ignored: list[int] = []
        """Offsets of the names that only look like a definition's, such as `TEST`."""
        self._draft_definitions(captures)
        self._draft_variables(captures, scopes)
        for offset in self.ignored:
            self._drafts.pop(offset, None)
        if self._drafts:
            self._build(Attachments(language, captures, text.raw, dialect.attributes()))
        self.nesting.finish()

    def _draft(self, name_node: Node, node: Node, role: list[str], match: Match) -> None:
        """Of two patterns that find the same name, the first wins."""
        offset = name_node.start_byte
        if offset not in self._drafts and (name := self._text.of(name_node).strip("`")):
            if name_node.type == "simple_symbol":  # Ruby's `attr_reader :total`
                name = name[1:]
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
                    self.ignored.append(match["ignored"][0].start_byte)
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
                    self.local_variables.append((role, target))
                elif not self._dialect.is_import(match[role][0]):
                    for name_node in self._dialect.bound_names(target):
                        self._draft(name_node, match[role][0], parts, match)

    def _build(self, attachments: Attachments) -> None:
        language, text, nesting, found = self._language, self._text, self.nesting, self.found
        separator, spans = language.separator, self.spans
        is_test_name = re.compile(language.test_name or "(?!)").match
        is_test_attribute = re.compile(language.test_attribute or "(?!)").search
        before, after = attachments.before, attachments.after
        drafts = sorted(self._drafts.values(), key=itemgetter(0, 1, 2))
        for start, negated_end, offset, name, name_node, node, role, match in drafts:
            end, kind = -negated_end, role[0]
            parent = nesting.advance(start)
            # `a, b = pair` and `a = b = 1` define siblings.
            while parent >= 0 and spans[parent][1] == end and self._is_sibling(parent, start):
                parent = found[parent].parent
            if kind in _TAG_KINDS and parent >= 0 and found[parent].kind in _DECLARED_KINDS:
                parent = found[parent].parent  # C's `typedef struct a {...} b`
            if language.is_preprocessed and parent >= 0 and found[parent].kind in _FUNCTION_KINDS:
                # Branches of an `#if` may give one body two heads.
                parent = found[parent].parent if spans[parent][1] == end else parent
            owner = found[parent] if parent >= 0 else None
            is_member = "member" in role
            if "expression" in role and owner and spans[parent][1] == end and owner.kind == kind:
                continue  # `const a = function b() {}` is one definition
            if kind == "test":
                name = qualified = " ".join(name.strip("\"'`").split())[:MAX_SIGNATURE] or "test"
            else:
                qualified = name
                if "owner" in match:
                    qualified = separator.join([*map(self._owner_name, match["owner"]), name])
                    is_member, kind = True, "method" if kind == "function" else kind
                if owner and owner.kind != "test":
                    qualified = (owner.qualified_name + separator + qualified)[-MAX_QUALIFIED_NAME:]
                    if kind == "function" and owner.kind in _TYPE_KINDS:
                        kind = "method"
                elif kind == "variable" and name.isupper() and self._dialect.capitals_are_constant:
                    kind = "constant"
            row, column = name_node.start_point
            first_row = row if offset - column <= start else node.start_point[0]
            last_row, last_column = (match["last"][0] if "last" in match else node).end_point
            head, attributes = start, ""
            if language.keywords:
                head = self._with_keywords(start)
            if head in before or head in after:
                first_row, head, attributes = attachments.around(head, first_row)
                self.attributes[len(found)] = attributes
            is_test = kind == "test" or (
                kind in _FUNCTION_KINDS
                and bool(is_test_name(name) or (attributes and is_test_attribute(attributes)))
                and not (owner and owner.kind in _FUNCTION_KINDS and not attributes)
            )
            nesting.open(start, end, len(found))
            spans.append((start, end, offset))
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
                    is_test,
                    "signature" in role or attributes.endswith("overload"),
                    is_member or "expression" in role or kind == "test",
                )
            )

    def _is_sibling(self, other: int, start: int) -> bool:
        return self.spans[other][0] == start or (
            self._dialect.chains_assignments
            and self._drafts[self.spans[other][2]][5].type == "assignment"
        )

    def _owner_name(self, node: Node) -> str:
        return _TYPE_ARGUMENTS.sub("", self._text.of(node)[:MAX_QUALIFIED_NAME])

    def _with_keywords(self, start: int) -> int:
        raw = self._text.raw
        if not raw[start - 2 : start - 1].isalpha():
            return start
        found = self._keywords.search(raw, max(0, start - 32), start)
        return found.start() if found and "\n" not in found.group() else start

    def _signature(self, node: Node, match: Match, start: int, name_offset: int) -> str:
        """Up to the body; without one, to the end of the line or of a short declaration."""
        raw = self._text.raw
        limit = start + 4 * MAX_SIGNATURE
        if body := _body(node, match):
            end = body.start_byte
        else:
            end = node.end_byte
            line_end = raw.find("\n", name_offset, min(end, limit))
            if line_end >= 0 and not (end < limit and raw.count("(", start, line_end) > 0):
                end = line_end
        signature = raw[start : end if end < limit else limit].rstrip(" \t\r\n:;{")
        if "\n" in signature:
            signature = self._dialect.on_one_line(signature)
        if not self._text.is_ascii:
            signature = readable(signature)
        return signature if len(signature) <= MAX_SIGNATURE else signature[:MAX_SIGNATURE] + "…"


def _body(node: Node, match: Match) -> Node | None:
    if "last" in match:
        return match["last"][0]
    holder = match["value"][0] if "value" in match else node
    if body := holder.child_by_field_name("body") or holder.child_by_field_name("accessors"):
        return body
    count = holder.child_count
    last = holder.child(count - 1) if count else None
    return last if last and last.type.endswith("_body") else None
