"""What the building tools are asked for, as cargo's arguments."""

import os
import re
from collections.abc import Iterable, Sequence
from typing import Annotated, NamedTuple

from msgspec import Meta

from workbench.core.config import Seconds
from workbench.core.diagnostics import Fault, ToolError, nearest, unknown_name
from workbench.core.tool import Params
from workbench.proof.harness import TestSelection
from workbench.runners.cargo.output.panics import DOCTEST_NAME
from workbench.runners.cargo.results import Features
from workbench.runners.cargo.workspace.metadata import Metadata, Package

OUTPUT_FLAGS = (
    *("--message-format=json", "--color", "never"),
    *("--config", "term.quiet=false", "--config", "term.verbose=false"),
)
_RESERVED = ("--manifest-path", "--message-format", "--lockfile-path", "-m", "-C")
_IMPLIED = re.compile(r"-q|--quiet|-v+|--verbose|--no-fail-fast|--locked|--color=.*")
_PLACING = ("--release", "-r", "--profile", "--target", "--target-dir", "--config")
_FEATURE_FLAGS = ("--features", "-F", "--all-features", "--no-default-features")
SELECTORS = re.compile(r"--(lib|doc|all-targets|bins?|tests?|examples?|bench(es)?)")
_TAKES_VALUE = re.compile(
    r"-[pFjZ]|--(package|exclude|features|profile|target|target-dir|config|color|jobs"
    r"|bin|test|example|bench)"
)


class WorkspaceParams(Params):
    path: str | None = None


class RunParams(WorkspaceParams, kw_only=True):
    targets: Annotated[list[str], Meta(description="Package names.")] = []
    features: Features = "default"
    execute: bool = False
    timeout_seconds: Seconds | None = None


class BuildParams(RunParams, kw_only=True):
    all_targets: bool = False
    workspace: bool = True


class TestParams(BuildParams, kw_only=True):
    doc_tests: bool = True
    extra_args: list[str] = []
    failed_only: Annotated[bool, Meta(description="Rerun the last failures.")] = False


class ExtraArguments(NamedTuple):
    """`extraArgs`, sorted by what they do."""

    packages: list[str]
    excluded: list[str]
    features: list[str]
    placing: list[str]
    """They choose the folder that is built in, so `cargo clean` needs them too."""
    selectors: list[str]
    other: list[str]
    harness: list[str]
    """For the test binaries: name filters, and whatever follows `--`."""

    @property
    def takes_ignored(self) -> bool:
        return "--ignored" in self.harness or "--include-ignored" in self.harness

    @property
    def suits_nextest(self) -> bool:
        """Flags that only cargo knows keep a run with cargo."""
        flags = {word for word in self.harness if word.startswith("-")}
        is_known = flags <= {"--exact", "--ignored", "--include-ignored", "--skip"}
        return is_known and not self.other and "--doc" not in self.selectors


def sort_arguments(arguments: Sequence[str]) -> ExtraArguments:
    extra = ExtraArguments([], [], [], [], [], [], [])
    rest = iter(arguments)
    for argument in rest:
        name, equals, value = argument.partition("=")
        if attached := re.fullmatch(r"(-[pFjZ])=?(.+)", argument):
            name, equals, value = attached[1], "=", attached[2]
        words = [argument]
        if not equals and _TAKES_VALUE.fullmatch(name):
            words.append(value := next(rest, ""))
        if argument == "--":
            extra.harness.extend(rest)
        elif name in _RESERVED:
            message = (
                f"extraArgs cannot hold {name}. Choose the workspace with `path`, and drop it."
            )
            raise ToolError(Fault.INVALID_ARGUMENT, message)
        elif name in ("-p", "--package"):
            extra.packages.append(value)
        elif name == "--exclude":
            extra.excluded.append(value)
        elif name in _FEATURE_FLAGS:
            extra.features.extend(words)
        elif name in _PLACING:
            extra.placing.extend(words)
        elif SELECTORS.fullmatch(name):
            extra.selectors.extend(words)
        elif not argument.startswith("-"):
            # Behind `--`, a name filter leaves the doctests in.
            extra.harness.append(argument)
        elif not (_IMPLIED.fullmatch(argument) or name in ("--color", "--workspace", "--all")):
            extra.other.extend(words)
    return extra


def package_flags(names: Iterable[str]) -> list[str]:
    return [word for name in names for word in ("-p", name)]


def feature_flags(features: Features) -> list[str]:
    if isinstance(features, list):
        return [f"--features={','.join(sorted(features))}"] if features else []
    return {"default": [], "all": ["--all-features"], "none": ["--no-default-features"]}[features]


def name_filter(name: str) -> str:
    """The filter for a test. rustdoc splits at spaces, so a doctest goes by its item or file."""
    doctest = DOCTEST_NAME.fullmatch(name)
    return (doctest[2] or os.path.basename(doctest[1])).split(" ")[0] if doctest else name


def name_filters(selection: TestSelection) -> list[str]:
    """What the test binaries are told, to run the tests that a selection names."""
    names = [each.partition("::")[2] for each in selection.ids]
    is_exact = names and not (selection.filter or any(map(DOCTEST_NAME.fullmatch, names)))
    filters = dict.fromkeys(filter(None, (*map(name_filter, names), selection.filter)))
    return [*(["--exact"] if is_exact else []), *filters]


def members_named(metadata: Metadata, names: Sequence[str]) -> list[Package]:
    known = [package.name for package in metadata.members]
    for name in names:
        if name not in known:
            message = unknown_name("member", name, known)
            raise ToolError(Fault.INVALID_ARGUMENT, message, suggestions=nearest(name, known))
    return [package for package in metadata.members if package.name in names]
