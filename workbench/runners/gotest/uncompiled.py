"""The sources that a build left out, and whether a build tag would take them in."""

import os
import re
from collections.abc import Iterator, Sequence, Set

from workbench.core import process
from workbench.proof.census import GapReason, NotRun
from workbench.proof.harness import Harness
from workbench.runners.gotest.sources import GoModule, is_for_another_platform, own_tags

LISTING_SECONDS = 120
_BUILT_FILES = "".join(
    "{{range ." + kind + "}}{{$.Dir}}/{{println .}}{{end}}" for kind in ("GoFiles", "CgoFiles")
)
"""A template for `go list`."""
_NEVER_BUILT = {"ignore", "tools", "generate", "mage"}
"""By custom these mark generators and lists of tools, which no test can take in."""


def uncompiled(
    harness: Harness, module: GoModule, builds: Set[tuple[str, ...]]
) -> Iterator[NotRun]:
    """The files that none of the `builds`, each given by its tags, took in."""

    def built_with(more: Sequence[str]) -> Iterator[str]:
        for tags in (",".join((*each, *more)) for each in builds or [()]):
            listed = process.run(
                ["go", "list", "-e", f"-tags={tags}", "-f", _BUILT_FILES, "./..."],
                cwd=harness.root,
                env={**harness.environment().variables, **harness.suite.env},
                timeout=LISTING_SECONDS,
                cancel=harness.context.cancel,
            )
            yield from os.fsdecode(listed.stdout).split("\n")

    conditional = {
        path: file.constraint
        for path, file in module.files.items()
        if not re.search(r"_test\.go$|(^|/)[_.]", harness.relative(path))
        and (file.constraint or is_for_another_platform(path, "") or "C" in file.imports)
    }
    for path in sorted(conditional.keys() - built_with(()) if conditional else ()):
        constraint, name = conditional[path], os.path.basename(path)
        tags = own_tags(constraint)
        names_platform = is_for_another_platform(path, "") or tags != re.findall(
            r"[\w.]+", constraint
        )
        wanted = [tag for tag in tags if not re.search(rf"!\s*{re.escape(tag)}\b", constraint)]
        if not _NEVER_BUILT.isdisjoint(wanted):
            cause = GapReason.PLATFORM, f"`{constraint}` keeps it out of every build"
        elif tags and (not names_platform or path in built_with(wanted)):
            cause = GapReason.BUILD_TAG, f"it needs the build tags `{constraint}`"
        else:
            cause = GapReason.PLATFORM, "it is for another platform or build"
        yield harness.gap(name, path, 1, *cause)
