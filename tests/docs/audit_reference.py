"""`make docs`: write docs/audit-rules.md from the audit's table of rules."""

import re
from pathlib import Path

from workbench.audit.code_rules import rules_in
from workbench.audit.config_rules import rules_by_tool
from workbench.audit.directions import DIRECTIONS

PAGE = Path(__file__).resolve().parents[2] / "docs/audit-rules.md"
INTRODUCTION = """\
# The audit's rules

## Settings

The [audit](audit.md) reports `CHECK_LOOSENED` for these settings, in a tool's own files and in its
section of `pyproject.toml`, `setup.cfg`, `tox.ini`, `package.json` or Vite's config. In a key, `*`
stands for any text and `**` for any keys. `make docs` writes this page from `audit/rules.toml`.
"""
CODE_INTRODUCTION = """
## Added code

These come from each language's `added_code.yml`, where every rule has an example and a
counter-example. `⏎` is a line break, and an earlier test expects `fee(17)` to be 37.

"""
LANGUAGES = {"python": "Python", "javascript": "JS/TS", "go": "Go", "rust": "Rust"}


def render():
    return INTRODUCTION + "".join(setting_lines()) + CODE_INTRODUCTION + "".join(code_lines())


def setting_lines():
    directions = {}
    for tool, each in rules_by_tool().items():
        for rule in each.rules:
            when = when_reported(rule)
            keys = directions.setdefault(when, (rule, {}))[1].setdefault(tool, [])
            keys += (f"`{key}`" for key in rule.keys.split())
    for when, (first, tools) in directions.items():
        yield f"\n**{when}**, as in `{first.example}` but not `{first.counter}`:\n\n"
        yield from (f"- {tool}: {', '.join(keys)}\n" for tool, keys in tools.items())


def when_reported(rule):
    if rule.loosens in DIRECTIONS:
        return DIRECTIONS[rule.loosens].__doc__.removesuffix(".")
    return "It becomes `{}`".format(rule.loosens.removeprefix("is ").replace("|", "` or `"))


def code_lines():
    def shown(code):
        return "`{}`".format(re.sub(r"\n *", "⏎", code.strip()))

    alike = {}
    for language, name in LANGUAGES.items():
        for rule in rules_in(language).rules:
            alike.setdefault((rule.code, rule.says), (rule, {}))[1][name] = None
    for (code, says), (rule, names) in sorted(alike.items()):
        example = f"{shown(rule.before)} becomes " * bool(rule.before) + shown(rule.example)
        where = "" if len(names) == len(LANGUAGES) else f" ({', '.join(names)})"
        yield f"- `{code}`{where}: it {says}. {example}, but not {shown(rule.counter)}\n"


if __name__ == "__main__":
    PAGE.write_text(render())
