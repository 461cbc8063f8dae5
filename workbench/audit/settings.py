"""Any config file as a flat set of settings, so that one table of rules serves every format."""

import configparser
import os
import re
import shlex
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from tree_sitter import Node

from workbench.audit.model import decoded
from workbench.core.json_comments import parse_commented_json
from workbench.core.toml import parse_toml
from workbench.languages.parser import parse
from workbench.languages.suites import code_children, field_text, text_of, unquoted
from workbench.languages.table import language_of

MAX_SETTINGS = 50_000
MAX_SETTINGS_DEPTH = 30

_INI_LISTS = re.compile(r"ignore|exclude|select|disable|enable|paths|python_|omit|dirs")


class Setting(NamedTuple):
    """A list gives one for each item. The keys are in small letters, without `-` and `_`."""

    keys: tuple[str, ...]
    value: str
    name: str
    """The last key as it is spelt."""


def settings_in(path: str, content: bytes | None) -> list[Setting]:
    """Read a config's settings. Raises ValueError for a file that does not parse."""
    found = _flattened(_parsed(path, content), (), "") if content else ()
    settings = list(islice(found, MAX_SETTINGS + 1))
    if len(settings) > MAX_SETTINGS:
        raise ValueError(f"it has over {MAX_SETTINGS:,} settings")
    return settings


def squashed(key: str) -> str:
    return re.sub("[-_]", "", key.lower())


def _parsed(path: str, content: bytes) -> object:
    text, suffix = decoded(content), os.path.splitext(path)[1]
    if suffix == ".toml":
        return parse_toml(text)
    if suffix in (".json", ".jsonc") or (path.endswith("rc") and text.lstrip().startswith("{")):
        return parse_commented_json(content)
    if suffix in (".yml", ".yaml") or path.endswith(".eslintrc"):
        return _yaml(text)
    if suffix == ".py":
        return list(_noxfile(parse("python", text.encode()).root_node))
    if language := language_of(path):
        return _literal(parse(language.name, text.encode()).root_node, 0)
    if path.endswith("ignore"):
        return {"ignore": [line for line in text.split() if not line.startswith(("#", "!"))]}
    return _ini(text)


def _yaml(text: str) -> object:
    import yaml

    try:
        return list(yaml.load_all(text, yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError(" ".join(str(error).split())) from None


def _ini(text: str) -> object:
    parser = configparser.RawConfigParser(strict=False, inline_comment_prefixes=("#",))
    try:
        # Its pattern for a key takes time with the square of a run of spaces.
        parser.read_string(re.sub(r"(?<=\S)[^\S\n]{2,}", " ", text))
    except configparser.Error as error:
        raise ValueError(" ".join(str(error).split())) from None
    return {
        section: {key: _ini_value(key, value) for key, value in parser.items(section)}
        for section in parser.sections()
    }


def _ini_value(key: str, value: str) -> list[str]:
    return re.findall(r"[^\s,]+", value) if _INI_LISTS.search(key) else value.strip().split("\n")


def _noxfile(node: Node) -> Iterator[object]:
    """Each `session.run` as a command line, and the lists of sessions and of success codes."""
    name = field_text(node, "left") or field_text(node, "name")
    if name.endswith(("options.sessions", "success_codes")):
        yield {name.rpartition(".")[2]: re.findall(r"\w[\w.-]*", text_of(node.children[-1]))}
    elif node.type == "call" and field_text(node, "function").endswith(".run"):
        parts = [each for each in code_children(node.children[-1]) if "keyword" not in each.type]
        words = (unquoted(text_of(each)) if each.type == "string" else "$_" for each in parts)
        yield {"run": shlex.join(words)}
    for child in node.named_children:
        yield from _noxfile(child)


def _literal(node: Node, depth: int) -> object:
    """The object literals of a script. Any other code is the list of its parts."""
    children = code_children(node) if depth < MAX_SETTINGS_DEPTH else []
    if node.type == "pair":
        value = node.child_by_field_name("value")
        return {unquoted(field_text(node, "key")): _literal(value, depth + 1) if value else ""}
    if node.type in ("string", "template_string", "regex", "number", "true", "false"):
        return unquoted(text_of(node))
    return [_literal(child, depth + 1) for child in children]


def _flattened(value: object, keys: tuple[str, ...], name: str) -> Iterator[Setting]:
    if isinstance(value, dict) and len(keys) < MAX_SETTINGS_DEPTH:
        for key, inner in value.items():
            yield from _flattened(inner, (*keys, squashed(str(key))), str(key))
    elif isinstance(value, list):
        for item in value:
            yield from _flattened(item, keys, name)
    elif keys:
        text = str(value).strip()
        yield Setting(keys, text.lower() if text in ("True", "False") else text, name)
