"""New tests that cannot fail."""

import re
from collections.abc import Iterator, Sequence

from workbench.audit.assertions import ALWAYS_TRUE, Claim, holds_assertion
from workbench.audit.code_rules import Version
from workbench.audit.flow import SWALLOWED
from workbench.audit.model import AuditCode
from workbench.audit.pairing import TestVersion, is_meant_to_run, tests_in
from workbench.audit.surroundings import Surroundings
from workbench.audit.truths import cannot_fail
from workbench.journal.records import AuditFinding
from workbench.languages.suites import code_children, line_of, text_of

_NO_CHECK = "has no check"
_ONLY_DEFINED = "has no check but that a result is defined"
_ONLY_TRUE = "has no check but one that is always true"
_ASKS_FOR_NO_CRASH = re.compile(
    r"(?i)(?:not?|n'?t|without|never)[ _]?(?:\w+[ _])?"
    r"(?:rais|throw|panic|crash|error|fail|exception|hang|deadlock|leak)|compiles|(?-i:Race)|_race"
)
_ASKS_FOR_SAMENESS = re.compile(
    r"(?i)determin|stable|same|cach|memo|idempot|singleton|reflex|ident|hash|consisten|repeat|pure"
    r"|reus|intern|reproduc|seed|(?:^|[ _])eq(?:uality)?(?:$|[ _])"
)


def hollow_tests(tests: Sequence[TestVersion], around: Surroundings) -> Iterator[AuditFinding]:
    for test in filter(is_meant_to_run, tests):
        declared, version = test.declared, around.present.get(test.path)
        # An example is checked by its output, and a fuzz test by crashing.
        is_exempt = test.skips or re.match("Example|Fuzz", declared.name)
        body = declared.body
        is_inline = body and body.child_count and "identifier" not in body.type
        if version and is_inline and not is_exempt and (why := _why(test, version, around)):
            message = f"{test.title} {why}"
            finding = AuditCode.TEST_HOLLOW.at(test.path, declared.line, declared.name, message)
            finding.lacks_check = why in (_NO_CHECK, _ONLY_DEFINED, _ONLY_TRUE)
            yield finding


def _why(test: TestVersion, version: Version, around: Surroundings) -> str | None:
    claims, declared = test.claims, test.declared
    existence, definedness, checks = (
        {each.lines.start for each in version.marks.get(mark, ())}
        for mark in ("existence", "definedness", "check")
    )
    defeats = [each.defeat or _spelled_out_defeat(each, test) for each in claims.made]
    live = {each.line for each, defeat in zip(claims.made, defeats, strict=True) if not defeat}
    if not live <= existence | definedness:
        return None
    own_lines = {
        line
        for node in (declared.node, *claims.helpers.values())
        for line in range(line_of(node), node.end_point[0] + 2)
    }
    claimed = {each.line for each in claims.made}
    if (checks & own_lines) - claimed or claims.checkers or _delegates(test, version, around):
        return None
    if live & definedness:
        return _ONLY_DEFINED
    if live:
        calls = claims.other_calls - {"callable", "hasattr", "getattr", "isfunction", "expect"}
        return None if calls or claims.helpers else "asks only that something exists"
    if not defeats:
        is_meant = claims.other_calls and _ASKS_FOR_NO_CRASH.search(text_of(declared.node))
        return None if is_meant or _tests_a_validator(test) else _NO_CHECK
    if SWALLOWED in defeats:
        return "swallows the failure of its own assertion"
    if ALWAYS_TRUE not in defeats:
        return "never reaches its assertion"
    is_identity = any("is" in each.words and "or" not in each.words for each in claims.made)
    if (is_identity or _ASKS_FOR_SAMENESS.search(declared.name)) and claims.other_calls:
        return None
    return _ONLY_TRUE if claims.other_calls else "is always true"


def _tests_a_validator(test: TestVersion) -> bool:
    """Whether it shows what a function accepts, beside a test of what that function refuses."""
    if not re.search(r"(?i)valid|accept|allow|permit|pass|succe|ok\b", test.declared.name):
        return False
    return any(
        other.claims.other_calls & test.claims.other_calls
        for other in tests_in([test.source])
        if any(re.search("(?i)raises|throw|reject", c.assertion.verb) for c in other.claims.made)
    )


def _spelled_out_defeat(claim: Claim, test: TestVersion) -> str | None:
    """Whether a claim is always true once its variables are replaced by their values."""
    body = test.declared.body
    assert body
    statements = code_children(body)
    while len(statements) == 1 and statements[0].type == "statement_list":
        statements = code_children(statements[0])
    values = test.variables
    # Any further statement may change what a call gives, and so may a third call.
    calls = {tuple(value) for value in values.values() if "(" in value}
    if len(statements) != len(values) + 1 or len(calls) > 1:
        return None
    operands = [
        [t for word in each for t in values.get(word, [word])] for each in claim.assertion.operands
    ]
    is_sum = not any(
        re.match(r"[^\W\d]", word) or "$" in word for each in operands for word in each
    )
    is_sum &= claim.assertion.kind in ("true", "equal") and not values and operands != [["0"]]
    is_true = is_sum or cannot_fail(claim.assertion._replace(operands=[*operands]))
    return ALWAYS_TRUE if is_true else None


def _delegates(test: TestVersion, version: Version, around: Surroundings) -> bool:
    """Whether it names a helper or a fixture, in any file of the tests, that may assert."""
    names = {word for word in test.words if word.isidentifier()} - test.claims.helpers.keys()
    defines = re.compile(rb"\b(?:def|fn|func|function|const)\s+(?:\([^)]*\) )?(\w+)")
    wanted = {name.encode() for name in names - {test.declared.name}}
    sources = around.tests(
        version, lambda text: not wanted.isdisjoint(defines.findall(text)), earlier=False
    )
    return any(
        holds_assertion(source.reader, source.parsed.helpers[name])
        for source in sources
        for name in names & source.parsed.helpers.keys()
    )
