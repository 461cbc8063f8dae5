import json
import os
import subprocess
from itertools import pairwise

import pytest
from hypothesis import given, strategies as st

from tests.support import codes
from workbench.search.text.output import FileBlocks

pytestmark = pytest.mark.needs("rg")


@pytest.fixture
def grep(workbench):
    return lambda pattern, **more: workbench.call("ripgrep", {"pattern": pattern, **more})


def hits(response):
    return [(os.path.basename(m.path), m.line, m.column, m.text) for m in response.data.matches]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_columns_count_characters_however_the_file_was_saved(project, grep, encoding, newline):
    text = f"é needle\n{'é' * 5000}needle\nnext\n".replace("\n", newline)
    for name in ("a b.txt", "b.txt"):
        project.write(name, text.encode(encoding))
    short, long, *other = hits(grep("needle$"))
    assert short == ("a b.txt", 1, 3, "é needle")
    assert long == ("a b.txt", 2, 5001, "…" + "é" * 234 + "needle")
    assert len(other) == 2


def test_a_long_line_shows_the_text_around_the_hit(project, grep):
    project.write("a.txt", "x" * 5000 + "needle" + "x" * 5000)
    assert hits(grep("needle")) == [("a.txt", 1, 5001, f"…{'x' * 120}needle{'x' * 114}…")]


def test_invalid_utf8_is_replaced(project, grep):
    project.write("a.txt", b"caf\xe9 needle\n")
    assert hits(grep("needle")) == [("a.txt", 1, 6, "caf\ufffd needle")]


@pytest.mark.parametrize("context", [0, 2])
def test_pages_hold_what_bare_rg_finds_in_path_order(project, grep, context):
    for number in range(40):
        project.write(f"d{number % 3}/{number}:1:\n.txt", "1:2:3: needle\n\nhay\n" * number)
    events = subprocess.run(["rg", "--json", "needle", project.root], capture_output=True).stdout
    found = [
        event["data"] for event in map(json.loads, events.splitlines()) if event["type"] == "match"
    ]
    expected = sorted((each["path"]["text"], each["line_number"]) for each in found)
    for offset in (0, 333, 770):
        response = grep("needle", offset=offset, max_results=50, context=context)
        assert [(m.path, m.line) for m in response.data.matches] == expected[offset : offset + 50]
        assert (response.data.total, response.truncated) == (780, offset < 770)


@given(st.lists(st.integers(0, 9), max_size=5))
def test_output_reads_the_same_however_it_arrives(cuts):
    lines = b"b\n\nc\x001:1:0:x\n2:1:2:x\n\na\x001:1:0:x\0y\n2:1:2:\n3:1:4:x".split(b"\n")
    blocks = FileBlocks(wanted=4, context=0)
    edges = [0, *sorted(cuts), len(lines)]
    for start, end in pairwise(edges):
        blocks.feed(lines[start:end])
    blocks.end_block()
    assert [(block.name, at) for block, at in blocks.page(1)] == [("a", [1, 2]), ("b\n\nc", [0])]
    assert blocks.total == 5


@pytest.mark.parametrize(
    ("file_types", "expected"),
    [
        ("*.py", "a.py src/b.py"),
        (".py", "a.py src/b.py"),
        ("py", "a.py src/b.py"),
        ("rust", "c.rs"),
        ("Makefile", "Makefile"),
        ([".rs", "*.md"], "c.rs d.md"),
        ("*.rs, *.md", "c.rs d.md"),
        ("*.{rs,md}", "c.rs d.md"),
        ("src/*.py", "src/b.py"),
        (["*.py", "!a.py"], "src/b.py"),
    ],
)
def test_file_types_keep_to_the_ignore_files(project, grep, file_types, expected):
    for name in ("a.py", "src/b.py", "c.rs", "d.md", "Makefile", "ignored.py"):
        project.write(name, "needle\nneedle\n")
    project.write(".ignore", "ignored.py\n")
    files = grep("needle", file_types=file_types, files_only=True).data.files
    assert files == [str(project.root / name) for name in expected.split()]


def test_case_literal_and_context(project, grep):
    project.write("a.txt", "one\nNeedle(\nneedle(\nfour\n")
    assert grep("needle").data.total == 1
    first, second = grep("needle(", literal=True, case_sensitive=False, context=1).data.matches
    assert (first.before, first.after, second.after) == (["one"], ["needle("], ["four"])


@pytest.mark.parametrize("pattern", ["--files", "-", "=="])
def test_a_pattern_or_path_is_never_a_flag(project, grep, pattern):
    project.write("-v", "a = b\n--files ==\n")
    assert [hit[:2] for hit in hits(grep(pattern, search_dir="-v"))] == [("-v", 2)]


@pytest.mark.parametrize(
    ("pattern", "more", "code"),
    [
        ("(", {}, "INVALID_ARGUMENT"),
        ("a\nb", {}, "INVALID_ARGUMENT"),
        ("(?=a)", {}, "INVALID_ARGUMENT"),
        ("a", {"file_types": "["}, "INVALID_ARGUMENT"),
        ("a", {"max_results": 10_001}, "INVALID_ARGUMENT"),
        ("a", {"search_dir": "gone"}, "PATH_NOT_FOUND"),
        ("a", {"search_dir": ".."}, "PATH_OUTSIDE_ROOTS"),
        ("a", {"file_types": "*.none"}, "NO_FILES"),
    ],
)
def test_bad_requests(project, grep, pattern, more, code):
    project.write("a.txt", "a\n")
    assert codes(grep(pattern, **more)) == [code]


def test_a_broken_ignore_file_does_not_stop_the_search(project, grep):
    project.write("a.txt", "needle\n")
    project.write(".ignore", "a{b\n")
    assert grep("needle").data.total == 1
    assert grep("absent").ok


def test_a_file_that_turns_binary_is_reported(project, grep):
    project.write("a.log", b"needle\n" + b"hay\n" * 100_000 + b"\0\nneedle\n")
    response = grep("needle")
    assert (response.data.total, response.data.total_is_lower_bound) == (1, True)
    assert codes(response) == ["FILE_SKIPPED"]
    assert grep("needle", search_dir="a.log").data.total == 2


def test_the_users_ripgrep_config_changes_nothing(project, grep, monkeypatch):
    project.write("a.txt", "needle\nNEEDLE\n")
    monkeypatch.setenv("RIPGREP_CONFIG_PATH", str(project.write(".rgrc", "--ignore-case\n")))
    assert grep("needle").data.total == 1


def test_configured_limits(project, workbench, grep):
    project.write("a.txt", "needle\n" * 1500)
    assert len(grep("needle").data.matches) == 1000
    project.write(".workbench.toml", "[ripgrep]\nmax_results = 100\nmax_result_length = 600\n")
    response = grep("needle")
    assert (len(response.data.matches), response.data.total) == (100, 1500)
    assert len(workbench.text("ripgrep", response).encode()) <= 600
    assert len(grep("needle", max_results=1200).data.matches) == 1200
    project.write(".workbench.toml", "[ripgrep]\nenabled = false\n")
    assert codes(grep("needle")) == ["TOOL_UNAVAILABLE"]


def test_without_rg_only_this_tool_is_missing(workbench, grep, monkeypatch):
    monkeypatch.setenv("PATH", "")
    names = [tool.name for tool in workbench.call("tools", {}).data.tools]
    assert ("ripgrep" in names, "ast_grep" in names) == (False, True)
    assert codes(grep("a")) == ["TOOL_UNAVAILABLE"]
    assert "install ripgrep" in grep("a").summary


def test_the_command(project):
    project.write("src/a.py", "  # TODO\n")
    found = project.cli("grep", "-i", "todo", "src", "-t", "py")
    assert (found.stdout, found.returncode) == ("src/a.py:1:5: # TODO\n", 0)
    assert project.cli("grep", "absent").returncode == 1
    assert project.cli("grep", "(").returncode == 2
    assert "matches" not in json.loads(project.cli("grep", "-l", "TODO", "--json").stdout)["data"]


@pytest.mark.parametrize("pattern", ["né+dle", "néédle", r"n\w+e$", r"n\p{L}+$", "n(é)+dle"])
@pytest.mark.parametrize("padding", [3, 300, 3000])
def test_a_hit_has_its_end(project, grep, pattern, padding):
    project.write("a.txt", f"{'é' * padding} néédle\r\n" * 2)
    spans = [(match.column, match.end_column) for match in grep(pattern).data.matches]
    assert spans == [(padding + 2, padding + 8)] * 2
