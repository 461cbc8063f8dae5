"""Recall and precision of our extraction against another parser's."""

import argparse
from collections import Counter
from pathlib import Path

from workbench.index.parsing.extract import extract
from workbench.languages.table import language_of

LEAST_RECALL = 0.999
LEAST_PRECISION = 0.99


def source_files(description, suffixes):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    files = sorted(path for path in folder.rglob("*") if path.suffix in suffixes and path.is_file())
    if not files:
        parser.error(f"{folder} holds no {' or '.join(suffixes)} file")
    return files


class Score:
    """Counts (name, line) pairs, so a right name in a wrong place is wrong."""

    def __init__(self, label):
        self.label = label
        self.agreed = 0
        self.missed = []
        self.extra = []

    def add(self, path, expected, found):
        expected, found = Counter(map(tuple, expected)), Counter(found)
        self.agreed += (expected & found).total()
        self.missed += [f"{path}:{line}: {name}" for name, line in (expected - found).elements()]
        self.extra += [f"{path}:{line}: {name}" for name, line in (found - expected).elements()]

    def report(self):
        recall = self.agreed / max(1, self.agreed + len(self.missed))
        precision = self.agreed / max(1, self.agreed + len(self.extra))
        expected = self.agreed + len(self.missed)
        print(
            f"{self.label}: {expected:,} expected, recall {recall:.3%}, precision {precision:.3%}"
        )
        for word, places in (("missed", self.missed), ("extra", self.extra)):
            for place in places[:: max(1, len(places) // 10)][:10]:
                print(f"  {word} {place}")
        return recall >= LEAST_RECALL and precision >= LEAST_PRECISION


def compare(expectations, ignored_kinds=()):
    """Takes (path, definitions, calls), with None for a file that the other parser refuses.

    Gives the exit status.
    """
    definitions, calls = Score("definitions"), Score("calls")
    compared = refused = 0
    for path, expected_definitions, expected_calls in expectations:
        if expected_definitions is None:
            refused += 1
            continue
        compared += 1
        facts = extract(language_of(str(path)), Path(path).read_bytes())
        found = [(d.name, d.line) for d in facts.module.definitions if d.kind not in ignored_kinds]
        definitions.add(path, expected_definitions, found)
        calls.add(path, expected_calls, [(call.name, call.line) for call in facts.calls])
    print(f"{compared:,} files compared; the other parser refused {refused:,}")
    return 0 if all([definitions.report(), calls.report()]) else 1
