import pytest


def warnings(response):
    assert response.ok
    return [(d.line, d.column) for d in response.diagnostics if d.code == "SYNTAX_ERROR"]


@pytest.mark.parametrize(
    ("name", "source", "line"),
    [
        ("a.py", "x = 1\ndef f(:\n    pass\n", 2),
        ("a.py", "def f():\nreturn 1\n", 2),
        ("a.py", "x = 1\nprint(f'{x}'\n", 2),
        ("a.py", "\ufeff# é\r\nx = = 1\r\n", 2),
        ("a.ts", "const a = 1;\nconst b = ;\n", 2),
        ("a.tsx", "let a = 1;\nfunction f( { return <a/>; }\n", 2),
        ("a.tsx", "let a = <p>Q&A</p>;\nlet b = c & ;\n", 2),
        ("a.ts", "let a = q<A[]>`a`;\nlet b = ;\n", 2),
        ("a.js", "let a = 1;\nlet b = (1;\n", 2),
        ("a.rs", "fn a() {}\nfn b() { let x = ; }\n", 2),
        ("a.go", "package a\nfunc f( {\n}\n", 2),
        ("a.java", "class A {\n int x = ;\n}\n", 2),
        ("a.c", "int a;\nint f() { return (1; }\n", 2),
    ],
)
def test_an_error_is_a_warning_with_its_place(turns, name, source, line):
    response = turns.edit(name, source)
    assert warnings(response)[0][0] == line
    assert f"{name}:{line}:" in response.data.feedback


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.py", "type A[T = int] = list[T]\nclass B[T = int]: ...\n"),
        ("a.py", 'x = f"{d["a"]}"\ny = t"{x}"\n'),
        ("a.py", "try:\n    pass\nexcept A, B:\n    pass\n"),
        ("a.py", "def f():\n    (bar.\nbaz)\n    return '\\d'\n"),
        ("a.py", "# coding: latin-1\nx = 'é'\n".encode("latin-1")),
        ("a.ts", "export type * from './a';\nimport defer * as b from 'b';\n"),
        ("a.ts", "interface A<in out T> { x: T }\nlet a: import('a').B<string>[];\n"),
        ("a.tsx", '\ufeffconst a = <a href="?a=1&b=2">R & D</a>;\r\n'),
        (
            "a.h",
            'API int EXPORT f(void) NOTHROW;\n#ifdef X\nextern "C" {\n#endif\n#ifdef X\n}\n#endif',
        ),
        ("a.ts", "interface F {\n  <A>(a: A): A\n  <A, B>(a: A): B\n}\n"),
        ("a.d.ts", "export default function (): [symbol: string];\n"),
        ("a.tsx", 'let a = <a\n  href="/?a=1&b=2"\n>\n  Q&A, terms &\n  more\n</a>;\n'),
        ("a.jsx", "let a = <p>\n  Q&A\n</p>;\n"),
        ("a.ts", "const A = styled(B)<{\n  on: () => C<D>;\n}>`\n  top: 0;\n`;\nq<A[]>`<b>`;\n"),
        ("a.ts", "const a = await load<\n  typeof import('a')\n>();\n"),
        ("a.js", "// @flow\nfunction f(a: string): number {}\n"),
        ("a.py", "class A[\n    T = int,\n]: ...\n"),
        ("a.py", "x = [*a for a in b]\ny = {**a for a in b}\n"),
        ("a.py", 'x = (\n    t"a"\n    t"{b}"\n)\n'),
        ("a.ts", "type A = { [K in keyof readonly any[]]?: boolean };\n"),
        ("a.go", "package a\nvar p = new(1 + 2)\n"),
        ("a.rb", 'def a = puts "Hi"\n'),
        ("a.php", '<?php\n$a = clone($b, ["c" => 1]);\n(void) f();\n'),
        ("a.kt", 'val a = $$"a ${ ("\n'),
        ("a.cpp", '#pragma mark :)\nauto s = u8R"x(a ( " )x";\nAPI int X f() Y;\n'),
        ("a.txt", "def f(:"),
        pytest.param(
            "a.rs",
            'unsafe extern "C" {\n    pub safe fn abs(x: i32) -> i32;\n}\n',
            marks=pytest.mark.needs("rustfmt"),
        ),
    ],
)
def test_valid_code_draws_no_warning(turns, name, source):
    response = turns.edit(name, source)
    assert (response.diagnostics, response.data.feedback) == ([], None)


@pytest.mark.parametrize("begun", [True, False])
def test_only_errors_that_the_turn_introduced_are_told(turns, project, begun):
    old = "const a = ;\nconst b = 1;\n"
    project.write("a.ts", old)
    project.commit()
    if begun:
        turns.begin()
    assert warnings(turns.edit("a.ts", f"// moved\n{old}")) == []
    assert [line for line, _ in warnings(turns.edit("a.ts", f"{old}const c = ;\n"))] == [3]


def test_syntax_newer_than_the_grammar_hides_no_real_error(turns):
    source = "export type * from './a';\nconst b = ;\n"
    assert [line for line, _ in warnings(turns.edit("a.ts", source))] == [2]


def test_columns_count_characters(turns):
    assert warnings(turns.edit("a.py", "s = 'éé'; x = (\n")) == [(1, 15)]
    assert warnings(turns.edit("a.ts", "let s = 'éé'; f(1;\n")) == [(1, 18)]
