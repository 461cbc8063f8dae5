"""Editing JSON in place, so that comments, layout and the spelling of numbers stay as they are."""

import json
import re
from typing import Any, NamedTuple

from workbench.core.json_comments import blank_comments, blank_trailing_commas

Trail = tuple[str | int, ...]

_GAP = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    key: str | int
    start: int
    value_start: int
    end: int


class JsonText:
    """Raises ValueError for text that is not JSON."""

    def __init__(self, text: str, *, comments: bool = False, commas: bool = False) -> None:
        self._comments, self._commas = comments, commas
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._load(text)
        indented = re.search(r'^([ \t]+)"', self._bare, re.MULTILINE)
        self._indent = indented[1] if indented else "  "

    def get(self, trail: Trail) -> Any:
        value = self.value
        for step in trail:
            value = value.get(step) if isinstance(value, dict) else value[step]
            if value is None:
                break
        return value

    def set(self, trail: Trail, value: object) -> None:
        """Set a value, making the objects on the way. An index past an array's end appends."""
        holder = self.get(trail[:-1])
        if holder is None:
            self.set(trail[:-1], [value] if isinstance(trail[-1], int) else {trail[-1]: value})
            return
        start, end = self._span(trail[:-1])
        members = self._members(start)
        if found := _find(members, trail[-1]):
            self._splice(
                found.value_start, found.end, self._spell(value, self._margin(found.start))
            )
            return
        outer = self._margin(start)
        own_line = members and "\n" in self._bare[start : members[-1].start]
        margin = self._margin(members[-1].start) if own_line else outer + self._indent
        key = "" if isinstance(holder, list) else f"{json.dumps(trail[-1])}: "
        addition = f"{self._newline}{margin}{key}{self._spell(value, margin)}"
        # After any comment that follows the last member, which stays on that member's line.
        place = len(self.text[: end - 1].rstrip())
        if not members and "\n" not in self.text[place:end]:
            addition += self._newline + outer
        last = members[-1].end if members else place
        if self._comma_after(last):
            self._splice(place, place, f"{addition},")
        else:
            self._splice(last, place, ("," if members else "") + self.text[last:place] + addition)

    def delete(self, trail: Trail) -> None:
        """Delete a value and the containers that this empties, unless they hold a comment."""
        start, end = self._span(trail[:-1])
        members = self._members(start)
        found = _find(members, trail[-1])
        assert found
        first = len(self.text[: found.start].rstrip())
        if "//" in self.text[len(self._bare[: found.start].rstrip()) : first]:
            ends_line = self.text[found.end :].lstrip(", \t")[:1] in "\r\n"
            first = first if ends_line else found.start
        text = self.text[:first] + self.text[found.end :]
        if comma := self._comma_after(found.end):
            comma -= found.end - first
            text = text[:comma] + text[comma + 1 :]
        elif len(members) > 1:
            comma = self._bare.index(",", members[-2].end)
            text = text[:comma] + text[comma + 1 :]
        self._load(text)
        start, end = self._span(trail[:-1])
        if not self.text[start + 1 : end - 1].strip():
            if trail[:-1]:
                self.delete(trail[:-1])
            else:
                self._splice(start + 1, end - 1, "")

    def _load(self, text: str) -> None:
        self.text = text
        bare = blank_comments(text) if self._comments else text
        self._bare = blank_trailing_commas(bare) if self._commas else bare
        self.value = json.loads(self._bare, parse_constant=_refuse_constant)

    def _comma_after(self, offset: int) -> int | None:
        rest = blank_comments(self.text[offset:])
        return offset + rest.index(",") if rest.lstrip().startswith(",") else None

    def _splice(self, start: int, end: int, replacement: str) -> None:
        self._load(self.text[:start] + replacement + self.text[end:])

    def _span(self, trail: Trail) -> tuple[int, int]:
        start, end = self._skip(0), len(self._bare.rstrip())
        for step in trail:
            member = _find(self._members(start), step)
            assert member
            start, end = member.value_start, member.end
        return start, end

    def _members(self, opening: int) -> list[_Member]:
        members: list[_Member] = []
        start = self._skip(opening + 1)
        while self._bare[start] not in "}]":
            key, value_start = len(members), start
            if self._bare[opening] == "{":
                key, after = _DECODER.raw_decode(self._bare, start)
                value_start = self._skip(after)
            end = _DECODER.raw_decode(self._bare, value_start)[1]
            members.append(_Member(key, start, value_start, end))
            start = self._skip(end)
        return members

    def _skip(self, offset: int) -> int:
        gap = _GAP.match(self._bare, offset)
        assert gap
        return gap.end()

    def _margin(self, offset: int) -> str:
        line = self.text[self.text.rfind("\n", 0, offset) + 1 : offset]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _spell(self, value: object, margin: str) -> str:
        text = json.dumps(value, indent=self._indent, ensure_ascii=False)
        return text.replace("\n", self._newline + margin)


def _find(members: list[_Member], key: str | int) -> _Member | None:
    """Find a member by its key. Of two equal keys the later counts."""
    return next((member for member in reversed(members) if member.key == key), None)


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not a JSON value")
