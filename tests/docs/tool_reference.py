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
how to call a tool. An argument is optional unless it is **bold**, and a string unless its type is
given. In the shape of `data`, `[]` marks a list and `?` a field that may be absent or null.
A record or an argument is spelled out only where it first appears.
"""
BOUNDS = {"minimum": "from", "exclusiveMinimum": "over", "maximum": "to", "maxLength": "length to"}


def render():
    told = {}
    return "\n".join([INTRODUCTION, *(_section(tool, told) for tool in all_tools())])


def _section(tool, told):
    """`told` has the tool that first showed each argument and record."""
    marks = [] if tool.read_only else ["Runs programs or changes state."]
    marks += [] if tool.for_model else ["Not offered to a model."]
    lines = [f"## `{tool.name}`", "", " ".join([tool.description, *marks]), ""]
    schema, repeated = input_schema(tool.params), {}
    for name, each in schema["properties"].items():
        shown = f"**`{name}`**" if name in schema["required"] else f"`{name}`"
        facts = [] if _type(each) == "string" else [_type(each)]
        facts += [f"default `{json.dumps(each['default'])}`"] if "default" in each else []
        line = shown + f" ({'; '.join(facts)})" * bool(facts)
        line += f": {each['description']}" if "description" in each else ""
        if line != shown and told.setdefault(line, tool.name) != tool.name:
            repeated.setdefault(told[line], []).append(shown)
        else:
            lines.append(f"- {line}")
    lines += (f"- {', '.join(names)}, as for `{other}`" for other, names in repeated.items())
    shape = _shape(inspect.type_info(tool.result), tool.name, told)
    return "\n".join([*lines, *[""] * bool(schema["properties"]), f"`data`: `{shape}`", ""])


def _type(schema):
    if "enum" in schema:
        return ", ".join(f"`{value}`" for value in schema["enum"])
    if "anyOf" in schema:
        return " or ".join(map(_type, schema["anyOf"]))
    if "items" in schema:
        return f"list of {_type(schema['items'])}"
    bounds = [f"{word} {schema[key]:,}" for key, word in BOUNDS.items() if key in schema]
    return " ".join([schema["type"], *bounds])


def _shape(kind, tool, told):
    """`{a, b[{c}]}`; empty for a plain value, and `{as def.members}` for a record shown before."""
    if isinstance(kind, inspect.Metadata):
        return _shape(kind.type, tool, told)
    if isinstance(kind, inspect.UnionType):
        return "".join(_shape(each, tool, told) for each in kind.types)
    if isinstance(kind, inspect.CollectionType):
        return f"[{_shape(kind.item_type, tool, told)}]"
    if not isinstance(kind, inspect.StructType):
        return ""
    if kind.cls in told and len(kind.fields) > 3:
        return f"{{as {told[kind.cls]}}}"
    told[kind.cls] = tool
    fields = (
        field.encode_name
        + ("?" if getattr(field.type, "includes_none", False) else "")
        + _shape(field.type, f"{tool}.{field.encode_name}", told)
        for field in kind.fields
    )
    return "{" + ", ".join(fields) + "}"


if __name__ == "__main__":
    PAGE.write_text(render())
