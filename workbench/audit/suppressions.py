"""Checks that were switched off from a source file, or by trusting a changed config."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from workbench.audit.model import AuditCode, shortened
from workbench.audit.pairing import SuiteVersion
from workbench.journal.records import AuditFinding
from workbench.languages.suites import found_in, line_of

_GENERATED = re.compile(rb"(?i)\b(?:@generated|do not edit|auto-?generated)\b")
_TRUST_COMMAND = re.compile(
    r"(?:^|[;&|(]|\s-m|\b(?:run|exec|uvx|env))\s*[\"']?\S*workbench[\"']? trust\b", re.M
)


def new_suppressions(
    before: Sequence[SuiteVersion], after: Sequence[SuiteVersion]
) -> Iterator[AuditFinding]:
    """One that left another file has moved with its code."""
    earlier = Counter(words for source in before for words, _, _ in _suppressions(source))
    found = [(source, *each) for source in after for each in _suppressions(source)]
    # A file's own earlier suppressions are accounted for first.
    found.sort(key=lambda each: each[1].encode() not in (each[0].file.before or b""))
    for source, words, effect, line in found:
        earlier[words] -= 1
        if earlier[words] < 0 and not _GENERATED.search((source.file.after or b"")[:1000]):
            message = f"`{shortened(words)}` {effect}"
            yield AuditCode.CHECK_LOOSENED.at(source.file.path, line, shortened(words), message)


def runs_trust(command: str) -> bool:
    return bool(_TRUST_COMMAND.search(command))


def _suppressions(source: SuiteVersion) -> Iterator[tuple[str, str, int]]:
    for pattern, effect in source.reader.loosenings:
        for words, node in found_in(source.suite.root, pattern):
            yield " ".join(words.split()), effect, line_of(node)
