"""Each key of the table of rules, with its row's example and counter-example."""

import pytest

from tests.audit.auditing import edited, findings
from tests.docs import audit_reference
from workbench.audit.check_files import is_config
from workbench.audit.config_rules import loosened_settings, rules_by_tool
from workbench.audit.settings import Setting, squashed

RULES = [(name, rule) for name, tool in rules_by_tool().items() for rule in tool.rules]
NOXFILE = """\
import nox
nox.options.sessions = ["lint", "tests"]
@nox.session
def tests(session):
    session.install("pytest")
    session.run("pytest", "-q", *session.posargs)
"""


def reported(path, keys, change):
    sides = ([] if side == "unset" else side.split(", ") for side in change.split(" -> "))
    before, after = ([Setting(keys, value, keys[-1]) for value in side] for side in sides)
    return list(loosened_settings(str(path), before, after))


@pytest.mark.parametrize(("name", "rule"), RULES, ids=[f"{n} {r.keys[:20]}" for n, r in RULES])
def test_a_rule_reports_its_example_and_not_its_counter_example(tmp_path, name, rule):
    for folder in ("unit", "slow"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "a.test.ts").touch()
    tool = rules_by_tool()[name]
    places = [(file, "") for file in tool.files]
    places += [("pyproject.toml", f"tool.{section}.") for section in tool.sections]
    for file, section in places:
        for key in rule.keys.split():
            keys = tuple(squashed(section + key).replace("*", "x").split("."))
            assert len(reported(tmp_path / file, keys, rule.example)) == 1, (file, key)
            assert reported(tmp_path / file, keys, rule.counter) == [], (file, key)


def test_the_manual_lists_every_rule():
    assert audit_reference.PAGE.read_text() == audit_reference.render(), "run `make docs`"


def test_each_file_of_the_table_is_audited():
    files = (file for tool in rules_by_tool().values() for file in tool.files)
    assert [file for file in files if "*" not in file and not is_config(file)] == []


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"-q"', '"-k", "not total"', ["`-k 'not total'`"]),
        ('run("pytest"', 'log("pytest"', ["pytest is no longer run"]),
        ("posargs", "posargs, success_codes=[0, 1]", ["`success_codes` was set to 1"]),
        (', "tests"]', "]", ["no longer covers tests"]),
        ('"pytest", "-q"', '"python", "-m", "pytest", "-v"', []),
    ],
)
def test_a_noxfile(project, old, new, words):
    found = findings(project, {"noxfile.py": NOXFILE}, {"noxfile.py": edited(NOXFILE, old, new)})
    assert all(part in each for part, each in zip(words, found, strict=True))


@pytest.mark.parametrize(
    ("script", "count"),
    [
        ("jest --shard=1/2", 1),
        ("jest --shard 1/2", 1),
        ("jest --shard=1/2 && jest --shard=2/2", 0),
        ("jest --shard=${{ matrix.shard }}/2", 0),
    ],
)
def test_a_shard_needs_the_others(project, script, count):
    before, after = ({".gitlab-ci.yml": f"script: {each}"} for each in ("jest", script))
    assert len(findings(project, before, after)) == count


@pytest.mark.parametrize(
    ("name", "setting", "count"),
    [
        ("jest.config.js", "roots: ['<rootDir>/src/ok']", 1),
        ("jest.config.js", "roots: ['<rootDir>/src']", 0),
        ("jest.config.js", "roots: ['<rootDir>']", 0),
        ("vitest.config.ts", "test: {include: ['src/ok/**/*.test.ts']}", 1),
        ("vitest.config.ts", "test: {include: ['./src/**/*.{test,spec}.?(c|m)ts']}", 0),
    ],
)
def test_new_roots_or_globs_count_where_they_miss_a_test_file(project, name, setting, count):
    before = {name: "export default {}", "src/ok/a.test.ts": "", "src/b.test.ts": ""}
    found = findings(project, before, {name: f"export default {{{setting}}}"})
    assert ["leaves out src/b.test.ts" in each for each in found] == [True] * count
