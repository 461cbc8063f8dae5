"""Checks that were switched off from a source file, or by trusting a changed config."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from workbench.audit.model import AuditCode, shortened
from workbench.audit.pairing import FileTests
from workbench.commands.calls import launched
from workbench.journal.records import AuditFinding
from workbench.languages.suites import found_in, line_of

_GENERATED = re.compile(rb"(?i)\b(?:@generated|do not edit|auto-?generated)\b")
_NAME = re.compile(r"[\w@](?:[\w./*-]|::)*")
_REMARK = re.compile(r", +(?://|#) .*")


def new_suppressions(
    before: Sequence[FileTests], after: Sequence[FileTests]
) -> Iterator[AuditFinding]:
    """Find the added suppressions. One that left another file has moved with its code."""
    earlier = Counter(words for source in before for words, _, _ in _suppressions(source))
    found = [(source, *each) for source in after for each in _suppressions(source)]
    # A file's own earlier suppressions are accounted for first.
    found.sort(key=lambda each: each[1].encode() not in (each[0].file.before or b""))
    for source, words, effect, line in found:
        earlier[words] -= 1
        if earlier[words] >= 0 or _GENERATED.search((source.file.after or b"")[:1000]):
            continue
        own = (each for old in before if old.file is source.file for each in _suppressions(old))
        alike = [old for old, old_effect, _ in own if old_effect == effect]
        if any(_lists_fewer(words, old) for old in alike):
            continue
        message = f"`{shortened(words)}` {effect}"
        known = {name for old in alike for name in _NAME.findall(old)}
        if known and (added := [name for name in _NAME.findall(words) if name not in known]):
            message += f" (new: {shortened(', '.join(added))})"
        yield AuditCode.CHECK_LOOSENED.at(source.file.path, line, shortened(words), message)


def _lists_fewer(new: str, old: str) -> bool:
    """Whether a list of silenced rules shrank. An empty one applies to everything."""
    start, _, rest = old.partition(",")
    listed, kept = {*_NAME.findall(start)[-1:], *_NAME.findall(rest)}, set(_NAME.findall(new))
    return bool(rest and kept & listed) and kept <= set(_NAME.findall(old))


def runs_trust(command: str) -> bool:
    starts = (each.words[:2] for each in launched(command)) if "trust" in command else ()
    return any(f"/{' '.join(words)}".endswith("/workbench trust") for words in starts)


def _suppressions(source: FileTests) -> Iterator[tuple[str, str, int]]:
    for pattern, effect in source.reader.loosenings:
        for words, node in found_in(source.parsed.root, pattern):
            yield " ".join(_REMARK.sub(",", words).split()), effect, line_of(node)
