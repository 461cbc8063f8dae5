"""Whether the tests prove a change, after running what the evidence lacks."""

import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import astuple, replace

from workbench.checking.change import Change
from workbench.checking.hooks.lookup import untrusted
from workbench.core import trust
from workbench.core.config_files import PROJECT_CONFIG, load_config
from workbench.core.diagnostics import Diagnostic, Fault, ToolError
from workbench.files.digests import EVIDENCE_DIGITS
from workbench.journal import test_runs
from workbench.journal.database import Journal, journal_path
from workbench.journal.records import ProjectSummary
from workbench.languages.table import language_of

if TYPE_CHECKING:
    from workbench.checking.before.proving import Proving
    from workbench.checking.unrun import UnrunLines

_SCRIPT_SUFFIXES = (".sh", ".bash", ".sql", ".swift", ".scala", ".ex", ".lua", ".dart", ".vue")


class TestResults(Struct):
    projects: list[ProjectSummary] = []
    """Those that depend on the change."""
    diagnostics: list[Diagnostic] = []
    """An error among them sends an agent back."""
    failed: list[Path] = []
    """The files that it is sent back for."""
    unchecked: list[Path] = []
    """Those whose tests could not run, and that the next stop checks again."""
    untested: list[str] = []
    """The changed code that no project with tests covers."""
    only_new_tests: list[Path] = []
    """Those of `failed` where the change did nothing but add the tests that fail."""
    doubts: list[str] = []
    """Why it is not known whether the change is what fails."""
    provings: list["Proving"] = []
    lines: list["UnrunLines"] = []

    def add(self, other: "TestResults") -> None:
        for mine, theirs in zip(astuple(self), astuple(other), strict=True):
            mine.extend(theirs)


def tested(change: Change, *, execute: bool) -> TestResults:
    """A person's check always asks for tests. A stop does so only where the gate is on."""
    context, changed = change.context, list(change.to_prove)
    settings, config = context.config, context.roots.project / PROJECT_CONFIG
    try:
        if not (changed or _saw_a_test_fail(change)):
            return TestResults()
        has_gate = settings.tests.completion_gate or settings.cargo.completion_gate
        if change.prompt and not has_gate:
            return as_recorded(change)
        # The gate runs the project's code, so only the user or a trusted project can ask for it.
        is_trusted = trust.version_in_force(config, trust_all=context.trust_all).trusted
        allowed = settings if is_trusted else load_config(None)[0]
        if change.prompt is None or allowed.tests.completion_gate:
            results = _through_gate(change, may_run=is_trusted and execute)
            if change.prompt is None and execute and not is_trusted and results.failed:
                results.diagnostics.append(_needs_trust(config.parent))
            return results
        from workbench.runners.queries import gated_files

        gated = gated_files(changed)
        if allowed.cargo.completion_gate and gated:
            return _through_gate(change, may_run=False, gated=gated)
        asks_for_all = settings.tests.completion_gate and not allowed.cargo.completion_gate
        held = changed if asks_for_all else gated
        notes = [untrusted(config, config.parent)] if held else []
        return replace(as_recorded(change), diagnostics=notes, unchecked=held)
    except ToolError as error:
        if error.diagnostic.code == Fault.STATE_UNAVAILABLE:
            return TestResults(diagnostics=[error.diagnostic], unchecked=changed)
        return TestResults(diagnostics=[error.diagnostic], failed=changed)


def _saw_a_test_fail(change: Change) -> bool:
    if not change.facts.has_failed_call:
        return False
    from workbench.audit.failures import failed_names

    return bool(change.facts.failed_tests) or any(map(failed_names, change.facts.failures))


def _needs_trust(folder: Path) -> Diagnostic:
    message = (
        "No test ran, since the project is not trusted. Run `workbench trust`, or pass --trust."
    )
    return Diagnostic(Fault.UNTRUSTED.value, "error", message, str(folder))


def as_recorded(change: Change) -> TestResults:
    """What the evidence says where nothing is demanded. It is quick if nothing ever ran."""
    try:
        if journal_path().exists() and test_runs.newest_id(change.context.resources.get(Journal)):
            results = _through_gate(change, may_run=False)
            return TestResults(results.projects, untested=results.untested, lines=results.lines)
    except ToolError:
        pass  # A fault in what nobody asked for is no reason to interrupt.
    return TestResults(untested=list(filter(_is_code, map(str, change.to_prove))))


def _is_code(path: str) -> bool:
    return bool(language_of(path)) or path.endswith(_SCRIPT_SUFFIXES)


def _through_gate(change: Change, *, may_run: bool, gated: Sequence[Path] = ()) -> TestResults:
    """Ask the gate. With `gated` files, only their projects' errors count."""
    from workbench.checking.before.comparison import Comparison
    from workbench.checking.unrun import unrun_lines
    from workbench.proof.findings import ProofCode, has_error
    from workbench.proof.gate import consult, no_project, renew
    from workbench.proof.report import distinct, evidence_of
    from workbench.proof.results import TurnStart
    from workbench.runners.table import projects_to_run

    context, unclaimed = change.context, set(map(str, change.to_prove))
    digests = {
        str(file.path): "" if file.before.is_absent else file.before.digest[:EVIDENCE_DIGITS]
        for file in change.files
    }
    start = TurnStart(change.facts.started, digests)
    asked_at = time.time() if may_run else None
    held = set(map(str, gated))
    rewritten = set(map(str, change.facts.rewritten if held else ()))
    concerning: set[str] | None = unclaimed if may_run else held if rewritten else set()
    saw_failure = may_run and _saw_a_test_fail(change)
    concerning = None if saw_failure else concerning
    results = TestResults()
    with projects_to_run(context, context.roots.project, concerning=concerning) as found:
        for project in found.projects if rewritten else ():
            if project.harness.family == "cargo" and any(map(project.depends_on, held)):
                renew(project, unclaimed, rewritten, time.time())
        before = Comparison(change, found, start)
        answers = list(consult(found.projects, set(unclaimed), start, asked_at, before.blame))
        asked = [each.project for each in answers]
        for project in distinct(found.projects) if saw_failure else ():
            if project not in asked:
                results.diagnostics += before.standing_failures(project, time.time())
        compares = may_run and context.config.hooks.audit != "off"
        passing = (p for p, _, objections in answers if compares and not has_error(objections))
        results.provings = [before.proving(project) for project in passing]

    for project, own, objections in answers:
        unclaimed -= own
        if held:
            own = own & held if project.harness.family == "cargo" else set()
            objections = [each for each in objections if own and each.severity == "error"]
        results.diagnostics += (each for each in objections if each not in results.diagnostics)
        if has_error(objections):
            results.failed += sorted(map(Path, own))
            results.doubts += filter(None, [before.doubts.get(project)])
            if may_run and before.sides.only_new_tests_fail(project.latest_results()):
                results.only_new_tests += map(Path, own)
        elif any(each.code == ProofCode.PROJECT_NOT_RUN for each in objections):
            results.unchecked += sorted(map(Path, own))
    projects = {(str(project.root), project.runner): project for project, _, _ in answers}
    evidence = evidence_of(
        found.tree, list(projects.values()), found.scope, set(map(str, change.to_prove))
    ).data
    assert evidence
    for row in (each for each in evidence.projects if each.verdict in ("proven", "failed")):
        outcomes = Counter(each.outcome for each in projects[row.path, row.runner].latest_results())
        row.passed, row.failed, row.skipped = (outcomes[n] for n in ("passed", "failed", "skipped"))
    results.diagnostics += () if held else no_project(unclaimed)
    results.diagnostics += found.notes if change.prompt is None else ()
    results.projects, results.untested = evidence.projects, list(filter(_is_code, unclaimed))
    results.lines = unrun_lines(change, list(projects.values()), set(results.failed))
    return results
