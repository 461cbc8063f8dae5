"""cargo's results test by test, for the screens that list them."""

from collections.abc import Iterator

from workbench.proof.results import TestOutcome, TestResult
from workbench.runners.cargo.census.sources import Sources, target_modules
from workbench.runners.cargo.output.panics import DOCTEST_NAME
from workbench.runners.cargo.output.transcript import TestBinary

_OUTCOMES: dict[str, TestOutcome] = {"ok": "passed", "FAILED": "failed", "ignored": "skipped"}


def results_of(binary: TestBinary, sources: Sources) -> Iterator[TestResult]:
    modules = () if binary.is_doc else target_modules(sources, binary.package, binary.target)
    places = {
        "::".join((*module.names, test.name)): (module.path, test.line)
        for module in modules
        for test in module.facts.tests
    }
    for name, result in binary.section.results.items():
        path, line = (
            places.get(name)
            or places.get(name.rpartition("::")[0])
            or (binary.target.src_path, None)
        )
        if doctest := DOCTEST_NAME.fullmatch(name):
            path, line = doctest[1], int(doctest[3])
        test_id, outcome = f"{binary.package.name}::{name}", _OUTCOMES.get(result, "not run")
        yield TestResult(test_id, name, sources.snapshot.absolute(path), line, outcome)
