import pytest
from hypothesis import given, strategies as st

from workbench.index.parsing.extract import extract, find_uses
from workbench.languages.c.preprocessor import builds_of
from workbench.languages.table import language_named

C, CPP, CSHARP = map(language_named, ("c", "cpp", "csharp"))


def read(language, source):
    facts = extract(language, source.encode())
    definitions = [(d.qualified_name, d.line, d.end_line) for d in facts.module.definitions]
    return definitions, [(call.name, call.caller) for call in facts.calls]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_every_branch_of_a_long_chain_is_read(newline):
    chain = "".join(f"#elif V{number}\nF{number}();\n" for number in range(9))
    source = f"class A {{ void M() {{\n#if X\nFirst();\n{chain}#else\nLast();\n#endif\n}} }}\n"
    names = ["First", *(f"F{number}" for number in range(9)), "Last"]
    assert read(CSHARP, source.replace("\n", newline))[1] == [(name, "A.M") for name in names]


def test_branches_that_each_open_a_bracket_do_not_swallow_what_follows():
    source = (
        "void f() {\n#ifdef A\nif (a()) {\n#else\nif (b()) {\n#endif\n}\n}\nvoid g() { h(); }\n"
    )
    assert read(C, source) == ([("f", 1, 8), ("g", 9, 9)], [("a", "f"), ("b", "f"), ("h", "g")])


def test_two_heads_of_one_body_are_siblings():
    source = "#if A\nint f(int a) {\n#else\nint f(long a) {\n#endif\n  return g(a);\n}\n"
    assert read(C, source) == ([("f", 2, 7), ("f", 4, 7)], [("g", "f")])


def test_annotating_macros_hide_no_class_or_method():
    source = "class API Lock {\nvirtual int key() = 0;\nvoid take() HOLDS(m) { wait(); }\n};"
    definitions, calls = read(CPP, source)
    assert [name for name, _, _ in definitions] == ["Lock", "Lock::key", "Lock::take"]
    assert calls == [("HOLDS", "Lock::take"), ("wait", "Lock::take")]


def test_conditions_hold_uses_and_comments_hold_no_directive():
    source = b"#ifdef X /* \n#else */\n#if defined(X) // X\nint a = X;\n#endif\n#endif\n"
    assert [(use.line, use.column) for use in find_uses(C, source, "X")] == [
        (1, 8),
        (3, 13),
        (4, 9),
    ]


@given(st.lists(st.sampled_from(["#if A", "#elif B", "#else", "#endif", "code"]), max_size=40))
def test_some_build_holds_each_line_however_the_directives_nest(lines):
    builds = [each.split(b"\n") for each in builds_of("\n".join(lines).encode()).sources]
    for number, line in enumerate(lines):
        assert any(build[number] == b"code" for build in builds) == (line == "code")
