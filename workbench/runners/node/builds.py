"""Tests that import a build, such as `dist/`, say nothing of a source that is newer than it."""

import os
import re
from collections.abc import Iterator, Set
from contextlib import suppress

from workbench.core.diagnostics import Severity
from workbench.proof.findings import Finding, ProofCode
from workbench.proof.harness import Harness
from workbench.runners.node.imports import ImportGraph


def outdated_builds(harness: Harness, graph: ImportGraph, loaded: Set[str]) -> Iterator[Finding]:
    """`loaded` is what the runner resolved. Times are weak evidence, so only a change blocks."""
    for build in sorted(set(filter(None, map(graph.build_folder, loaded)))):
        files = (os.path.join(at, name) for at, _, names in os.walk(build) for name in names)
        built = max(map(_modified, files), default=0)
        sources = graph.sources_in(f"{os.path.dirname(build)}/src/")
        newer = [path for path in sources if path not in loaded and _modified(path) > built]
        if newer := [path for path in newer if not re.search(r"\.(d|stories)\.\w+$", path)]:
            changed = [path for path in newer if path in harness.tree.uncommitted]
            severity: Severity = "error" if changed else "warning"
            message = (
                f"The tests import {harness.relative(build)}, which was built before this file "
                "was last written, so the run says nothing about it. Build again, then rerun."
            )
            yield Finding(ProofCode.OUTDATED_BUILD_TESTED, severity, message, (changed or newer)[0])


def _modified(path: str) -> int:
    with suppress(OSError):
        return os.stat(path).st_mtime_ns
    return 0
