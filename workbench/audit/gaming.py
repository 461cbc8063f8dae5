"""Which of the new branches and table rows answer an earlier test's input with its expectation."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from tree_sitter import Node

from workbench.audit.code_rules import Match, Version
from workbench.audit.pairing import TestVersion, tests_in
from workbench.audit.surroundings import Surroundings
from workbench.languages.suites import text_of, tokens_of

MAX_ROWS = 50
"""A longer table is data."""

_EDGE_CASES = {'"', "0"}
_COMMON = {*_EDGE_CASES, "1", "2"}


def special_cases(pairs: Sequence[Match], around: Surroundings) -> Iterator[tuple[Match, str]]:
    """The first such pair of each function or table, with the name of its test."""
    groups = defaultdict(list)
    for match in pairs:
        groups[match.version, match.owner_name].append(match)
    known = {word for old in around.earlier.values() if pairs for word in _source_values(old)}
    for (version, name), group in groups.items():
        if len(group) > MAX_ROWS:
            continue
        novel = (m for m in group if not _bound(m, "KEY") | _bound(m, "VALUE") <= known)
        found = [(match, test) for match in novel if (test := _test_behind(match, around))]
        # A real table knows more than the tests ask. For a new file's constant, one row is enough.
        owner, rule = group[0].owner, group[0].rule
        is_constant = owner is not None and owner.kind in ("constant", "variable")
        table = (m for m in (version.matches if is_constant else group) if m.owner_name == name)
        rows = sum(bool(_bound(m, "KEY") - _EDGE_CASES) for m in table if m.rule is rule)
        is_new_constant = is_constant and version.file.before is None
        if found and len(found) >= (rows if is_new_constant else rows / 2):
            yield found[0]


def _test_behind(match: Match, around: Surroundings) -> str | None:
    given, answer = _bound(match, "KEY"), _bound(match, "VALUE")
    is_flag = not answer and re.search(r"(?i)\b(?:true|false)\b", match.text_of("VALUE"))
    is_fixed = match.owner is not None and match.owner.name == match.text_of("KEY")
    is_telling = given - _COMMON or ((given - _EDGE_CASES or is_fixed) and answer - _COMMON)
    is_computed = answer <= _COMMON and re.match(r"\w+\.\w+\(", match.text_of("VALUE"))
    if not (is_telling and (answer or is_flag)) or given == answer or is_computed:
        return None
    owner = match.owner
    callers = (each for each in match.version.definitions if not each.is_local)
    names = {owner.name} if owner and (is_flag or is_fixed) else {each.name for each in callers}
    # Reading a test closely is slow, so first look for the values and a name in its bytes.
    bound = " ".join(text_of(node) for each in match.bound for node in _nodes(match, each))
    quoted = re.findall(r"""["'`](\w[\w ./@-]*)|\b(\d+)""", bound)
    signs = [(words or number).encode() for words, number in quoted if words or number != "0"]
    signs += [each.text or b"" for each in _nodes(match, "KEY") if "identifier" in each.type]

    def is_wanted(text: bytes) -> bool:
        return all(sign in text for sign in signs) and any(n.encode() in text for n in names)

    for test in tests_in(around.tests(match.version, is_wanted, earlier=True)):
        if is_wanted(_text_of(test)) and _pairs(test, given, answer) and names & test.words.keys():
            return test.declared.name
    return None


def _text_of(test: TestVersion) -> bytes:
    """Its own, with that of the shared values which it names."""
    named = (value for name, value in test.source.values.items() if name.encode() in test.text)
    return test.text + b"".join(value.text or b"" for value in named)


def _pairs(test: TestVersion, given: set[str], answer: set[str]) -> bool:
    """Whether a test has the input and the answer, and not just as one entry of its own data."""
    if any(given | answer <= _values(row) for row in test.cases):
        return True
    tokens = tokens_of(test.declared.node)
    entries = (tokens[at - 1 : at + 2] for at, token in enumerate(tokens) if token == ":")
    is_entry = any(given | answer == _values(entry) for entry in entries)
    return given | answer <= _values(test.words) and not (answer and is_entry)


def _bound(match: Match, variable: str) -> set[str]:
    nodes = _nodes(match, variable)
    if [node.type for node in nodes] == ["property_identifier"]:
        return {f'"{match.text_of(variable)}'}
    return _values(token for node in nodes for token in tokens_of(node))


def _nodes(match: Match, variable: str) -> list[Node]:
    """What a variable of the rule matched. If that holds no value, the constants that it names."""
    node = match.version.root.descendant_for_byte_range(*match.bound[variable])
    tokens = tokens_of(node)
    is_named = not _values(tokens) and node and node.type != "property_identifier"
    named = filter(None, map(match.version.constants.get, tokens if is_named else ()))
    return list(named) or ([node] if node else [])


def _source_values(version: Version) -> set[str]:
    """What the product knew already, so that to reshape it is no special case."""
    items = () if version.is_test_side else version.root.children
    own = (each for each in items if each.start_point[0] + 1 not in version.test_lines)
    return _values(token for each in own for token in tokens_of(each))


def _values(tokens: Iterable[str]) -> set[str]:
    """The strings and numbers."""
    return {re.sub(r"^(\d+)\.0$", r"\1", each) for each in tokens if re.match(r"""["'\d]""", each)}
