"""What `proof` needs from a test runner."""

from collections.abc import Sequence, Set
from pathlib import Path
from typing import Protocol

from workbench.core.response import Response
from workbench.core.tool import Context
from workbench.proof.verdict import Verdict


class Runner(Protocol):
    """A project is named by its folder, and the files in a set are relative to that."""

    def is_code(self, path: Path) -> bool:
        """Whether a turn that changes this file needs evidence."""

    def projects_of(self, context: Context, changed: Sequence[Path]) -> list[Path]:
        """The projects that must be proven after these changes. It runs nothing."""

    def evidence(self, context: Context, project: Path, changed: Set[str]) -> Response[Verdict]:
        """`changed` adds to git's changes. It runs nothing from the project."""

    def renew(
        self, context: Context, project: Path, changed: Set[str], rewritten: Set[str]
    ) -> bool:
        """Repeat the runs that only a hook's rewriting voided, and say whether there were any."""
