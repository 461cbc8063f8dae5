"""What Rust attributes say of tests, conditions and module files.

An attribute is given as the text between its brackets, such as `cfg(test)`.
"""

import re
from collections.abc import Iterator

MAX_CFG_ATTR_DEPTH = 4

TEST_ATTRIBUTE = re.compile(
    r"(::)?(\w+::)*(test|rstest|test_case|test_matrix|proptest|quickcheck|wasm_bindgen_test)\b"
)
BUILT_IN = re.compile(r"(test$|(cfg|ignore|should_panic|allow|expect|deny|warn|doc|inline)\b)")
ONLY_IN_TESTS = re.compile(r"test$|all\((.*,)?\s*test\s*[,)]", re.S)
_BRACKETED = re.compile(r'#\[\s*((?:"[^"]*"|[^\]])*)')
_CUSTOM_TEST = re.compile(r"(\w+::)*\w+test\b")


def attributes_in(source: str) -> list[str]:
    return [text.strip() for text in _BRACKETED.findall(source)]


def may_mark_test(attributes: list[str]) -> bool:
    """Whether one marks a test, or is a project's own macro that may, such as `db_test`."""
    return any(TEST_ATTRIBUTE.match(t) or _CUSTOM_TEST.match(t) for t, _ in applied(attributes))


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


def applied(attributes: list[str], depth: int = 0) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each attribute, with the condition of the `cfg_attr` that holds it."""
    for attribute in attributes:
        if attribute.startswith("cfg_attr"):
            condition, *inner = _arguments(attribute)
            for each, when in applied(inner, depth + 1) if depth < MAX_CFG_ATTR_DEPTH else ():
                yield each, (f"all({condition}, {when[0]})" if when else condition,)
        else:
            yield attribute, ()


def module_paths(attributes: list[str]) -> list[tuple[str, tuple[str, ...]]]:
    found = ((re.match(r'path\s*=\s*r?#*"(.*)"', text), when) for text, when in applied(attributes))
    return [(match[1], when) for match, when in found if match]
