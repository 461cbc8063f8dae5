"""`make docs`: write docs/codes.md from the codes that the source can report."""

import ast
import tomllib
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
PAGE = CHECKOUT / "docs/codes.md"
INTRODUCTION = """\
# Diagnostic codes

A diagnostic is a remark on an answer. It has a code, a message that names the cause and the remedy,
and a severity. An `error` makes the answer's verdict bad, a `warning` asks for your attention, and
`info` asks for nothing. One code can have different severities in different tools.

`make docs` writes this page, and a test holds it against the codes in the source.
"""


def meanings():
    """Each section's title, then each code, then what it means."""
    return tomllib.loads(Path(__file__).with_name("codes.toml").read_text())


def codes_in_source():
    folders = (CHECKOUT / "workbench", CHECKOUT / "screens")
    paths = {path.resolve() for folder in folders for path in folder.rglob("*.py")}
    return {code for path in paths for code in codes_in(path.read_text())}


def codes_in(source):
    """The members of an enum of codes, and the literals that a diagnostic is made with."""
    tree = ast.parse(source)
    constants = {
        statement.targets[0].id: statement.value
        for statement in tree.body
        if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name)
    }
    for node in ast.walk(tree):
        if isinstance(node, ast.ClassDef) and _is_enum_of_codes(node):
            yield from (each.targets[0].id for each in node.body if isinstance(each, ast.Assign))
        elif isinstance(node, ast.Call) and node.args and _name(node.func) in _MAKERS:
            first = constants.get(_name(node.args[0]), node.args[0])
            literals = (each.value for each in ast.walk(first) if isinstance(each, ast.Constant))
            yield from (text for text in literals if isinstance(text, str) and text.isupper())


_MAKERS = ("Diagnostic", "Finding", "AuditFinding", "ToolError")


def _is_enum_of_codes(node):
    return "StrEnum" in map(_name, node.bases) and node.name.endswith(("Code", "Fault"))


def _name(node):
    return getattr(node, "id", None)


def render():
    reported, lines = codes_in_source(), [INTRODUCTION]
    for title, codes in meanings().items():
        lines += [f"## {title}", "", "| Code | Meaning |", "|---|---|"]
        lines += [f"| `{code}` | {codes[code]} |" for code in sorted(codes) if code in reported]
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(render())
