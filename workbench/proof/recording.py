"""Turning a harness's run into a record that is bound to the files it saw."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from workbench.core.text import some
from workbench.proof.assessment import failure_findings
from workbench.proof.binding import EvidenceBinding, signatures
from workbench.proof.evidence import TESTS, Proof
from workbench.proof.findings import Finding, ProofCode, failure_mark, has_error
from workbench.proof.harness import Harness, HarnessRun
from workbench.proof.history import ProjectHistory
from workbench.proof.records import HarnessRecord
from workbench.proof.source_tree import SourceTree

_SNAPSHOT = re.compile(r"(^|/)(__snapshots__|snapshots|goldens?)/|\.(snap|snapshot|ambr|golden)$")


def bind(
    harness: Harness,
    history: ProjectHistory,
    run: HarnessRun,
    earlier: HarnessRecord | None,
    started: float,
) -> HarnessRecord:
    """A record of the files and the toolchain that the run saw."""
    before, after = harness.tree, harness.tree.again()
    harness.tree, record = after, run.units.record if run.units else HarnessRecord()
    inputs = {*run.inputs, *map(history.absolute, earlier.inputs if earlier else ())}
    inputs.update([harness.own_command.file] if harness.own_command else ())
    record.reads_unseen = run.reads_unseen or bool(earlier and earlier.reads_unseen)
    own = harness.binding(record)
    binding = own or EvidenceBinding(harness, after, inputs, record.reads_unseen)
    files = binding.files()
    bound = sorted({*files, *filter(binding.matters, before.below(harness.root))})
    written = [path for path in bound if _was_written(before, after, path, started)]
    _note_writes(record, written, history, run, before)
    record.files = {harness.relative(path): after.digest_at(path) for path in files}
    record.inputs = sorted(
        harness.relative(path)
        for path in inputs
        if after.digest_at(path) or after.below(path) or "/*" in path
    )
    after.remember()
    toolchain = harness.toolchain()
    watched = (*toolchain.watched, *run.watched, *(earlier.toolchain if earlier else ()))
    record.program, record.toolchain = toolchain.program, signatures(watched)
    record.features = list(harness.features)
    uncompiled = earlier.uncompiled if earlier and run.uncompiled is None else run.uncompiled
    record.uncompiled = list(uncompiled or ())
    record.links = (earlier.links if earlier else {}) | {
        harness.relative(path): sorted(map(harness.relative, to)) for path, to in run.links.items()
    }
    return record


def _note_writes(
    record: HarnessRecord,
    written: list[str],
    history: ProjectHistory,
    run: HarnessRun,
    before: SourceTree,
) -> None:
    """Tell the edits, which void a run, from the files that it wrote itself."""
    harness, after = history.harness, history.harness.tree
    last = history.runs[0].record if history.runs else HarnessRecord()
    # The run that made a lockfile does not make it the tests' own.
    products = {p for p in last.products if os.path.basename(p) not in harness.shared_files}
    products.update(map(harness.relative, run.products))
    # What two runs in a row have rewritten is the build's, though some runs may leave it alone.
    habitual = {p for r in history.records for p in r.rewritten if p not in r.edited_during}
    habitual.update(last.rewritten)
    has_build_steps = run.units or harness.own_command or harness.suite.command
    built_ns = run.units.built_ns if run.units else None
    for path in written:
        relative, seen = harness.relative(path), after.seen(after.key(path))
        is_listed = before.lists(path) or (path.endswith(harness.suffixes) and after.lists(path))
        is_late = seen and built_ns and not after.lists(path) and seen.stamp.changed_ns > built_ns
        may_be_built = has_build_steps or not path.endswith(harness.suffixes)
        if may_be_built and before.lists(path) and before.digest_at(path) == after.digest_at(path):
            record.rewritten.append(relative)
            if relative in habitual:
                continue
        if is_late or (is_listed and relative not in products):
            record.edited_during.append(relative)
        elif not is_listed:
            products.add(relative)
    record.products = sorted(path for path in products if os.path.exists(harness.root / path))


def _was_written(before: SourceTree, after: SourceTree, path: str, started: float) -> bool:
    old, new = before.files.get(before.key(path)), after.seen(after.key(path))
    if new is None:
        return old is not None
    if old is None:
        # An ignored file was not looked at before the run, so only its time can tell.
        return after.lists(path) or new.stamp.changed_ns >= started * 1e9
    return old.stamp != new.stamp  # An edit that was undone may still have been tested.


def written_snapshots(
    before: SourceTree, after: SourceTree, record: HarnessRecord, root: Path
) -> Iterator[Finding]:
    """Object to a run that wrote what it should compare with, and so compared nothing."""
    names = (n for n in record.files if _SNAPSHOT.search(n) and not n.endswith((".new", ".pyc")))
    keys = {name: after.key(os.path.normpath(root / name)) for name in names}
    written = [n for n, key in keys.items() if after.hashes.get(key) != before.hashes.get(key)]
    if written:
        message = f"The run wrote {some(written)}, and so compared nothing. Review that, and rerun."
        yield Finding(ProofCode.SNAPSHOT_WRITTEN, "error", message, str(root / written[0]))


def conclude(
    harness: Harness, record: HarnessRecord, run: HarnessRun, problems: list[Finding]
) -> None:
    files = {result.id: result.path for result in run.results}
    record.failed = {f.id: harness.relative(files.get(f.id, f.path)) for f in run.failures}
    record.failure_marks = {f.id: f"{failure_mark(f.message)}:{f.line}:" for f in run.failures}
    if run.units:
        _blame_units(record, [each for each in problems if each not in record.diagnostics])
    else:
        record.diagnostics = [*problems, *failure_findings(run.failures)]
    record.cannot_run = run.lacks
    errors = {each.code for each in problems if each.severity == "error"}
    is_partial = record.extent == "partial"
    record.is_complete = not (is_partial or errors or record.edited_during)
    if is_partial:
        # A filter that matches nothing says nothing about the code.
        errors.discard(ProofCode.ZERO_TESTS_RUN)
    is_red = bool(errors or run.failures)
    record.proof = Proof(
        passed=[] if is_red or is_partial else [TESTS],
        failed=[TESTS] if is_red else [],
        gaps=None if is_partial else [g for g in record.not_run if g.severity != "info"],
    )


def _blame_units(record: HarnessRecord, problems: list[Finding]) -> None:
    """Add what went wrong around the runner, which leaves none of its units proven."""
    record.diagnostics = [*problems, *record.diagnostics]
    for unit, proof in record.proofs.items() if has_error(problems) else ():
        passed = [check for check in proof.passed if check != TESTS]
        record.proofs[unit] = replace(proof, passed=passed, failed=sorted({*proof.failed, TESTS}))
