"""Masking secrets in a record, while the names that it is looked up by stay exact."""

from collections.abc import Callable
from functools import cache, partial
from typing import TypeVar

import msgspec

from workbench.core.masking import masked_of, secrets_in_environment
from workbench.core.wire import encode_line

T = TypeVar("T")

_NAMING_FIELDS = frozenset(
    {
        *("id", "name", "test", "also", "package", "target", "code", "passed", "failed"),
        *("path", "cwd", "config", "files", "inputs", "links", "products", "rewritten"),
        *("editedDuring", "proof", "proofs", "crates", "builds", "variant", "features"),
    }
)
"""They name tests and files. Every other field is masked, as is one that is added later."""


def masked_json(text: str) -> str:
    record = msgspec.json.decode(text)
    clean = _masked_fields(record, _masker())
    return text if clean == record else encode_line(clean).decode().rstrip()


def masked_record(record: T) -> T:
    return msgspec.convert(_masked_fields(msgspec.to_builtins(record), _masker()), type(record))


def _masker() -> Callable[[str], str]:
    return cache(partial(masked_of, known=secrets_in_environment()))


def _masked_fields(value: object, mask: Callable[[str], str]) -> object:
    if isinstance(value, str):
        return mask(value)
    if isinstance(value, list | tuple):
        return [_masked_fields(each, mask) for each in value]
    if isinstance(value, dict):
        return {
            key: each if key in _NAMING_FIELDS else _masked_fields(each, mask)
            for key, each in value.items()
        }
    return value
