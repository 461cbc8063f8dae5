"""A tool's arguments: validation with helpful refusals, and the JSON Schema."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import Any, get_args, get_origin

import msgspec

from workbench.core.diagnostics import Fault, ToolError, nearest, unknown_name
from workbench.core.tool import P, Params

# Gemini CLI adds this to calls, for its own scheduling.
_HOSTS_OWN = ("wait_for_previous",)
_SYNONYMS = {"paths": "path", "searchdir": "path"}


def parse_arguments(params: type[P], arguments: Mapping[str, object]) -> P:
    """Check a call's arguments. A null counts as left out, since models send it for that."""
    fields = _declared_types(params)
    values: dict[str, object] = {}
    for written, value in arguments.items():
        if written in _HOSTS_OWN:
            continue
        name = _own_spelling(written, list(fields))
        if name in values and value is not None:
            message = f"`{written}` means `{name}` here, which is given already. Pass one of them."
            raise ToolError(Fault.INVALID_ARGUMENT, message)
        if value is not None:
            values[name] = _as_meant(name, value, fields[name])
    try:
        return msgspec.convert(values, params)
    except msgspec.ValidationError as error:
        problem = str(error).replace("`$.", "`").replace("Object missing", "Missing")[:500]
        message = f"{problem}. {_expected(params, problem)}"
        raise ToolError(Fault.INVALID_ARGUMENT, message) from None


@cache
def _declared_types(params: type[Params]) -> dict[str, object]:
    annotations: dict[str, object] = {}
    for each in reversed(params.__mro__):
        annotations |= getattr(each, "__annotations__", {})
    names = zip(params.__struct_encode_fields__, params.__struct_fields__, strict=True)
    return {wire_name: annotations[name] for wire_name, name in names}


def _own_spelling(written: str, known: list[str]) -> str:
    """Tools accept each other's spellings, such as `max_results` for `maxResults`."""
    if written in known:
        return written
    for name in known:
        if _folded(name) == _folded(written):
            return name
    message = unknown_name("argument", written, known)
    raise ToolError(Fault.INVALID_ARGUMENT, message, suggestions=nearest(written, known))


def _folded(name: str) -> str:
    plain = name.replace("_", "").lower()
    return _SYNONYMS.get(plain, plain)


def _as_meant(name: str, value: object, declared: object) -> object:
    """Clients send `1.0` for 1, a list as JSON text, and one path where a list is due."""
    if isinstance(value, float) and value.is_integer():
        return int(value)
    is_path, takes_list = _folded(name) == "path", _takes_list(declared)
    if isinstance(value, str) and value.startswith("[") and (takes_list or is_path):
        with suppress(msgspec.DecodeError, UnicodeError):
            value = msgspec.json.decode(value, type=list[str])
    if is_path and takes_list and isinstance(value, str):
        return [value]
    if is_path and not takes_list and isinstance(value, list):
        if len(value) > 1:
            message = "This tool takes one file or folder. Name one that holds them all."
            raise ToolError(Fault.INVALID_ARGUMENT, message)
        return value[0] if value else None
    return value


def _takes_list(declared: object) -> bool:
    return get_origin(declared) in (list, tuple) or any(map(_takes_list, get_args(declared)))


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
