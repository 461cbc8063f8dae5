"""The grammars of C, C++ and C# lose code around `#if` and macros, so they see plain builds."""

import re
from typing import NamedTuple

from workbench.languages.reading.respelling import without
from workbench.languages.reading.unit import Builds

MAX_BUILDS = 4

# Comments and strings are matched only to be passed over.
_TOKEN = re.compile(
    rb"""/\*.*?(?:\*/|\Z)|//[^\n]*|"(?>(?:\\.|[^"\\\n])*)"?|'(?:\\.|[^'\\\n]){1,4}'"""
    rb"""|(?:^|(?<=\A\xef\xbb\xbf))[ \t]*+\#[ \t]*+(if|el|endif)(?:se|(?:if)?(?:n?def)?)\b"""
    rb"""(?>(?:\\\r?\n|/(?![*/])|[^\n/])*)""",
    re.S | re.M,
)
_MACRO = rb"([A-Z][A-Z0-9_]++(?:\([^()\n]*+\))?)"
# `class EXPORT Name {`, and `void lock() LOCKS(mutex);`.
_ANNOTATION = re.compile(
    rb"\b(?:(?:class|struct)[ \t]++" + _MACRO + rb"(?=[ \t]++(?!final\b)\w++\s*+(?:final\b|[:{]))"
    rb"|class[ \t]++" + _MACRO + rb"(?=[ \t]++\w++;)"
    rb"|(?!(?:if|for|while|else|return|do|case|throw)\b)\w++\([^();{}#]{0,400}+\)"
    rb"(?>(?:\s++(?:const|override|noexcept|final)\b)*)\s++" + _MACRO + rb"(?=\s*+[;{=]))"
)
# What CUDA and Qt add to the language, and the parameters of a function in K&R's style.
_EXTENSION = re.compile(
    rb"\b(__(?:global|device|host|shared|constant|managed|forceinline|noinline|restrict)__"
    rb"|__launch_bounds__\([^()]*+\)|Q_(?:OBJECT|GADGET|INVOKABLE|SLOTS?|SIGNAL|EMIT)\b"
    rb"|Q_(?:PROPERTY|ENUM|FLAG|INTERFACES|DECLARE_\w+|DISABLE_COPY\w*)\([^()]*+\))"
    rb"|(<<<[^;{}]{0,400}?>>>)(?=\s*+\()"
    rb"|\b(?:public|protected|private)[ \t]++(slots)\b"
    rb"|^[ \t]*+((?:signals|Q_SIGNALS)[ \t]*+:(?!:)|emit(?=[ \t]++\w))"
    rb"|\b(?:class|struct)[ \t]++(\w++)"
    rb"(?=[ \t]++(?!final\b)\w++\s*+(?:final\b|:\s*+(?:public|protected|private)\b))"
    rb"|\bclass[ \t]++(\w++)(?=[ \t]++(?!final\b)\w++\s*+\{)"
    rb"|\((?>(?:\s*+\w++\s*+[,)])+)(?<=\))((?>(?:\s++\w[\w \t*,\[\]]*+;)+))\s*?^\{",
    re.M,
)


class _Branch(NamedTuple):
    start: int
    end: int
    conditional: int


def builds_of(source: bytes) -> Builds:
    blanked, branches, code = _scan(source)
    for pattern in (_ANNOTATION, _EXTENSION):
        blanked += [found.span(found.lastindex or 0) for found in pattern.finditer(code)]
    plain = without(source, blanked)
    unseen = set(branches)
    sources: list[bytes] = []
    while unseen or not sources:
        left_out = _choose(branches, unseen, everything=len(sources) == MAX_BUILDS - 1)
        sources.append(without(plain, left_out))
    return Builds(sources, blanked)


def _scan(source: bytes) -> tuple[list[tuple[int, int]], list[_Branch], bytes]:
    """The directives, the branches in order, and the code without them, comments or strings."""
    directives, branches, spans = [], [], []
    opened: list[tuple[int, int]] = []
    for found in _TOKEN.finditer(source):
        spans.append(found.span())
        if not (word := found.group(1)):
            continue
        directives.append(found.span())
        conditional = found.start()
        if word != b"if" and opened:
            start, conditional = opened.pop()
            branches.append(_Branch(start, found.start(), conditional))
        if word != b"endif":
            opened.append((found.end(), conditional))
    return directives, sorted(branches), without(source, spans)


def _choose(
    branches: list[_Branch], unseen: set[_Branch], *, everything: bool
) -> list[tuple[int, int]]:
    """The ranges to leave out of the next build. What it keeps is taken from `unseen`."""
    wanted = _holding(branches, unseen)
    chosen: dict[int, _Branch] = {}
    for branch in (*(each for each in branches if each in wanted), *branches):
        chosen.setdefault(branch.conditional, branch)
    left_out = [(0, 0)]
    for branch in branches:
        if branch.start < left_out[-1][1]:
            continue
        if chosen[branch.conditional] == branch or (everything and branch in wanted):
            unseen.discard(branch)
        else:
            left_out.append((branch.start, branch.end))
    return left_out


def _holding(branches: list[_Branch], unseen: set[_Branch]) -> set[_Branch]:
    """The unseen branches, and those around them."""
    holding = set()
    next_unseen = None
    for branch in reversed(branches):
        if branch in unseen:
            next_unseen = branch.start
        if next_unseen is not None and next_unseen <= branch.end:
            holding.add(branch)
    return holding
