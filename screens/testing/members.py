"""The table of members against their unit, integration and doc tests."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.text import Text

from workbench.screens.labels import label
from workbench.screens.rows import Row, RowList
from workbench.service.testing import Counts, MemberTests

MIN_NAME_WIDTH = 8
MAX_NAME_WIDTH = 24
_GAP = "  "


class _Wording(NamedTuple):
    titles: tuple[str, ...]
    failed: str
    passed: str
    not_run: str
    ignored: str
    legend: str = ""


_FULL = _Wording(("unit", "integration", "doc"), "✗ {}", "✓ {}", " {} not run ", "{} ign")
_TERSE = _Wording(("unit", "integ.", "doc"), "✗{}", "✓{}", "!{}", "○{}", "! not run  ○ ignored")


class MemberTable(RowList[None]):
    """Words give way to signs, and then names are cut, so that every column stays in view."""

    _members: Sequence[MemberTests] = ()

    def show_members(self, members: Sequence[MemberTests], *, keep: bool) -> None:
        self._members = sorted(members, key=lambda member: (not _troubled(member), member.name))
        scrolls = len(members) >= self.size.height
        room = self.size.width - 2 - scrolls
        for wording in (_FULL, _TERSE):
            table = [[label((title, "muted")) for title in ("member", *wording.titles)]]
            table += [[label(each.name), *_cells(each, wording)] for each in self._members]
            columns = zip(*table, strict=True)
            name_width, *count_widths = (max(cell.cell_len for cell in each) for each in columns)
            name_width = min(name_width, MAX_NAME_WIDTH)
            name_room = room - sum(len(_GAP) + width for width in count_widths)
            if name_width <= name_room:
                break
        widths = [min(name_width, max(name_room, MIN_NAME_WIDTH)), *count_widths]
        self.set_subtitle(wording.legend if members else "")
        self.show([_row(line, widths) for line in table] if members else [], keep=keep)

    def on_resize(self) -> None:
        self.show_members(self._members, keep=True)


def _row(line: list[Text], widths: list[int]) -> Row[None]:
    name = line[0].plain
    for cell, width in zip(line, widths, strict=True):
        cell.truncate(width, overflow="ellipsis", pad=True)
    return Row(name, label(_GAP).join(line))


def _counts(member: MemberTests) -> list[Counts | None]:
    return [member.unit, member.integration, member.doc]


def _troubled(member: MemberTests) -> bool:
    return any(counts and (counts.failed or counts.not_run) for counts in _counts(member))


def _cells(member: MemberTests, wording: _Wording) -> Iterator[Text]:
    if not member.selected:
        yield from (label(("! not run", "warning")), label(), label())
        return
    for counts in _counts(member):
        counts = counts or Counts()
        parts = [
            (counts.failed, wording.failed, "error"),
            (counts.passed, wording.passed, "good"),
            (counts.not_run, wording.not_run, "warning-badge"),
            (counts.ignored, wording.ignored, "muted"),
        ]
        shown = [label((form.format(number), style)) for number, form, style in parts if number]
        yield label(" ").join(shown) if shown else label(("–", "muted"))
