"""Crates that lie in the workspace's folder and are no members, so that it never tests them."""

from collections.abc import Collection, Container
from typing import NamedTuple

from workbench.core.text import count, some
from workbench.core.tool import Context
from workbench.proof.findings import Finding, ProofCode
from workbench.proof.inert import TEST_DATA_FOLDERS
from workbench.runners.cargo.census.policy import gap_policy
from workbench.runners.cargo.census.sources import Sources
from workbench.runners.cargo.workspace.discovery import MANIFEST
from workbench.runners.cargo.workspace.snapshot import CargoSnapshot

_NOT_CODE = TEST_DATA_FOLDERS | {"tests", "template", "templates", "node_modules"}


class Written(NamedTuple):
    name: str
    path: str
    line: int


class NonMember(NamedTuple):
    files: CargoSnapshot
    folder: str
    sources: list[str]

    def is_among(self, changes: Collection[str]) -> bool:
        return any(path in changes for path in (*self.sources, f"{self.folder}/{MANIFEST}"))

    def tests(self, context: Context) -> list[Written]:
        files, sources = self.files, Sources(self.files, context.cancel.check)
        return [
            Written(test.name, files.absolute(path), test.line)
            for path in self.sources
            if (facts := sources.facts(path))
            for test in facts.tests
            if not gap_policy(context, files.root).accepts(files.absolute(path), test.name)
        ]

    def finding(self, tests: list[Written], remedy: str) -> Finding:
        message = (
            f"{self.folder} changed and is no member, so this workspace does not run its "
            f"{count(len(tests), 'test')}: {some((test.name for test in tests), 3)}. "
            f"{remedy}, or ask the user to list it under cargo.acknowledged_gaps."
        )
        name, path, line = tests[0]
        return Finding(ProofCode.TESTS_NOT_RUN, "error", message, path, line, test=name)


def non_members_of(files: CargoSnapshot, member_folders: Container[str]) -> list[NonMember]:
    """Test data and vendored crates are left out."""
    return [
        NonMember(files, folder, sources)
        for folder, sources in sorted(files.sources_by_package.items())
        if folder != "."
        and folder not in member_folders
        and _NOT_CODE.isdisjoint(folder.split("/"))
        and f"{folder}/.cargo-checksum.json" not in files.files
    ]
