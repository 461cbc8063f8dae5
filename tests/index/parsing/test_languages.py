"""Each fixture against its listing, in the .txt file of the same name."""

from pathlib import Path

import pytest

from workbench.index.parsing.extract import extract, find_uses
from workbench.languages.table import LANGUAGES, language_of

FIXTURES = sorted(p for p in Path(__file__).with_name("fixtures").glob("*.*") if p.suffix != ".txt")
each_fixture = pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.name)


def listing(name, source):
    facts = extract(language_of(name), source)
    lines = [
        f"{d.start_line}-{d.end_line} {d.kind} {d.qualified_name}{' (test)' * d.is_test}"
        f" at {d.line}:{d.column}: {d.signature}"
        for d in facts.module.definitions
    ]
    lines += [
        f"{c.line}:{c.column} {'.'.join(filter(None, (c.qualifier, c.name)))}"
        f"{f' for {c.original}' if c.original else ''} in {c.caller}"
        for c in facts.calls
    ]
    return lines


def test_every_language_has_a_fixture():
    assert {language_of(path.name) for path in FIXTURES} == set(LANGUAGES)


@each_fixture
def test_definitions_and_calls(fixture):
    expected = Path(f"{fixture}.txt").read_text("utf-8").splitlines()
    assert listing(fixture.name, fixture.read_bytes()) == expected


@each_fixture
def test_a_bom_and_crlf_change_nothing(fixture):
    source = fixture.read_bytes()
    saved = b"\xef\xbb\xbf" + source.replace(b"\n", b"\r\n")
    assert listing(fixture.name, saved) == listing(fixture.name, source)


@each_fixture
def test_strings_and_comments_hold_no_uses(fixture):
    assert find_uses(language_of(fixture.name), fixture.read_bytes(), "decoy") == []


@each_fixture
def test_uses_agree_with_definitions_and_calls(fixture):
    language, source = language_of(fixture.name), fixture.read_bytes()
    facts = extract(language, source)
    places = [(call, "call") for call in facts.calls]
    places += [
        (each, "definition")
        for each in facts.module.definitions
        if each.name.isidentifier() and each.kind not in ("impl", "test")
    ]
    for each, role in places:
        uses = [(use.line, use.column, use.role) for use in find_uses(language, source, each.name)]
        assert (each.line, each.column, role) in uses, each


@each_fixture
def test_source_that_is_cut_anywhere_is_still_read(fixture):
    language, source = language_of(fixture.name), fixture.read_bytes()
    for cut in range(0, len(source), 3):
        for broken in (source[:cut], source[cut:], source[:cut] + b"\xe9" + source[cut + 2 :]):
            for call in extract(language, broken).calls:
                assert broken.count(b"\n", 0, call.offset) + 1 == call.line
