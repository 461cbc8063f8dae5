"""The newest result of each of a project's tests, for showing. It is a cache, and no evidence."""

from collections.abc import Sequence, Set
from pathlib import Path

import msgspec

from workbench.core.masked_records import masked_record
from workbench.files import cache
from workbench.proof.census import GapReason, NotRun
from workbench.proof.results import TestFailure, TestResult

_CACHE = "latest-results-1"


class LatestResults(msgspec.Struct):
    results: list[TestResult] = []
    failures: list[TestFailure] = []


def load_latest(root: Path, runner: str) -> LatestResults:
    return cache.load(root, _CACHE, LatestResults).get(runner) or LatestResults()


def keep_latest(
    root: Path,
    runner: str,
    results: Sequence[TestResult],
    failures: Sequence[TestFailure],
    gaps: Sequence[NotRun],
    replaced: Set[str] | None,
) -> None:
    """Keep a run's results, and drop the earlier ones of the `replaced` files. None is all."""
    entries = cache.load(root, _CACHE, LatestResults)
    old = entries.get(runner) or LatestResults()
    fresh = {result.id: result for result in results}
    named = {(result.path, result.name) for result in results}
    for gap in gaps:
        if (gap.path, gap.name) not in named or gap.reason == GapReason.UNCOLLECTED:
            gap_id = f"{gap.path}:{gap.line}:{gap.name}"
            fresh[gap_id] = TestResult(gap_id, gap.name, gap.path, gap.line, "not run", gap.detail)
    kept = {
        each.id: each
        for each in old.results
        if replaced is not None
        and each.path not in replaced
        and (each.path, each.name) not in named
    }
    standing = [each for each in old.failures if each.id in kept and each.id not in fresh]
    latest = LatestResults(list((kept | fresh).values()), [*standing, *failures])
    entries[runner] = masked_record(latest)
    cache.save(root, _CACHE, entries)
