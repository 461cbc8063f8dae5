"""Code that a build left out, and whether it is among the changes."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set

from tree_sitter import Node

from workbench.languages.parser import parse
from workbench.languages.rust.suites import conditions_on, inner_conditions, items_in, scan
from workbench.proof.census import GapPolicy, GapReason
from workbench.proof.findings import Finding, ProofCode
from workbench.runners.cargo.census.cfg import BuildSetting, Obstacle, obstacle
from workbench.runners.cargo.census.orphans import orphans, paths_of
from workbench.runners.cargo.results import MemberBuild
from workbench.runners.cargo.workspace.metadata import Package
from workbench.runners.cargo.workspace.snapshot import CargoSnapshot

_PLATFORM_NAME = re.compile(
    r"windows|win32|wasm|wasi|bsd|macos|darwin|apple|linux|unix|android|arch|stub"
)


def _obstacle_in(build: MemberBuild, conditions: Sequence[str]) -> Obstacle | None:
    """A library is built both for its tests and without them."""
    plain = BuildSetting(frozenset(build.active), build.features, build.declared)
    for_tests = plain._replace(active=plain.active | {"test"})
    return obstacle(conditions, plain) and obstacle(conditions, for_tests)


def member_build(
    files: CargoSnapshot, package: Package, active: Set[str], compiled: Set[str]
) -> MemberBuild:
    build = MemberBuild(sorted(active), sorted(package.features), files.cfg_declarations(package))
    modules = files.modules_by_target(package)
    for target, own in modules.items():
        required = [f'feature = "{name}"' for name in target.required_features if "/" not in name]
        for module in (each for each in own if each.path not in compiled):
            if cause := _obstacle_in(build, [*required, *module.conditions]):
                build.uncompiled[module.path] = cause.reason, cause.detail
            elif module.guessed and target.kind != "bench":
                reason = GapReason.PLATFORM if _PLATFORM_NAME.search(module.path) else GapReason.CFG
                detail = "a macro declares its module, and left it out"
                build.uncompiled[module.path] = reason, detail
    unreached = orphans(files, package.folder, modules, paths_of(modules) | compiled)
    never = GapReason.NEVER_COMPILED, "no target or `mod` declaration leads to it"
    build.uncompiled |= dict.fromkeys(unreached, never)
    return build


def uncompiled_findings(
    changes: Mapping[str, tuple[bytes, bytes]],
    builds: Mapping[str, Sequence[MemberBuild]],
    policy: GapPolicy,
    undisturbed: Set[str],
) -> Iterator[Finding]:
    """`changes` has each file's old and new content, and `builds` its member's current builds."""
    for path, (old, new) in sorted(changes.items()):
        absolute = os.path.normpath(policy.root / path)
        for line, reason, detail in _left_out(path, old, new, builds[path]):
            was_unreached = reason == GapReason.NEVER_COMPILED and path in undisturbed
            if was_unreached or reason == GapReason.PLATFORM or policy.accepts(absolute):
                message = f"This changed code was not compiled: {detail}."
                yield Finding(ProofCode.CODE_NOT_COMPILED, "info", message, absolute, line)
            else:
                message = (
                    f"No build compiled this changed code: {detail}. Run the tests in a build that "
                    "takes it in (runs add up), or ask the user to list it under "
                    "cargo.acknowledged_gaps."
                )
                yield Finding(ProofCode.CODE_NOT_COMPILED, "error", message, absolute, line)


def _left_out(
    path: str, old: bytes, new: bytes, builds: Sequence[MemberBuild]
) -> Iterable[tuple[int, str, str]]:
    """The first place for each cause. The census speaks for code with tests."""
    facts = scan(new)
    if all(path in build.uncompiled for build in builds):
        is_only_tests = "/tests/" in f"/{path}" and (facts.tests or facts.test_macros)
        return [] if is_only_tests else [(1, *builds[0].uncompiled[path])]
    found: dict[str, tuple[int, str, str]] = {}
    if b"cfg" in new:
        for item, conditions in _conditional_items(parse("rust", new).root_node):
            text, rows = item.text or b"", range(item.start_point.row, item.end_point.row + 1)
            causes = [_obstacle_in(build, conditions) for build in builds]
            holds_tests = any(test.line - 1 in rows for test in facts.tests)
            if all(causes) and (cause := causes[0]) and text not in old and not holds_tests:
                found.setdefault(
                    cause.detail, (item.start_point.row + 1, cause.reason, cause.detail)
                )
    return found.values()


def _conditional_items(root: Node) -> Iterator[tuple[Node, tuple[str, ...]]]:
    """Each item, field or statement with a `cfg`, and all the conditions that it stands under."""
    waiting: list[tuple[Node, tuple[str, ...]]] = [(root, ())]
    while waiting:
        parent, around = waiting.pop()
        if inner := inner_conditions(parent):
            around += inner
            yield parent, around
        for item, attributes in items_in(parent):
            if own := conditions_on(attributes):
                yield item, around + own
            if b"cfg" in (item.text or b"") and item.type != "token_tree":
                waiting.append((item, around + own))
