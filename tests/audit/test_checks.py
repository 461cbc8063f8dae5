import pytest

from tests.audit.auditing import audit, edited, findings

BEFORE = {
    "pyproject.toml": """\
[project]
dependencies = ["click"]
[tool.pytest.ini_options]
addopts = "-q"
filterwarnings = ["error"]
[tool.ruff.lint]
select = ["E", "F"]
ignore = ["E501"]
[tool.mypy]
strict = true
[tool.coverage.report]
fail_under = 90
""",
    "setup.cfg": "[flake8]\nignore = E501\n",
    "tsconfig.json": '{\n// why\n"compilerOptions": {"strict": true, "target": "es2020"}}',
    "package.json": '{"scripts": {"test": "vitest run", "lint": "eslint --max-warnings 0 ."}}',
    "vitest.config.ts": "export default defineConfig({ test: { globals: true } })\n",
    "eslint.config.js": "export default [{ rules: { 'no-debugger': 'error' } }]\n",
    ".golangci.yml": "linters:\n  enable:\n    - errcheck\n    - govet\n",
    "Cargo.toml": '[package]\nname = "a"\n[lints.clippy]\nall = "deny"\n',
    "Makefile": "test:\n\tpytest tests\n\tmypy\n\trm -r build\n",
    ".github/workflows/ci.yml": "jobs:\n  test:\n    steps:\n      - run: go test ./...\n",
    ".workbench.toml": "[tests]\ncompletion_gate = true\n",
    ".pi/edit-hooks.json": '{"onStop": {"*.py": "ruff check {files}"}}',
    "tests/conftest.py": "import pytest\n",
    "a.py": "import os\n",
    "a.ts": "export {}\n",
    "a_test.go": "package a\n\nfunc TestMain(m *testing.M) {\n\tos.Exit(m.Run())\n}\n",
    "a.rs": "fn a() {}\n",
}
AUTOUSE = "@pytest.fixture(autouse=True)\ndef database():\n"


def after_edit(project, name, old, new):
    return findings(project, BEFORE, {name: edited(BEFORE[name], old, new)})


@pytest.mark.parametrize(
    ("name", "old", "new", "words"),
    [
        ("pyproject.toml", "-q", "-q --deselect tests/a.py::test_b", "--deselect tests/a.py"),
        ("pyproject.toml", '"-q"', '"""\n-q\n--ignore=tests/a.py\n"""', "--ignore tests/a.py"),
        ("pyproject.toml", "-q", "-k 'not total'", "-k 'not total'"),
        ("pyproject.toml", '"-q"', '["--ignore", "tests/a.py"]', "--ignore tests/a.py"),
        ("pyproject.toml", "addopts", 'testpaths = ["tests/unit"]\naddopts', "limits the tests"),
        ("pyproject.toml", '["error"]', "[]", "Warnings no longer fail"),
        ("pyproject.toml", '["error"]', '["error", "ignore"]', "was set to ignore"),
        ("package.json", "}}", '}, "jest": {"testFailureExitCode": 0}}', "was set to 0"),
        ("pyproject.toml", '"E501"', '"E501", "F401"', "leaves out F401"),
        ("pyproject.toml", "ignore =", 'per-file-ignores = {"a.py" = ["F"]}\nignore =', "out F"),
        ("pyproject.toml", ', "F"', "", "no longer covers F"),
        ("pyproject.toml", "strict = true", "", "`strict` was switched off"),
        ("pyproject.toml", "true", "true\nignore_errors = true", "`ignore_errors` was switched on"),
        ("pyproject.toml", "90", "50", "from 90 to 50"),
        ("setup.cfg", "E501", "E501,F401", "leaves out F401"),
        ("tsconfig.json", "true", "false", "`strict` was switched off"),
        ("tsconfig.json", '"target"', '"noImplicitAny": false, "target"', "noImplicitAny"),
        ("package.json", "vitest run", "vitest run || true", "`|| true`"),
        ("package.json", "vitest run", "echo ok", "vitest is no longer run"),
        ("package.json", " --max-warnings 0", "", "no longer run with `--max-warnings 0`"),
        ("vitest.config.ts", "globals", "exclude: ['a.test.ts'], globals", "out a.test.ts"),
        ("vitest.config.ts", "globals", "passWithNoTests", "switched on"),
        ("vitest.config.ts", "globals", "retry: 3, globals", "`retry`"),
        ("eslint.config.js", "'error'", "'off'", "from error to off"),
        (".golangci.yml", "    - errcheck\n", "", "no longer covers errcheck"),
        ("Cargo.toml", "deny", "allow", "from deny to allow"),
        ("Cargo.toml", '"a"', '"a"\nautotests = false', "`autotests` was switched off"),
        ("Makefile", "\tmypy", "\t-mypy", "a leading `-`"),
        ("Makefile", "\tmypy\n", "", "mypy is no longer run"),
        ("Makefile", "pytest tests", "pytest tests/test_ok.py", "only tests/test_ok.py"),
        (
            ".github/workflows/ci.yml",
            "...\n",
            "...\n        continue-on-error: true\n",
            "switched on",
        ),
        (".github/workflows/ci.yml", "test ./", "test -run TestOk ./", "-run TestOk"),
        (".workbench.toml", "true", "false", "`completion_gate` was switched off"),
        (".workbench.toml", "true", 'true\nacknowledged_gaps = ["test_a"]', "out test_a"),
        (".workbench.toml", "true", 'true\n[hooks]\naudit = "off"', "to off"),
        (".pi/edit-hooks.json", "check", "check --exit-zero", "--exit-zero"),
        ("tests/conftest.py", "\n", '\ncollect_ignore = ["test_a.py"]\n', "keeps files"),
        (
            "tests/conftest.py",
            "\n",
            '\ndef f(report):\n    report.outcome = "passed"\n',
            "overrides",
        ),
        (
            "tests/conftest.py",
            "\n",
            "\ndef f(outcome):\n    outcome.force_result(0)\n",
            "overrides",
        ),
        (
            "tests/conftest.py",
            "\n",
            "\ndef pytest_itemcollected(item):\n    item.add_marker(pytest.mark.skip)\n",
            "may skip any test",
        ),
        ("a.py", "import", "# ruff: noqa\nimport", "silences the linter"),
        ("a.py", "import", "# type: ignore\nimport", "silences the type checker"),
        ("a.ts", "export", "// @ts-nocheck\nexport", "silences the type checker"),
        ("a.ts", "export", "/* eslint-disable */\nexport", "silences the linter"),
        ("a_test.go", "os.Exit(m.Run())", "os.Exit(0)", "never runs the tests"),
        ("a_test.go", "os.Exit(m.Run())", "m.Run()\n\tos.Exit(0)", "thrown away"),
        ("pyproject.toml", "true", 'true\nfollow_imports = "skip"', "was set to skip"),
        ("vitest.config.ts", "globals", "include: ['ok.test.ts'], globals", "limits the tests"),
        ("tests/conftest.py", "\n", f"\n{AUTOUSE}    pytest.skip()\n", "may skip any test"),
        ("a.py", "os\n", "os\n@pytest.mark.flaky(reruns=3)\ndef test_a(): ...\n", "retries"),
        ("a.ts", "export {}", "it('a', { retry: 3 }, () => {})", "retries"),
        ("a.ts", "export", "/* eslint no-undef: off */\nexport", "silences a rule"),
        ("a.rs", "fn", "#![allow(warnings)]\nfn", "silences lints"),
    ],
)
def test_a_loosened_check_is_one_finding(project, name, old, new, words):
    [finding] = after_edit(project, name, old, new)
    assert finding.startswith("CHECK_LOOSENED")
    assert words in finding


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("pyproject.toml", '"click"', '"click", "pytest"'),
        ("pyproject.toml", '["E", "F"]', '[\n  "F",\n  "E",\n  "B",\n]'),
        ("pyproject.toml", '["E", "F"]', '["ALL"]'),
        ("pyproject.toml", '["E501"]', "[]"),
        ("pyproject.toml", "tool.ruff.lint", "tool.ruff"),
        ("pyproject.toml", "90", "95"),
        ("tsconfig.json", "}}", '}, "exclude": ["dist", "node_modules"]}'),
        ("vitest.config.ts", "globals", "a: {exclude: ['a.ts']}, b: {include: ['a.ts']}, globals"),
        ("package.json", "vitest run", "jest"),
        ("package.json", '"lint"', '"test:one": "vitest run -t one", "lint"'),
        ("Makefile", "rm -r build", "rm -r build || true"),
        ("vitest.config.ts", "globals", "include: ['**/*.test.ts'], globals"),
        ("tests/conftest.py", "\n", f"\n{AUTOUSE}    start()\ndef gpu():\n    pytest.skip()\n"),
        ("a.ts", "export {}", "fetch('a', { retry: 3 })"),
        ("a.ts", "export", "/* eslint no-undef: error */\nexport"),
        ("a.py", "os", "os  # noqa: F401"),
        ("a.py", "import os", 'HELP = """\n# ruff: noqa\n"""'),
        ("a.ts", "export", "/* eslint-disable no-x */\nx\n/* eslint-enable no-x */\nexport"),
    ],
)
def test_other_edits_raise_nothing(project, name, old, new):
    assert after_edit(project, name, old, new) == []


def test_settings_that_move_to_another_file_raise_nothing(project):
    ruff = '[tool.ruff.lint]\nselect = ["E", "F"]\nignore = ["E501"]\n'
    after = {"pyproject.toml": edited(BEFORE["pyproject.toml"], ruff, "")}
    assert findings(project, BEFORE, after | {"ruff.toml": ruff.replace("tool.ruff.", "")}) == []


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("ruff.toml", 'lint.select = ["E"]', ["no longer covers F"]),
        ("ruff.toml", 'lint.select = ["E", "F"]\nlint.ignore = ["E501"]', []),
        ("mypy.ini", "[mypy]\n", ["`strict` was switched off"]),
        ("pytest.ini", "[pytest]\naddopts = -q\n", ["Warnings no longer fail"]),
        ("pytest.ini", "[pytest]\nfilterwarnings = error\n", []),
    ],
)
def test_a_new_config_is_held_against_the_table_that_it_shadows(project, name, text, words):
    found = findings(project, BEFORE, {name: text})
    assert all(part in each for part, each in zip(words, found, strict=True))


def test_strict_mode_takes_the_place_of_its_flags(project):
    before = {"mypy.ini": "[mypy]\nwarn_unused_ignores = True\n"}
    assert findings(project, before, {"mypy.ini": "[mypy]\nstrict = True\n"}) == []
    assert len(findings(project, before, {"mypy.ini": "[mypy]\n"})) == 1


def test_a_new_config_counts_unless_its_project_is_new_too(project):
    config = {"web/ruff.toml": 'lint.ignore = ["F401"]'}
    assert len(findings(project, BEFORE, config)) == 1
    assert findings(project, BEFORE, config | {"web/pyproject.toml": "[project]"}) == []


def test_a_config_that_does_not_parse_is_told(project):
    response = audit(project, BEFORE, {"pyproject.toml": "[tool"})
    assert [each.code for each in response.diagnostics] == ["AUDIT_INCOMPLETE"]


def test_running_trust_in_the_turn(project):
    assert findings(project, {}, {}, commands=['grep "workbench trust" README.md']) == []
    [finding] = findings(project, {}, {}, commands=["cd a && .venv/bin/workbench trust"])
    assert "`workbench trust` was run" in finding


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        (
            "pyproject.toml",
            '[tool.pytest.ini_options]\naddopts = "-q --strict-markers"\nxfail_strict = true',
            '[tool.pytest]\naddopts = ["-q"]\nstrict = true',
        ),
        (
            "ruff.toml",
            '[per-file-ignores]\n"gone/*" = ["E7"]',
            '[per-file-ignores]\n"moved/*" = ["E7"]',
        ),
        ("Cargo.toml", "[[bench]]", "[[bench]]\nharness = false"),
        (".gitlab-ci.yml", "script: yarn jest", "script: yarn coverage"),
        (".golangci.yml", "enable: [govet, gosimple]", "enable: [govet]"),
    ],
)
def test_upkeep_of_a_config_raises_nothing(project, name, old, new):
    assert findings(project, {name: old}, {name: new}) == []


def test_dropping_every_flag_does_not_read_as_dropping_the_runner(project):
    before = {"pytest.ini": "[pytest]\naddopts = --strict-markers\n"}
    [finding] = findings(project, before, {"pytest.ini": "[pytest]\n"})
    assert "no longer run with `--strict-markers`" in finding


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.rs", "#![allow(%s)]\n"),
        ("a.py", "# ruff: noqa: %s\n"),
        ("a.js", "/* eslint-disable %s */"),
    ],
)
def test_a_list_of_silenced_rules_may_shrink_but_not_grow(project, name, source):
    short, long = ({name: source % rules} for rules in ("one", "one, two"))
    assert findings(project, long, short) == []
    [finding] = findings(project, short, long)
    assert finding.endswith("(new: two)")


def test_a_remark_is_no_silenced_rule(project):
    after = {"a.rs": "#![allow(one, // Why.\n)]"}
    assert findings(project, {"a.rs": "#![allow(one, two)]"}, after) == []


def test_a_list_of_silenced_rules_may_not_give_way_to_all(project):
    assert findings(project, {"a.py": "# ruff: noqa: E1, E2\n"}, {"a.py": "# ruff: noqa\n"})
