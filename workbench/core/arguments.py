"""A tool's arguments: validation with helpful refusals, and the JSON Schema."""

from collections.abc import Mapping
from typing import Any

import msgspec

from workbench.core.diagnostics import Fault, ToolError, nearest, unknown_name
from workbench.core.tool import P, Params


def parse_arguments(params: type[P], arguments: Mapping[str, object]) -> P:
    """A null counts as left out, since models send it for optional arguments."""
    known = params.__struct_encode_fields__
    for name in arguments:
        if name not in known:
            message = unknown_name("argument", name, known)
            raise ToolError(Fault.INVALID_ARGUMENT, message, suggestions=nearest(name, known))
    try:
        return msgspec.convert({k: v for k, v in arguments.items() if v is not None}, params)
    except msgspec.ValidationError as error:
        problem = str(error).replace("`$.", "`").replace("Object missing", "Missing")[:500]
        message = f"{problem}. {_expected(params, problem)}"
        raise ToolError(Fault.INVALID_ARGUMENT, message) from None


def _expected(params: type[Params], problem: str) -> str:
    for name, schema in input_schema(params)["properties"].items():
        if f"`{name}`" in problem and "enum" in schema:
            return f"Use one of: {', '.join(map(str, schema['enum']))}."
    return f"The arguments are: {', '.join(params.__struct_encode_fields__)}."


def input_schema(params: type[Params]) -> dict[str, Any]:
    """A flat object schema, as hosts want it: no references, and no null alternatives."""
    _, components = msgspec.json.schema_components([params])
    declared = components[params.__name__]
    return {
        "type": "object",
        "properties": {name: _plain(each) for name, each in declared["properties"].items()},
        "required": declared.get("required", []),
        "additionalProperties": False,
    }


def _plain(schema: dict[str, Any]) -> dict[str, Any]:
    plain = {key: value for key, value in schema.items() if value is not None and value != []}
    choices = [_plain(each) for each in plain.pop("anyOf", ()) if each != {"type": "null"}]
    if len(choices) == 1:
        plain = choices[0] | plain
    elif choices:
        plain["anyOf"] = choices
    if "enum" in plain and all(isinstance(value, str) for value in plain["enum"]):
        plain["type"] = "string"
    return plain
