"""A test that imports a build proves its sources only while the build is fresh."""

import json
import os

import pytest

from tests.runners.cargo.crates import only
from tests.runners.projects import counts, gaps, installed, run, verdict, with_node, write_all

pytestmark = pytest.mark.needs("node", "git")

SOURCE = "base/src/index.js"
BUILD = "mkdir -p base/dist && cp base/src/* base/dist"


def lay_out(project, script, ignored="dist"):
    loads = "import {test} from 'node:test';" if "--test" in script else ""
    test = "import {one} from 'base'; test('one', () => { if (one !== 1) throw Error('no'); });"
    files = {
        ".gitignore": f"node_modules\n{ignored}\n",
        "package.json": json.dumps({"type": "module", "scripts": {"test": script}}),
        "base/package.json": json.dumps(
            {"name": "base", "type": "module", "main": "dist/index.js"}
        ),
        SOURCE: "export const one = 1;",
        "base/dist/index.js": "export const one = 1;",
        "test/a.test.js": f"{loads}import '../{SOURCE}';{test}",
    }
    write_all(project, files)
    with_node(project)
    installed("newest", "node_modules/mocha")
    (project.root / "node_modules/base").symlink_to("../base")
    project.commit()


@pytest.mark.parametrize(
    ("script", "ignored"),
    [("vitest --globals", "dist"), ("mocha -u qunit", ""), ("node --test", "dist")],
)
def test_a_committed_change_outdates_the_build(project, workbench, script, ignored):
    lay_out(project, script, ignored)
    source = project.write(SOURCE, "export const one = 2;")
    project.commit()
    assert only(run(workbench), "OUTDATED_BUILD_TESTED").path == str(source)
    assert verdict(workbench) == "failed"


def test_content_decides_once_a_build_was_seen_fresh(project, workbench):
    lay_out(project, "node --test")
    assert run(workbench).diagnostics == []
    project.write(SOURCE, "export const one = 1;")
    assert run(workbench).diagnostics == []
    os.utime(project.write(SOURCE, "export const one = 2;"), (0, 0))
    assert verdict(workbench) == "stale"
    assert only(run(workbench), "OUTDATED_BUILD_TESTED")


def test_a_clone_may_give_a_committed_build_any_time(project, workbench):
    lay_out(project, "node --test", ignored="")
    os.utime(project.root / "base/dist/index.js", (0, 0))
    assert run(workbench).diagnostics == []


@pytest.mark.parametrize("ignored", ["dist", ""])
def test_a_command_that_builds_is_proof(project, workbench, ignored):
    lay_out(project, f"{BUILD} && node --test", ignored)
    project.write(SOURCE, "export const one = 2 - 1;")
    assert (run(workbench).diagnostics, verdict(workbench)) == ([], "proven")
    project.write(SOURCE, "export const one = 2;")
    assert counts(run(workbench, affected=True)) == (0, 1, 0)


def test_compiled_tests_stand_for_their_sources(project, workbench):
    script = "mkdir -p out && cp src/a.test.ts out/a.test.js && node --test out/a.test.js"
    files = {
        ".gitignore": "out\n",
        "package.json": json.dumps({"scripts": {"test": script}}),
        "src/a.test.ts": "const test = require('node:test');\ntest('a', () => {});",
    }
    write_all(project, files)
    project.commit()
    response = run(workbench)
    assert (counts(response), gaps(response), response.data.verdict) == ((1, 0, 0), {}, "proven")


def test_no_member_runs_without_the_workspaces_build(project, workbench):
    scripts = {"pretest": "exit 3", "test": "npm test --workspaces"}
    files = {
        "package.json": json.dumps({"workspaces": ["shop"], "scripts": scripts}),
        "shop/package.json": json.dumps({"name": "shop", "scripts": {"test": "node --test"}}),
        "shop/a.test.js": "require('node:test')('a', () => {});",
    }
    write_all(project, files)
    response = run(workbench)
    assert (counts(response), response.ok) == ((0, 0, 0), False)
    project.write("package.json", files["package.json"].replace("exit 3", "true"))
    response = run(workbench)
    assert (counts(response), response.data.verdict) == ((1, 0, 0), "proven")
