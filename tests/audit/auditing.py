"""Auditing a change that is given as replacements in a few files."""

from workbench.checking.auditing import audited
from workbench.checking.change import Change, PromptFacts
from workbench.core.response import Response
from workbench.files.file_state import ABSENT, state_of
from workbench.journal.turn_files import FileVersions
from workbench.service.workbench import Workbench

ON_ADDED_LINES = ("CHECK_SUPPRESSED", "TODO_ADDED", "UNDECLARED_IMPORT")
"""Notices that most small samples would raise, and that have tests of their own."""


def edited(text, *replacements):
    for old, new in zip(replacements[::2], replacements[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return text


def audit(project, before, after, *, failures=(), commands=(), at_last_stop=None):
    """`after` has only the files that change, with None for one that is deleted."""

    def state(text):
        return ABSENT if text is None else state_of(text.encode())

    for name, text in (before | after).items():
        if text is not None:
            project.write(name, text)
    files = [
        FileVersions(project.root / n, state(before.get(n)), state(t)) for n, t in after.items()
    ]
    earlier = {project.root / name: text.encode() for name, text in (at_last_stop or {}).items()}
    facts = PromptFacts(0, commands, failures, at_last_stop=earlier)
    with Workbench([project.root], cwd=project.root) as workbench:
        return workbench.perform(
            lambda context: Response(audited(Change(context, files, [], facts)), "")
        ).data


def findings(project, before, after, **facts):
    response = audit(project, before, after, **facts)
    assert not response.diagnostics
    told = (each for each in response.data if each.code not in ON_ADDED_LINES)
    return [f"{each.code} {each.message}" for each in told]
