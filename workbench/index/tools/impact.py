"""`impact`: what a change reaches, and which tests would notice."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import groupby
from typing import Annotated, NamedTuple

from msgspec import Meta
from msgspec.structs import asdict

from workbench.core.diagnostics import Diagnostic, Fault, ToolError
from workbench.core.rendering import relative
from workbench.core.response import Record, Response
from workbench.core.text import count, some
from workbench.core.tool import Context
from workbench.index.engine import ask
from workbench.index.graph.changes import SymbolChange, SymbolChanges, working_tree_changes
from workbench.index.graph.dependents import CERTAINTIES, Dependent, Dependents
from workbench.index.graph.likely_tests import by_test_file, likeliest_first, total_if_mostly_listed
from workbench.index.graph.naming import AskedName
from workbench.index.graph.subject import definitions_meant, innermost
from workbench.index.graph.users import Certainty, Users
from workbench.index.tools.common import (
    Answer,
    FoundSymbol,
    Name,
    ScopedParams,
    describe_symbol,
    paged,
    unsupported_warnings,
)
from workbench.index.tools.near_names import near_names
from workbench.index.view import View
from workbench.languages.catalog import Located

# No test is likely to read these.
_PROSE = (".md", ".markdown", ".rst", ".adoc", "LICENSE", ".gitignore")


class ImpactParams(ScopedParams, kw_only=True):
    name: Name | None = None
    base: Annotated[str | None, Meta(description="Git revision. Default: HEAD.")] = None
    depth: Annotated[int, Meta(ge=0, le=100, description="Levels of callers.")] = 3


class Touched(FoundSymbol, omit_defaults=True):
    via: list[str]
    confidence: Certainty
    change: str | None = None


class AffectedTestFile(Record):
    path: str
    tests: int
    confidence: Certainty
    """That of its surest tests."""
    surest: int


class Impact(Answer):
    """Each list is paged by itself, and `total` is the length of the longest."""

    changed: list[Touched]
    affected: list[Touched]
    tests: list[Touched]
    test_files: list[AffectedTestFile]
    totals: dict[str, int]
    name_only_calls: int
    run_everything: bool
    """The lists may lack tests that the change reaches. A diagnostic says why."""
    test_commands: list[str] = []
    suite_size: int | None = None
    """Given when the tests are most of the suite, and no page of them was asked for."""


class RunnerKnowledge(NamedTuple):
    """What the layers above the index know of a project's tests."""

    recorded_tests: Callable[[Sequence[Located]], Iterable[tuple[str, int]]]
    """The file and line of each test that is known to have run one of some functions."""
    commands: Callable[[Sequence[str]], list[str]]
    """What runs some test files."""


def find_impact(
    context: Context, params: ImpactParams, runners: RunnerKnowledge
) -> Response[Impact]:
    if params.name and params.base:
        raise ToolError(Fault.INVALID_ARGUMENT, "`name` and `base` exclude each other. Pass one.")
    return ask(context, params.path, lambda view: _answer(view, params, runners))


def _answer(view: View, params: ImpactParams, runners: RunnerKnowledge) -> Response[Impact]:
    # The scope says which changes count. Their users and tests may be anywhere in the root.
    whole = view.widened()
    whole.require()
    if params.name:
        symbols = [SymbolChange(*each, "") for each in definitions_meant(view, params.name)]
        changes = SymbolChanges(_with_members(view, symbols), [], [])
    else:
        changes = working_tree_changes(view, params.base)
        symbols = changes.symbols
    with closing(Users(whole)) as users:
        files = changes.files_changed_outside_symbols
        dependents = Dependents(whole, users, changes.symbols, files, params.depth)
    changed = [
        _describe(Dependent(Located(path, definition), (), "resolved"), how)
        for path, definition, how in symbols
    ]
    tests = _with_measured(view, dependents.tests(), changes.symbols, runners)
    tests = likeliest_first(whole, tests, [Located(*each[:2]) for each in symbols])
    affected = list(map(_describe, dependents.nearby()))
    totals = {"changed": len(changed), "affected": len(affected), "tests": len(tests)}
    doubts = list(_doubts(view, dependents, changes, has_tests=bool(tests)))
    test_files = _test_files(tests)
    names = {each.definition.name for each in symbols}
    impact = Impact(
        params.page(changed),
        params.page(affected),
        list(map(_describe, params.page(tests))),
        params.page(test_files),
        totals=totals | {"testFiles": len(test_files)},
        name_only_calls=sum(len(users.name_only_calls(name)) for name in names),
        run_everything=bool(doubts),
        total=max(totals.values()),
    )
    if not params.is_paged:
        impact.suite_size = total_if_mostly_listed(whole, users, len(tests))
    if doubts:
        impact.test_commands = ["workbench test"]
    elif test_files:
        impact.test_commands = runners.commands([each.path for each in test_files])
    summary = _summary(params.name or count(len(changed), "changed symbol"), impact, tests)
    notes = [*doubts, *_notes(view, changes), *unsupported_warnings(whole, names)]
    response = paged(whole, params, impact, summary, notes)
    response.truncated |= not dependents.is_whole
    response.found_nothing &= not doubts
    if params.name and not changed:
        response.suggestions += near_names(view, AskedName.parse(params.name))
    return response


def _with_members(view: View, symbols: list[SymbolChange]) -> list[SymbolChange]:
    """Add a class's methods, which whoever names the class means too."""
    members = []
    for path, outer, _ in symbols:
        for each in view.definitions_in(path):
            prefix = each.qualified_name.removesuffix(each.name).rstrip(".:")
            if each.kind == "method" and prefix == outer.qualified_name:
                members.append(SymbolChange(path, each, ""))
    return symbols + members


def _with_measured(
    view: View, tests: list[Dependent], symbols: list[SymbolChange], runners: RunnerKnowledge
) -> list[Dependent]:
    by_key = {each.key: each for each in tests}
    for path, line in runners.recorded_tests([Located(*each[:2]) for each in symbols]):
        if test := innermost(view, path, line):
            measured = Dependent(Located(path, test), (), "measured")
            known = by_key.get(measured.key)
            via = known.via if known and known.certainty != "imports" else ()
            by_key[measured.key] = measured._replace(via=via)
    return sorted(by_key.values(), key=lambda each: each.order)


def _test_files(tests: list[Dependent]) -> list[AffectedTestFile]:
    """Order test files by their likeliest test, and then by how many such they have."""
    files = []
    for (level, _), run in groupby(by_test_file(tests).values(), lambda own: own[0].order):
        alike = list(run)
        if CERTAINTIES[level] in ("measured", "resolved"):
            alike.sort(key=lambda own: -sum(test.order == own[0].order for test in own))
        for own in alike:
            levels = Counter(test.certainty for test in own)
            surest = min(levels, key=CERTAINTIES.index)
            files.append(AffectedTestFile(own[0].located.path, len(own), surest, levels[surest]))
    return files


def _summary(subject: str, impact: Impact, tests: list[Dependent]) -> str:
    callers = count(impact.totals["affected"], "caller")
    if impact.run_everything and not tests:
        return f"{subject}: {callers}; which tests are affected is unknown, so run them all"
    levels = Counter(test.certainty for test in tests)
    summary = f"{subject}: {callers} and {count(len(tests), 'test')} affected"
    if levels.keys() - {"resolved"}:
        summary += f" ({', '.join(f'{levels[c]:,} {c}' for c in CERTAINTIES if levels[c])})"
    return summary + ("; there may be more, so run them all" if impact.run_everything else "")


def _doubts(
    view: View, dependents: Dependents, changes: SymbolChanges, *, has_tests: bool
) -> Iterator[Diagnostic]:
    if not dependents.is_whole:
        message = (
            "The search was cut short, since the change reaches too far or the project is too "
            "large to follow its imports. The totals are lower bounds, so run all the tests."
        )
        yield Diagnostic("IMPACT_INCOMPLETE", "warning", message)
    elif not has_tests and (changes.symbols or changes.files_changed_outside_symbols):
        message = (
            "No test was found that uses or imports this. One may still reach it in a way that "
            "syntax does not show, such as through a command, so run all the tests."
        )
        yield Diagnostic("RUN_EVERYTHING", "warning", message)
    if others := [path for path in changes.other_files if not path.endswith(_PROSE)]:
        message = (
            f"What depends on {some([relative(path, view.tree.root) for path in others])} cannot "
            "be told from syntax, so run all the tests."
        )
        yield Diagnostic("RUN_EVERYTHING", "warning", message)


def _notes(view: View, changes: SymbolChanges) -> Iterator[Diagnostic]:
    if files := changes.files_changed_outside_symbols:
        named = some([os.path.relpath(path, view.tree.root) for path in files])
        message = f"{named} changed outside any symbol, so the tests that import it are listed."
        yield Diagnostic("CHANGED_OUTSIDE_SYMBOLS", "info", message)


def _describe(dependent: Dependent, change: str = "") -> Touched:
    return Touched(
        **asdict(describe_symbol(*dependent.located)),
        via=list(dependent.via),
        confidence=dependent.certainty,
        change=change or None,
    )
