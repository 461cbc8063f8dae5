"""Whether a shell command could be what changed a file. One that is not known may be."""

import re

from workbench.core.shell_words import SimpleCommand, simple_commands

MAX_CHARACTERS = 2000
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

_SHELL_TOOL = re.compile(r"bash|shell|exec_command|terminal", re.IGNORECASE)
_LOOKER = re.compile(
    r"(?:[ef]?grep|rg|cat|head|tail|wc|diff|cmp|ls|echo|printf|sleep|test|\[|true|false|cd|pwd|nl"
    r"|cut|tr|jq|stat|du|df|ps|which|type|date|whoami|basename|dirname|realpath|readlink|find|file"
    r"|tree|sort|git(?: --no-pager| -C \S+)* (?:status|diff|log|show|blame|grep|ls-files|rev-parse)"
    r")(?: |$)|sed -n [\d,$;p]*p(?: [^-]\S*)*$|uniq(?: -\w+)*$"
)
_LOOKERS_WRITING_FLAG = re.compile(r"--(?:output|pre\b)|-(?:delete|exec|ok|fprint|fls)")


def only_reads(tool: str, script: str) -> bool:
    """Whether a host's call is a shell command that can make or change no file at all."""
    if len(script) > MAX_CHARACTERS or not _SHELL_TOOL.search(tool):
        return False
    if re.search(r"`|[$<>]\(|<<|(?:^|\s)#", script):
        return False
    commands = list(simple_commands(script))
    return bool(commands) and all(map(_only_looks, commands))


def _only_looks(command: SimpleCommand) -> bool:
    text = " ".join(command.words)
    writes = any(map(_LOOKERS_WRITING_FLAG.match, command.words)) or _has_target(command)
    return bool(_LOOKER.match(text)) and not (
        writes or re.match(r"(?:sort|tree) (?:.* )?-\w*o", text)
    )


def _has_target(command: SimpleCommand) -> bool:
    return any(not re.fullmatch(r"\d|/dev/\w+", each) for each in command.targets)


def may_write(script: str) -> bool:
    """Whether a hook's command may change the files that it checks."""
    if "`" in script:
        return True
    for command in simple_commands(script):
        text = " ".join(command.words)
        launcher = LAUNCHER.match(text)
        is_reader = _READER.match(text, launcher.end() if launcher else 0)
        if _has_target(command) or not is_reader or any(map(_WRITING_FLAG.match, command.words)):
            return True
    return False
