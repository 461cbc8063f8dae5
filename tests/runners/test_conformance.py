"""What holds for every runner. Each has the same project: a value, and two tests.

`test_value` fails unless the value is 1. `test_act` runs a script from outside the project, by
which a case has something happen during a run.
"""

import json
from typing import NamedTuple

import pytest

from tests.runners.cargo.crates import only, time_out_once_written
from tests.runners.projects import (
    counts,
    edit,
    evidence,
    run,
    verdict,
    with_node,
    with_pytest,
    write_all,
)
from tests.support import codes, is_running, wait_until
from tests.turns.support import trust_project
from workbench.journal import test_runs
from workbench.journal.database import Journal

pytestmark = pytest.mark.needs("git")

GATE = "[tests]\ncompletion_gate = true\n[hooks]\naudit = 'off'\n"
PYTHON_TESTS = """import subprocess, unittest
from value import VALUE
class TestIt(unittest.TestCase):
    def test_value(self): self.assertEqual(VALUE, 1)
    def test_act(self): self.assertEqual(subprocess.call(["sh", "ACT"]), 0)
"""
NODE_TESTS = """const value = require('../value.js');
it('test_value', () => { if (value !== 1) throw new Error('it is ' + value); });
it('test_act', () => { require('node:child_process').execSync('sh ACT'); });
"""
GO_TESTS = """package m
import ("os/exec"; "testing")
func Test_value(t *testing.T) { if Value != 1 { t.Fatal(Value) } }
func Test_act(t *testing.T) { exec.Command("sh", "ACT").Run() }
"""
RUST_TESTS = """mod spare;
mod value;
#[test] fn test_value() { assert_eq!(value::VALUE, 1); }
#[test] fn test_act() { std::process::Command::new("sh").arg("ACT").status().unwrap(); }
"""
JUNIT_TESTS = """sh ACT
grep -q '= 1' value.py || fault='<failure message="no"/>'
cases="<testcase name='test_value'>$fault</testcase><testcase name='test_act'/>"
echo "<testsuite>$cases</testsuite>" > "$1"
test -z "$fault"
"""


class Sample(NamedTuple):
    value: str
    """The file that has the value. Its neighbour `spare` is a source too."""
    files: dict
    config: str = ""

    @property
    def spare(self):
        return self.value.replace("value", "spare")


def python(**more):
    return {"value.py": "VALUE = 1\n", "spare.py": "", "test_it.py": PYTHON_TESTS, **more}


def node(script, start=""):
    manifest = json.dumps({"scripts": {"test": script}})
    files = {"package.json": manifest, "value.js": "module.exports = 1;\n", "spare.js": ""}
    return Sample("value.js", files | {"test/it.test.js": start + NODE_TESTS})


GO = {
    "go.mod": "module example.com/m\n\ngo 1.19\n",
    "value.go": "package m\n\nvar Value = 1\n",
    "spare.go": "package m\n",
    "it_test.go": GO_TESTS,
}
RUST = {
    "Cargo.toml": '[package]\nname = "m"\nversion = "0.1.0"\n[lib]\ndoctest = false\n',
    "Cargo.lock": 'version = 3\n\n[[package]]\nname = "m"\nversion = "0.1.0"\n',
    "src/lib.rs": RUST_TESTS,
    "src/value.rs": "pub const VALUE: u8 = 1;\n",
    "src/spare.rs": "",
}
SAMPLES = {
    "pytest": Sample("value.py", python(**{"pytest.ini": ""})),
    "unittest": Sample("value.py", python(), '[[tests.suites]]\nrunner = "unittest"\n'),
    "vitest": node("vitest run --globals"),
    "jest": node("jest"),
    "mocha": node("mocha"),
    "node": node("node --test", "const {it} = require('node:test');"),
    "go": Sample("value.go", GO),
    "cargo": Sample("src/value.rs", RUST),
    "cargo-by-make": Sample(
        "src/value.rs", RUST | {"Makefile": ".PHONY: test\ntest:\n\tcargo test\n"}
    ),
    "junit": Sample(
        "value.py",
        {"value.py": "VALUE = 1\n", "spare.py": "", "suite.sh": JUNIT_TESTS},
        '[[tests.suites]]\ncommand = "sh suite.sh {report}"\n',
    ),
}
NEEDS = {"go": ["go"], "cargo": ["cargo"], "cargo-by-make": ["cargo", "make"]}
NEEDS |= {name: ["node"] for name in ("vitest", "jest", "mocha", "node")}


@pytest.fixture
def act(home):
    (home / "act.sh").touch()
    return home / "act.sh"


@pytest.fixture(
    params=[pytest.param(n, marks=pytest.mark.needs(*NEEDS.get(n, []))) for n in SAMPLES]
)
def sample(request, project, act):
    chosen = SAMPLES[request.param]
    write_all(project, {name: text.replace("ACT", str(act)) for name, text in chosen.files.items()})
    project.write(".gitignore", ".venv\nnode_modules\ntarget\n__pycache__\n")
    project.write(".workbench.toml", GATE + chosen.config)
    if "package.json" in chosen.files:
        with_node(project)
    elif "test_it.py" in chosen.files:
        with_pytest(project)
    project.commit()
    trust_project(project)
    if "Makefile" in chosen.files:
        project.cli("trust")
    return chosen


def test_a_pass_counts_only_for_the_bytes_that_it_saw(sample, project, workbench, act):
    value, spare = project.root / sample.value, project.root / sample.spare
    assert verdict(workbench) == "not run"
    response = run(workbench)
    assert (counts(response), response.data.verdict) == ((2, 0, 0), "proven")

    edit(project, sample.value, "= 1", "= 2")
    assert only(evidence(workbench), "EVIDENCE_STALE").files == (str(value),)
    edit(project, sample.value, "= 2", "= 1")
    assert verdict(workbench) == "proven"

    # It may have been a failure.
    row = response.data.projects[0]
    test_runs.add_run(
        workbench.resources.get(Journal), row.path, row.runner, None, 0, "test", "[1]"
    )
    assert verdict(workbench) == "not run"

    act.write_text(
        f"echo >> {value}; cp {spare} {act}.old; echo >> {spare}; cat {act}.old > {spare}"
    )
    assert "EVIDENCE_STALE" in codes(run(workbench))
    stale = only(evidence(workbench), "EVIDENCE_STALE")
    assert (stale.files, "during" in stale.message) == ((str(spare), str(value)), True)


def test_a_failure_is_kept_in_mind(sample, project, workbench, turns):
    edit(project, sample.value, "= 1", "= 2")
    assert counts(run(workbench)) == (1, 1, 0)
    if "suite.sh" not in sample.files:  # That takes no filter.
        assert counts(run(workbench, filter="_act"))[1] == 0
        assert verdict(workbench) == "failed"
    (failure,) = run(workbench, failed=True).data.failures
    assert failure.name.endswith("_value")

    turns.begin()
    turns.edit(sample.value, (project.root / sample.value).read_text().replace("= 2", "=  2"))
    ended = turns.end()
    assert (codes(ended), ended.data.follow_up) == (["OLDER_FAILURE"], None)


def test_a_run_that_hangs_fails_and_leaves_no_child(sample, workbench, act, monkeypatch):
    pid = act.with_name("pid")
    act.write_text(f"echo $$ > {pid}; exec sleep 600")
    time_out_once_written(monkeypatch, pid)
    response = run(workbench)
    assert "TIMEOUT" in codes(response)
    if sample is SAMPLES["pytest"]:
        assert "test_act" in only(response, "TIMEOUT").message
    wait_until(lambda: not is_running(pid.read_text().strip()))
    assert verdict(workbench) == "failed"


def test_a_suite_cannot_lie_outside_the_project(project, workbench):
    project.write(".workbench.toml", '[[tests.suites]]\npath = ".."\ncommand = "touch ran"\n')
    trust_project(project)
    assert codes(run(workbench)) == ["INVALID_CONFIG"]
    assert not (project.root.parent / "ran").exists()
