"""A suite that runs fewer tests than before, although no test was removed, is no proof."""

import os
import re
from collections.abc import Iterator, Set

from workbench.core.diagnostics import Severity
from workbench.core.text import count, some
from workbench.proof.findings import Finding, ProofCode
from workbench.proof.history import ProjectHistory
from workbench.proof.records import HarnessRecord

_TEST_SIDE = re.compile(r"(?i)test|spec|\.(t|bats|feature)$")


def lost_tests(
    history: ProjectHistory, record: HarnessRecord, changed: Set[str]
) -> Iterator[Finding]:
    """Hold a new record against the last pass. `changed` adds to git's changes."""
    harness, policy = history.harness, history.policy
    passes = (each for each in history.records if each.proof.passed)
    alike = (each for each in passes if each.features == record.features and each.is_observed)
    earlier = next(alike, None)
    if earlier is None or earlier.command != record.command:
        return
    edited = {path for path, _ in earlier.files.items() ^ record.files.items()}
    has_census = bool(harness.family)
    accepted = {
        harness.relative(gap.path) for gap in record.not_run if policy.accepts(gap.path, gap.name)
    }
    lost = {}
    for path, before in earlier.count_by_file.items():
        now = record.count_by_file.get(path, 0)
        # The census names single tests. A table may lose a row along with the source.
        has_shrunk = now < before and (now <= before // 2 or not has_census)
        is_excused = path in edited or path in accepted or policy.accepts(history.absolute(path))
        if has_shrunk and not is_excused:
            lost[path] = before - now
    # Without a census, a test may be reported under another file than the one it stood in.
    if not lost or (not has_census and any(map(_TEST_SIDE.search, edited))):
        return
    is_committed = (harness.tree.uncommitted | changed).isdisjoint(map(history.absolute, edited))
    has_lost_file = not record.files.keys() >= earlier.files.keys()
    severity: Severity = "warning" if has_lost_file or (edited and is_committed) else "error"
    files = [path for path in lost if os.path.isfile(history.absolute(path))]
    message = (
        f"{count(sum(lost.values()), 'test')} that ran before no longer ran, and no test was "
        f"removed{f' from {some(files)}' if files else ''}. "
        + (f"Look at what changed: {some(sorted(edited))}." if edited else "No file changed.")
    )
    yield Finding(ProofCode.SUITE_SHRANK, severity, message, str(harness.root))
