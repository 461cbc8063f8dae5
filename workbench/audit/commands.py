"""Commands that run checks, in scripts and configs, and how a change made them lenient."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from workbench.audit.config_rules import Loosening
from workbench.audit.model import decoded, shortened
from workbench.audit.settings import Setting

_COMMAND_KEYS = re.compile(r"scripts?|run|commands?|cmds?|entry|tasks|onstop|onedit|alias")
_FLAG_KEYS = {"addopts": "pytest", "rustflags": "cargo check", "goflags": "go test"}
_CHECKER = re.compile(
    r"(?<![\w.-])(?:pytest|unittest|mypy|pyright|ruff(?! format)|flake8|pylint|tox|nox"
    r"|vitest|jest|mocha|tsc|eslint|oxlint|biome"
    r"|golangci-lint|staticcheck|(?:go|\$[({]GO[)}]) (?:test|vet)"
    r"|cargo(?: \+\S+)? (?:test|nextest|clippy|check)|workbench (?:test|audit|rust)"
    r"|(?:make|just|(?:npm|pnpm|yarn|bun)(?: run)?) (?:test|lint|check|typecheck)[\w:-]*"
    r")(?![\w./=@-])"
)
_INSTALLS = re.compile(r"\b(?:install|add|echo|which|command -v)\b[^;&|]*$")
_LENIENT = re.compile(
    r"\|\|\s*(?:true\b|:(?!\S)|exit 0|echo\b(?!.*exit))|;\s*(?:true|exit 0)\s*$|^@?-(?=[\w$.])"
    r"|(?<!\S)(?:--(?:deselect|ignore(?:-glob|-pattern)?|extend-ignore|exclude|skip"
    r"|disable(?:-error-code)?|testPathIgnorePatterns|testNamePattern|reruns|retry|retries)"
    r"|-(?:k|t|run|skip|A))[= ]\s*(?:\"[^\"]*\"|'[^']*'|\S+)"
    r"|(?<!\S)-m[= ]?[\"']not [^\"']*[\"']"
    r"|(?<!\S)(?:--(?:exit-zero|passWithNoTests|collect-only|co|no-run|noCheck|ignore-missing-imports"
    r"|no-strict-optional|issues-exit-code[= ]0|updateSnapshot|update|lf|last-failed)"
    r"|-short|-vet=off)(?!\S)"
)
_STRICT = re.compile(
    r"(?<!\S)(?:--strict[\w-]*|-W ?error|-D ?warnings|--deny[= ]warnings|--max-warnings[= ]0"
    r"|--cov-fail-under|--workspace|-race|\./\.\.\.)"
)
_TEST_PATH = re.compile(r"(?<!\S)(?!-)[\w./-]*(?:test|spec)[\w./-]*\.\w+(?:::\S+)?(?!\S)")


def script_commands(content: bytes | None) -> list[str]:
    return _lines(decoded(content))


def configured_commands(settings: Sequence[Setting]) -> list[str]:
    """The items of a list of arguments, and the flags in a variable, count as one command."""
    commands: list[str] = []
    flags: dict[str, list[str]] = {}
    for setting in settings:
        if program := _FLAG_KEYS.get(setting.keys[-1]):
            flags.setdefault(program, []).append(setting.value)
        elif any(map(_COMMAND_KEYS.fullmatch, setting.keys)):
            commands += _lines(setting.value)
    return commands + [f"{program} {' '.join(each)}" for program, each in flags.items()]


def checkers_in(commands: Sequence[str]) -> set[str]:
    return {checker for command in commands if (checker := _checker(command))}


def loosened_commands(
    path: str, before: Sequence[str], after: Sequence[str], still_run: set[str]
) -> Iterator[Loosening]:
    """`still_run` are the checkers that the change added elsewhere, which may have moved there."""
    old, new = ([command for command in side if _checker(command)] for side in (before, after))
    added = _marks(_LENIENT, new) - _marks(_LENIENT, old)
    for checker, mark in added:
        # A further command that runs a part of the tests takes nothing away.
        is_further = set(_run_by(checker, old)) <= set(new) and bool(_run_by(checker, old))
        if not is_further or mark.startswith(("|", ";")) or mark in ("-", "@-"):
            shown = "a leading `-`" if mark in ("-", "@-") else f"`{shortened(mark)}`"
            yield Loosening(
                checker, f"{checker} is now run with {shown}", mark.split()[-1].strip("\"'")
            )
    for checker, mark in _marks(_STRICT, old).keys() - _marks(_STRICT, new).keys():
        if _run_by(checker, new):
            yield Loosening(checker, f"{checker} is no longer run with `{mark}`", checker)
    for checker in sorted(checkers_in(old)):
        was, now = _run_by(checker, old), _run_by(checker, new)
        is_flags_only = (
            os.path.basename(path).endswith((".toml", ".ini", ".cfg")) and "workbench" not in path
        )
        if not now and not still_run and not (is_flags_only and not _marks(_STRICT, was)):
            yield Loosening(checker, f"{checker} is no longer run", "")
        elif now and all(map(_named_tests, now)) and not all(map(_named_tests, was)):
            named = shortened(" ".join(_named_tests(now[0])))
            yield Loosening(checker, f"{checker} now runs only {named}", named.split()[0])
    if new and before and "set +e" in after and "set +e" not in before:
        yield Loosening("set +e", "A failed check no longer stops the script", "set +e")


def _named_tests(command: str) -> list[str]:
    return _TEST_PATH.findall(_LENIENT.sub("", command))


def _lines(text: str) -> list[str]:
    lines = (" ".join(line.split()) for line in text.replace("\\\n", " ").split("\n"))
    return [line for line in lines if line and not line.startswith("#")]


def _checker(command: str) -> str | None:
    command = command.lstrip("@-")
    for found in _CHECKER.finditer(command):
        if not _INSTALLS.search(command[: found.start()]):
            return re.sub(r"\$[({]GO[)}]", "go", found[0])
    return None


def _run_by(checker: str, commands: Sequence[str]) -> list[str]:
    return [command for command in commands if _checker(command) == checker]


def _marks(pattern: re.Pattern[str], commands: Sequence[str]) -> Counter[tuple[str, str]]:
    return Counter((_checker(c) or "", mark) for c in commands for mark in pattern.findall(c))
