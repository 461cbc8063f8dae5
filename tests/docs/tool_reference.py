"""`make docs`: write docs/tools.md from the registry."""

import json
from pathlib import Path

import msgspec.inspect as inspect

from workbench.core.arguments import input_schema
from workbench.service.registry import all_tools

PAGE = Path(__file__).resolve().parents[2] / "docs/tools.md"
INTRODUCTION = """\
# Tool reference

`make docs` writes this page from the tool registry. [Agents and the wire format](agents.md) says
how to call a tool. In the shape of `data`, `[]` marks a list and `?` a field that may be absent
or null.
"""
BOUNDS = {"minimum": "from", "exclusiveMinimum": "over", "maximum": "to", "maxLength": "length to"}


def render():
    return "\n".join([INTRODUCTION, *map(_section, all_tools())])


def _section(tool):
    marks = [] if tool.read_only else ["Runs the project's programs or changes state."]
    marks += [] if tool.for_model else ["For hosts: not offered to a model."]
    lines = [f"## `{tool.name}`", "", " ".join([tool.description, *marks]), ""]
    schema = input_schema(tool.params)
    if schema["properties"]:
        lines += ["| Argument | Type | Default | Notes |", "|---|---|---|---|"]
        for name, each in schema["properties"].items():
            default = f"`{json.dumps(each['default'])}`" if "default" in each else ""
            default = "required" if name in schema["required"] else default
            cells = [f"`{name}`", _type(each), default, each.get("description", "")]
            lines.append("| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |")
        lines.append("")
    lines += [f"`data`: `{_shape(inspect.type_info(tool.result), ())}`", ""]
    return "\n".join(lines)


def _type(schema):
    if "enum" in schema:
        return ", ".join(f"`{value}`" for value in schema["enum"])
    if "anyOf" in schema:
        return " or ".join(map(_type, schema["anyOf"]))
    if "items" in schema:
        return f"list of {_type(schema['items'])}"
    bounds = [f"{word} {schema[key]:,}" for key, word in BOUNDS.items() if key in schema]
    return " ".join([schema["type"], *bounds])


def _shape(kind, outer):
    """`{a, b[{c}]}`; empty for a plain value, and for a record within itself."""
    if isinstance(kind, inspect.Metadata):
        return _shape(kind.type, outer)
    if isinstance(kind, inspect.UnionType):
        return "".join(_shape(each, outer) for each in kind.types)
    if isinstance(kind, inspect.CollectionType):
        return f"[{_shape(kind.item_type, outer)}]"
    if not isinstance(kind, inspect.StructType) or kind.cls in outer:
        return ""
    fields = (
        field.encode_name
        + ("?" if getattr(field.type, "includes_none", False) else "")
        + _shape(field.type, (*outer, kind.cls))
        for field in kind.fields
    )
    return "{" + ", ".join(fields) + "}"


if __name__ == "__main__":
    PAGE.write_text(render())
