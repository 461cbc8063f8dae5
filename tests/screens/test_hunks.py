from pathlib import Path

import pytest

from workbench.files.file_state import state_of
from workbench.journal.turn_files import FileVersions
from workbench.service.diffs import change_between, without_hunk

MIDDLE = [f"line {n}" for n in range(12)]
STARTS = [(["a"], ["b"]), ([], ["new"]), (["old"], [])]


@pytest.mark.parametrize("form", [("", "\n", "\n"), ("\ufeff", "\r\n", "\r\n"), ("", "\r\n", "")])
def test_each_hunk_is_taken_out_byte_for_byte(form):
    bom, between, last = form

    def saved(start, end):
        return (bom + between.join([*start, *MIDDLE, "café", *end]) + last).encode()

    for old, new in STARTS:
        before, after = saved(old, old), saved(new, new)
        change = change_between(FileVersions(Path("f"), state_of(before), state_of(after)))
        undone = [without_hunk(before, after, change.changed(hunk)) for hunk in change.hunks]
        assert undone == [saved(old, new), saved(new, old)]
