import json

from workbench.core.config_files import load_config
from workbench.turns.hook_config import parse_config


def test_a_starter_follows_each_projects_own_tools(project):
    project.write("api/pyproject.toml", "[tool.ruff]\n")
    project.write("old/pyproject.toml", '[dependency-groups]\ndev = ["black>=24", "flake8"]\n')
    project.write("web/package.json", '{"devDependencies": {"eslint": "9"}}')
    project.write("web/tsconfig.json", "{}")
    project.write("crate/Cargo.toml", "")
    project.write("web/node_modules/x/go.mod", "")
    assert project.cli("setup", "hooks").returncode == 0
    path = project.root / ".pi/edit-hooks.json"
    config = json.loads(path.read_text())
    assert config["."]["onStop"] == {
        "*.py": ["ruff format {files}", "ruff check {files}"],
        "*.rs": ["cargo fmt"],
        "*.{ts,tsx,mts,cts}": ["eslint {files}", "tsc --noEmit"],
        "*.{js,jsx,mjs,cjs}": ["eslint {files}"],
    }
    assert config["old/"]["onStop"]["*.py"] == ["black --quiet {files}", "flake8 {files}"]
    assert parse_config(path, path.read_text()).warnings == []


def test_an_existing_config_is_never_overwritten(project):
    project.write("Cargo.toml", "")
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
