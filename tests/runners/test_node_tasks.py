"""Node's runners behind task runners and coverage tools, and the Vitest that needs Node 22."""

import json
import os

import pytest

from tests.runners.projects import counts, edit, installed, run, verdict, with_node, write_all
from tests.runners.test_node_watching import CALLS, break_and_mend, checking, two_modules

pytestmark = [pytest.mark.needs("node"), pytest.mark.tasks]


def with_tasks(monkeypatch):
    modules = installed("tasks", "node_modules")
    monkeypatch.setenv("PATH", f"{modules / '.bin'}{os.pathsep}{os.environ['PATH']}")


def test_vitest_5_with_a_coverage_threshold(project, workbench, monkeypatch, tmp_path_factory):
    # It needs this of Node 22.
    older = tmp_path_factory.mktemp("node") / "group-by.cjs"
    older.write_text(
        "Map.groupBy ??= (all, key) => [...all].reduce("
        "(map, it) => map.set(key(it), [...(map.get(key(it)) ?? []), it]), new Map());"
    )
    monkeypatch.setenv("NODE_OPTIONS", f"--require {older}")
    two_modules(project, f"true && {CALLS['vitest']} --coverage", "tasks")
    threshold = "{coverage: {include: ['src/*'], thresholds: {lines: 100}, reporter: []}}"
    project.write("vitest.config.mjs", f"export default {{test: {threshold}}};")
    break_and_mend(project, workbench)


def test_mocha_under_nyc_keeps_its_threshold(project, workbench, monkeypatch):
    with_tasks(monkeypatch)
    two_modules(project, "nyc --all --include src --check-coverage --lines 100 mocha")
    project.write(".gitignore", ".nyc_output\nnode_modules\n")
    assert run(workbench).data.verdict == "proven"
    edit(project, "src/a.js", "1", "2 - 1")
    assert (counts(run(workbench, affected=True)), verdict(workbench)) == ((4, 0, 0), "proven")


@pytest.mark.needs("git")
@pytest.mark.parametrize("script", ["pnpm -r test", "turbo run test"])
def test_a_workspace_runs_once_and_each_package_reports(project, workbench, monkeypatch, script):
    with_tasks(monkeypatch)
    monkeypatch.setenv("TURBO_TELEMETRY_DISABLED", "1")
    monkeypatch.setenv("TURBO_NO_UPDATE_NOTIFIER", "1")
    # pnpm would download any other version that the manifest names.
    pnpm = json.loads(installed("tasks", "node_modules/pnpm/package.json").read_text())["version"]
    root = {"name": "shop", "packageManager": f"pnpm@{pnpm}", "scripts": {"test": script}}
    files = {
        ".gitignore": "node_modules\n.turbo\n",
        "package.json": json.dumps(root),
        "pnpm-workspace.yaml": "packages: ['packages/*']\n",
        "pnpm-lock.yaml": "lockfileVersion: '9.0'\nimporters: {}\n",
        "turbo.json": json.dumps({"tasks": {"test": {}}}),
    }
    for name in "ab":
        call = CALLS["jest" if name == "a" else "mocha"]
        files[f"packages/{name}/package.json"] = json.dumps(
            {"name": name, "scripts": {"test": call}}
        )
        files[f"packages/{name}/src/{name}.js"] = "module.exports = 1;"
        files[f"packages/{name}/test/{name}.test.js"] = checking(name)
    write_all(project, files)
    with_node(project)
    project.commit()
    for _ in range(2):
        response = run(workbench)
        assert (counts(response), response.diagnostics) == ((4, 0, 0), [])
        assert verdict(workbench) == "proven"
    edit(project, "packages/b/src/b.js", "1", "2")
    assert [each.name for each in run(workbench, affected=True).data.failures] == ["b (x) > holds"]
