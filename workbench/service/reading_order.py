"""The order in which a change is best read, and what of it can stay folded."""

import os
import re
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache

from workbench.core.diagnostics import ToolError
from workbench.core.tool import Context
from workbench.index.parsing.extract import extract
from workbench.index.tools.browsing import SymbolId, callers_of, pulse
from workbench.languages.facts import Definition
from workbench.languages.sides import is_test_side
from workbench.languages.table import language_of
from workbench.service.review_files import ReviewFile

MAX_PARSED_LINES = 5000
MAX_AWAITED_FILES = 300
MAX_NAMING_SECONDS = 1.0
MIN_MOVED_LINES = 5
MIN_MOVED_SHARE = 0.9

_GROUPS = {
    "docs": r"\.(?:md|markdown|rst|adoc)$|^docs?/.*\.txt$|(?:^|/)(?:LICENSE|CHANGES|CHANGELOG)$",
    "lockfiles": r"[.-]lock(?:b|\.json|\.yaml)?$|(?:^|/)go\.sum$|shrinkwrap\.json$",
    "generated": r"\.min\.(?:js|css)$|\.(?:js|css)\.map$|_pb2\.pyi?$|\.(?:pb|gen|generated)\.\w+$",
}
_SAYS_GENERATED = re.compile(r"@generated|Code generated .* DO NOT EDIT")


def in_reading_order(
    context: Context,
    files: Sequence[ReviewFile],
    flagged: set[str],
    unrun: Mapping[str, Sequence[tuple[int, int]]],
) -> list[ReviewFile]:
    """Sort and annotate the files. `flagged` are the paths that have a finding or a failure."""
    ranks = {}
    lines = Counter((line.sign, line.text.strip()) for f in files for line in f.change.changed())
    for file in files:
        change = file.change
        name = os.path.relpath(change.path, context.roots.project)
        is_code = language_of(name, b"") is not None
        is_product = is_code and not is_test_side(name)
        added = {n: change.lines[n].new for n in change.marks if change.lines[n].sign == "+"}
        if (ranges := unrun.get(change.path)) is not None:
            never_ran = {line for first, last in ranges for line in range(first, last + 1)}
            file.unrun = {n for n, line in added.items() if line in never_ran}
        elif is_product and added:
            file.unrun = None
        if not (file.unrun or change.path in flagged):
            file.group = _group(file, name, lines)
        ranks[change.path] = (not is_product, not is_code)
    _name_hunks(context, [file for file in files if not file.group])

    def rank(file: ReviewFile) -> tuple[object, ...]:
        path, callers = file.change.path, max(file.callers.values(), default=0)
        return (file.group, path not in flagged, not file.unrun, ranks[path], -callers, path)

    return sorted(files, key=rank)


def _group(file: ReviewFile, name: str, everywhere: Counter[tuple[str, str]]) -> str:
    if group := next((group for group, rule in _GROUPS.items() if re.search(rule, name)), None):
        return group
    # By the old text, so that a change cannot fold itself away.
    if _SAYS_GENERATED.search("\n".join(file.change.before[:5])):
        return "generated"
    own = Counter((line.sign, line.text.strip()) for line in file.change.changed())
    total = moved = 0
    for (sign, text), times in own.items():
        opposite = ("-" if sign == "+" else "+", text)
        if text:
            total += times
            moved += min(times, everywhere[opposite] - own[opposite])
    return "moved" if moved >= max(MIN_MOVED_LINES, MIN_MOVED_SHARE * total) else ""


def _name_hunks(context: Context, files: Sequence[ReviewFile]) -> None:
    """Find each hunk's definition and count its callers, as far as that is quick."""
    deadline = time.monotonic() + MAX_NAMING_SECONDS
    for file in files:
        context.cancel.check()
        change, content = file.change, file.versions.after.content
        if content and len(change.after) <= MAX_PARSED_LINES and time.monotonic() < deadline:
            definitions = _definitions(change.path, content)
            for hunk in change.hunks:
                lines = change.changed(hunk)
                line = next((each for each in lines if each.text.strip()), lines[0]).new
                if around := [d for d in definitions if d.start_line <= line <= d.end_line]:
                    file.names[hunk] = around[-1].qualified_name
    with suppress(ToolError):
        state = pulse(context).data if any(file.names for file in files) else None
        for file in files if state and state.pending <= MAX_AWAITED_FILES else ():
            for name in dict.fromkeys(file.names.values()):
                if time.monotonic() < deadline:
                    calls = callers_of(context, SymbolId(file.change.path, name)).data
                    found = calls.calls if calls else ()
                    file.callers[name] = sum(each.confidence != "name" for each in found)


@lru_cache(200)
def _definitions(path: str, content: bytes) -> Sequence[Definition]:
    language = language_of(path, content)
    return extract(language, content).module.definitions if language else ()
