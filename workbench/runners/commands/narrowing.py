"""Whether tests may be left out under a command.

Whatever remembers a success would take a narrowed run for a whole one, and then pass the user's
own next run. So a command runs whole unless all that it starts is in sight, and forgets.
"""

import re
from collections.abc import Mapping

from workbench.commands.programs import DEFINE_TASKS_IN_CODE, REMEMBER_A_SUCCESS, TASK_RUNNERS
from workbench.runners.commands.tasks import Tasks

_OBSTACLES = (
    (rf"\b({'|'.join(REMEMBER_A_SUCCESS)})\b", "{} remembers a success"),
    (
        r"(\S+\.(?:sh|bash)\b|(?<![\w/)}.])(?:\./)?(?:scripts?|bin|hack|ci|tools)/\S+"
        rf"|\b(?:{'|'.join(DEFINE_TASKS_IN_CODE)})\b|(?:make|MAKE\W) +-[Cf]\b)",
        "it is not known what {} does with the result",
    ),
    (r"(coverage +report|\bnyc\b|\bc8\b|go tool cover)", "{} measures the whole suite"),
)
_TASK_RUNNER = re.compile(rf"(?<![\w$(.-])({'|'.join(TASK_RUNNERS)})\b")
_STARTS_TESTS = re.compile(r"test|jest|mocha")


def why_whole(text: str, tasks: Tasks | None = None, name: str = "test") -> str | None:
    """Why no test may be left out under `text`: a command, or all that the task `name` reaches."""
    if tasks and tasks.kind == "script":
        return f"it is not known what {tasks.line(name)} does with the result"
    if tasks and tasks.kind == "make" and (stamp := _stamp(tasks.reached_from(name), tasks, name)):
        return f"the make target {stamp} is not phony, so make may remember a success"
    if tasks and tasks.kind == "pixi" and re.search(r"\b(inputs|outputs) ", text):
        return "pixi remembers a success"
    for pattern, reason in _OBSTACLES:
        if found := re.search(pattern, text):
            return reason.format(found[1])
    # The tasks of another task runner, or of other packages, are out of sight.
    own = tasks.start[0] if tasks else ""
    for line in text.split("\n"):
        for found in _TASK_RUNNER.finditer(line):
            rest = line[found.end() :]
            is_spread = re.search(
                r" (-r|-F|-w|--recursive|--filter|--workspace|--prefix|workspace)", rest
            )
            calls_runner = re.match(r" (run|exec) +(pytest|python|vitest|jest|mocha)\b", rest)
            if (found[1] != own or is_spread) and _STARTS_TESTS.search(rest) and not calls_runner:
                return f"it is not known what {found[1]} runs there"
    return None


def _stamp(reached: Mapping[str, str], tasks: Tasks, name: str) -> str | None:
    """A target that may start the tests and stands for a file."""
    phony = tasks.definitions.get(".PHONY", "").split()
    for target, rule in reached.items():
        recipe = [line for line in rule.split("\n") if line.startswith("\t")]
        installs = all(re.search(r"\b(install|sync|venv |touch|mkdir)", line) for line in recipe)
        inner = tasks.text_from(target)
        may_test = target == name or (_STARTS_TESTS.search(inner) and not installs)
        if may_test and target not in phony and not target.startswith("$"):
            return target
    # A prerequisite that a variable or a pattern names may be such a target too.
    prerequisites = reached.get(name, "").partition("\n")[0].partition(":")[2]
    unnamed = (t for t in tasks.definitions if re.search(r".\$|^\$[({]|%", t))
    if "$" in prerequisites or any(word not in reached for word in prerequisites.split()):
        return next(
            (t for t in unnamed if _STARTS_TESTS.search(tasks.definitions[t].partition("\n")[2])),
            None,
        )
    return None
