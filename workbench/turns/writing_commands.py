"""Whether a hook command could be what changed a file. One that is not known may be."""

import re

from workbench.core.shell_words import simple_commands

LAUNCHER = re.compile(
    r"(?:(?:!|if|then|else|while|until|do|time|env) |timeout \d\S* |\w+=\S* "
    r"|(?:uv|poetry|pdm|hatch) run |(?:uvx|npx|bunx) |(?:pnpm|yarn) (?:exec )?"
    r"|\S*python[\d.]* -m |\S*/)*"
)
_READER = re.compile(
    r"(?:[ef]?grep|rg|cat|head|tail|wc|diff|cmp|ls|echo|printf|sleep|test|\[|true|false|exit|cd"
    r"|touch|mkdir|fi|done"
    r"|pytest|unittest|py_compile|mypy|pyright|flake8|pylint|ruff check"
    r"|tsc|vue-tsc|eslint|oxlint|vitest|jest|node --check|shellcheck|workbench (?:test|audit)"
    r"|go (?:test|vet|build)|staticcheck|golangci-lint|cargo (?:test|nextest|check|clippy|build)"
    r")(?: |$)|.* --check(?: |$)"
)
_WRITING_FLAG = re.compile(r"--?(?:fix|write|update|add-noqa|u$)|--\S*snapshot")


def may_write(script: str) -> bool:
    if "`" in script:
        return True
    for command in simple_commands(script):
        text = " ".join(command.words)
        launcher = LAUNCHER.match(text)
        is_reader = _READER.match(text, launcher.end() if launcher else 0)
        has_target = any(not re.fullmatch(r"\d|/dev/\w+", each) for each in command.targets)
        if has_target or not is_reader or any(map(_WRITING_FLAG.match, command.words)):
            return True
    return False
