"""Holding a run against the files before the change: whose failures they are, what passes prove."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property, partial
from pathlib import Path

from workbench.audit.failures import failed_names
from workbench.checking.before.environment import refuse_other_environment
from workbench.checking.before.proving import Proving, compare
from workbench.checking.before.sides import Sides
from workbench.checking.before.touched import own_name
from workbench.checking.change import Change
from workbench.core.diagnostics import Fault
from workbench.proof.census import NotRun
from workbench.proof.findings import Finding, ProofCode, failure_mark, fault_key
from workbench.proof.gate import Blame, older_failures
from workbench.proof.harness import TestSelection
from workbench.proof.mirror.listing import CannotTell
from workbench.proof.project import Project
from workbench.proof.results import ProjectRun, RunRequest, TestFailure, TurnStart
from workbench.runners.table import FoundProjects
from workbench.runners.trials import Trial, Trials

_OF_THE_CENSUS = (ProofCode.TESTS_NOT_RUN, ProofCode.CODE_NOT_COMPILED)


class Comparison:
    """Nothing is read, copied or run until a question needs it."""

    def __init__(self, change: Change, found: FoundProjects, start: TurnStart) -> None:
        self._change, self._found, self._start, self._prompt = change, found, start, change.facts
        self._trials = Trials(change.context, found, change.facts.started or change.since)
        self.doubts: dict[Project, str] = {}
        """Why it is not known whose a project's failures are."""

    @cached_property
    def sides(self) -> Sides:
        return Sides(self._change, self._found.tree)

    def proving(self, project: Project) -> Proving:
        """Whether the tests of a project that passes test the change."""
        if not self.sides.old_tests:
            return Proving()
        runs = project.history.runs[:1]
        seconds = max((run.record.ended - run.started for run in runs), default=0)
        return compare(project, self.sides, self._trials, self._prompt.seen(), seconds)

    def standing_failures(self, project: Project, asked_at: float) -> Iterator[Finding]:
        """Tell of the failures that the agent saw in a project, and left as they were."""
        names = {
            own_name(name).encode() for text in self._prompt.failures for name in failed_names(text)
        }
        texts = map(self._found.tree.read, project.harness.test_files() if names else ())
        has_failed = not self._prompt.failed_tests.isdisjoint(project.history.last_failures())
        if has_failed or any(name in text for text in texts for name in names):
            run = project.run(RunRequest(affected=True, asked_at=asked_at))
            yield from older_failures(
                project, run.failures, "failed during this turn, and again at its end"
            )

    def blame(self, project: Project, run: ProjectRun) -> Blame:
        history = project.history
        errors = [f for f in run.findings if f.severity == "error" and f.code not in _OF_THE_CENSUS]
        failures = [each for each in run.failures if not self._is_asked_for(each)]
        if len(failures) < len(run.failures):
            self.doubts[project] = "the prompt names the test"
        recorded = history.faults_before(self._start)
        older = recorded.intersection(map(fault_key, errors))
        again = recorded.intersection(each.id for each in failures)
        older.update(test for test in again if history.failed_alike_before(test, self._start.time))
        failures = [each for each in failures if each.id not in older]
        errors = [each for each in errors if fault_key(each) not in older]
        try:
            if failures or errors:
                older.update(self._fail_before_too(project, run, failures, errors))
        except CannotTell as error:
            older.update(again)
            self.doubts[project] = str(error)
        if older >= {*(each.id for each in run.failures), *map(fault_key, errors)}:
            self.doubts.pop(project, None)
        return Blame(older, self._old_gaps(project, run))

    def _is_asked_for(self, failure: TestFailure) -> bool:
        """A prompt that names a failing test asks for it to be mended."""
        name, text = own_name(failure.name), self._prompt.text
        # A title such as "works" may stand in any sentence, so it counts only in quotes.
        edge = "" if re.search(r"[_ /.]|[a-z][A-Z]", name) else "[`'\"]"
        return bool(re.search(rf"(?<!\w){edge}{re.escape(name)}{edge}(?!\w)", text))

    def _fail_before_too(
        self,
        project: Project,
        run: ProjectRun,
        failures: Sequence[TestFailure],
        errors: Sequence[Finding],
    ) -> Iterator[str]:
        if any(error.code == Fault.TIMEOUT for error in errors):
            raise CannotTell("the run did not end")
        records = [each.record for each in project.history.runs[:1] if each.record.is_observed]
        if not records:
            raise CannotTell("nothing reports which tests ran")
        added = {result.id for result in self.sides.results_of("new", project.latest_results())}
        failures = [each for each in failures if each.id not in added]
        if not (failures or errors):
            return
        histories = [each.history for each in self._found.projects]
        refuse_other_environment(self._change, self._trials.mirror, histories)
        messages = "\n".join([f.message for f in failures] + [e.message for e in errors])
        for lost in map(Path, self._prompt.lost_ignored_files):  # The mirror lacks these too.
            if re.search(rf"(?<!\w){re.escape(lost.stem)}(?!\w)", messages):
                raise CannotTell(f"the ignored {lost.name} was removed too")
        if not self.sides.before:
            yield from (*(each.id for each in failures), *map(fault_key, errors))
            return
        ids = [] if errors else [each.id for each in failures]
        files = {project.history.absolute(records[0].failed.get(f.id, f.path)) for f in failures}
        files.update(error.path for error in errors if error.path and os.path.isfile(error.path))
        # What keeps a runner from starting does so for any of its tests.
        files = files or set(sorted(project.harness.test_files() - self.sides.added)[:1])
        run_before = partial(self._trials.run, project, self.sides.before, seconds=run.seconds)
        trial = run_before(selection := TestSelection("partial", files, ids=ids))
        if not trial.passed | trial.failures.keys() >= set(ids):  # A move gives a test another id.
            files |= {each.old_path for each in self.sides.touched if each.path in files}
            trial = run_before(selection := TestSelection("partial", files))
        second_trial, failing = cache(partial(run_before, selection)), {f.id for f in run.failures}
        gone = [then for then in trial.failures.values() if then.id not in failing]
        for now in (each for each in failures if each.id not in trial.passed):
            befores = [trial.failures[now.id]] if now.id in trial.failures else gone
            if any(self._is_alike(now, then, second_trial) for then in befores):
                yield now.id
        earlier = set(map(_error_mark, trial.problems))
        yield from (fault_key(each) for each in errors if _error_mark(each) in earlier)
        if failures and trial.passed.isdisjoint(each.id for each in failures):
            self.doubts[project] = "the test does not pass on a copy of the earlier files either"

    def _is_alike(self, now: TestFailure, then: TestFailure, second: Callable[[], Trial]) -> bool:
        """Words in which two runs on the earlier files differ are random, and do not count."""
        is_unedited = now.path == then.path and Path(now.path) not in self.sides.before
        if is_unedited and now.line != then.line:
            return False
        if (mark := failure_mark(then.message)) == failure_mark(now.message):
            return True
        again = second().failures.get(then.id, then).message
        steady = set(then.message.split()) & set(again.split())
        return failure_mark(again) != mark and steady <= set(now.message.split())

    def _old_gaps(self, project: Project, run: ProjectRun) -> set[tuple[str, str]]:
        """Those of tests that the change left as they were, and that did not run before either."""
        gaps = [gap for gap in run.not_run if gap.severity == "error"]
        origins = [(gap, path) for gap in gaps if (path := self.sides.origin_of(gap))]
        if not origins:
            return set()
        then: Sequence[NotRun] = ()
        with suppress(CannotTell):
            selection = TestSelection("partial", {path for _, path in origins})
            then = self._trials.run(project, self.sides.before, selection, run.seconds).gaps
        idle = {(gap.path, own_name(gap.name)) for gap in then if gap.severity != "info"}
        return {(gap.path, gap.name) for gap, path in origins if (path, own_name(gap.name)) in idle}


def _error_mark(error: Finding) -> tuple[str, str]:
    """The end of a runner's output names the cause, and a compiler names each place above it."""
    lines = error.message.split("\n")
    places = sorted({line for line in lines if re.search(r"\w\.\w+[:(]\d+[:,]\d", line)})
    return error.code, failure_mark("\n".join([*places, *lines[-3:]]))
