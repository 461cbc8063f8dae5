"""Crates that lie in the workspace's folder and are no members, so that it never tests them."""

from collections.abc import Callable, Iterator, Set
from pathlib import Path

from workbench.core.text import count, some
from workbench.proof.census import GapPolicy
from workbench.proof.findings import Finding, ProofCode
from workbench.proof.inert import TEST_DATA_FOLDERS
from workbench.runners.cargo.workspace.discovery import MANIFEST, workspace_of
from workbench.runners.cargo.workspace.layout import CrateGraph
from workbench.runners.cargo.workspace.snapshot import CargoSnapshot

_NOT_CODE = TEST_DATA_FOLDERS | {"tests", "template", "templates", "node_modules"}


def untested_non_members(
    files: CargoSnapshot,
    layout: CrateGraph,
    changes: Set[str],
    policy: GapPolicy,
    is_proven: Callable[[Path], bool],
) -> Iterator[Finding]:
    """Object to each that changed and has tests, until its own workspace `is_proven`."""
    members = {".", *(crate.folder for crate in layout.crates if crate.name)}
    for folder in sorted(files.sources_by_package.keys() - members):
        sources = files.sources_by_package[folder]
        is_vendored = f"{folder}/.cargo-checksum.json" in files.files
        is_code = _NOT_CODE.isdisjoint(folder.split("/")) and not is_vendored
        if not is_code or changes.isdisjoint([*sources, f"{folder}/{MANIFEST}"]):
            continue
        written = ((files.absolute(path), test) for path, test in files.tests_in(sources))
        tests = [(path, test) for path, test in written if not policy.accepts(path, test.name)]
        own = workspace_of(files.root / folder)
        is_apart = files.root in own.parents
        if tests and not (is_apart and is_proven(own)):
            remedy = "Make it pass validation with its folder as `path`"
            message = (
                f"{folder} changed and is no member, so this workspace does not run its "
                f"{count(len(tests), 'test')}: {some((test.name for _, test in tests), 3)}. "
                f"{remedy if is_apart else 'Add it to `members`'}, or ask the user to list it "
                "under cargo.acknowledged_gaps."
            )
            path, first = tests[0]
            yield Finding(
                ProofCode.TESTS_NOT_RUN, "error", message, path, first.line, test=first.name
            )
