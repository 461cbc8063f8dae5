"""`make docs`: write docs/audit-rules.md from the audit's table of rules."""

from pathlib import Path

from workbench.audit.config_rules import rules_by_tool
from workbench.audit.directions import DIRECTIONS

PAGE = Path(__file__).resolve().parents[2] / "docs/audit-rules.md"
INTRODUCTION = """\
# Audited settings

The [audit](audit.md) reports `CHECK_LOOSENED` for these settings, in a tool's own files and in its
section of `pyproject.toml`, `setup.cfg`, `tox.ini`, `package.json` or Vite's config. In a key, `*`
stands for any text and `**` for any keys. `make docs` writes this page from `audit/rules.toml`.

| Tool | Keys | Reported when | Example | Not reported |
|---|---|---|---|---|
"""


def render():
    rows = (row(tool, rule) for tool, each in rules_by_tool().items() for rule in each.rules)
    return INTRODUCTION + "".join(rows)


def row(tool, rule):
    keys = ", ".join(f"`{key}`" for key in rule.keys.split())
    if rule.loosens in DIRECTIONS:
        when = DIRECTIONS[rule.loosens].__doc__.removesuffix(".")
    else:
        when = "It becomes `{}`".format(rule.loosens.removeprefix("is ").replace("|", "` or `"))
    return f"| {tool} | {keys} | {when} | `{rule.example}` | `{rule.counter}` |\n"


if __name__ == "__main__":
    PAGE.write_text(render())
