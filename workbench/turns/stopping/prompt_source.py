"""An agent's prompt as the source of a change. Each work tree is judged by itself."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from workbench.checking.change import Change, HookResults, PromptFacts
from workbench.checking.trailers import trailers_since
from workbench.core import trust
from workbench.core.diagnostics import Diagnostic, ToolError
from workbench.core.file_io import read_config_text
from workbench.core.git import Git
from workbench.core.tool import Context
from workbench.core.worktrees import sibling_holding
from workbench.journal import surroundings, test_runs, turn_files, turns
from workbench.journal.calls import MAX_REPORT_DELAY_SECONDS
from workbench.journal.records import Turn
from workbench.journal.turn_files import FileVersions
from workbench.turns.stopping.stop_hooks import StopHooks
from workbench.turns.stopping.unjudged import of_last_prompt, unjudged_turns, versions_over
from workbench.turns.tracking.agent_turn import AgentTurn
from workbench.turns.tracking.changes import TurnChanges
from workbench.turns.tracking.outside_edits import NOT_CHECKED, is_in_a_project, unvisited_worktrees


class PromptSource:
    def __init__(self, turn: AgentTurn, changes: TurnChanges, *, background: bool) -> None:
        self._turn, self._first = turn, changes
        self.hooks = StopHooks(turn, changes, background=background)
        self.earlier: list[Turn] = []
        """The turns that this stop answers for, this one last."""

    def run_hooks(self, *, execute: bool) -> HookResults:
        turn, hooks = self._turn, self.hooks
        hooks.run()
        with turn.journal.reading() as connection:
            notes = turns.notes_of(connection, turn.id)
        # An edit outside every project may be no work at all, as with a scratch file.
        scratch = [note for note in notes if note.path and not is_in_a_project(Path(note.path))]
        unchecked = [note for note in (*notes, *self._first.unchecked) if note not in scratch]
        unchecked += map(_written_too_late, hooks.unchecked)
        # After a lost journal, git still knows what is uncommitted. Without git, nothing does.
        saw_start = not turn.baseline.lost or bool(turn.baseline.heads)
        return HookResults(
            hooks.runs,
            [*hooks.lookup.diagnostics, *unchecked, *scratch, *unvisited_worktrees(turn)],
            is_complete=saw_start and not (unchecked or hooks.lookup.unchecked),
        )

    def changes(self) -> Sequence[Change]:
        turn = self._turn
        self.earlier = earlier = unjudged_turns(turn)
        files = self._with_bytes(earlier)
        retried = (file for file in self._with_bytes(earlier[:-1]) if file.after.content)
        facts = PromptFacts(
            started=earlier[0].started if earlier else turn.baseline.taken,
            commands=[call.summary for each in earlier for call in each.calls],
            failures=list(_failures_of(earlier)),
            at_last_stop={file.path: file.after.content or b"" for file in retried},
            rewritten=self.hooks.rewritten,
            has_failed_call=any(not call.ok for each in earlier for call in each.calls),
            text="\n".join(each.prompt for each in earlier if each.prompt),
            lost_ignored_files=self._lost_ignored_files(),
        )
        facts = self._with_trust(facts, files)
        # Without its runs, the audit still has the output of hooks and commands.
        with suppress(ToolError):
            failed = test_runs.failed_since(turn.journal, turn.context.roots.own, facts.started)
            facts = facts._replace(failed_tests=failed)
        trees = {self._sibling(path) for path in (*self.hooks.files, *(f.path for f in files))}
        return [
            Change(
                self._context_in(tree),
                [file for file in files if self._sibling(file.path) == tree],
                [path for path in self.hooks.files if self._sibling(path) == tree],
                facts._replace(commands=()) if number else facts,
                () if number else self._trailers(facts.started),
            )
            for number, tree in enumerate(sorted(trees or {None}, key=str))
        ]

    def _with_bytes(self, earlier: list[Turn]) -> list[FileVersions]:
        if earlier:
            with suppress(ToolError):
                versions = versions_over(self._turn, earlier).values()
                with self._turn.journal.reading() as connection:
                    return [turn_files.whole(connection, f) for f in versions if f.is_changed]
        return []

    def _trailers(self, started: float) -> list[str]:
        """The acceptances that were committed since the prompt began."""
        found: list[str] = []
        for top, head in self.hooks.now.snapshot.baseline.heads.items():
            then = self._turn.baseline.heads.get(top)
            if head and (head != then or self.earlier[1:]):
                with suppress(ToolError):
                    found += trailers_since(
                        Git(Path(top), self._turn.context.cancel), started, then
                    )
        return found

    def _lost_ignored_files(self) -> list[str]:
        with suppress(ToolError), self._turn.journal.reading() as connection:
            unkept = (surroundings.of_turn(connection, each.id).unkept for each in self.earlier)
            return [path for each in unkept for path, what in each.items() if what == "removed"]
        return []

    def _with_trust(self, facts: PromptFacts, files: Sequence[FileVersions]) -> PromptFacts:
        """Note who granted trust during the prompt, if anyone did."""
        project, prompt = self._turn.context.roots.project, of_last_prompt(self.earlier)
        with suppress(ToolError):
            granted = trust.recorded_at(project) or 0
            if not (prompt and granted > prompt[0].started):
                return facts
            if not _is_persons_moment(granted, prompt):
                return facts._replace(commands=[*facts.commands, "workbench trust"])
            texts = trust.approved_within(project)
            same = (
                f.path
                for f in files
                if f.path in texts and texts[f.path] == read_config_text(f.path)
            )
            return facts._replace(approved=list(same))
        return facts

    @cached_property
    def _siblings(self) -> set[Path]:
        roots = self._turn.context.roots
        return {root for root in roots.own if sibling_holding(roots.project, root)}

    def _sibling(self, path: Path) -> Path | None:
        """The other work tree that holds a file, if any."""
        root = self._turn.root_of(path) if self._siblings else None
        return root if root in self._siblings else None

    def _context_in(self, tree: Path | None) -> Context:
        context = self._turn.context
        own = (tree,) if tree else tuple(r for r in context.roots.own if r not in self._siblings)
        return replace(
            context, roots=replace(context.roots, own=own, cwd=tree or context.roots.cwd)
        )


def _is_persons_moment(moment: float, prompt: Sequence[Turn]) -> bool:
    """Whether it lies after a stop, which the person has then read, and in none of the calls."""
    later = (call for each in prompt for call in each.calls if call.started >= moment)
    call = next(later, None)  # A call is dated when it is reported, which is at its end.
    began = call.started - call.duration_ms / 1000 - MAX_REPORT_DELAY_SECONDS if call else moment
    is_in_call = call is not None and (not call.duration_ms or began <= moment)
    return (prompt[0].ended or moment) < moment and not is_in_call


def _written_too_late(path: Path) -> Diagnostic:
    message = "It was still being written as the checks ended. The next stop checks it."
    return Diagnostic(NOT_CHECKED, "warning", message, str(path))


def _failures_of(earlier: list[Turn]) -> Iterator[str]:
    for each in earlier:
        yield from (run.output for run in each.runs if run.status != "passed")
        yield from (call.output for call in each.calls if call.output)
        yield from (note.message for note in each.diagnostics if note.severity == "error")
