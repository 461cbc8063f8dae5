"""Selecting test files by their imports."""

import json
import os
import re
from collections.abc import Iterator, Sequence, Set

from workbench.languages.javascript.suites import is_test_file
from workbench.proof.harness import CompleteRun, Harness, TestSelection, everything
from workbench.runners.commands.package_scripts import read_manifest
from workbench.runners.node.imports import MODULE_SUFFIXES, ImportGraph

_CONFIG = re.compile(
    r".*/((vite|vitest|jest|babel)[\w.-]*\.(config|workspace|shared)[\w.-]*|\.(babel|mocha)rc[^/]*)"
)
_SETUP = re.compile(r".*/(__mocks__/.*|[^/]*(setup|teardown)[^/]*)", re.I)
_TYPE_TEST = re.compile(r"[.-](test|spec)-d\.\w+$")
_YAML_KEY = re.compile(r"^(require|file|import):", re.M)
_NOT_LOADED = re.compile(
    r"""\b(coverage|build|collectCoverageFrom|include|exclude)["']?\s*:\s*[\[{]"""
)


def settings_files(
    harness: Harness, graph: ImportGraph, script: Sequence[str]
) -> tuple[set[str], set[str]]:
    """The configs, and the files that they or their names may load before every test."""
    tree, root = harness.tree, harness.root
    own = tree.own_files(root)
    named = {
        f
        for word in script
        for f in graph.files_for(f"{root}/{word.rpartition('=')[2]}", may_be_folder=False)
    }
    configs = named.union(filter(_CONFIG.fullmatch, own))
    texts = [(os.path.dirname(path), tree.text(path)) for path in graph.loaded_by(configs)]
    manifest = read_manifest(tree, root)
    texts.append((str(root), json.dumps([manifest.get("jest"), manifest.get("mocha")])))
    # YAML needs no quotes around a path.
    texts += ((at, json.dumps(text.split())) for at, text in texts[:] if _YAML_KEY.search(text))
    setups = {
        p
        for p in own
        if _SETUP.fullmatch(f"/{harness.relative(p)}") and not re.search(r"\.(test|spec)\.", p)
    }
    for folder, text in texts:
        for literal in _literals(text):
            for base in {folder, str(root)}:
                setups.update(graph.files_for(f"{base}/{literal}", may_be_folder=False))
    return configs, {path for path in setups - configs if path.endswith(MODULE_SUFFIXES)}


def _literals(config: str) -> Iterator[str]:
    """The strings of a config, but for those under keys whose files are never loaded."""
    while start := _NOT_LOADED.search(config):
        depth, end = 1, len(config)
        for bracket in re.finditer(r"[\[\]{}]", config[start.end() :]):
            depth += 1 if bracket[0] in "[{" else -1
            if depth == 0:
                end = start.end() + bracket.end()
                break
        config = config[: start.start()] + config[end:]
    return (
        each.removeprefix("<rootDir>") for each in re.findall(r"""["'`]([^"'`\s]+)["'`]""", config)
    )


def affected_files(
    harness: Harness,
    graph: ImportGraph,
    tests: Set[str],
    script: Sequence[str],
    complete: CompleteRun,
) -> TestSelection:
    graph.learn(complete.links)
    configs, setups = settings_files(harness, graph, script)
    before_every_test = graph.loaded_by(setups)
    steering = graph.loaded_by(configs) | before_every_test
    reasons = []
    for path in complete.changed:
        shown = harness.relative(path)
        if not path.endswith(MODULE_SUFFIXES):
            reasons.append(f"{shown} changed, which may configure the run or be read by any test")
        elif path in steering or re.search(r"\.config\.\w+$", path):
            reasons.append(f"{shown} changed, which a config or a setup file loads")
        elif re.search(r"\.d\.[cm]?ts$", path):
            reasons.append(f"{shown} changed, whose types hold without an import")
        elif not os.path.exists(path) and not is_test_file(shown):
            reasons.append(f"{shown} was removed")
    if complete.changed and (blind := sorted(before_every_test & graph.opaque)):
        reasons.append(f"the setup code in {harness.relative(blind[0])} may load any file")
    if reasons:
        return everything(*reasons[:5])
    graph.loaded_by(tests)
    by_import = graph.leading_to(complete.changed) & tests
    # `tests` holds every new file, since only the runner knows which are tests.
    certain = {p for p in tests if p in complete.test_files or is_test_file(harness.relative(p))}
    sources = [path for path in complete.changed if path not in certain]
    naming = graph.naming(sources)
    if blind := sorted(before_every_test & naming):
        return everything(f"the setup code in {harness.relative(blind[0])} names a changed file")
    doubtful = graph.opaque | naming
    if not graph.loaded_by(certain).issuperset(p for p in sources if os.path.exists(p)):
        # A library may know where to find a file that nothing imports, such as an entry point.
        doubtful |= graph.using_libraries
    # With a type test, Vitest checks the types of every source, whether it is imported or not.
    unbounded = graph.leading_to(doubtful).union(filter(_TYPE_TEST.search, tests))
    in_doubt = (unbounded & tests) - by_import if complete.changed else set()
    chosen = {*by_import, *in_doubt, *complete.failed.values()}
    # A test file that another one needs, as for its root hooks in mocha, runs with it.
    files = set(filter(os.path.exists, chosen | (graph.loaded_by(chosen) & tests)))
    widened = [
        f"{len(in_doubt):,} of the test files compute an import, read files, start programs, "
        "check types or may have a library load the change"
    ]
    return TestSelection("affected", files, widened=widened if in_doubt else ())
