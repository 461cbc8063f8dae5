"""What is checked: files before and after, and where they come from."""

from collections.abc import Mapping, Sequence, Set
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol

from workbench.core.diagnostics import Diagnostic
from workbench.core.tool import Context
from workbench.journal.records import HookRun
from workbench.journal.turn_files import FileVersions

if TYPE_CHECKING:
    from workbench.audit.failures import FailureReports


class PromptFacts(NamedTuple):
    """What only an agent's prompt can tell."""

    started: float
    commands: Sequence[str] = ()
    """What the agent ran."""
    failures: Sequence[str] = ()
    """The output of all that failed since the prompt began."""
    failed_tests: Set[str] = frozenset()
    """The ids of those that failed in a recorded run since then."""
    at_last_stop: Mapping[Path, bytes] = {}
    rewritten: Sequence[Path] = ()
    """The files that were written while the hooks ran."""
    has_failed_call: bool = False
    text: str = ""
    """What the person asked."""
    lost_ignored_files: Sequence[str] = ()
    approved: Sequence[Path] = ()
    """The configs that the person trusted, as they now are, while the agent was at work."""

    def seen(self) -> "FailureReports":
        """All that failed before the agent's eyes: its commands, its hooks and recorded runs."""
        from workbench.audit.failures import FailureReports

        return FailureReports([*self.failures, *(f"FAILED {test}" for test in self.failed_tests)])


class Change(NamedTuple):
    """The part of a change that lies in one checkout."""

    context: Context
    """Its project is that checkout."""
    files: Sequence[FileVersions]
    """With their bytes, as far as those are known."""
    to_prove: Sequence[Path]
    """The files that need evidence. An earlier stop may have left some that are unchanged."""
    prompt: PromptFacts | None = None
    trailers: Sequence[str] = ()
    """The acceptances in its commits. A branch's count, and a prompt's are held against it."""
    since: float = 0
    """When it began, where no prompt tells. What was built before cannot hold it."""

    @property
    def facts(self) -> PromptFacts:
        """The prompt's, or empty ones."""
        return self.prompt or PromptFacts(0)


class HookResults(NamedTuple):
    runs: Sequence[HookRun] = ()
    diagnostics: Sequence[Diagnostic] = ()
    """About the configs, and the edits that no hook could check."""
    is_complete: bool = True


class Source(Protocol):
    """A prompt, the working tree or a branch."""

    def run_hooks(self, *, execute: bool) -> HookResults:
        """Run the onStop hooks, which may rewrite files."""

    def changes(self) -> Sequence[Change]:
        """As the files are once the hooks have run."""
