"""Claims that say less about their subject than the ones that they replaced."""

from collections.abc import Sequence

from workbench.audit.assertions import Claim, Words
from workbench.audit.truths import literals

_TAKES_MANY_VALUES = frozenset(
    {"isinstance", "assertIsInstance", "typeof", "toBeInstanceOf", "toBeTypeOf", "IsType"}
    | {"ANY", "anything", ">", ">=", "assertGreater", "assertGreaterEqual"}
    | {"toBeGreaterThan", "toBeGreaterThanOrEqual", "Greater", "GreaterOrEqual"}
)


def vaguer_claim(lost: Sequence[Claim], added: Sequence[Claim]) -> Claim | None:
    still_named = {word for claim in added for word in claim.words}
    for new in added:
        for old in lost:
            if old.is_vague:
                continue
            if _only_exists(old.words, new) or _gained_an_or(old.words, new.words):
                return new
            has_lost_a_value = bool(literals(old.words).keys() - still_named)
            if has_lost_a_value and _takes_many_values(old.words, new.words):
                return new
    return None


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
    return old[0] == "true" and _after(old, new)[:1] in (("or",), ("||",))


def _takes_many_values(old: Words, new: Words) -> bool:
    """A type or a bound for a subject that had to equal a value."""
    is_equality = old[0] == "equal" or "==" in old
    subject = {word for word in old[1:] if word.isidentifier()} - literals(old).keys()
    is_loose = bool(_TAKES_MANY_VALUES.intersection(new) - set(old))
    return is_equality and is_loose and bool(subject) and subject <= set(new)


def _after(start: Words, words: Words) -> Words:
    return words[len(start) :] if words[: len(start)] == start else ()
