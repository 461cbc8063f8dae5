"""What recorded test runs add to the audit: the failures since a prompt began."""

from workbench.core.tool import Context
from workbench.journal import test_runs
from workbench.journal.database import Journal, journal_path


def failed_since(context: Context, time: float) -> set[str]:
    """The ids of the tests that failed. Finding the projects is spared where no run had any."""
    journal = context.resources.get(Journal) if journal_path().exists() else None
    if not (journal and test_runs.has_failure_since(journal, time)):
        return set()
    from workbench.runners.queries import RecordedTests

    return RecordedTests(context).failed_since(time)
