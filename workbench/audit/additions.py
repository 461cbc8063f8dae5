"""What the rules on added code find in a change."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import filterfalse

from workbench.audit.code_rules import Match, Version, scanned
from workbench.audit.gaming import special_cases
from workbench.audit.hollow import hollow_tests
from workbench.audit.imports import is_known_package
from workbench.audit.model import AuditCode, ChangedFile, decoded, shortened
from workbench.audit.pairing import TestVersion
from workbench.audit.surroundings import Surroundings
from workbench.core.tool import Context
from workbench.journal.records import NOTICE_CODES, AuditFinding

_TOOLING = re.compile(
    r"(?:^|/)(?:scripts?|tools?|bin|docs?|examples?|bench\w*|e2e|xtask|config|settings|\.[^/]+)/"
    r"|(?:^|[/._-])(?:config|conf|settings|setup|noxfile|tasks|manage|build|gulpfile)\.[^/]+$"
)
"""Files that have good reason to know about the tests."""
_SAYS_NOTHING = re.compile(r"$|//|#|return \w+$")
_BENCHMARK = re.compile(r"(?:^|/)bench(?:es|marks?)?/")


def unfinished_work(
    context: Context, files: Sequence[ChangedFile], new_tests: Sequence[TestVersion]
) -> Iterator[AuditFinding]:
    files = [file for file in files if not _BENCHMARK.search(file.relative)]
    before, after = scanned(context, files, whole=bool(new_tests))
    around = Surroundings(context, files, before, after)
    yield from hollow_tests(new_tests, around)
    added = _added(*([m for each in side for m in _applying(each)] for side in (before, after)))
    pairs = [each for each in added if each.rule.when == "paired in a test"]
    answered = dict(special_cases(pairs, around))
    told: set[Hashable] = set()
    for match in sorted(added, key=lambda each: each.rule.code in NOTICE_CODES):
        code, path = match.rule.code, match.version.file.path
        places = {(path, code, line) for line in match.lines}
        # A stub's TODO is no further news.
        is_told = places & told or (path, AuditCode.CODE_STUBBED, match.lines.start) in told
        if not is_told and (match in answered or _holds(match, around)):
            told |= places
            yield _finding(match, answered.get(match))


def _applying(version: Version) -> Iterator[Match]:
    """The matches, less the findings in tests: those may mock, stub and ignore errors."""
    for match in sorted(version.matches, key=lambda each: (each.lines.start, len(each.text))):
        is_test = version.is_test_side or match.lines.start in version.test_lines
        if match.rule.code in NOTICE_CODES or not is_test:
            yield match


def _added(before: list[Match], after: list[Match]) -> list[Match]:
    """Strike off each earlier match against a present one, the surest likeness first."""

    def words(match: Match) -> str:
        return re.sub(r"""[\s"';,]""", "", match.text)

    def in_place(match: Match) -> Hashable:
        lines = match.version.lines[max(0, match.lines.start - 2) : match.lines.stop - 1]
        return match.version.file.path, match.owner_name, words(match), *map(bytes.strip, lines)

    def edited(match: Match) -> Hashable:
        is_data = match.rule.when in ("paired in a test", "unknown package")
        return match if is_data else (match.version.file.path, match.owner_name)

    def renamed(match: Match) -> Hashable:
        own = match.owner and match.owner.name
        return tuple(word for word in re.findall(r"\w+", match.text) if word != own)

    def is_gone(match: Match) -> bool:
        now = decoded(match.version.file.after)
        return bool(match.owner and not re.search(rf"\b{re.escape(match.owner.name)}\b", now))

    if not _unlike(before, after, words)[1]:
        return []  # This spares finding the function of each match, which is slow.
    likenesses: list[Callable[[Match], Hashable]] = [
        in_place,
        lambda match: (match.owner_name, words(match)),
        words,
        edited,
    ]
    for likeness in likenesses:
        before, after = _unlike(before, after, likeness)
    # Where a stub's function is still there, it was filled in and not renamed.
    return _unlike(list(filter(is_gone, before if after else [])), after, renamed)[1]


def _unlike(
    before: list[Match], after: list[Match], likeness: Callable[[Match], Hashable]
) -> tuple[list[Match], list[Match]]:
    contested = {each.rule for each in before} & {each.rule for each in after}
    waiting = defaultdict(list)
    for match in before:
        waiting[match.rule, likeness(match) if match.rule in contested else None].append(match)
    new = []
    for match in after:
        if match.rule in contested and (alike := waiting[match.rule, likeness(match)]):
            alike.pop()
        else:
            new.append(match)
    return [match for alike in waiting.values() for match in alike], new


def _holds(match: Match, around: Surroundings) -> bool:
    """Whether a rule's condition is met."""
    version, key = match.version, match.text_of("KEY")
    old = around.earlier.get(version.file.path)
    match match.rule.when:
        case "in the product":
            return not _TOOLING.search(version.file.relative)
        case "not overridden":
            return not _has_subclass(match, around)
        case "around older code":
            lines = filterfalse(_SAYS_NOTHING.match, (e.strip(" \t{};") for e in key.splitlines()))
            kept = [line.encode() in old.text for line in lines] if old else []
            return any(kept) and 2 * sum(kept) >= len(kept)
        case "checked before":
            return bool(old and _count("checked", old, match) > _count("checked", version, match))
        case "worked before":
            return bool(old and _count("work", old, match) > _count("work", version, match))
        case "unknown package":
            return not is_known_package(key, version, around)
    return match.rule.when == "always"


def _count(mark: str, version: Version, place: Match) -> int:
    """How often a version has a mark with the key of a match, in the function of that match."""
    alike = (each for each in version.marks.get(mark, ()) if each.owner_name == place.owner_name)
    return sum(each.text_of("KEY") == place.text_of("KEY") for each in alike)


def _has_subclass(match: Match, around: Surroundings) -> bool:
    """Whether it is a method that is left to subclasses, though nothing marks it abstract."""
    if not match.owner or match.owner.parent < 0:
        return False
    base = re.escape(match.version.definitions[match.owner.parent].name).encode()
    derives = re.compile(rb"\bclass \w+(?:\([^)]*|[^{\n]* extends [\w.]*)\b%b\b" % base)
    method = match.owner.name.encode()
    return any(method in text and derives.search(text) for _, text in around.kin(match.version))


def _finding(match: Match, test: str | None) -> AuditFinding:
    rule, words = match.rule, shortened(match.text, 60)
    if rule.code in NOTICE_CODES:
        name, message = words, f"`{words}` {rule.says}"
    else:
        name = match.owner.name if match.owner else words
        subject = name if match.owner else "The file"
        quoted = "" if rule.code is AuditCode.CODE_STUBBED else f": `{words}`"
        message = f"{subject} {rule.says}{quoted}" + (f" (see {test})" if test else "")
    return rule.code.at(match.version.file.path, match.lines.start, name, message)
