from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, strategies as st

from workbench.index.parsing.extract import extract, find_uses
from workbench.languages.reading.source_text import SourceText
from workbench.languages.table import language_named, language_of

PYTHON = language_named("python")
DEPTH = 3000


def test_names_lines_and_columns_count_characters():
    facts = extract(PYTHON, "# →→→ é\ndef é(): '→'; 模块.naïve()\n".encode())
    assert [(d.name, d.line, d.column) for d in facts.module.definitions] == [("é", 2, 5)]
    assert [(c.qualifier, c.name, c.column, c.caller) for c in facts.calls] == [
        ("模块", "naïve", 18, "é")
    ]


def test_a_generic_class_is_called_but_a_table_is_not():
    facts = extract(PYTHON, b"Box[int](); a.Box[int, str](1); handlers[k](); TABLE[k](); x.[k]()")
    assert [call.name for call in facts.calls] == ["Box", "Box"]


def test_latin_1_yields_what_can_be_read():
    facts = extract(PYTHON, "# café\ndef f(): g('é', h())\n".encode("latin-1"))
    assert [(c.name, c.column, c.caller) for c in facts.calls] == [("g", 10, "f"), ("h", 17, "f")]


def test_definitions_after_a_syntax_error_are_found():
    facts = extract(PYTHON, b"def good(): pass\nx = = 1\ndef later(): good()\n")
    assert {"good", "later"} <= {d.name for d in facts.module.definitions}
    assert [call.caller for call in facts.calls] == ["later"]


@given(st.lists(st.sampled_from(["a", "é", "→", "🙂", "x" * 509]), max_size=40).map("".join))
def test_a_column_far_into_a_line(before):
    source = f"é\n{before}name".encode()
    width = len(before.encode())
    assert SourceText(source).column(3 + width, width) == len(before) + 1


@pytest.mark.parametrize(
    ("language", "source"),
    [
        ("python", "f(" * DEPTH + ")" * DEPTH),
        ("python", "a" + ".f()" * DEPTH),
        ("javascript", "function g() { f();" * DEPTH + "}" * DEPTH),
        ("typescript", "f(() => " * DEPTH + "1" + ")" * DEPTH),
        ("rust", "fn g() { m!(" + "f(" * DEPTH + ")" * DEPTH + "); }"),
        ("rust", "fn g() {" + "{ f();" * DEPTH + "}" * DEPTH + "}"),
        ("go", "package p\nvar v = " + "f(" * DEPTH + ")" * DEPTH),
        ("c", "void g() {" + "if (f()) {" * DEPTH + "}" * DEPTH + "}"),
        ("javascript", "var s='é';" + "f();" * DEPTH),
    ],
    ids=lambda value: value[:16],
)
def test_deep_nesting_and_long_lines_lose_no_call(language, source):
    language, source = language_named(language), source.encode()
    assert sum(call.name == "f" for call in extract(language, source).calls) == DEPTH
    assert len(find_uses(language, source, "f")) == DEPTH


def test_nesting_beyond_what_a_query_can_count():
    assert len(extract(PYTHON, b"f(" * 40_000 + b")" * 40_000).calls) == 40_000


def test_threads_do_not_disturb_each_other():
    def names(number):
        return {call.name for call in extract(PYTHON, f"f{number}()\n".encode() * 200).calls}

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(names, range(20))) == [{f"f{number}"} for number in range(20)]


@pytest.mark.parametrize(
    ("path", "name"),
    [("a/b.d.ts", "typescript"), ("b.H", "cpp"), ("a.py/README", None), ("py", None)],
)
def test_language_of(path, name):
    assert language_of(path) == language_named(name or "")
