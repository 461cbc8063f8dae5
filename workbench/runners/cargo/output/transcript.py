"""One cargo command's output: JSON until the build ends, then one section a test binary."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from workbench.core.capture import HeadAndTail
from workbench.proof.findings import Finding
from workbench.runners.cargo.output.compiler import Message, decode_message, finding_of
from workbench.runners.cargo.output.libtest import BinaryOutput
from workbench.runners.cargo.workspace.metadata import Package, Target

MAX_FINDINGS = 2000
MAX_LINE_BYTES = 4096
ESCAPES = re.compile(r"\x1b(?:\[[0-9;]*[A-Za-z]|\(B)")

# A binary that exits mid-line leaves its last words in front of the next header.
_RUNNING = re.compile(r" {5}Running .*?([^/(]+)\)$")
_DOC_TESTS = re.compile(r" {3}Doc-tests (\S+)$")
_STATUS = re.compile(r" *(Compiling|Checking|Downloading|Downloaded|Updating|Blocking) (.*)")


class TestBinary(NamedTuple):
    """A test binary or a library's doctests, with what it printed."""

    package: Package
    target: Target
    is_doc: bool
    section: BinaryOutput

    @property
    def kind(self) -> str:
        return "doc" if self.is_doc else self.target.kind

    @property
    def label(self) -> str:
        return f"{self.package.name} ({' '.join(self.selector)})"

    @property
    def selector(self) -> list[str]:
        return ["--doc"] if self.is_doc else self.target.selector


class Transcript:
    def __init__(
        self,
        root: Path,
        members: Sequence[Package],
        documented: Sequence[Package] = (),
        tell: Callable[[str], None] = lambda activity: None,
    ) -> None:
        """Prepare for a command that may run the doctests of the `documented` packages."""
        self.built: bool | None = None
        """None until the build has ended."""
        self.units: list[Message] = []
        """The artifacts and build script runs of packages that are not a registry's."""
        self.findings: dict[tuple[object, ...], Finding] = {}
        self.suites: list[TestBinary] = []
        self.unstarted: dict[str, tuple[Package, Target]] = {}
        self._root, self._tell = root, tell
        self._members = {package.id: package for package in members}
        self._documented = list(documented)
        self._text = HeadAndTail(64 * 1024)

    @property
    def text(self) -> str:
        """What cargo itself said, outside any test's output."""
        return self._text.value().decode(errors="replace")

    def feed(self, raw: bytes) -> None:
        if self.built is None and (message := decode_message(raw)):
            self._take(message)
            return
        if len(raw) > MAX_LINE_BYTES:
            raw = raw[: MAX_LINE_BYTES // 2] + raw[-MAX_LINE_BYTES // 2 :]
        line = raw.decode(errors="replace").removesuffix("\r")
        if "\x1b" in line:
            line = ESCAPES.sub("", line)
        if self.built and ("Running " in line or "Doc-tests " in line) and self._starts_suite(line):
            return
        if self.suites:
            self.suites[-1].section.feed(line)
        elif status := _STATUS.match(line):
            self._tell(f"{status[1].lower()} {status[2].partition(' (')[0]}")
        else:
            self._text.add(line.encode() + b"\n")

    def _take(self, message: Message) -> None:
        member = self._members.get(message.package_id)
        if message.reason == "build-finished":
            self.built = message.success
        elif message.message:
            found = finding_of(message.message, self._root, member.name if member else None)
            if found and (found.severity == "error" or len(self.findings) < MAX_FINDINGS):
                # --all-targets compiles a file twice, and so says everything twice.
                key = (found.path, found.line, found.column, found.message)
                self.findings.setdefault(key, found)
        elif member or "path+" in message.package_id:
            self.units.append(message)
            if member and message.target and message.executable and message.profile.test:
                self.unstarted[os.path.basename(message.executable)] = (member, message.target)

    def _starts_suite(self, line: str) -> bool:
        if (match := _RUNNING.search(line)) and (found := self._binary(match[1])):
            suite = TestBinary(*found, False, BinaryOutput())
        elif (match := _DOC_TESTS.search(line)) and (found := self._library(match[1])):
            suite = TestBinary(*found, True, BinaryOutput())
        else:
            return False
        if self.suites:
            self.suites[-1].section.feed(line[: match.start()])
        self.suites.append(suite)
        self._tell(f"running {suite.label}")
        return True

    def add_binary(self, name: str) -> BinaryOutput | None:
        """For a binary that another program runs."""
        if found := self._binary(name):
            self.suites.append(TestBinary(*found, False, BinaryOutput()))
        return self.suites[-1].section if found else None

    def _binary(self, name: str) -> tuple[Package, Target] | None:
        """Source paths collide between members, but the hashed name of the executable does not."""
        if name in self.unstarted:
            self._disbelieve(next((i for i, s in enumerate(self.suites) if s.is_doc), None))
            return self.unstarted.pop(name)
        # An example without a harness is run as it was built, not under the test profile.
        for unit in self.units:
            member = self._members.get(unit.package_id)
            if member and unit.target and os.path.basename(unit.executable or "") == name:
                started = any(s.package is member and s.target == unit.target for s in self.suites)
                return None if started else (member, unit.target)
        return None

    def _library(self, name: str) -> tuple[Package, Target] | None:
        named = [
            (package, library)
            for package in self._documented
            if (library := package.library) and library.crate == name.replace("-", "_")
        ]
        seen = {s.package.id: i for i, s in enumerate(self.suites) if s.is_doc}
        for package, library in named:
            if package.id not in seen:
                return package, library
        if named:
            self._disbelieve(seen[named[0][0].id])
        return named[0] if named else None

    def _disbelieve(self, first: int | None) -> None:
        """Take the headers from `first` on for a test's output: doctests come last and once."""
        if first:
            for suite in self.suites[first:]:
                self.suites[first - 1].section.absorb(suite.section)
        if first is not None:
            del self.suites[first:]
