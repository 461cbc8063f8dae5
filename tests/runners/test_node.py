"""Vitest and Jest: the project's own script, workspaces, and selection by imports."""

import json
import shutil
import subprocess

import pytest

from tests.runners.cargo.crates import only
from tests.runners.projects import counts, edit, evidence, gaps, run, verdict, with_node, write_all
from workbench.core.response import Response
from workbench.proof.harness import CompleteRun
from workbench.proof.source_tree import SourceTree
from workbench.runners.commands.package_scripts import is_plain_call
from workbench.runners.node.discovery import node_projects
from workbench.runners.table import projects_at

pytestmark = pytest.mark.needs("node")


def manifest(script, **more):
    return json.dumps({"private": True, "scripts": {"test": script}, **more})


@pytest.mark.parametrize(
    ("scripts", "runner", "is_plain"),
    [
        ({"test": "TZ='a b' jest -i 'src/*'"}, "jest", True),
        ({"test": "node --test"}, "node", True),
        ({"test": "vitest run", "pretest": "tsc"}, "vitest", False),
        ({"test": "mocha test/*.js"}, "mocha", False),
        ({"test": 'jest "$FILES"'}, "jest", False),
        ({"test": "cross-env TZ=UTC npx jest --watch"}, "jest", False),
        ({"test": "tsc && pnpm vitest run | tail -5"}, "vitest", False),
        ({"test": "nyc npm run unit", "unit": "_mocha"}, "mocha", False),
        ({"test": "node --expose-gc node_modules/.bin/jest || true"}, "jest", False),
        ({"test": "react-scripts test > out.log 2>&1"}, "jest", False),
        ({"test": "run-s lint test:*", "lint": "tsc", "test:a": "tsx --test"}, "node", False),
        ({"test": "pnpm run '/^test:.*/'", "test:spec": "vitest --dom"}, "vitest", False),
        ({"test": "ava --config jest.config.js"}, None, False),
        ({"test": "npm test"}, None, False),
        ({"test": "echo 'no end"}, None, False),
    ],
)
def test_the_runner_is_found_in_a_script(project, workbench, scripts, runner, is_plain):
    project.write("package.json", json.dumps({"scripts": scripts}))
    assert found_in(workbench, project) == ([runner] if runner else [], is_plain)


def found_in(workbench, project):
    def look(context):
        tree = SourceTree(context, project.root)
        runners = [each.runner for each in node_projects(context, tree)]
        return Response((runners, is_plain_call(tree, project.root)), "")

    return workbench.perform(look).data


@pytest.mark.parametrize(
    "files",
    [{".npmrc": "node-options=--expose-gc"}, {"a.js": "process.env.npm_package_version"}],
)
def test_a_script_that_needs_its_package_manager_is_not_plain(project, workbench, files):
    write_all(project, {"package.json": manifest("jest"), **files})
    assert found_in(workbench, project) == (["jest"], False)


def test_a_manifest_that_does_not_parse_is_named(project, workbench):
    files = {"package.json": '{"scripts": {"test": "jest"', "a.test.js": "test('a', () => {});"}
    write_all(project, files)
    assert "package.json does not parse" in run(workbench).diagnostics[0].message


@pytest.mark.parametrize(
    ("runner", "age"), [("vitest", "newest"), ("vitest", "oldest"), ("jest", "newest")]
)
def test_a_failure_is_enough_to_act_on(project, workbench, runner, age):
    source = """\ufeffdescribe('é (x)', () => {\r
  test('mode', () => { expect(process.env.FLAVOUR).toBe('a b'); });\r
  test('sum [1]', () => {\r
    console.log('about to add');\r
    expect(1 + 1).toBe(3);\r
  });\r
});\r
"""
    script = "FLAVOUR='a b' " + ("vitest --globals" if runner == "vitest" else "jest")
    write_all(project, {"package.json": manifest(script), "[id] x/a.test.js": source})
    with_node(project, age)
    response = run(workbench)
    (failure,) = response.data.failures
    assert (counts(response), gaps(response)) == ((1, 1, 0), {})
    assert (failure.name, failure.path, failure.line) == (
        "é (x) > sum [1]",
        str(project.root / "[id] x/a.test.js"),
        5,
    )
    assert "3" in failure.message
    assert "about to add" in failure.output
    again = subprocess.run(
        failure.rerun, shell=True, cwd=project.root, capture_output=True, text=True
    )
    assert "1 failed" in again.stdout + again.stderr
    assert counts(run(workbench, failed=True)) == (0, 1, 0)


@pytest.mark.parametrize("runner", ["vitest", "jest"])
def test_tests_are_selected_by_their_imports(project, workbench, runner):
    load = (
        "const {{ {0} }} = require('{1}');\n"
        if runner == "jest"
        else "import {{ {0} }} from '{1}';\n"
    )
    give = "exports.{0} = {1};\n" if runner == "jest" else "export const {0} = {1};\n"
    config = {
        "jest": {"jest.config.js": "module.exports = { setupFiles: ['<rootDir>/prepare.js'] };"},
        "vitest": {
            "vitest.config.js": "export default { test: { globals: true, setupFiles: "
            "'prepare.js' } };"
        },
    }
    files = {
        "package.json": manifest(runner),
        "prepare.js": load.format("g", "./src/g.js") + "globalThis.G = g;\n",
        **{f"src/{name}.js": give.format(name, 1) for name in ("a", "c", "g", "unused")},
        "src/b.js": load.format("a", "./a.js") + give.format("b", "a"),
        "b.test.js": load.format("b", "./src/b.js") + "test('b', () => { expect(b).toBe(1); });\n",
        "c.test.js": load.format("c", "./src/c.js")
        + "test('c', () => { expect(c + G).toBe(2); });\ntest.skip('later', () => {});\n",
    }
    write_all(project, files | config[runner])
    with_node(project)
    assert run(workbench).data.verdict == "proven"

    edit(project, "src/unused.js", "1", "2")
    response = run(workbench, affected=True)
    assert (response.commands, response.data.verdict, response.data.basis) == (
        [],
        "proven",
        "affected",
    )
    edit(project, "src/a.js", "1", "2 - 1")
    response = run(workbench, affected=True)
    assert (counts(response), response.data.spared, list(gaps(response))) == (
        (1, 0, 0),
        1,
        ["later"],
    )

    project.write(
        "d.test.js",
        "test('d', () => { expect(require('node:fs').readFileSync('src/' + "
        "'unused.js', 'utf8')).toContain('2'); });",
    )
    assert counts(run(workbench, affected=True)) == (1, 0, 0)
    edit(project, "src/unused.js", "2", "3")
    assert counts(run(workbench, affected=True)) == (0, 1, 0)
    edit(project, "src/g.js", "1", "2")
    response = run(workbench, affected=True)
    assert counts(response) == (1, 2, 1)
    assert "setup file" in only(response, "RUN_WIDENED").message


def test_each_member_of_a_workspace_is_bound_to_what_it_imports(project, workbench):
    passing = "test('ok', () => { expect(1).toBe(1); });\n"
    files = {
        "package.json": manifest(
            "npm test --workspaces --if-present",
            workspaces=["packages/*"],
            devDependencies={"jest": "*"},
        ),
        "packages/base/package.json": json.dumps({"name": "@shop/base"}),
        "packages/base/index.js": "exports.one = 1;\n",
        "packages/app/package.json": manifest("jest", name="app"),
        "packages/app/a.test.js": "require('@shop/base');\n" + passing,
        "packages/other/package.json": manifest("jest", name="other"),
        "packages/other/a.test.js": "require('path').join(__dirname, '..', '..', 'data');"
        + passing,
        "data/a.json": "1",
    }
    write_all(project, files)
    assert "npm install" in run(workbench).diagnostics[0].message
    with_node(project)
    (project.root / "node_modules/@shop").mkdir()
    (project.root / "node_modules/@shop/base").symlink_to("../../packages/base")
    response = run(workbench)
    assert (counts(response), response.diagnostics) == ((2, 0, 0), [])
    edit(project, "packages/base/index.js", "1", "2")
    assert [each.verdict for each in evidence(workbench).data.projects] == ["stale", "proven"]
    added = project.write("data/b.json", "2")
    assert verdict(workbench, path="packages/other") == "stale"
    added.unlink()
    project.write("package-lock.json", "{}")
    assert verdict(workbench, path="packages/other") == "stale"

    (project.root / "node_modules/@shop/base").unlink()
    shutil.copytree(project.root / "packages/base", project.root / "node_modules/@shop/base")
    assert (
        "@shop/base" in only(run(workbench, path="packages/app"), "INSTALLED_COPY_TESTED").message
    )


def script_files(runner, config):
    """A manifest, and a config that holds the given settings."""
    text = {
        "jest": "module.exports = {%s};",
        "vitest": "export default {test: {globals: true, %s}};",
    }
    return {"package.json": manifest(runner), f"{runner}.config.js": text[runner] % config[runner]}


def checking(runner, specifier, value=1):
    load = "const {one} = require('%s');" if runner == "jest" else "import {one} from '%s';"
    return f"{load % specifier}\ntest('one', () => {{ expect(one).toBe({value}); }});\n"


def giving(runner, value):
    return f"exports.one = {value};" if runner == "jest" else f"export const one = {value};"


@pytest.mark.parametrize(
    ("runner", "age"), [("vitest", "oldest"), ("vitest", "newest"), ("jest", "oldest")]
)
def test_what_only_the_runner_can_resolve_or_collect_is_not_missed(project, workbench, runner, age):
    config = {
        "jest": "testRegex: 'check', moduleNameMapper: {'^@/(.*)$': '<rootDir>/src/$1-impl.js'}",
        "vitest": "include: ['*check*'], alias: "
        "[{find: /^@\\/(.*)$/, replacement: import.meta.dirname + '/src/$1-impl.js'}]",
    }
    files = {
        "src/a.js": "// The namesake that the alias does not lead to.",
        "src/a-impl.js": giving(runner, 1),
        "a.check.js": checking(runner, "@/a"),
    }
    write_all(project, files | script_files(runner, config))
    with_node(project, age)
    assert run(workbench).data.verdict == "proven"
    project.write("src/a-impl.js", giving(runner, 2))
    project.write("b.check.js", "test('new', () => { expect(1).toBe(2); });")
    assert counts(run(workbench, affected=True)) == (0, 2, 0)


@pytest.mark.needs("git")
@pytest.mark.parametrize("runner", ["vitest", "jest"])
def test_an_outdated_build_proves_nothing_of_its_sources(project, workbench, runner):
    files = {
        ".gitignore": "dist\nnode_modules\n",
        "base/package.json": json.dumps({"name": "base", "main": "dist/index.js"}),
        "base/src/index.js": giving(runner, 1),
        "base/dist/index.js": giving(runner, 1),
        "a.test.js": checking(runner, "base"),
    }
    write_all(project, files | script_files(runner, {runner: ""}))
    with_node(project)
    (project.root / "node_modules/base").symlink_to("../base")
    project.commit()
    assert run(workbench).diagnostics == []
    source = project.write("base/src/index.js", giving(runner, 2))
    response = run(workbench, affected=True)
    assert (response.ok, only(response, "OUTDATED_BUILD_TESTED").path) == (False, str(source))
    project.write("base/src/index.js", giving(runner, 1))
    assert verdict(workbench) == "proven"
    project.write("base/dist/index.js", giving(runner, 2))
    assert verdict(workbench) == "stale"


def test_an_affected_run_keeps_to_the_script_and_to_no_coverage_threshold(project, workbench):
    threshold = {"coverageThreshold": {"global": {"lines": 100}}, "collectCoverageFrom": ["src/*"]}
    files = {
        "package.json": manifest("jest unit --coverage", jest=threshold),
        **{f"src/{name}.js": giving("jest", 1) for name in "ab"},
        **{f"unit/{name}.test.js": checking("jest", f"../src/{name}") for name in "ab"},
        "live/a.test.js": checking("jest", "../src/a", "'needs a server'"),
    }
    write_all(project, files)
    with_node(project)
    assert run(workbench).data.verdict == "proven"
    edit(project, "src/a.js", "1", "2 - 1")
    edit(project, "live/a.test.js", "a server", "a database")
    response = run(workbench, affected=True)
    assert (counts(response), response.data.verdict) == ((1, 0, 0), "proven")


@pytest.mark.parametrize(
    ("test", "changed"),
    [
        ("require('jest').loadAll(__dirname);", "routes/a.js"),
        ("/** @jest-environment ./routes/a.js */", "routes/a.js"),
        ("require('jest').start('./routes/*.js');", "routes/a.js"),
        ("require('./routes/a'); start(join('routes', 'b'));", "routes/b.js"),
        ("require('jest').start();", "app.js"),
        ("", "globals.d.ts"),
        ("", "in-source.js"),
    ],
)
def test_code_that_is_loaded_without_an_import_selects_its_tests(project, workbench, test, changed):
    files = {"package.json": manifest("jest"), "a.test.js": test + "test('a', () => {});"}
    write_all(project, files | {changed: "if (import.meta.vitest) {}" * ("source" in changed)})
    with_node(project)

    def select(context):
        (found,) = projects_at(context, None).projects
        paths = [str(project.root / changed)]
        ran = {str(project.root / "a.test.js")}
        return Response(found.harness.affected(CompleteRun(0, paths, set(), {}, ran, {})), "")

    assert workbench.perform(select).data.files != set()


def test_jest_gets_no_flag_of_ours_and_prose_that_it_may_read_counts(project, workbench):
    test = """test('a', () => {
      expect(process.argv.slice(2)).toEqual(['-i']);
      require('fs').readdirSync(`${__dirname}/pages`);
    });"""
    write_all(project, {"package.json": manifest("jest -i"), "a.test.js": test, "pages/a.md": ""})
    with_node(project)
    assert run(workbench).data.verdict == "proven"
    project.write("pages/a.md", "words")
    assert verdict(workbench) == "stale"


def test_a_type_test_always_runs_since_it_checks_every_source(project, workbench):
    write_all(project, {"package.json": manifest("vitest --typecheck"), "cli.ts": "export {}"})
    types = str(project.write("a.test-d.ts", "test('a', () => {})"))
    complete = CompleteRun(0, [str(project.root / "cli.ts")], set(), {}, {types}, {})

    def select(context):
        (found,) = projects_at(context, None).projects
        return Response(found.harness.affected(complete), "")

    assert workbench.perform(select).data.files == {types}


def test_an_error_without_a_stack_keeps_its_message(project, workbench):
    test = "test('a', () => { Promise.reject(Object.assign(new Error('boom'), { stack: '' })) })"
    write_all(project, {"package.json": manifest("vitest --globals"), "a.test.js": test})
    with_node(project)
    assert "boom" in only(run(workbench), "RUNNER_FAILED").message


def test_a_new_file_in_a_folder_that_a_library_loads_selects_its_test(project, workbench):
    project.write("package.json", manifest("jest"))
    test = str(project.write("a.test.js", "test('a', () => start('routes'));"))
    added = str(project.write("routes/new.js", ""))

    def select(context):
        (found,) = projects_at(context, None).projects
        return Response(
            found.harness.affected(CompleteRun(0, [added], {added}, {}, {test}, {})), ""
        )

    assert test in workbench.perform(select).data.files


@pytest.mark.parametrize(("script", "library"), [("vitest --globals", "vitest"), ("mocha", "chai")])
def test_a_message_holds_the_values_that_the_runner_abridges(project, workbench, script, library):
    test = f"""import {{expect}} from '{library}';
    const order = (last) => ({{rows: [...Array(40).keys()], more: {{last}}}});
    it('deep', () => {{ expect(order('given')).to.deep.equal(order('wanted')) }});
    it('plain', () => {{ expect.soft?.('early').toBe('soft'); expect(1).to.equal(2) }});"""
    write_all(project, {"package.json": manifest(script, type="module"), "test/a.test.js": test})
    with_node(project)
    deep, plain = (each.message for each in run(workbench).data.failures)
    assert ("given" in deep, "wanted" in deep) == (True, True)
    assert plain.endswith("expected 1 to equal 2")
