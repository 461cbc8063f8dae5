"""Test selection follows what the manifests say, as the index does, and then guesses more."""

import json

from tests.runners.projects import write_all
from workbench.core.response import Response
from workbench.proof.source_tree import SourceTree
from workbench.runners.gotest.sources import GoModule
from workbench.runners.node.imports import ImportGraph


def tree_of(project, workbench, files):
    write_all(project, files)
    return workbench.perform(lambda context: Response(SourceTree(context, project.root), "")).data


def test_a_script_may_load_every_place_that_a_manifest_gives(project, workbench):
    sources = ["src/storage.ts", "src/fallback.ts", "src/journal.ts", "other/db.ts"]
    paths = {"@app/db": ["src/storage", "src/fallback"]}
    files = {
        "package.json": json.dumps({"imports": {"#log": "./src/journal.js"}}),
        "tsconfig.json": json.dumps({"compilerOptions": {"paths": paths}}),
        "a.test.ts": "import '@app/db'\nimport '#log'\n",
        **dict.fromkeys([*sources, "src/unused.ts"], "export {}\n"),
    }
    graph = ImportGraph(tree_of(project, workbench, files), project.root)
    loaded = graph.loaded_by([f"{project.root}/a.test.ts"])
    assert loaded == {f"{project.root}/{name}" for name in ("a.test.ts", *sources)}


def test_a_go_module_is_bound_to_what_replace_puts_in_place(project, workbench):
    files = {
        "go.mod": "module example.test/m\nreplace example.test/lib => ./third_party/fork\n",
        "a/a_test.go": 'package a\nimport "example.test/lib"\n',
        "b/b_test.go": "package b\n",
        "third_party/fork/go.mod": "module example.test/fork\n",
        "third_party/fork/lib.go": "package lib\n",
    }
    module = GoModule(tree_of(project, workbench, files), project.root)
    changed = [f"{project.root}/third_party/fork/lib.go"]
    assert module.packages_using(changed) == {f"{project.root}/a"}
