"""A project's own lint, type and format scripts, each in the form that only checks."""

import re

from workbench.commands.calls import Call, mentioned
from workbench.commands.reading import simple_commands
from workbench.runners.commands.tasks import Tasks

_PURPOSES = {
    "lint": {"lint", "eslint", "clippy", "vet", "flake8"},
    "types": {"typecheck", "type", "types", "typing", "tsc", "mypy", "pyright"},
    "format": {"format", "fmt", "prettier"},
}
_PLAIN_WORDS = {"check", "ci", "test", "all"}
_NEVER_ENDS = re.compile(r"--watch|\b(?:cargo watch|watchexec|nodemon|bacon|tsc .*(?<= )-w)\b")


def checking_scripts(tasks: Tasks) -> list[str]:
    """The names of at most one for each purpose, without those that another of them runs."""
    texts = {
        name: tasks.text_from(name)
        for name in tasks.definitions
        if name == "check" or _purpose(name, "")
    }
    best: dict[str, str] = {}
    for name in sorted(texts, key=lambda n: (_rewrites(texts[n]), len(n))):
        purpose = _purpose(name, texts[name])
        only_rewrites = purpose == "format" and not re.search(r"check|diff| -l\b", texts[name])
        runs_tests = "test" in tasks.reached_from(name) or _calls(texts[name], "test")
        if not (only_rewrites or runs_tests or _NEVER_ENDS.search(texts[name])):
            best.setdefault(purpose, name)
    names = [best[purpose] for purpose in _PURPOSES if purpose in best]
    inner = {each for name in names for each in tasks.reached_from(name) if each != name}
    return [name for name in names if name not in inner] or names


def _calls(text: str, purpose: str) -> list[Call]:
    commands = (each for line in text.split("\n") for each in simple_commands(line.lstrip("\t@-")))
    calls = (mentioned(each.words) for each in commands)
    return [call for call in calls if call and call.program.purpose == purpose]


def _rewrites(text: str) -> bool:
    has_flag = re.search(r"--(fix|write|apply)\b", text)
    return bool(has_flag) or any(call.writes for call in _calls(text, "format"))


def _purpose(name: str, text: str) -> str:
    if name == "check":
        return "types" if _calls(text, "types") else "lint"
    words = set(re.split(r"[:_-]", name)) - _PLAIN_WORDS
    return next((purpose for purpose, own in _PURPOSES.items() if words and words <= own), "")
