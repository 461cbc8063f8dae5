"""The tests that an agent ran by itself, to set beside what it said."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from workbench.commands.calls import SHELL_TOOL, call_of, launched
from workbench.journal.records import Turn

_TEST_TOOLS = ("test", "rust_test", "rust_validation_bundle")


class SeenRun(NamedTuple):
    words: str
    has_failed: bool


def last_test_run(turns: Sequence[Turn]) -> SeenRun | None:
    for call in reversed([call for turn in turns for call in turn.calls]):
        if call.name in _TEST_TOOLS:
            return SeenRun(call.summary[:100], not call.ok)
        # Splitting is slow, and most commands name no runner.
        if SHELL_TOOL.search(call.name) and re.search("[tj]est|mocha", call.summary):
            for command in launched(call.summary[:1000]):
                if (runner := call_of(command.words)) and runner.runs_tests:
                    # A pipe hides a runner's exit code, so one that ended well proves nothing.
                    outcome = "ran" if call.ok else "failed, then no run"
                    return SeenRun(f"{runner.name} {outcome}", not call.ok)
    return None
