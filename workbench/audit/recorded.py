"""What recorded test runs add to the audit: earlier failures, and changes that no test ran."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from workbench.audit.model import AuditCode, ChangedFile, decoded, module_of
from workbench.core.tool import Context
from workbench.journal import test_runs
from workbench.journal.database import Journal, journal_path
from workbench.journal.records import AuditFinding
from workbench.languages.sides import is_test_file

if TYPE_CHECKING:
    from workbench.runners.queries import RecordedTests

MAX_UNTESTED_FINDINGS = 20


def recorded_tests(context: Context) -> "RecordedTests | None":
    """Ask the record about tests. None where it is empty, which spares finding the projects."""
    if not (journal_path().exists() and test_runs.newest_id(context.resources.get(Journal))):
        return None
    from workbench.runners.queries import RecordedTests

    return RecordedTests(context)


def untested_changes(
    recorded: "RecordedTests", files: Sequence[ChangedFile]
) -> Iterator[AuditFinding]:
    changed = [(file.path, name) for file in files for name in _changed_functions(file)]
    untested = recorded.never_run(changed)
    for number, (path, name, line) in enumerate(untested[:MAX_UNTESTED_FINDINGS], 1):
        rest = len(untested) - number if number == MAX_UNTESTED_FINDINGS else 0
        message = f"{name} changed, and no test ran it" + (
            f" (so too {rest:,} more)" if rest else ""
        )
        yield AuditCode.UNTESTED_CHANGE.at(path, line, name, message)


def _changed_functions(file: ChangedFile) -> set[str]:
    """The changed functions of a Python file. Only pytest's runs record which ones ran."""
    source = file.after or b""
    if not (source and file.path.endswith(".py")) or is_test_file(file.relative, lambda: source):
        return set()
    new, old = (_functions(file.path, content) for content in (file.after, file.before))
    return {name for name, _ in new - old}


def _functions(path: str, content: bytes | None) -> set[tuple[str, str]]:
    """Each function's name with its text, less its layout."""
    lines = decoded(content).split("\n")
    return {
        (each.qualified_name, "".join("".join(lines[each.line - 1 : each.end_line]).split()))
        for each in (module_of(path, content).definitions if content else ())
        if each.kind in ("function", "method", "property") and not each.is_signature
    }
