import json

from workbench.checking.hooks.config import parse_config
from workbench.core.config_files import load_config


def starter(project):
    return json.loads(project.cli("setup", "hooks", "--dry-run").stdout or "{}")


def test_a_starter_follows_each_projects_own_tools(project):
    project.write("api/pyproject.toml", "[tool.ruff]\n[tool.ruff.format]\n")
    project.write("old/pyproject.toml", '[dependency-groups]\ndev = ["black>=24", "flake8"]\n')
    project.write("web/package.json", '{"devDependencies": {"eslint": "9"}}')
    project.write("web/tsconfig.json", "{}")
    project.write("crate/Cargo.toml", "")
    project.write("crate/rustfmt.toml", "")
    project.write("web/node_modules/x/go.mod", "")
    assert project.cli("setup", "hooks").returncode == 0
    path = project.root / ".pi/edit-hooks.json"
    assert {key: each["onStop"] for key, each in json.loads(path.read_text()).items()} == {
        "api/": {"*.py": ["ruff format {files}", "ruff check {files}"]},
        "old/": {"*.py": ["black --quiet {files}", "flake8 {files}"]},
        "crate/": {"*.rs": ["cargo fmt"]},
        "web/": {
            "*.{ts,tsx,mts,cts}": ["eslint {files}", "tsc --noEmit"],
            "*.{js,jsx,mjs,cjs}": ["eslint {files}"],
        },
    }
    assert parse_config(path, path.read_text()).warnings == []


def test_a_projects_own_scripts_come_first_and_in_their_checking_form(project):
    scripts = {"lint": "eslint --fix .", "lint:ci": "eslint .", "format": "prettier --write ."}
    scripts |= {"check": "tsc -b", "test:types": "tsc && vitest"}
    project.write("web/package.json", json.dumps({"scripts": scripts}))
    project.write("web/pnpm-lock.yaml", "")
    project.write("web/inner/package.json", json.dumps({"scripts": {"lint": "eslint ."}}))
    config = starter(project)
    assert config["web/"]["onStop"]["*.{ts,tsx,mts,cts}"] == [
        "cd ./web && pnpm run lint:ci",
        "cd ./web && pnpm run check",
    ]
    assert (list(config), set(config["web/"]["workspace"].values())) == (["web/"], {False})


def test_no_formatter_is_added_and_no_flag_is_dropped(project):
    project.write("pyproject.toml", '[tool.ruff.lint]\n[tool.pyright]\ndev = ["basedpyright"]\n')
    project.write("Cargo.toml", "")
    project.write(".flake8", "")
    hook = "repos:\n- hooks:\n  - id: flake8\n    args: [--max-line-length=120]\n"
    project.write(".pre-commit-config.yaml", hook)
    project.write(".github/workflows/ci.yml", "steps:\n  - run: uv run ruff check --preview src\n")
    commands = ["ruff check --preview src", "flake8 --max-line-length=120 {files}"]
    assert starter(project) == {"onStop": {"*.py": [*commands, "basedpyright {files}"]}}


def test_each_reference_of_a_typescript_project_is_checked(project):
    project.write("package.json", "{}")
    project.write("tsconfig.json", '{"files": [], "references": [{"path": "./tsconfig.app.json"}]}')
    assert starter(project)["onStop"]["*.{ts,tsx,mts,cts}"] == [
        "tsc --noEmit -p ./tsconfig.app.json"
    ]


def test_tests_without_a_manifest_get_a_gate(project):
    project.write("test_a.py", "def test_a(): ...\n")
    assert project.cli("setup", "hooks").returncode == 0
    assert "completion_gate = true" in (project.root / ".workbench.toml").read_text()


def test_an_existing_config_is_never_overwritten(project):
    project.write("Cargo.toml", "")
    project.write("rustfmt.toml", "")
    path = project.write(".pi/edit-hooks.json", "mine")
    assert "left as it is" in project.cli("setup", "hooks").stderr
    assert "cargo fmt" in project.cli("setup", "hooks", "--dry-run").stdout
    assert path.read_text() == "mine"


def test_nothing_is_written_where_nothing_is_known(project):
    assert project.cli("setup", "hooks").returncode == 1
    assert list(project.root.iterdir()) == []


def test_a_linters_own_file_is_enough(project):
    project.write(".ruff.toml", "")
    assert "ruff check {files}" in project.cli("setup", "hooks").stdout


def test_a_new_config_turns_the_gate_and_the_audit_on_and_says_so(project):
    project.write("go.mod", "")
    assert "completion gate" in project.cli("setup", "hooks").stderr
    config, notes = load_config(project.root, trust_all=True)
    assert (config.tests.completion_gate, config.hooks.audit, notes) == (True, "block", [])
    path = project.write(".workbench.toml", "# mine")
    assert "left as it is" in project.cli("setup", "hooks").stderr
    assert path.read_text() == "# mine"


def test_a_type_checker_that_names_its_own_files_is_given_none(project):
    settings = '[tool.mypy]\nstrict = true\nfiles = ["src"]\n\n[tool.pyright]\n[x]\ninclude = 1\n'
    project.write("pyproject.toml", settings)
    commands = json.loads(project.cli("setup", "hooks").stdout)["onStop"]["*.py"]
    assert commands[-2:] == ["mypy", "pyright {files}"]


def test_a_script_that_never_ends_is_no_check(project):
    project.write("a.rs", "")
    project.write("Makefile", "check:\n\tcargo watch -x check\nlint:\n\tcargo clippy\n")
    assert starter(project)["onStop"] == {"*.rs": ["make lint"]}
    project.write("Makefile", "check:\n\tcargo watch -x check\n")
    assert starter(project) == {}
