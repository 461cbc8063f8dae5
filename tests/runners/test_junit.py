"""JUnit XML as real writers produce it."""

import pytest

from tests.runners.projects import counts, run
from tests.support import codes

PASS = '<testcase name="a"/>'


@pytest.fixture
def report(project, workbench):
    project.write(".workbench.toml", '[[tests.suites]]\ncommand = "cp made.xml {report}"\n')
    project.cli("trust")

    def run_with(cases, attributes=""):
        project.write("made.xml", f"<testsuite {attributes}>{cases}</testsuite>")
        return run(workbench)

    return run_with


def test_colours_a_namespace_and_a_todo_leave_a_suite_green(report):
    todo = '<testcase name="b"><skipped type="todo"/><failure message="no"/></testcase>'
    printed = "<system-out>&#27;[1mwarm\x1b[0m\x07</system-out>"
    response = report(PASS + todo + printed, 'xmlns="urn:junit" failures="1"')
    assert (counts(response), response.data.verdict) == ((1, 0, 1), "proven")


def test_a_failure_counts_however_it_is_told(report):
    assert counts(report(PASS + '<testcase name="b" status="fail"/>')) == (1, 1, 0)
    assert "teardown" in report(PASS + '<error message="teardown"/>').diagnostics[0].message
    assert codes(report(PASS, 'errors="1"')) == ["RUNNER_FAILED"]
    assert codes(report('<testcase name="a" status="run"/>', 'errors="1"')) == ["RUNNER_FAILED"]


def test_a_report_that_loses_tests_is_no_proof(report):
    assert report(PASS + '<testcase name="b"/>').ok
    assert codes(report(PASS)) == ["SUITE_SHRANK"]
