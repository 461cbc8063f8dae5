"""What recorded test runs add to the audit: the failures since a prompt began."""

from typing import TYPE_CHECKING

from workbench.core.tool import Context
from workbench.journal import test_runs
from workbench.journal.database import Journal, journal_path

if TYPE_CHECKING:
    from workbench.runners.queries import RecordedTests


def recorded_tests(context: Context) -> "RecordedTests | None":
    """Ask the record about tests. None where it is empty, which spares finding the projects."""
    if not (journal_path().exists() and test_runs.newest_id(context.resources.get(Journal))):
        return None
    from workbench.runners.queries import RecordedTests

    return RecordedTests(context)
