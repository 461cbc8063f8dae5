"""What the panes are built from, without the app."""

import pytest

from workbench.files.patches import patch_between
from workbench.screens.highlighting import CHUNK_LINES, Highlighter
from workbench.service.diffs import file_change


@pytest.mark.parametrize(
    ("path", "opening", "closing"),
    [("a.py", 'x = """', '"""'), ("a.ts", "let x = `", "`"), ("a.rs", "/*", "*/")],
)
def test_colours_hold_where_the_view_starts_inside_a_string(path, opening, closing):
    inside = ["def index():", "fn index() {", "}"] * CHUNK_LINES * 3
    lines = [opening, *inside, closing, "return 1"]
    highlighter = Highlighter(path, lines)
    assert {span.style for span in highlighter.spans(len(lines) - 4)} <= {"string", "comment"}
    assert highlighter.spans(len(lines) - 1)[0].style == "keyword"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", "ab"),
        ("ab", ""),
        ("abcdefghijklmnop", "xabcdefghijkLmnop"),
        ("abcdefghij", "abcdefghi"),
    ],
)
def test_a_patch_gives_both_sides_with_their_numbers(old, new):
    patch = patch_between(*("".join(f"{c}\n" for c in side).encode() for side in (old, new)))
    change = file_change("a", "modified", patch.text, list(old))
    assert change.after == list(new)
    assert all(new[line.new - 1] == line.text for line in change.lines if line.sign in "+ ")
    assert all(old[line.old - 1] == line.text for line in change.lines if line.sign in "- ")
