import os
from pathlib import Path

import pytest

from workbench.core import overflow


@pytest.mark.parametrize("body", ["line\n" * 5000, "é" * 90_000], ids=["lines", "bytes"])
def test_long_text_is_cut_but_keeps_its_verdict_and_a_full_copy(body):
    text, cut, saved = overflow.fit(body, "the verdict")
    assert cut
    assert len(text.encode()) <= 50 * 1024
    assert len(text.split("\n")) <= 2000
    assert "the verdict" in text
    assert saved in text
    assert Path(saved).read_text() == f"{body}\nthe verdict"


def test_old_full_output_files_are_removed():
    old, recent = overflow.save_full_output("old"), overflow.save_full_output("recent")
    os.utime(old, (0, 0))
    overflow.save_full_output("new")
    assert (os.path.exists(old), os.path.exists(recent)) == (False, True)


def test_a_state_folder_that_takes_nothing_still_gives_the_cut_text(home):
    (home / "state").write_text("a file, not a folder")
    text, cut, saved = overflow.fit("line\n" * 5000, "the verdict")
    assert (cut, saved) == (True, None)
    assert "Output cut" in text
