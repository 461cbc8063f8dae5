"""Undoing around later edits, by the file and by the hunk, and committing what is kept."""

import pytest

from workbench.service.committing import commit
from workbench.service.editing import Editor, undo_hunk, undo_request
from workbench.service.workbench import Call

FORMS = {
    "plain": lambda text: text.encode(),
    "CRLF and BOM": lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
    "Latin-1 with no final newline": lambda text: text.rstrip().encode("latin-1"),
}


def lines(**changed):
    return "".join(f"{changed.get(name, name)} é\n" for name in "abcdefghi")


def agent_changes(turns, before, after, names=("a b.txt",)):
    paths = [turns.project.root / name for name in names]
    for path in paths:
        path.write_bytes(before)
    turns.begin()
    for path in paths:
        path.write_bytes(after)
    turns.end()
    return paths


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_an_undo_keeps_a_later_edit_and_can_be_undone(turns, undo, form):
    [path] = agent_changes(turns, form(lines()), form(lines(a="agent")))
    path.write_bytes(form(lines(a="agent", i="mine")))
    path.chmod(0o755)
    assert undo().ok
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (form(lines(i="mine")), 0o755)
    assert undo(turn=1).found_nothing
    assert undo().ok
    assert path.read_bytes() == form(lines(a="agent", i="mine"))


@pytest.mark.parametrize(
    ("start", "later"), [(b"", lines(b="mine")), (b"\0", lines(b="agent", i="mine"))]
)
def test_an_overlap_or_a_binary_file_is_refused(turns, undo, start, later):
    [path] = agent_changes(turns, start + lines().encode(), start + lines(b="agent").encode())
    path.write_bytes(start + later.encode())
    assert [each.code for each in undo().diagnostics] == ["FILE_CHANGED"]
    assert path.read_bytes() == start + later.encode()


def test_the_ui_leaves_an_overlapping_file_and_undoes_the_others(turns, workbench):
    first, second = agent_changes(turns, b"old\n", b"new\n", ("first", "second"))
    first.write_text("mine\n")
    editor = Editor(workbench)
    preview = editor.preview(undo_request([1], None), Call())
    assert [(each.code, each.path) for each in preview.diagnostics] == [("FILE_LEFT", str(first))]
    assert editor.apply(preview.data, Call()).ok
    assert (first.read_text(), second.read_text()) == ("mine\n", "old\n")
    told = turns.begin().data.feedback
    assert "changed second." in told
    assert "> -new\n> +old" in told


def test_one_hunk_is_undone_and_told(turns, workbench, undo):
    after, without = lines(a="kept", e="wrong").encode(), lines(a="kept").encode()
    [path] = agent_changes(turns, lines().encode(), after)
    path.write_text(lines(a="kept", e="mine"))
    assert not undo_hunk(workbench, path, after, without, None, Call()).ok
    path.write_text(lines(a="kept", e="wrong", i="mine"))
    done = undo_hunk(workbench, path, after, without, None, Call())
    assert path.read_text() == lines(a="kept", i="mine")
    assert "> -wrong é" in turns.end().data.follow_up
    assert undo(turn=done.data).ok
    assert path.read_text() == lines(a="kept", e="wrong", i="mine")
    assert "> +wrong é" in turns.end().data.follow_up


def test_a_commit_takes_only_its_files_and_heeds_the_persons_hooks(workbench, project):
    for name in ("changed", "gone", "staged"):
        project.write(name, "old\n")
    project.commit()
    project.git("config", "user.name", "Person")
    project.git("config", "user.email", "person@example.invalid")
    for name in ("changed", "staged", "[né]w *", "nw other"):
        project.write(name, "new\n")
    (project.root / "gone").unlink()
    project.git("add", "staged")
    hook = project.write(".git/hooks/pre-commit", "#!/bin/sh\necho not today; exit 1\n")
    hook.chmod(0o755)
    status, paths = project.git("status", "--short"), ["changed", "gone", "[né]w *", "never there"]
    assert "not today" in commit(workbench, paths, "-a $(subject)", Call()).summary
    assert project.git("status", "--short") == status
    hook.unlink()
    assert commit(workbench, paths, "-a $(subject)", Call()).summary.startswith("Committed 3 files")
    assert project.git("log", "-1", "--format=%s").strip() == b"-a $(subject)"
    assert project.git("status", "--short").strip() == b'M  staged\n?? "nw other"'
    assert not commit(workbench, paths, "Again", Call()).ok
