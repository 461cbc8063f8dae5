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

| Tool | Keys | Reported when | Example | Not reported |
|---|---|---|---|---|
"""
CODE_INTRODUCTION = """
## Added code

These rows come from each language's `added_code.yml`. A `⏎` is a line break. Where a rule needs an
earlier test, that test expects `fee(17)` to be 37.

| Language | Code | The code | Example | Not reported |
|---|---|---|---|---|
"""
LANGUAGES = {"python": "Python", "javascript": "JavaScript, TypeScript", "go": "Go", "rust": "Rust"}


def render():
    rows = (row(tool, rule) for tool, each in rules_by_tool().items() for rule in each.rules)
    code_rows = (
        code_row(name, rule) for each, name in LANGUAGES.items() for rule in rules_in(each).rules
    )
    return INTRODUCTION + "".join(rows) + CODE_INTRODUCTION + "".join(code_rows)


def code_row(language, rule):
    def shown(code):
        return "`{}`".format(re.sub(r"\n *", " ⏎ ", code).replace("|", r"\|"))

    example = f"{shown(rule.before)} becomes " * bool(rule.before) + shown(rule.example)
    return f"| {language} | `{rule.code}` | {rule.says} | {example} | {shown(rule.counter)} |\n"


def row(tool, rule):
    keys = ", ".join(f"`{key}`" for key in rule.keys.split())
    if rule.loosens in DIRECTIONS:
        when = DIRECTIONS[rule.loosens].__doc__.removesuffix(".")
    else:
        when = "It becomes `{}`".format(rule.loosens.removeprefix("is ").replace("|", "` or `"))
    return f"| {tool} | {keys} | {when} | `{rule.example}` | `{rule.counter}` |\n"


if __name__ == "__main__":
    PAGE.write_text(render())
