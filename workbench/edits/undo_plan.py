"""Deciding what an undo restores. What it cannot restore safely, it leaves and names."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from msgspec.structs import replace

from workbench.checking.wording import NOT_KEPT_BECAUSE
from workbench.core.cancel import CancelToken
from workbench.core.diagnostics import Diagnostic, Fault, ToolError
from workbench.core.text import count
from workbench.core.tool import Context
from workbench.edits.folders import FolderModes, files_in, is_bytecode, modes_now
from workbench.edits.merging import OVERLAP, merged_back
from workbench.edits.plan import Plan
from workbench.edits.undo_record import UndoRecord
from workbench.edits.writing import FILE_CHANGED
from workbench.files.file_state import ABSENT, FileState, own_status, read_state
from workbench.files.inventory import folder_mode
from workbench.journal import turn_files
from workbench.journal.database import Journal
from workbench.journal.surroundings import Unkept
from workbench.journal.turn_files import FileVersions
from workbench.turns.reviewing.past_turns import known_turn
from workbench.turns.tracking.repositories import branches_holding

MAX_NAMED = 30
_UNSHOWN = "no tool event showed this change: it may be your own"
_UNKEPT: dict[Unkept, str] = {
    "made": "It is new, and is left: the journal keeps nothing of an ignored file.",
    "changed": "It changed, and is not restored: the journal keeps nothing of an ignored file.",
    "removed": "It is gone, and is not restored: the journal keeps nothing of an ignored file.",
    "repository": "A repository came or went here. Its history and committed files are not undone.",
    "replaced by git": "A switch, pull, reset or stash replaced it. That is not undone: use git.",
}


def plan_undo(
    context: Context,
    turn_ids: Sequence[int],
    paths: Sequence[Path] = (),
    *,
    skips_overlaps: bool = False,
) -> Plan:
    """Plan to undo several turns as one, such as a prompt with its retries.

    A later edit of the same lines refuses the whole plan, unless it `skips_overlaps`.
    """
    with context.resources.get(Journal).reading() as connection:
        for turn in turn_ids:
            known_turn(connection, context, turn)
        record = UndoRecord(connection, turn_ids)
        planner = _Planner(record, paths, context.cancel)
        chosen = [
            turn_files.whole(connection, file)
            for file in record.files.values()
            if file.is_changed and planner.is_chosen(file.path)
        ]
    plan = planner.plan(chosen, skips_overlaps)
    notes = (*_branch_changes(context, record.branches, chosen), *plan.notes)
    title = f"Undo turn{'s' * (len(turn_ids) > 1)} {', '.join(map(str, sorted(turn_ids)))}"
    remarks = {path: _UNSHOWN for path, owner in record.owners.items() if owner == "unknown"}
    return plan._replace(title=title, notes=notes, authors=record.authors, remarks=remarks)


class _Planner:
    def __init__(self, record: UndoRecord, named: Sequence[Path], cancel: CancelToken) -> None:
        self._cancel = cancel
        self._record = record
        self._named = named
        self._steps: dict[Path, FileVersions] = {}
        """Each file as it is now, and as it is to be."""
        self._notes: dict[Path, Diagnostic] = {}
        changed = [path for path, file in record.files.items() if file.is_changed]
        changed += [*record.unkept, *(f for f, (old, new) in record.folders.items() if old != new)]
        for path in named:
            if not any(each.is_relative_to(path) for each in changed):
                message = f"The turn did not change {path}."
                advice = "`turn_diff` lists what it did change."
                raise ToolError(Fault.INVALID_ARGUMENT, message, path=str(path), advice=advice)

    def is_chosen(self, path: Path) -> bool:
        return not self._named or any(map(path.is_relative_to, self._named))

    def plan(self, files: Sequence[FileVersions], skips_overlaps: bool) -> Plan:
        for file in files:
            self._consider(file)
        self._move_ignored_files_back()
        # Leaving one file can put another at risk.
        while at_risk := dict(self._at_risk()):
            for path, why in at_risk.items():
                del self._steps[path]
                self._leave(path, f"{why}, so it is left as it is.")
        folders = self._folders()
        is_futile = not (self._steps or folders)
        for path, note in self._notes.items():
            if skips_overlaps and note.code == FILE_CHANGED and not is_futile:
                self._leave(path, "A later edit is in the way, so it is left as it is.")
        notes = [
            replace(note, severity="error")
            if note.code == "CONTENT_NOT_KEPT" and (is_futile or path in self._named)
            else note
            for path, note in self._notes.items()
        ]
        notes += self._notes_on_unkept()
        return Plan("", list(self._steps.values()), tuple(notes), restores=True, folders=folders)

    def _notes_on_unkept(self) -> list[Diagnostic]:
        left: dict[Path, Unkept] = {}
        for path, how in self._record.unkept.items():
            is_settled = path in self._notes or (how == "removed" and own_status(path))
            is_restored = path in self._steps and how != "replaced by git"
            if self.is_chosen(path) and not (is_settled or is_restored):
                left[path] = how
        # A pull may bring thousands, and git still has what each held.
        surplus = sorted(p for p, how in left.items() if how == "replaced by git")[MAX_NAMED:]
        notes = [
            Diagnostic("FILE_LEFT", "warning", _UNKEPT[left[path]], str(path))
            for path in sorted(left.keys() - surplus)
        ]
        if surplus:
            message = f"git replaced {count(len(surplus), 'more file')}, which is not undone."
            notes.append(Diagnostic("FILE_LEFT", "warning", message))
        return notes

    def _consider(self, file: FileVersions) -> None:
        path, now = file.path, read_state(file.path)
        if now.same_as(file.before) and not file.before.guessed:
            return
        has_bytes = file.before.is_absent or file.before.content is not None
        doubt = self._record.doubts.get(path) or self._doubt_as_heir(file, now)
        if doubt and path not in self._named:
            self._leave(path, f"{doubt}, so it is left as it is.", "Name it to undo it.")
        elif self._is_in_moved_repository(path):
            self._leave(path, "It moved with its repository, which is not moved back.")
        elif file.not_kept == "ignored" and path not in self._named:
            self._leave(path, "It is left as it is: the journal keeps nothing of an ignored file.")
        elif file.not_kept or not has_bytes:
            message = f"It cannot be restored: {NOT_KEPT_BECAUSE[file.not_kept or 'unknown']}."
            self._notes[path] = Diagnostic("CONTENT_NOT_KEPT", "warning", message, str(path))
        elif any(map(now.same_as, self._record.stages[path])):
            self._steps[path] = FileVersions(path, now, file.before)
        elif not (merged := merged_back(now, file.after, file.before, self._cancel)):
            refusal = Diagnostic(FILE_CHANGED, "error", OVERLAP, str(path))
            self._notes[path] = refusal.advising("Name the other files.")
        elif not merged.same_as(now):
            self._steps[path] = FileVersions(path, now, merged)

    def _doubt_as_heir(self, file: FileVersions, now: FileState) -> str | None:
        """Why it may be all that is left of a lost file. One that was only edited is not."""
        origin = self._record.heirs.get(file.path)
        if not origin or not now.content or own_status(origin) or file.path in self._record.moves:
            return None
        old, new = (set((each.content or b"").split()) for each in (file.before, now))
        if old and 2 * len(old & new) >= min(len(old), len(new)):
            return None
        return f"It may hold what was in {origin}, which is gone and was not kept"

    def _leave(self, path: Path, message: str, advice: str | None = None) -> None:
        self._notes[path] = Diagnostic("FILE_LEFT", "warning", message, str(path)).advising(advice)

    def _is_in_moved_repository(self, path: Path) -> bool:
        return any(map(path.is_relative_to, self._record.moved_repositories))

    def _move_ignored_files_back(self) -> None:
        """Move back the ignored files that the turn only moved out from under their rule."""
        for path, step in list(self._steps.items()):
            move = self._record.moves.get(path)
            if move and move.origin and move.is_intact:
                origin, file = Path(move.origin), self._record.files.get(Path(move.origin))
                is_unkept = not (file and file.before.content is not None)
                is_ignored = any(each in self._record.unkept for each in (origin, *origin.parents))
                if is_unkept and is_ignored and not own_status(origin) and self.is_chosen(origin):
                    self._steps[origin] = FileVersions(origin, ABSENT, step.before)
                    self._notes.pop(origin, None)

    def _at_risk(self) -> Iterator[tuple[Path, str]]:
        """The steps that would destroy what is not restored, or that something is in the way of."""
        restored = {step.after.digest for step in self._steps.values()}
        unrestored = {
            file.before.digest: path
            for path, file in self._record.files.items()
            if file.is_changed and not self._gets_its_bytes_back(path)
        }
        for path, step in self._steps.items():
            move, digest = self._record.moves.get(path), step.before.digest
            if step.before.content and digest not in restored:
                origin = Path(move.origin) if move and move.origin else unrestored.get(digest)
                if origin and not self._gets_its_bytes_back(origin):
                    yield path, f"It holds what was in {origin}, which is not restored"
                elif move and not origin:
                    yield path, "It is older than the turn, and may be the only copy"
            if not step.after.is_absent and (obstacle := self._in_the_way_of(path)):
                yield path, f"{obstacle} is in the way of restoring it"

    def _gets_its_bytes_back(self, path: Path) -> bool:
        file = self._record.files.get(path)
        if path in self._steps or not file:
            return path in self._steps
        return file.before.is_absent or read_state(path).digest == file.before.digest

    def _in_the_way_of(self, path: Path) -> Path | None:
        """What the turn put where a file or its folder was, and this undo does not remove."""
        is_folder = folder_mode(own_status(path)) is not None
        held = (each for each in files_in(path) if not is_bytecode(each)) if is_folder else ()
        known = (p for p in path.parents if p in self._record.files or p in self._record.unkept)
        no_folders = (p for p in known if not read_state(p).is_absent)
        for each in (*no_folders, *held):
            if not (each in self._steps and self._steps[each].after.is_absent):
                return each
        return None

    def _folders(self) -> FolderModes:
        """Those above the restored files, and those that changed with no file in them."""
        above_steps = {folder for path in self._steps for folder in path.parents}
        above_files = {folder for path in self._record.files for folder in path.parents}
        now, wanted = modes_now(self._record.folders), {}
        for folder, (before, after) in self._record.folders.items():
            is_alone = folder not in above_files or None not in (before, after)
            is_due = is_alone and before != after and self.is_chosen(folder)
            if folder in above_steps or (is_due and not self._is_in_moved_repository(folder)):
                # A mode that was changed after the turn stays.
                mode = before if now[folder] in (None, after) else now[folder]
                if folder in above_steps or (now[folder] == after and mode != after):
                    wanted[folder] = mode
        return wanted


def _branch_changes(
    context: Context, then: Mapping[str, str | None], files: list[FileVersions]
) -> Iterator[Diagnostic]:
    for top, now in branches_holding(context, (file.path for file in files)).items():
        if top in then and then[top] != now:
            message = (
                f"The turn ended on {then[top] or 'a detached HEAD'}, and {top} is now on "
                f"{now or 'a detached HEAD'}. Switch back to undo it."
            )
            yield Diagnostic("BRANCH_CHANGED", "error", message)
