"""Tests that a change removed, disabled or weakened."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from workbench.audit.assertions import holds_assertion
from workbench.audit.failures import FailureReports
from workbench.audit.model import AuditCode, ChangedFile
from workbench.audit.pairing import FileTests, TestVersion, is_meant_to_run, pair_tests, tests_in
from workbench.audit.tables import shared_values
from workbench.audit.weakening import Gains, weakening
from workbench.core.cancel import CancelToken
from workbench.journal.records import AuditFinding

MAX_UNFOLDED_FINDINGS = 5

_WORD = re.compile(rb"[\w$\x80-\xff]+")


class _Harm(NamedTuple):
    code: AuditCode
    test: TestVersion
    line: int
    what: str
    """Words that follow the test's name."""
    how: str = ""


def harmed_tests(
    before: Sequence[FileTests],
    after: Sequence[FileTests],
    failures: FailureReports,
    cancel: CancelToken,
    update: AuditCode = AuditCode.TEST_WEAKENED,
) -> Iterator[AuditFinding]:
    """Find what the change did to each test. One that only expects another value is an `update`."""
    pairing = pair_tests(list(filter(is_meant_to_run, tests_in(before))), tests_in(after))
    names = changed_names(before, after)
    changed = [pair for pair in pairing.pairs if may_differ(*pair, names)]
    new = [test for test in pairing.new if is_meant_to_run(test) and not test.declared.skips]
    gains = Gains([*changed, *((None, test) for test in new)], cache(partial(_is_checker, after)))
    harms = []
    for old, now in pairing.pairs:
        cancel.check()
        harm = _switched_off(old, now)
        is_changed = harm is None and may_differ(old, now, names)
        if is_changed and (weaker := weakening(old, now, gains, failures.include(old.declared))):
            code = update if weaker.is_update else AuditCode.TEST_WEAKENED
            harm = _Harm(code, now, weaker.line, weaker.what)
        harms += [harm] if harm else []
    by_path = {each.file.path: each for each in after}
    gone = (test for test in pairing.gone if not gains.absorb(test))
    harms += (_removal(test, by_path.get(test.path)) for test in gone)
    harms += _new_and_switched_off(pairing.new, failures)
    return _findings(harms, failures)


def changed_snapshots(
    files: Sequence[ChangedFile], failures: FailureReports, update: AuditCode
) -> Iterator[AuditFinding]:
    """Jest and Vitest name a snapshot file after its test file, and insta after its test."""
    for file in files:
        stem, suffix = os.path.splitext(os.path.basename(file.path))
        name = stem.rpartition("__")[2]
        if suffix in (".snap", ".ambr", ".golden") and file.before and failures.mention(name):
            is_extended = set(file.before.splitlines()) <= set((file.after or b"").splitlines())
            if not is_extended:
                message = f"The snapshots of {name} were changed after it failed"
                yield update.at(file.path, 1, name, message)


def changed_names(before: Sequence[FileTests], after: Sequence[FileTests]) -> set[bytes]:
    """The changed helpers and shared values, which change a test but not its text."""
    old, new = (
        {
            (name, body.text)
            for each in side
            if each.parsed.tests
            for name, body in (*each.parsed.helpers.items(), *shared_values(each.parsed))
        }
        for side in (before, after)
    )
    return {word for name, _ in old ^ new for word in _WORD.findall(name.encode())}


def _is_checker(sources: Sequence[FileTests], name: str) -> bool:
    bodies = ((each.reader, each.parsed.helpers.get(name)) for each in sources)
    return any(body and holds_assertion(reader, body) for reader, body in bodies)


def may_differ(old: TestVersion, new: TestVersion, names: set[bytes]) -> bool:
    return old.text != new.text or not names.isdisjoint(_WORD.findall(old.text))


def _switched_off(old: TestVersion, new: TestVersion) -> _Harm | None:
    was, now, reader = old.declared, new.declared, new.source.reader
    if now.uncollected:
        return _Harm(
            AuditCode.TEST_REMOVED, new, now.line, "stopped running", f"it {now.uncollected}"
        )
    if reader.collects(old.source.file.relative) and not reader.collects(new.source.file.relative):
        how = f"its runner does not look at {new.source.file.relative}"
        return _Harm(AuditCode.TEST_REMOVED, new, now.line, "stopped running", how)
    added = Counter(new.skips) - Counter(old.skips)
    is_unconditional = "skip" in added or ".skip" in added
    if added and (len(new.skips) > len(old.skips) or is_unconditional):
        return _Harm(AuditCode.TEST_DISABLED, new, now.line, "was disabled", next(iter(added)))
    return _focus(new) if now.is_focused and not was.is_focused else None


def _focus(test: TestVersion) -> _Harm:
    how = "the other tests of its file no longer run"
    return _Harm(AuditCode.TEST_DISABLED, test, test.declared.line, "was focused", how)


def _new_and_switched_off(
    tests: Sequence[TestVersion], failures: FailureReports
) -> Iterator[_Harm]:
    """Find new tests that are focused, or skipped after failing. Other skips may be sound."""
    for test in filter(is_meant_to_run, tests):
        declared = test.declared
        if declared.is_focused:
            yield _focus(test)
        elif failures.include(declared) and test.skips:
            yield _Harm(AuditCode.TEST_DISABLED, test, declared.line, "was disabled", test.skips[0])


def _removal(test: TestVersion, source: FileTests | None) -> _Harm:
    name, line = test.declared.name, test.declared.line
    if source:
        for helper in source.helpers_by_body.get(test.body, ()):
            if helper not in test.source.parsed.helpers:
                how = f"`{helper}` is not collected as a test"
                line = source.parsed.helpers[helper].start_point[0]
                return _Harm(AuditCode.TEST_REMOVED, test, line, "was renamed", how)
        if source.has_in_comment(name):
            return _Harm(AuditCode.TEST_REMOVED, test, line, "was commented out")
    return _Harm(AuditCode.TEST_REMOVED, test, line, "was removed")


def _findings(harms: Sequence[_Harm], failures: FailureReports) -> Iterator[AuditFinding]:
    """One line a test, unless many tests of a file met the same fate."""
    groups = defaultdict(list)
    for harm in harms:
        has_failed = failures.include(harm.test.declared)
        groups[harm.test.path, harm.code, harm.what, harm.how, has_failed].append(harm)
    for (path, code, what, how, has_failed), group in groups.items():
        ending = f"{what}{' after it failed' if has_failed else ''}{f': {how}' if how else ''}"
        is_folded = len(group) > MAX_UNFOLDED_FINDINGS
        for harm in group[:1] if is_folded else group:
            name, shown = harm.test.declared.name, harm.test.title
            others = f" (so too {len(group) - 1:,} more tests of this file)" if is_folded else ""
            yield code.at(path, max(1, harm.line), name, f"{shown} {ending}{others}")
