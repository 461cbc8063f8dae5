"""Running a language's query. docs/languages.md explains the capture names."""

from collections import defaultdict
from collections.abc import Iterator

from tree_sitter import Node, Query, QueryCursor, Tree

Match = dict[str, list[Node]]

# Each pattern has one capture that gives its role, and any of these.
_PARTS = frozenset({"name", "owner", "value", "after", "last", "ignored"})


# A query counts depth in 16 bits, and past that it drops matches without a word.
MAX_QUERY_DEPTH = 10_000


def _strata(root: Node) -> Iterator[Node]:
    """The root, and each node whose depth is a multiple of MAX_QUERY_DEPTH."""
    pending = [(root, 0)]
    while pending:
        node, depth = pending.pop()
        if depth == 0:
            yield node
        if depth + node.descendant_count > MAX_QUERY_DEPTH:
            below = (depth + 1) % MAX_QUERY_DEPTH
            least = MAX_QUERY_DEPTH - depth - 1
            pending += [(child, below) for child in node.children if child.descendant_count > least]


class Captures:
    """Most patterns have one capture. Keeping only its node saves two objects a match."""

    def __init__(self, query: Query, trees: list[Tree]) -> None:
        by_pattern: list[list[Match]] = [[] for _ in range(query.pattern_count)]
        cursor = QueryCursor(query)
        cursor.set_max_start_depth(MAX_QUERY_DEPTH - 1)
        for root in (root for tree in trees for root in _strata(tree.root_node)):
            for pattern, match in cursor.matches(root):
                by_pattern[pattern].append(match)
        self._groups: defaultdict[str, list[tuple[str, list[Match]]]] = defaultdict(list)
        self._nodes: defaultdict[str, list[Node]] = defaultdict(list)
        for matches in by_pattern:
            if matches:
                (role,) = matches[0].keys() - _PARTS
                if len(matches[0]) == 1:
                    self._nodes[role] += [match[role][0] for match in matches]
                else:
                    self._groups[role.partition(".")[0]].append((role, matches))

    def groups(self, prefix: str) -> list[tuple[str, list[Match]]]:
        """The role and matches of each pattern with parts whose role is `prefix` or below it."""
        return self._groups.get(prefix, [])

    def matches(self, role: str) -> Iterator[Match]:
        """The matches of the patterns with parts."""
        for found, matches in self.groups(role.partition(".")[0]):
            if found == role:
                yield from matches

    def plain(self, role: str) -> list[Node]:
        """The captures of the patterns without parts."""
        return self._nodes.get(role, [])

    def nodes(self, role: str) -> list[Node]:
        return self.plain(role) + [match[role][0] for match in self.matches(role)]
