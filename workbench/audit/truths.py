"""Claims that hold whatever the code does."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from workbench.languages.suites import Assertion, Tokens, split_at

_LAYOUT = frozenset("(),;")
_TRUE = ("True", "true", "1")
_FALSE = ("False", "false", "0", "None", "null", "nil", "undefined")
_LITERAL = re.compile(rf"""["'\d]|(?:{"|".join((*_TRUE, *_FALSE))})$""")
_REFLEXIVE = ("==", "===", "is", ">=", "<=")
_OPPOSITES = {"not": (), "!": (), "!=": ("==",), "!==": ("===",), "is_err": ("is_ok",)}
_ALWAYS_FITS = re.compile(r"isinstance \( .* , object \)|matches ! \( .* , _ \)")
_COMPARES_OPERANDS = re.compile(
    r"(?!assert|expect|.*toHave(?!Length))|assert(?:Not|In$|Is|Less|Greater|Almost|_ne$)"
)
"""`assert_called_with(1)` and `expect("a").toHaveBeenWarned()` have a further subject."""


def plain(tokens: Iterable[str]) -> tuple[str, ...]:
    """Drop the tokens that formatters add and drop."""
    return tuple(token for token in tokens if token not in _LAYOUT)


def literals(tokens: Iterable[str]) -> Counter[str]:
    return Counter(token for token in tokens if _LITERAL.match(token))


def cannot_fail(assertion: Assertion) -> bool:
    operands = [unwrapped(each) for each in assertion.operands]
    if not operands:
        return False
    match assertion.kind:
        case "true" | "exists":
            return _is_certain(assertion.operands[0])
        case "false":
            return is_never(operands[0])
        case "equal" if operands[1:] and list(operands[1]) in (["true"], ["True"]):
            return _is_certain(operands[0])
        case "equal":
            return len(operands) == 2 and _is_same(*operands)
    if assertion.verb.endswith(("toBeGreaterThanOrEqual", "assertGreaterEqual")) and operands[1:]:
        return _is_certain([*operands[0], ">=", *operands[1]])
    return bool(_COMPARES_OPERANDS.match(assertion.verb)) and all(map(_is_constant, operands))


def _is_certain(tokens: Tokens) -> bool:
    inner = unwrapped(tokens)
    is_tuple = len(inner) < len(tokens) and len(split_at(inner, (",",))) > 1
    if is_tuple or (len(inner) == 1 and _is_constant(inner) and inner[0] not in _FALSE):
        return True
    if len(alternatives := split_at(inner, ("or", "||"))) > 1:
        return any(map(_is_certain, alternatives)) or _leave_nothing_out(alternatives)
    if len(conditions := split_at(inner, ("and", "&&"))) > 1:
        return all(map(_is_certain, conditions))
    if inner and inner[0] in ("not", "!"):
        return is_never(inner[1:])
    if _ALWAYS_FITS.fullmatch(" ".join(inner)) and not split_at(inner, (*_REFLEXIVE, "!="))[1:]:
        return True
    return _compares_size_with_zero(inner, ">=") or _compares_with_itself(inner, _REFLEXIVE)


def _leave_nothing_out(alternatives: Sequence[Tokens]) -> bool:
    """Whether one is the opposite of another."""
    sides = {plain(each) for each in alternatives}
    turns = ((side, at) for side in sides for at, token in enumerate(side) if token in _OPPOSITES)
    return any((*side[:at], *_OPPOSITES[side[at]], *side[at + 1 :]) in sides for side, at in turns)


def is_never(tokens: Tokens) -> bool:
    inner = unwrapped(tokens)
    if len(split_at(inner, ("or", "||"))) > 1:
        return False
    if len(conditions := split_at(inner, ("and", "&&"))) > 1:
        return any(map(is_never, conditions))
    is_false = (len(inner) == 1 and inner[0] in _FALSE) or _compares_size_with_zero(inner, "<")
    return is_false or _compares_with_itself(inner, ("!=", "!=="))


def _compares_with_itself(tokens: Tokens, operators: tuple[str, ...]) -> bool:
    sides = split_at(tokens, operators)
    return len(sides) == 2 and _is_same(*sides)


def _is_same(one: Tokens, other: Tokens) -> bool:
    """Whether two expressions differ only in layout. Brackets count: `f(C())` is not `f(C)`."""
    return plain(one) == plain(other) and unwrapped(one).count("(") == unwrapped(other).count("(")


def _is_constant(tokens: Tokens) -> bool:
    return bool(tokens) and all(_LITERAL.match(token) for token in tokens)


def unwrapped(tokens: Tokens) -> Tokens:
    """Drop the brackets around the whole."""
    while len(tokens) > 1 and tokens[0] == "(" and _closes_last(tokens):
        tokens = tokens[1:-1]
    return tokens


def _closes_last(tokens: Tokens) -> bool:
    depth = 0
    for position, token in enumerate(tokens):
        depth += (token == "(") - (token == ")")
        if depth == 0:
            return position == len(tokens) - 1
    return False


def _compares_size_with_zero(tokens: Tokens, operator: str) -> bool:
    *size, bound = split_at(tokens, (operator,))
    if len(size) != 1 or list(bound) != ["0"]:
        return False
    words = plain(size[0])
    is_len_call = words[:1] == ("len",) and _closes_last(size[0][1:])
    return is_len_call or words[-2:] in ((".", "len"), (".", "length"))
