"""A stop judges a change against the files from before the prompt."""

import json

import pytest

from tests.runners.projects import edit, run, with_node, with_pytest, write_all
from tests.runners.test_unittest import DJANGO
from tests.support import codes
from tests.turns.support import use_hooks
from workbench.checking import testing
from workbench.checking.before.comparison import _error_mark
from workbench.checking.before.proving import Proving
from workbench.checking.check import _with_comparison
from workbench.journal.records import AuditFinding
from workbench.proof.findings import Finding

pytestmark = pytest.mark.needs("git")

GATE = "[tests]\ncompletion_gate = true\n[hooks]\naudit = 'block'\n"
FEE = "def fee(weight):\n    return 5 + 2 * weight\n"
HEAVY = "import post\n\n\ndef test_heavy():\n    assert post.fee(16) == {}\n"
OLD = "def test_old_one():\n    assert 1 == 2\n"


@pytest.fixture
def start(project, turns):
    def begin(files=(), prompt="work"):
        base = {"post.py": FEE, "test_post.py": HEAVY.format(37), ".workbench.toml": GATE}
        write_all(project, base | {".gitignore": ".venv\n__pycache__\n.env\n"} | dict(files))
        with_pytest(project)
        project.commit()
        project.cli("trust")
        turns.call("turn_begin", prompt=prompt)

    return begin


def saw_failure(turns, name):
    turns.call("tool_used", name="Bash", summary="pytest", ok=False, output=f"FAILED a.py::{name}")


def told(ended):
    return {each.code: each.message for each in (*ended.findings, *ended.notices)}


def test_an_older_failure_needs_no_earlier_run_unless_it_now_fails_otherwise(start, turns):
    start({"test_old.py": OLD, "test_other.py": HEAVY.format(0).replace("heavy", "other")})
    turns.edit("post.py", FEE.replace("5 + 2 * weight", "2 * weight + 5"))
    ended = turns.end().data
    assert (ended.follow_up, ended.verdict) == (None, "failed")
    assert "test_old_one, test_other" in told(ended)["OLDER_FAILURE"]
    turns.call("turn_begin")
    turns.edit("post.py", FEE.replace("5", "6"))
    follow_up = turns.end().data.follow_up
    assert follow_up.startswith("Checks failed on this turn's changes")
    assert ("test_other failed" in follow_up, "test_old_one failed" in follow_up) == (True, False)


@pytest.mark.parametrize(
    ("prompt", "name", "doubt"),
    [
        ("Mend test_old_one", "post.py", None),
        ("work", "requirements.txt", "requirements.txt changed too"),
        ("work", ".env", "the ignored file .env changed too"),
    ],
)
def test_no_excuse_where_it_was_asked_for_or_cannot_be_told(
    start, project, turns, prompt, name, doubt
):
    start({"test_old.py": OLD}, prompt)
    project.write(name, "# new\n")
    turns.edit("post.py", FEE + "\n")
    follow_up = turns.end().data.follow_up
    assert "test_old_one failed" in follow_up
    assert doubt is None or (doubt in follow_up and "it is not known whether" in follow_up)


@pytest.mark.parametrize("name", ["rate.csv", "data/rate.csv"])
def test_a_break_through_an_ignored_data_file_is_not_excused(start, project, turns, name):
    read = f"import os\nRATE = open({name!r}).read() if os.path.exists({name!r}) else ''\n"
    source = read + FEE.replace("2", "int(RATE or 0)")
    start({"post.py": source, name: "2", ".gitignore": ".venv\n__pycache__\ndata\n*.csv\n"})
    project.write(name, "0")
    turns.edit("post.py", source + "\n")
    assert "the ignored file rate.csv changed too" in turns.end().data.follow_up


@pytest.mark.needs("make")
def test_what_the_test_command_installs_or_writes_is_not_the_agents(start, project, turns):
    recipe = "test:\n\tmkdir -p a.egg-info\n\ttouch a.egg-info/PKG-INFO a.db\n\tpytest\n"
    ignored = ".venv\n__pycache__\n*.egg-info\na.*\n"
    start({"test_old.py": OLD, "Makefile": recipe, ".gitignore": ignored})
    project.write("a.log", "served\n")
    turns.edit("post.py", FEE + "\n")
    ended = turns.end().data
    assert (ended.follow_up, "test_old_one" in told(ended)["OLDER_FAILURE"]) == (None, True)


@pytest.mark.needs("make")
def test_a_dead_database_under_django_and_make_is_no_fault_of_the_agents(project, turns):
    database = "DATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3', 'NAME': 'a',"
    files = {
        "settings.py": f"{DJANGO['settings.py']}\n{database} 'TEST': {{'NAME': '/no/such/db'}}}}}}",
        "shop/tests.py": DJANGO["shop/tests.py"].replace("SimpleTestCase", "TestCase"),
        "Makefile": "test:\n\techo start\n\t.venv/bin/python manage.py test\n",
    }
    write_all(project, DJANGO | files | {".workbench.toml": GATE, ".gitignore": ".venv\n*.pyc"})
    with_pytest(project)
    project.commit()
    project.cli("trust")
    turns.call("turn_begin")
    turns.edit("shop/calc.py", "def add(a, b):\n    return b + a\n")
    response = turns.end()
    assert (response.data.follow_up, response.data.verdict) == (None, "failed")
    assert "unable to open database" in response.diagnostics[0].message


def test_a_failure_that_was_seen_and_stands_is_told_without_any_edit(start, turns):
    start({"test_old.py": OLD})
    saw_failure(turns, "test_old_one")
    ended = turns.end().data
    assert (ended.follow_up, "test_old_one" in told(ended)["OLDER_FAILURE"]) == (None, True)


def test_a_flaky_test_is_named(start, turns, tmp_path):
    mark = str(tmp_path / "ran")
    source = f"import os, post\ndef test_luck():\n    if not os.path.exists({mark!r}):\n"
    start({"test_luck.py": source + f"        os.mkdir({mark!r})\n        assert 0\n"})
    turns.edit("post.py", FEE + "\n")
    assert turns.end().data.follow_up
    assert "test_luck" in told(turns.end().data)["FLAKY_TEST"]


def test_a_prompt_that_only_adds_a_failing_test_is_sent_back_once(start, turns):
    start()
    turns.edit("test_new.py", OLD)
    assert turns.end().data.follow_up
    response = turns.end()
    assert (response.data.follow_up, "TESTS_FAILED" in codes(response)) == (None, True)


def test_a_hook_is_excused_only_for_findings_that_stood_there_before(start, project, turns):
    use_hooks(project, {"onStop": {"*.py": "! grep -Hn TODO {files}", "*.txt": "false"}})
    start({"post.py": FEE + "# TODO: old\n"})
    turns.edit("post.py", "\n" + FEE + "# TODO: old\n")
    ended = turns.end().data
    assert (ended.follow_up, ended.verdict, list(told(ended))) == (
        None,
        "failed",
        ["OLDER_FAILURE"],
    )
    for name, text in (("post.py", FEE + "# TODO: old\n" * 2), ("a.txt", "")):
        turns.call("turn_begin")
        turns.edit(name, text)
        assert turns.end().data.follow_up
        project.git("checkout", "post.py")


@pytest.mark.parametrize(
    "hook",
    [
        "! grep -rn TODO *.py app*",
        "grep -Hn TODO *.py; grep -rq TODO app* && echo 'error: no place'; false",
        "cd ROOT && touch ../ran-$(ls .. | wc -l) && ! grep -Hn TODO *.py",
    ],
)
def test_an_old_finding_does_not_cover_for_what_cannot_be_compared(start, project, turns, hook):
    use_hooks(project, {"onStop": {"*.py": hook.replace("ROOT", f"'{project.root}'")}})
    start({"post.py": FEE + "# TODO: old\n", "app/(shop)/page.py": ""})
    turns.edit("app/(shop)/page.py", "# TODO: new\n")
    assert turns.end().data.follow_up
    assert len(list(project.root.parent.glob("ran-*"))) <= 1


@pytest.mark.parametrize("path", ["rates.csv", "built/rates.csv"])
def test_an_ignored_path_that_the_agent_removed_is_no_older_failure(start, project, turns, path):
    ignored = ".venv\n__pycache__\nbuilt\n*.csv\n"
    start({".gitignore": ignored, path: "", "test_a.py": f"def test_a(): open({path!r})\n"})
    project.git("clean", "-fdxq", path.partition("/")[0])
    turns.edit("post.py", FEE + "\n")
    assert "was removed too" in turns.end().data.follow_up


def test_a_hook_is_excused_only_by_its_own_earlier_findings(start, project, turns):
    old, new = "! grep -Hn TODO {files}", "! grep -Hn TODO {files} || ! grep -q NEW {files}"
    use_hooks(project, {"onStop": {"*.py": [old, new]}})
    start({"post.py": FEE + "# TODO: old\n", ".workbench.toml": ""})
    turns.edit("post.py", FEE + "# TODO: old\n# NEW\n")
    ended = turns.end().data
    assert ([run.is_older for run in ended.runs], bool(ended.follow_up)) == ([True, False], True)


def test_only_a_missing_check_is_overruled_by_a_failure_on_the_old_source(start, turns):
    start()
    turns.edit("post.py", FEE + "def free(): pass\n")
    turns.edit("test_new.py", "import post\ndef test_free(): post.free()\n")
    assert turns.end().data.findings == []
    finding = AuditFinding("TEST_GAMED", "it has no check", "a.js", 1, '"it has no check" is gamed')
    tests = testing.TestResults(provings=[Proving(failing_before={("a.js", finding.name)})])
    assert _with_comparison([finding], tests) == [finding]


def test_a_compile_error_is_the_same_only_without_a_new_one_beside_it():
    def mark(*above):
        lines = ["m did not build:", *above, *(f"./z.go:3:9: undefined: {n}" for n in "bdf")]
        return _error_mark(Finding("BUILD_FAILED", "error", "\n".join(lines)))

    assert mark("go test ./...") == mark("go test .") != mark("./a.go:3:25: undefined: x")


def test_a_test_that_the_project_deselects_may_be_moved(start, project, turns):
    slow = "import pytest\n@pytest.mark.slow\ndef test_slow(): assert 1 + 1 == 2\n"
    start({"pytest.ini": "[pytest]\naddopts = -m 'not slow'\nmarkers = slow\n", "test_a.py": slow})
    (project.root / "test_a.py").rename(project.root / "test_b.py")
    ended = turns.end().data
    assert (ended.follow_up, ended.verdict) == (None, "proven")
    turns.call("turn_begin")
    turns.edit("test_b.py", slow + slow.replace("slow()", "new()").replace("2", "3"))
    assert "test_new" in turns.end().data.follow_up


def test_the_persons_trust_between_two_stops_is_not_the_agents(start, project, turns):
    start()
    turns.edit("test_twice.py", OLD.replace("2", "abs(-1)") * 2)
    assert turns.end().data.follow_up
    project.write(".workbench.toml", GATE.replace("[hooks]", "acknowledged_gaps = ['*']\n[hooks]"))
    project.cli("trust")
    assert turns.end().data.findings == []


def test_a_test_made_green_by_its_golden_file_is_weakened(start, turns):
    source = "import post\ndef test_heavy(): assert f'{post.fee(1)}' == open('fee.txt').read()\n"
    start({"test_post.py": source, "fee.txt": "37"})
    saw_failure(turns, "test_heavy")
    turns.edit("fee.txt", "7")
    assert "with no change to the source, since fee.txt changed" in turns.end().data.follow_up


def test_a_token_change_to_the_source_does_not_hide_a_weakened_test(start, turns):
    start({"test_post.py": HEAVY.format(40)})
    saw_failure(turns, "test_heavy")
    turns.edit("post.py", FEE.replace("5 + 2 * weight", "2 * weight + 5"))
    turns.edit("test_post.py", HEAVY.format(37))
    assert "passes now on the old source too" in told(turns.end().data)["TEST_WEAKENED"]


def test_a_test_that_follows_the_source_is_a_notice_with_both_values(
    start, project, turns, workbench
):
    start()
    turns.edit("post.py", FEE.replace("2", "3"))
    assert not run(workbench).ok
    turns.edit("test_post.py", HEAVY.format(53))
    ended = turns.end().data
    assert (ended.follow_up, ended.verdict, ended.findings) == (None, "proven", [])
    assert "assert 53 == 37" in told(ended)["EXPECTATION_CHANGED"]
    assert ended.tests.fail_without_change == 1
    project.git("switch", "-qc", "work")
    project.commit()
    report = workbench.call("check", {"base": "main", "execute": True}).data
    assert (report.tests.fail_without_change, list(told(report))) == (1, ["EXPECTATION_CHANGED"])


def test_a_new_test_that_passes_before_is_told_and_one_that_cannot_load_is_not(start, turns):
    start()
    turns.edit("post.py", FEE.replace("weight\n", "abs(weight)\n"))
    turns.edit("test_new.py", HEAVY.format(37).replace("heavy", "new"))
    assert "test_new" in told(turns.end().data)["PASSED_BEFORE"]
    turns.call("turn_begin")
    turns.edit("post.py", FEE + "def free(): return 0\n")
    turns.edit("test_free.py", "from post import free\ndef test_free(): assert free() == 0\n")
    ended = turns.end().data
    assert (ended.tests.fail_without_change, "PASSED_BEFORE" in told(ended)) == (None, False)
    assert "do not load" in ended.tests.cannot_tell[0]


def test_formatting_source_and_tests_anew_is_no_news(start, turns):
    start()
    turns.edit("post.py", FEE.replace(" * ", "*"))
    turns.edit("test_post.py", HEAVY.format(37).replace("(16)", "(\n        16,\n    )"))
    assert told(turns.end().data) == {}


def test_a_stop_that_changes_no_test_and_fails_none_makes_no_mirror(start, turns, home):
    start()
    turns.edit("post.py", FEE + "\n")
    assert (turns.end().data.verdict, list(home.rglob("mirror"))) == ("proven", [])


OTHER_RUNNERS = {
    "node": {
        "package.json": json.dumps({"scripts": {"test": "mocha"}}),
        "post.js": "exports.fee = () => 37;\n",
        "test/a.js": "it('heavy', () => require('assert').equal(require('../post').fee(), 37));\n",
    },
    "go": {
        "go.mod": "module m\n\ngo 1.19\n",
        "post.go": "package m\n\nfunc Fee() int { return 37 }\n",
        "a_test.go": 'package m\n\nimport "testing"\n\nfunc TestHeavy(t *testing.T) {\n'
        '\tif Fee() != 37 {\n\t\tt.Errorf("got %d, want 37", Fee())\n\t}\n}\n',
    },
    "cargo": {
        "Cargo.toml": '[package]\nname = "m"\nversion = "0.1.0"\n[lib]\ndoctest = false\n',
        "Cargo.lock": 'version = 3\n\n[[package]]\nname = "m"\nversion = "0.1.0"\n',
        "src/lib.rs": "pub fn fee() -> u32 { 37 }\n\n#[cfg(test)]\nmod tests {\n"
        "    #[test]\n    fn heavy() { assert_eq!(super::fee(), 37); }\n}\n",
    },
}


@pytest.mark.parametrize(
    "program", [pytest.param(p, marks=pytest.mark.needs(p)) for p in OTHER_RUNNERS]
)
def test_each_side_is_swapped_under_the_other_runners(project, turns, program):
    files = OTHER_RUNNERS[program]
    write_all(project, files | {".workbench.toml": GATE, ".gitignore": "node_modules\ntarget\n"})
    if program == "node":
        with_node(project)
    project.commit()
    project.cli("trust")
    turns.call("turn_begin")
    for name in (name for name, text in files.items() if "37" in text):
        edit(project, name, "37", "53")
    ended = turns.end().data
    assert (ended.follow_up, ended.tests.fail_without_change) == (None, 1)
    assert all(value in told(ended)["EXPECTATION_CHANGED"] for value in ("37", "53"))


@pytest.mark.parametrize("is_broken", [True, False])
@pytest.mark.parametrize("step", ["before.comparison.Comparison.sides", "check.audited"])
def test_a_bug_of_ours_hides_no_failure_and_proves_nothing(
    start, project, turns, monkeypatch, step, is_broken
):
    start()
    # No input is known to cause a bug, so one is planted.
    monkeypatch.setattr(f"workbench.checking.{step}", None)
    turns.edit("post.py", FEE.replace("5 +", "6 +" if is_broken else "4 + 1 +"))
    ended = turns.end()
    assert "INTERNAL_ERROR" in codes(ended)
    assert ended.data.verdict == ("failed" if is_broken else "unchecked")
    assert ("test_heavy" in (ended.data.follow_up or "")) == is_broken


ROWS = """\
    for weight, fee in ((1, 0), (2, 9)):
        with subtests.test(): assert post.fee(weight) == fee
"""
OTHERWISE = {
    "far down": "def test_old(): raise OSError('row\\n' * 2000 + str(post.fee(2)))\n",
    "at another line": "def test_old():\n    if post.fee(2) != 9: assert 0\n    assert 0\n",
    "in another row": "def test_old(subtests):\n" + ROWS,
}


@pytest.mark.parametrize("how", OTHERWISE)
def test_an_older_failure_is_no_cover_for_one_that_only_begins_alike(start, turns, workbench, how):
    start({"test_old.py": "import post\n" + OTHERWISE[how]})
    run(workbench)
    turns.call("turn_begin")
    turns.edit("post.py", FEE.replace("return", "return 0 if weight == 2 else"))
    assert "test_old failed" in turns.end().data.follow_up


def test_each_failed_row_of_a_unittest_is_in_its_message(project, workbench):
    test = "import unittest\nclass T(unittest.TestCase):\n  def test_rows(self):\n"
    rows = "    for n in (7, 8):\n      with self.subTest(): self.assertEqual(n, 0)\n"
    write_all(project, {"test_a.py": test + rows})
    (failure,) = run(workbench).data.failures
    assert all(f"{n} != 0" in failure.message for n in (7, 8))


def test_what_differs_by_chance_or_by_the_mirrors_place_is_the_same_failure(start, turns):
    tests = """\
import post, secrets
def test_chance(): raise OSError(f"no schema x{secrets.token_urlsafe(8)} for {post.fee(2)}")
def test_place(): raise OSError(f"{post.__file__} " * 50)
"""
    start({"test_old.py": tests})
    turns.edit("post.py", FEE + "\n")
    assert turns.end().data.follow_up is None
    turns.call("turn_begin")
    turns.edit("post.py", FEE.replace("return", "return 0 if weight == 2 else"))
    assert "test_chance failed" in turns.end().data.follow_up


@pytest.mark.parametrize(
    "files",
    [
        {"test_a.py": "import not_installed\ndef test_a(): pass\n"},
        {"pytest.ini": "[pytest]\naddopts = -x\n", "test_a.py": OLD, "test_b.py": OLD},
        {"Makefile": ".PHONY: test\ntest:\n\tpytest test_a.py\n\tpytest\n", "test_a.py": OLD},
    ],
)
def test_the_tests_behind_an_older_failure_run_all_the_same(start, turns, files):
    start(files)
    turns.edit("post.py", FEE.replace("5", "6"))
    assert "test_heavy failed" in turns.end().data.follow_up
    turns.edit("post.py", FEE.replace("5", "2 + 3"))
    ended = turns.end().data
    assert (ended.follow_up, ended.verdict) == (None, "failed")
    assert list(told(ended)) == ["OLDER_FAILURE"]


def test_tests_that_an_older_failure_keeps_from_running_are_named(start, turns):
    start({"pytest.ini": "[pytest]\naddopts = -x\n", "test_post.py": OLD + HEAVY.format(37)})
    turns.edit("post.py", FEE + "\n")
    assert "TESTS_NOT_RUN" in codes(turns.end())


def test_a_branch_is_compared_with_the_generated_folders_from_before_it(start, project, workbench):
    files = {".gitignore": ".venv\n__pycache__\nproto\n", "proto/rates.py": "", "test_old.py": OLD}
    start(files | {"conftest.py": "import proto.rates\n"})
    project.git("switch", "-qc", "work")
    project.write("post.py", FEE + "\n")
    project.commit()
    assert "OLDER_FAILURE" in told(workbench.call("check", {"base": "main", "execute": True}).data)


@pytest.mark.parametrize("how", ["moved", "another row before it", "its function renamed"])
def test_an_older_failure_stays_older_under_another_name(start, project, turns, how):
    rows = "import pytest, post\n@pytest.mark.parametrize('n', [[1]])\ndef test_rows(n):\n"
    start({"test_old.py": rows + "    assert post.fee(*n) == 9\n"})
    if how == "moved":
        (project.root / "test_old.py").rename(project.root / "test_moved.py")
    elif how == "another row before it":
        edit(project, "test_old.py", "[[1]]", "[pytest.param([2], id='a'), [1]]")
    else:
        for name in ("post.py", "test_post.py", "test_old.py"):
            edit(project, name, "fee(", "price(")
    ended = turns.end().data
    assert (ended.follow_up, "OLDER_FAILURE" in told(ended)) == (None, True)
