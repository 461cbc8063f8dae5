"""Input that would hang or swamp a plain wrapper gives a bounded answer that admits its gaps."""

import os
import subprocess
import threading
import tracemalloc

import pytest

from tests.support import UNPRIVILEGED, codes, is_running, wait_until
from workbench.search.structural import screening
from workbench.service.workbench import Call

BOTH = [
    pytest.param("ast_grep", {"pattern": "needle($A)"}, id="ast_grep"),
    pytest.param("ripgrep", {"pattern": "needle"}, id="ripgrep", marks=pytest.mark.needs("rg")),
]


def within(megabytes, action):
    tracemalloc.start()
    try:
        result = action()
        assert tracemalloc.get_traced_memory()[1] < megabytes * 1e6
        return result
    finally:
        tracemalloc.stop()


def reasons(response):
    return {os.path.basename(file.path): file.reason for file in response.data.skipped_files}


@pytest.mark.needs("rg")
def test_a_million_matching_lines(project, workbench):
    for number in range(8):
        project.write(f"{number}.txt", "needle\n" * 125_000)
    response = within(20, lambda: workbench.call("ripgrep", {"pattern": "needle"}))
    assert (response.data.total, response.data.total_is_lower_bound) == (1_000_000, False)
    project.write("one/a.txt", "needle\n" * 1_000_000)
    response = workbench.call("ripgrep", {"pattern": "needle", "search_dir": "one"})
    assert (response.data.total, response.data.total_is_lower_bound) == (200_000, True)
    assert "lower bound" in response.summary


def test_structural_matches_beyond_the_page_are_only_counted(project, workbench):
    for number in range(20):
        project.write(f"{number}.py", "needle(1)\n" * 5000)
    response = within(20, lambda: workbench.call("ast_grep", {"pattern": "needle($A)"}))
    assert (response.data.total, len(response.data.matches)) == (100_000, 200)


@pytest.mark.parametrize(("tool", "arguments"), BOTH)
def test_a_100_mb_line(project, workbench, tool, arguments):
    path = project.write("huge.js", b"x;" * 50_000_000 + b"needle(1)")
    response = within(20, lambda: workbench.call(tool, arguments))
    path.unlink()
    if tool == "ripgrep":
        [match] = response.data.matches
        assert (match.column, match.text[-9:]) == (100_000_001, "needle(1)")
    else:
        assert "larger than" in reasons(response)["huge.js"]


@pytest.mark.parametrize(
    "arguments",
    [
        {"pattern": "needle($A)"},
        {"kind": "call_expression", "language": "js"},
        {"command": "scan", "inlineRules": "{id: a, language: js, rule: {pattern: needle($A)}}"},
    ],
)
def test_a_minified_file_is_searched_up_to_a_stated_limit(
    project, workbench, arguments, monkeypatch
):
    monkeypatch.setattr(screening, "MAX_OUTPUT_BYTES", 10_000_000)
    project.write("app.min.js", "needle(1);" * 20_000)
    response = workbench.call("ast_grep", arguments)
    assert [match.column for match in response.data.matches[:3]] == [1, 11, 21]
    assert response.data.total_is_lower_bound
    assert f"ends at {response.data.total} matches" in reasons(response)["app.min.js"]
    assert bool(response.data.matches[0].rule_id) == ("command" in arguments)


def test_a_minified_file_with_few_matches_is_searched_whole(project, workbench):
    project.write("app.min.js", "hay(1);" * 20_000 + "needle(2, 3)")
    for pattern in ("needle($A, $B)", "$F($A, $B)"):
        response = workbench.call("ast_grep", {"pattern": pattern})
        [match] = response.data.matches
        assert (match.column, match.captures["B"], response.attention) == (140_001, "3", False)


@pytest.mark.parametrize(("tool", "arguments"), BOTH)
def test_fifos_and_symlinks_are_passed_over(project, workbench, tool, arguments):
    project.write("a.py", "needle(1)\n")
    os.mkfifo(project.root / "pipe.py")
    (project.root / "loop").symlink_to(".")
    (project.root / "self.py").symlink_to("self.py")
    (project.root / "out.py").symlink_to(project.write("../outside.py", "needle(2)\n"))
    assert workbench.call(tool, arguments).data.total == 1
    for name, code in (
        ("pipe.py", "INVALID_ARGUMENT"),
        ("self.py", "PATH_NOT_FOUND"),
        ("out.py", "PATH_OUTSIDE_ROOTS"),
    ):
        scope = {"paths": [name]} if tool == "ast_grep" else {"search_dir": name}
        assert codes(workbench.call(tool, arguments | scope)) == [code]


@pytest.mark.parametrize(("tool", "arguments"), BOTH)
def test_a_name_that_is_not_utf8(project, start_agent, tool, arguments):
    project.write("a.py", "needle(1)\n")
    try:
        project.write(os.fsdecode(b"d\xff/caf\xe9.py"), "needle(1)\n")
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    data = start_agent().ask(tool, arguments)["data"]
    assert (data["total"], data["skipped"]) == ((1, 1) if tool == "ast_grep" else (2, 0))


def test_files_that_ast_grep_cannot_read_are_reported(project, workbench):
    project.write("latin.py", b"needle(1)  # caf\xe9\n")
    project.write("tall.py", "needle(1)\n" + "total = count + 1\n" * 210_000)
    project.write("empty.py", "")
    response = workbench.call("ast_grep", {"pattern": "needle($A)"})
    assert codes(response) == ["FILE_SKIPPED"] * 2
    assert "UTF-8" in reasons(response)["latin.py"]
    assert "200,000 lines" in reasons(response)["tall.py"]


@pytest.mark.parametrize(("tool", "arguments"), BOTH)
def test_what_may_not_be_read_is_reported(project, start_agent, tool, arguments):
    project.write("a.py", "needle(1)\n")
    locked = [project.write("locked.py", "needle(1)\n"), project.write("shut/a.py", "").parent]
    for path in locked:
        path.chmod(0)
    data = start_agent(launcher=UNPRIVILEGED).ask(tool, arguments)["data"]
    for path in locked:
        path.chmod(0o700)
    assert data["skippedFiles"] == [{"path": str(p), "reason": "permission denied"} for p in locked]


def test_cancelling_leaves_no_child(project, workbench):
    for number in range(20):
        project.write(f"{number}.py", "needle(1)\n" * 30_000)
    call, responses = Call(), []
    arguments = {"pattern": "$F($$$, 2)"}
    thread = threading.Thread(
        target=lambda: responses.append(workbench.call("ast_grep", arguments, call))
    )
    thread.start()

    def searchers():
        command = ["pgrep", "-P", str(os.getpid()), "-f", "json=stream"]
        return subprocess.run(command, capture_output=True, text=True).stdout.split()

    [child] = wait_until(searchers)
    call.cancel.cancel()
    thread.join()
    assert codes(responses[0]) == ["CANCELLED"]
    assert not is_running(child)
