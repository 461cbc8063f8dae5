"""What Rust attributes say of tests, conditions and module files.

An attribute is given as the text between its brackets, such as `cfg(test)`.
"""

import re
from collections.abc import Iterator

TEST_ATTRIBUTE = re.compile(
    r"(::)?(\w+::)*(test|rstest|test_case|test_matrix|proptest|quickcheck|wasm_bindgen_test)\b"
)
BUILT_IN = re.compile(r"(test$|(cfg|ignore|should_panic|allow|expect|deny|warn|doc|inline)\b)")
ONLY_IN_TESTS = re.compile(r"test$|all\((.*,)?\s*test\s*[,)]", re.S)
_BRACKETED = re.compile(r'#\[\s*((?:"[^"]*"|[^\]])*)')
_CUSTOM_TEST = re.compile(r"(\w+::)*\w+_test\b")


def attributes_in(source: str) -> list[str]:
    return [text.strip() for text in _BRACKETED.findall(source)]


def may_mark_test(attribute: str) -> bool:
    """Also true of a project's own macro, such as `db_test`, which may or may not write one."""
    return bool(TEST_ATTRIBUTE.match(attribute) or _CUSTOM_TEST.match(attribute))


def _arguments(attribute: str) -> list[str]:
    """Those of `name(a, b(c, d))`, split at the outer commas."""
    arguments, depth = [""], 0
    for piece in re.findall(r'"[^"]*"|[(),]|[^"(),]+', attribute.partition("(")[2][:-1]):
        depth += (piece == "(") - (piece == ")")
        if piece == "," and depth == 0:
            arguments.append("")
        else:
            arguments[-1] += piece
    return [argument.strip() for argument in arguments]


def conditions_of(attributes: list[str]) -> tuple[str, ...]:
    return tuple(_arguments(each)[0] for each in attributes if re.match(r"cfg\s*\(", each))


def applied(attributes: list[str]) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each attribute, with the condition of the `cfg_attr` that holds it."""
    for attribute in attributes:
        if attribute.startswith("cfg_attr"):
            condition, *inner = _arguments(attribute)
            yield from ((each, (condition,)) for each in inner)
        else:
            yield attribute, ()


def module_paths(attributes: list[str]) -> list[tuple[str, tuple[str, ...]]]:
    found = ((re.match(r'path\s*=\s*r?#*"(.*)"', text), when) for text, when in applied(attributes))
    return [(match[1], when) for match, when in found if match]
