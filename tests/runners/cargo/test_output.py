"""The parser of cargo's output, against tests that print anything."""

import json
from pathlib import Path

from hypothesis import given, settings, strategies as st

from workbench.runners.cargo.output.panics import read_failure
from workbench.runners.cargo.output.pasted import read_pasted
from workbench.runners.cargo.output.transcript import Transcript
from workbench.runners.cargo.running.nextest import nextest_commands
from workbench.runners.cargo.workspace.metadata import Package, Target

ROOT = Path("/w")
LIBRARY = Target("demo", "/w/src/lib.rs", ("lib",), test=True, doctest=True)
PACKAGE = Package("path+file:///w#demo@0.1.0", "demo", "0.1.0", "/w/Cargo.toml", targets=[LIBRARY])
ARTIFACT = {
    "reason": "compiler-artifact",
    "package_id": PACKAGE.id,
    "target": {
        "name": "demo",
        "src_path": LIBRARY.src_path,
        "kind": ["lib"],
        "test": True,
        "doctest": True,
    },
    "profile": {"test": True},
    "executable": "/w/target/debug/deps/demo-0123",
}
BUILD = [json.dumps(ARTIFACT), '{"reason":"build-finished","success":true}']
HEADER = "     Running unittests src/lib.rs (target/debug/deps/demo-0123)"


def summary(passed, failed=0):
    return (
        f"test result: ok. {passed} passed; {failed} failed; 0 ignored; "
        "0 measured; 0 filtered out; finished in 0.00s"
    )


PROTOCOL = [
    *BUILD, HEADER, "   Doc-tests demo", "   Doc-tests other", "running 50 tests", "running 1 test",
    summary(50), summary(1), "test made_up ... ok", "test t0 ... FAILED", "failures:", "    t0", "",
    "---- t0 stdout ----", "thread 't0' panicked at src/lib.rs:1:1:", "error[E0308]: no",
    " --> src/lib.rs:1:1", '{"reason":"compiler-message","message":5}',
]  # fmt: skip
noise = st.lists(st.sampled_from(PROTOCOL) | st.text(max_size=40), max_size=12)


def read(lines):
    transcript = Transcript(ROOT, [PACKAGE], [PACKAGE])
    for line in lines:
        transcript.feed(line if isinstance(line, bytes) else line.encode())
    return [
        (
            suite.kind,
            suite.section.outcome(several_blocks=suite.is_doc, names_expected=not suite.is_doc),
        )
        for suite in transcript.suites
    ]


@settings(max_examples=300)
@given(st.lists(noise, min_size=1, max_size=4))
def test_what_tests_print_never_changes_the_counts(printed):
    lines = [*BUILD, HEADER, f"running {len(printed)} tests"]
    for number, own in enumerate(printed):
        lines += [*own, f"test t{number} ... ok"]
    lines += [summary(len(printed)), "   Doc-tests demo", "running 0 tests", summary(0)]
    found = [(kind, outcome.tally.passed, outcome.problem) for kind, outcome in read(lines)]
    assert found == [("lib", len(printed), None), ("doc", 0, None)]


@settings(max_examples=300)
@given(noise)
def test_a_binary_that_breaks_off_is_unfinished_whatever_it_printed(printed):
    lines = [*BUILD, HEADER, "running 7 tests", *printed, "test t1 ...    Doc-tests demo"]
    _, outcome = read(lines)[0]
    assert outcome.problem
    assert outcome.tally.passed < 7


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PROTOCOL).map(str.encode) | st.binary(max_size=40), max_size=30))
def test_any_bytes_give_bounded_counts_and_messages(lines):
    assert all(outcome.tally.passed <= (outcome.announced or 0) for _, outcome in read(lines))
    text = b"\n".join(lines).decode(errors="replace")
    assert len(read_failure("t0", text, ROOT).message) <= 1500
    assert all(each.message for each in read_pasted(text, ROOT, lambda: None))


def test_a_summary_forged_before_an_early_exit_is_not_believed():
    ((_, outcome),) = read([*BUILD, HEADER, "running 3 tests", "test a ... ok", summary(3)])
    assert (outcome.tally.passed, outcome.problem) == (1, "named only 1")


def test_nextest_goes_on_after_a_failure_unless_a_flag_says_when_to_stop():
    for flags, goes_on in ((["-p", "failover"], True), (["--max-fail", "2"], False)):
        assert ("--no-fail-fast" in nextest_commands(["cargo"], flags, [])["nextest"]) == goes_on
