"""Rust files that nothing compiles, but for those that are tests' data."""

import os
import re
from collections.abc import Container, Iterator, Mapping

from workbench.languages.rust.crate_files import CrateFile
from workbench.proof.census import GapReason, NotRun
from workbench.proof.inert import TEST_DATA_FOLDERS
from workbench.runners.cargo.workspace.metadata import Package, Target
from workbench.runners.cargo.workspace.snapshot import CargoSnapshot

NO_PACKAGE = "(workspace)"
Modules = Mapping[Target, list[CrateFile]]

_CASE_FOLDERS = TEST_DATA_FOLDERS | {"ui", "data", "cases", "corpus", "expand", "templates"}
_CASE_FOLDER = re.compile(r"(ui|compile|trybuild)[-_].*|.*[-_](fail|pass|ui)|fail|pass|trybuild")
_RUNS_CASES = re.compile(r'(?:compile_fail|pass|expand\w*)\(\s*"([^"*]+)')
_CODE_FOLDER = re.compile(r"src|examples|benches|(\w+[-_])?tests?")


def orphans(
    files: CargoSnapshot, folder: str, modules: Modules, compiled: Container[str]
) -> Iterator[str]:
    """`folder` is a package's, or the root of a virtual workspace."""
    starts = (os.path.relpath(target.src_path, folder) for target in modules)
    code_folders = {start.split("/")[0] for start in starts}
    cases: tuple[str, ...] | None = None
    for path in files.sources_in(folder):
        if path in compiled:
            continue
        inner = os.path.relpath(files.absolute(path), folder)
        folders = inner.split("/")[:-1]
        is_code = not folders or folders[0] in code_folders or _CODE_FOLDER.fullmatch(folders[0])
        if is_code and not _is_test_data(files, path, folders):
            cases = _handed_to_trybuild(files, modules) if cases is None else cases
            if not inner.startswith(cases):
                yield path


def ownerless_tests(
    files: CargoSnapshot, members: list[Package], compiled: set[str]
) -> Iterator[NotRun]:
    """The tests beside a virtual manifest, which cargo ignores."""
    root, loose = str(files.root), files.sources_in(files.root)
    if compiled.issuperset(loose) or any(package.folder == root for package in members):
        return
    modules = files.modules_by_target(*members)
    targets = {t: each for t, each in modules.items() if each and each[0].path in loose}
    detail = "never compiled: the root manifest has no package, so move the file into a member"
    for path, test in files.tests_in(orphans(files, root, targets, compiled | paths_of(modules))):
        place = files.absolute(path), test.line
        yield NotRun(test.name, NO_PACKAGE, *place, GapReason.NEVER_COMPILED, detail, "warning")


def paths_of(modules: Modules) -> set[str]:
    return {module.path for each in modules.values() for module in each}


def _is_test_data(files: CargoSnapshot, path: str, folders: list[str]) -> bool:
    if path.endswith("/mod.rs"):
        folders = folders[:-1]  # The name is a module's, whatever it sounds like.
    if folders[:1] == ["src"] and "tests" not in folders:
        return not (TEST_DATA_FOLDERS | {"templates"}).isdisjoint(folders)
    if any(name in _CASE_FOLDERS or _CASE_FOLDER.fullmatch(name) for name in folders):
        return True
    expected = (path.removesuffix("rs") + end for end in ("stderr", "stdout", "expanded.rs"))
    return path.endswith(".expanded.rs") or any(each in files.files for each in expected)


def _handed_to_trybuild(files: CargoSnapshot, modules: Modules) -> tuple[str, ...]:
    paths = {module.path for each in modules.values() for module in each if module.facts.tests}
    return tuple(p for path in paths for p in _RUNS_CASES.findall(files.text(files.root / path)))
