"""A package's Rust files that nothing compiles, but for those that are its tests' data."""

import os
import re
from collections.abc import Container, Iterable, Iterator, Mapping

from workbench.cargo.census.modules import Module
from workbench.cargo.evidence.content import Snapshot
from workbench.cargo.workspace.discovery import TEST_DATA_FOLDERS
from workbench.cargo.workspace.manifest import read_text
from workbench.cargo.workspace.metadata import Package, Target

_CASE_FOLDERS = TEST_DATA_FOLDERS | {"ui", "data", "cases", "corpus", "expand", "templates"}
_CASE_FOLDER = re.compile(r"(ui|compile|trybuild)[-_].*|.*[-_](fail|pass|ui)|fail|pass|trybuild")
_RUNS_CASES = re.compile(r'(?:compile_fail|pass|expand\w*)\(\s*"([^"*]+)')
_CODE_FOLDERS = ("src", "tests", "examples", "benches")


def orphans(
    files: Snapshot,
    package: Package,
    modules: Mapping[Target, list[Module]],
    own_files: Iterable[str],
    compiled: Container[str],
) -> Iterator[str]:
    starts = (os.path.relpath(target.src_path, package.folder) for target in modules)
    code_folders = {*_CODE_FOLDERS, *(start.split("/")[0] for start in starts)}
    cases: tuple[str, ...] | None = None
    for path in own_files:
        if path in compiled:
            continue
        inner = os.path.relpath(files.absolute(path), package.folder)
        top, *rest = inner.split("/")
        if rest and top in code_folders and not _is_test_data(files, path, top, rest[:-1]):
            cases = _handed_to_trybuild(files, modules) if cases is None else cases
            if not inner.startswith(cases):
                yield path


def _is_test_data(files: Snapshot, path: str, top: str, folders: list[str]) -> bool:
    if top == "src" and "tests" not in folders:
        return not (TEST_DATA_FOLDERS | {"templates"}).isdisjoint(folders)
    if any(name in _CASE_FOLDERS or _CASE_FOLDER.fullmatch(name) for name in folders):
        return True
    expected = (path.removesuffix("rs") + end for end in ("stderr", "stdout", "expanded.rs"))
    return path.endswith(".expanded.rs") or any(each in files.files for each in expected)


def _handed_to_trybuild(files: Snapshot, modules: Mapping[Target, list[Module]]) -> tuple[str, ...]:
    paths = {module.path for each in modules.values() for module in each if module.facts.tests}
    return tuple(p for path in paths for p in _RUNS_CASES.findall(read_text(files.root / path)))
