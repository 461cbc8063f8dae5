"""The tests that the changed files declare, each with what the change did to it."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from workbench.audit.model import ChangedFile
from workbench.audit.pairing import (
    TestVersion,
    is_meant_to_run,
    pair_tests,
    read_file_tests,
    tests_in,
)
from workbench.audit.tests import changed_names, may_differ
from workbench.languages.suites import DeclaredTest


class TouchedTest(NamedTuple):
    declared: DeclaredTest
    path: str
    old_path: str
    state: Literal["new", "changed", "kept"]

    def gave(self, name: str, line: int | None) -> bool:
        """Whether a runner's result in its file is this test's, or a row of it."""
        test = self.declared
        if line and test.start_line <= line <= test.end_line:
            return True
        if test.has_computed_name:
            start = re.split(r"[%$]", test.name)[0]
            return not line and bool(start) and start in name
        is_named = own_name(name) == test.name or name.endswith(f" {test.name}")
        return is_named and all(parent in name for parent in test.parents)


def own_name(name: str) -> str:
    """A result's name without its class, module or group, and without its row."""
    if " > " in name:
        return name.rpartition(" > ")[2]
    name = re.sub(r"^([\w.:]+)\[.*\]$", r"\1", name).rpartition("::")[2]
    return re.sub(r"^((?:Test|Fuzz)\w*)/.*|^[\w.]+\.(test\w*)$", r"\1\2", name)


def touched_tests(files: Sequence[ChangedFile]) -> list[TouchedTest]:
    before = list(filter(None, (read_file_tests(file, file.before) for file in files)))
    after = list(filter(None, (read_file_tests(file, file.after) for file in files)))
    pairing = pair_tests(list(filter(is_meant_to_run, tests_in(before))), tests_in(after))
    names = changed_names(before, after)
    touched = [TouchedTest(new.declared, new.path, new.path, "new") for new in pairing.new]
    for old, new in pairing.pairs:
        differs = (
            may_differ(old, new, names) and _gist(old) != _gist(new)
        ) or old.skips != new.skips
        touched.append(
            TouchedTest(new.declared, new.path, old.path, "changed" if differs else "kept")
        )
    return touched


def _gist(test: TestVersion) -> object:
    """What stays the same when a test is only formatted anew."""
    return test.body, test.cases, test.words
