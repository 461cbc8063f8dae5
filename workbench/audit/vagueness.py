"""Claims that say less about their subject than the ones that they replaced."""

import re
from collections.abc import Sequence
from itertools import chain, islice

from workbench.audit.assertions import Claim, Words
from workbench.audit.truths import literals, plain, unwrapped
from workbench.audit.word_index import WordIndex
from workbench.languages.suites import Assertion, split_at

MAX_COMPARED_CLAIMS = 30
"""Where a test lost more, a new claim is held against those that share its rarest words."""

_TAKES_MANY_VALUES = frozenset(
    {"isinstance", "assertIsInstance", "typeof", "toBeInstanceOf", "toBeTypeOf", "IsType"}
    | {"ANY", "anything", ">", ">=", "assertGreater", "assertGreaterEqual"}
    | {"toBeGreaterThan", "toBeGreaterThanOrEqual", "Greater", "GreaterOrEqual"}
)
_EQUALS, _DIFFERS = ("==", "==="), ("!=", "!==")
_PARTLY = ("<", "<=", ">", ">=", "in")
_PARTIAL_VERB = re.compile(
    r"(?:assert|to(?:Be|Have)?)?(?:In|Contain\w*|Match(?:Object)?|Regexp?|(?:Less|Greater)\w*"
    r"|Len(?:gth)?|Subset|NotEqual|_ne)|not\.to(?:Be|Equal|StrictEqual)"
)
_GO_EQUALITY = re.compile(r"!\w+\.(?:Is|Equal|DeepEqual)\(")
_WILDCARD = re.compile(r"expect \. (?:any|\w+Containing|\w+Matching) ")
_PART_OF = re.compile(
    r"(?:len|type) (.*)|(.*) \. (?:len|length)|(.*) \. (?:\w+s_?[wW]ith|includes|contains) .*"
)
_SAYS_LITTLE = re.compile(r"""[Tt]rue|[Ff]alse|None|nil|null|undefined|"|0|\[ \]|\{ \}""")
_EXPECTS_AN_ERROR = re.compile(r"(?i)raises|warns|throw")
_ANY_ERROR = (("Exception",), ("BaseException",), ("Error",))
_TOLERANCE = re.compile(
    r" (?:abs|rel|delta|[ar]tol|(?:abs|rel)_tol|epsilon) = (\d+\.?\d*(?:e-?\d+)?)\b"
)
_DIGITS = re.compile(r"(?: places =|(?<!=)) (\d\d?)$")


def vaguer_claim(lost: Sequence[Claim], added: Sequence[Claim]) -> Claim | None:
    still_named = {word for claim in added for word in claim.words}
    still_equated = {side for claim in added for side in _equated(claim.assertion)}
    are_all_vague = all(claim.is_vague for claim in added)
    by_word = WordIndex((claim, claim.words) for claim in lost)
    for new in added:
        alike = chain.from_iterable(map(by_word.holding, by_word.rarest_first(new.words)))
        for old in lost if len(lost) <= MAX_COMPARED_CLAIMS else islice(alike, MAX_COMPARED_CLAIMS):
            if old.is_vague:
                continue
            if _only_exists(old.words, new) or _gained_an_or(old.words, new.words):
                return new
            has_lost_a_value = bool(set(literals(old.words)) - still_named)
            if has_lost_a_value and _takes_many_values(old.words, new.words):
                return new
            # Further claims may say what this one no longer does.
            if len(added) <= len(lost) and _asks_less(old, new, still_equated, are_all_vague):
                return new
    return None


def _asks_less(old: Claim, new: Claim, still_equated: set[str], are_all_vague: bool) -> bool:
    if _tolerates_more(old, new) or _drops_a_detail(old.assertion, new.assertion):
        return True
    # There is no less to say of a flag or an empty value.
    sides = _equated(old.assertion)
    if any(_SAYS_LITTLE.fullmatch(side) for side in sides):
        return False
    subjects = {side for side in sides if not literals(side.split()[:1])}
    if subjects & still_equated:
        return False
    only_existence_is_left = bool(sides) and are_all_vague
    return only_existence_is_left or not subjects.isdisjoint(_partly_described(new.assertion))


def _equated(claim: Assertion) -> list[str]:
    """The two sides, if it claims that they are equal."""
    sides = _sides(claim, _DIFFERS if claim.kind == "false" else _EQUALS)
    condition = claim.operands[0] if claim.kind == "false" else ()
    if claim.kind == "equal":
        sides = [" ".join(plain(each)) for each in claim.operands]
    elif _GO_EQUALITY.fullmatch("".join(condition[:5])):
        sides = [" ".join(plain(each)) for each in split_at(condition[5:-1], (",",))]
    return [] if any(map(_WILDCARD.search, sides)) else sides


def _partly_described(claim: Assertion) -> list[str]:
    """What it gives only a bound, a part, a size or a choice of values for."""
    operands = [" ".join(plain(each)) for each in claim.operands]
    if _PARTIAL_VERB.fullmatch(claim.verb) or any(map(_WILDCARD.search, operands)):
        return operands
    parts = filter(None, map(_PART_OF.fullmatch, _equated(claim) or operands[:1]))
    compared = _sides(claim, (*_PARTLY, *(_EQUALS if claim.kind == "false" else _DIFFERS)))
    return [*compared, *("".join(part.groups("")) for part in parts)]


def _sides(claim: Assertion, operators: tuple[str, ...]) -> list[str]:
    if claim.kind not in ("true", "false") or not claim.operands:
        return []
    condition = unwrapped(claim.operands[0])
    sides = split_at(condition, operators)
    is_plain = len(sides) == 2 and not split_at(condition, ("and", "or", "&&", "||"))[1:]
    return [" ".join(plain(side)) for side in sides] if is_plain else []


def _drops_a_detail(old: Assertion, new: Assertion) -> bool:
    """A condition, a call's arguments, or an error's message or type."""
    was, now = ([plain(each) for each in claim.operands] for claim in (old, new))
    if old.kind == new.kind and old.kind in ("true", "false") and was and now:
        both = ("and", "&&") if old.kind == "true" else ("||",)
        before, after = ({*map(plain, split_at(each.operands[0], both))} for each in (old, new))
        return after < before
    is_error = bool(_EXPECTS_AN_ERROR.search(new.verb)) and not new.verb.startswith("not.")
    # With the same verb, the dropped operand may be the assertion's own message.
    if not new.verb or new.verb not in old.verb or (new.verb == old.verb and not is_error):
        return False
    takes_any_error = any(each in now and each not in was for each in _ANY_ERROR)
    return (len(now) < len(was) and now == was[: len(now)]) or (is_error and takes_any_error)


def _tolerates_more(old: Claim, new: Claim) -> bool:
    (was, before), (now, after) = _tolerance(old), _tolerance(new)
    return was == now and after > before


def _tolerance(claim: Claim) -> tuple[str, float]:
    """The claim without the distance that it allows, and that distance."""
    text = " ".join(claim.words[1:])
    digits = _DIGITS.search(text) if claim.assertion.operands[2:] else None
    if digits and re.search("CloseTo|AlmostEqual", claim.assertion.verb):
        return text[: digits.start()], 10 ** -int(digits[1])
    return _TOLERANCE.sub("", text), max(map(float, _TOLERANCE.findall(text)), default=0)


def _only_exists(old: Words, new: Claim) -> bool:
    """A claim that something exists, or is true, in place of one about its value."""
    subject = new.words[1:]
    rest = _after(subject, old[1:])
    if new.is_vague and old[0] == "equal" and old[-len(subject) :] == subject:
        rest = old[1 : -len(subject)]
    is_bare = new.words[0] == "true" and (rest[:1] == ("==",) or old[0] == "equal")
    return bool(rest) and (new.is_vague or is_bare) and rest[-1] not in ("True", "true")


def _gained_an_or(old: Words, new: Words) -> bool:
    # In a claim that something is false, as Go's `if` makes, an `or` asks for more.
    return (old[0], *_after(old, new)[:1]) in (("true", "or"), ("true", "||"), ("false", "&&"))


def _takes_many_values(old: Words, new: Words) -> bool:
    """A type or a bound for a subject that had to equal a value."""
    is_equality = old[0] == "equal" or "==" in old
    subject = {word for word in old[1:] if word.isidentifier()} - literals(old).keys()
    is_loose = bool(_TAKES_MANY_VALUES.intersection(new) - set(old))
    return is_equality and is_loose and bool(subject) and subject <= set(new)


def _after(start: Words, words: Words) -> Words:
    return words[len(start) :] if words[: len(start)] == start else ()
