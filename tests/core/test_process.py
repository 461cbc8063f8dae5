import sys
import threading

import pytest
from hypothesis import given, strategies as st

from tests.core.clock import time_out_once
from tests.support import is_running, wait_until
from workbench.core import process
from workbench.core.cancel import Cancelled, CancelToken
from workbench.core.capture import HeadAndTail, LineSplitter
from workbench.core.diagnostics import ToolError

WITH_A_GRANDCHILD = "trap '' TERM; sleep 600 & echo $! > pid.tmp; mv pid.tmp pid; wait"


def run(argv, cwd, **options):
    return process.run(argv, cwd=cwd, **{"timeout": 120, "cancel": CancelToken(), **options})


def test_arguments_reach_the_program_as_they_are(tmp_path):
    words = ["$(touch x)", "a b", "-n", "é\n*"]
    finished = run(["printf", r"%s\0", *words], tmp_path)
    assert finished.stdout.decode().split("\0")[:-1] == words
    assert not list(tmp_path.iterdir())


@pytest.mark.needs("ps")
def test_a_timeout_kills_the_whole_group(tmp_path, monkeypatch):
    time_out_once(monkeypatch, (tmp_path / "pid").exists)
    assert run(["sh", "-c", WITH_A_GRANDCHILD], tmp_path).timed_out
    wait_until(lambda: not is_running(int((tmp_path / "pid").read_text())))


@pytest.mark.needs("ps")
def test_cancelling_kills_the_whole_group(tmp_path):
    cancel = CancelToken()
    threading.Thread(
        target=lambda: wait_until((tmp_path / "pid").exists) and cancel.cancel()
    ).start()
    with pytest.raises(Cancelled) as raised:
        run(["sh", "-c", WITH_A_GRANDCHILD], tmp_path, cancel=cancel)
    assert raised.value.diagnostic.code == "CANCELLED"
    wait_until(lambda: not is_running(int((tmp_path / "pid").read_text())))


@pytest.mark.needs("ps")
def test_a_background_child_neither_delays_nor_outlives_the_call(tmp_path):
    finished = run(["sh", "-c", "sleep 600 & echo $!"], tmp_path)
    assert not finished.timed_out
    wait_until(lambda: not is_running(int(finished.stdout)))


def test_capture_keeps_the_start_and_the_end(tmp_path):
    script = "print('first' + 'x' * 5_000_000 + 'last', end='')"
    finished = run([sys.executable, "-c", script], tmp_path, capture_limit=1000)
    assert finished.cut
    assert finished.stdout.startswith(b"first")
    assert finished.stdout.endswith(b"last")
    assert len(finished.stdout) < 1100


def test_a_line_handler_can_stop_an_endless_program(tmp_path):
    assert run(["yes"], tmp_path, on_lines=lambda lines: True).stopped


def test_large_input_and_output_do_not_deadlock(tmp_path):
    content = b"0123456789" * 90_000
    assert run(["cat"], tmp_path, stdin=content).stdout == content


def test_a_program_in_the_opened_folder_is_never_found(tmp_path, monkeypatch):
    (tmp_path / "planted").write_text("#!/bin/sh\n")
    (tmp_path / "planted").chmod(0o755)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", ".::/usr/bin")
    with pytest.raises(ToolError) as raised:
        run(["planted"], tmp_path)
    assert raised.value.diagnostic.code == "TOOL_UNAVAILABLE"


@pytest.mark.parametrize("argument", ["a\0b", "x" * 3_000_000], ids=["nul", "huge"])
def test_an_impossible_argument_is_the_requests_fault(tmp_path, argument):
    with pytest.raises(ToolError) as raised:
        run(["echo", argument], tmp_path)
    assert raised.value.diagnostic.code == "INVALID_ARGUMENT"


CHUNKS = st.lists(st.text("ab\n", max_size=12).map(str.encode))


@given(CHUNKS)
def test_lines_do_not_depend_on_how_the_stream_was_chunked(chunks):
    splitter = LineSplitter(4)
    lines = [line for chunk in chunks for line in splitter.feed(chunk)] + splitter.finish()
    assert lines == [line[:4] for line in b"".join(chunks).splitlines()]


@given(CHUNKS)
def test_head_and_tail_account_for_every_byte(chunks):
    whole, capture = b"".join(chunks), HeadAndTail(10)
    for chunk in chunks:
        capture.add(chunk)
    assert capture.dropped == max(0, len(whole) - 10)
    assert capture.value().startswith(whole[:5])
    assert capture.value().endswith(whole[-5:])
