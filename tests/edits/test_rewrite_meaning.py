import ast
import random

import pytest

from tests.support import codes

DOUBLE, ADD, SAME = ("double($A)", "$A * 2"), ("add($A, $B)", "$A + $B"), ("same($A)", "$A")
FILES = {
    "a.py": "x = %s\n",
    "a.js": "x = %s;\n",
    "a.ts": "\ufeffconst é = %s\r\n",
    "a.go": "package a\nvar x = %s\n",
    "a.rs": "fn f() { let x = %s; }\n",
    "A.java": "class A { int x = %s; }\n",
    "a.c": "int f() { return %s; }\n",
    "a.cpp": "int f() { return %s; }\n",
    "A.cs": "class A { int x = %s; }\n",
    "a.rb": "x = %s\n",
    "a.php": "<?php $x = %s;\n",
    "a.kt": "val x = %s\n",
    "a.lua": "x = %s\n",
    "a.ex": "x = %s\n",
    "a.html": "<p>it's</p><script>x = %s</script>\n",
}


@pytest.fixture
def rewritten(project, workbench):
    def call(name, source, pattern, replacement):
        path = project.write(name, source)
        given = {"pattern": pattern, "replacement": replacement, "apply": True}
        response = workbench.call("rewrite", given)
        told = [code for code in codes(response) if code != "SYNTAX_NOT_CHECKED"]
        return path.read_bytes().decode(), told

    return call


@pytest.mark.parametrize("name", FILES)
def test_every_language_gets_the_brackets_that_it_needs(rewritten, name):
    before = "g(twice(1 + 2), 8 / twice(y), 5 + twice(1 + 2), twice(y))"
    after = "g((1 + 2) * 2, 8 / (y * 2), 5 + (1 + 2) * 2, y * 2)"
    assert rewritten(name, FILES[name] % before, "twice($A)", "$A * 2") == (FILES[name] % after, [])


@pytest.mark.parametrize(
    ("name", "rule", "before", "after"),
    [
        ("a.py", ADD, "10 - add(1, 2)", "10 - (1 + 2)"),
        ("a.py", ADD, "3 * add(a + b, c * d)", "3 * (a + b + c * d)"),
        ("a.py", ADD, "add(a, not b)", "a + (not b)"),
        ("a.py", SAME, "same(a if b else c).d", "(a if b else c).d"),
        ("a.py", SAME, "same(1).real", "(1).real"),
        ("a.py", SAME, "same(a < b) == c", "(a < b) == c"),
        ("a.py", SAME, "same(-1) ** 2", "(-1) ** 2"),
        ("a.py", SAME, "x = same(a\n  .b())", "x = (a\n  .b())"),
        ("a.swift", DOUBLE, "let x = double(1 + 2)", "let x = (1 + 2) * 2"),
        ("a.scala", DOUBLE, "val x = 8 / double(1 + 2)", "val x = 8 / ((1 + 2) * 2)"),
        ("a.hs", ("double $A", "$A * 2"), "x = 8 / double y", "x = 8 / (y * 2)"),
        ("a.py", ("no($A)", "not $A"), "x = no(a or b)", "x = not (a or b)"),
        ("a.py", ("f($$$A)", "$$$A * 2"), "f(a + b)", "(a + b) * 2"),
        ("a.py", ("x = $A", "x = f($A)"), "x = 1, 2", "x = f((1, 2))"),
        ("a.py", ("f($A)", "g('$A', $A)"), "f(a + b)", "g('a + b', a + b)"),
        ("a.py", ("f($A)", "get_$A()"), "f(a1)", "get_a1()"),
        ("a.py", ("f($A)", "# why\ng($A)  # so"), "f(1)\nh()", "# why\ng(1)  # so\nh()"),
        ("a.py", ("f($A)", "yield $A"), "f(1)\ng(f(2))", "yield 1\ng((yield 2))"),
        ("a.py", ("f($A, $_)", "g($A)"), "f(1, [2])", "g(1)"),
        (
            "a.py",
            ("f($$$A)", "g($$$A, z=1)"),
            "f(a, b), f(k=1), f(*c)",
            "g(a, b, z=1), g(k=1, z=1), g(*c, z=1)",
        ),
        ("a.js", SAME, "f = () => same({ a: 1 })", "f = () => ({ a: 1 })"),
        ("a.js", ("f($A)", "{ a: $A }"), "g = () => f(1)", "g = () => ({ a: 1 })"),
        ("a.js", ("make($A)", "new $A()"), "make(f())", "new (f())()"),
        ("a.js", ("neg($A)", "-$A"), "x = neg(-y)", "x = -(-y)"),
        ("a.js", ("f($A)", "$A.b"), "async () => f(await a)", "async () => (await a).b"),
        ("a.js", ("f($A)", "g($A);\nh($A)"), "f(1);", "g(1);\nh(1);"),
        ("a.js", ("a", "a, b"), "x = [a]", "x = [a, b]"),
        ("a.js", ("f($A);", ""), "if (a) f(1);\ng();", "if (a) {}\ng();"),
        ("a.js", ("f($A)", "$A ?? c"), "x = f(a || b)", "x = (a || b) ?? c"),
        ("a.js", ("f($A)", "$A ** 2"), "x = f(-a)", "x = (-a) ** 2"),
        ("a.ts", ("f($A)", "$A ?? c"), "x = f(a)!.k", "x = (a ?? c)!.k"),
        ("a.ts", ("f($A)", "$A!.k"), "x = f(a + b)", "x = (a + b)!.k"),
        ("a.js", ("f($A)", "$A.k()"), "g();\nf({a: 1});", "g();\n({a: 1}).k();"),
        ("a.js", ("f($A)", "$A.k()"), "x = f({a: 1});", "x = {a: 1}.k();"),
        ("a.go", ("val($P)", "*$P"), "func g() { x = a/val(p) }", "func g() { x = a/(*p) }"),
        ("a.ts", SAME, "x = z && same(a = b)", "x = z && (a = b)"),
        ("a.rs", ("f($A)", "$A as u8"), "fn g() { f(a) < 3; }", "fn g() { (a as u8) < 3; }"),
        ("a.rs", ("f($A)", "$A as u8"), "fn g() { f(a).pow(2); }", "fn g() { (a as u8).pow(2); }"),
        ("a.ts", ("f($A)", "$A.b"), "f(a as B)", "(a as B).b"),
        (
            "a.rs",
            ("f($A)", "m!($A, $A * 2)"),
            "fn g() { f(1 + 2); }",
            "fn g() { m!(1 + 2, (1 + 2) * 2); }",
        ),
        ("a.rs", ("f($A)", "$A.len()"), "fn g() { f(&a); }", "fn g() { (&a).len(); }"),
        ("a.rb", ("f($A)", "g($A)\nh($A)"), "f(1)", "g(1)\nh(1)"),
    ],
)
def test_what_is_inserted_keeps_its_meaning(rewritten, name, rule, before, after):
    assert rewritten(name, f"{before}\n", *rule) == (f"{after}\n", [])


@pytest.mark.parametrize(
    ("name", "rule", "source", "code"),
    [
        ("a.py", ("f($A, $_)", "g($A)"), "f(\n  # why\n  1, 2)", "TEXT_DROPPED"),
        ("a.ts", ("$A + $B", "add($A, $B)"), "x = a + b!.k", "MATCH_LEFT"),
        ("a.py", ("f($A, $$$)", "g($A)"), "f(1, [2,  # why\n 3])", "TEXT_DROPPED"),
        (
            "a.js",
            ("class A { m() {} }", "class B { m() {} }"),
            "class A { *m() {} }",
            "TEXT_DROPPED",
        ),
        ("a.py", ("$A if $B else $C", "f($A, $B, $C)"), "(x := a if b else c)", "MATCH_LEFT"),
        ("a.js", ("f($A)", ""), "f(/* ! */ 1)", "TEXT_DROPPED"),
        ("a.js", ("let $A = $_", "let $A"), "let b = 2, c = 3", "TEXT_DROPPED"),
        ("a.js", ("f($A)", "g($A); h()"), "if (a) f(1);", "MATCH_LEFT"),
        ("a.js", DOUBLE, "x = y\ndouble(1 + 2)", "MATCH_LEFT"),
        ("a.py", ("f($A)", "g($A)  # so"), "x = f(1) + 2", "MATCH_LEFT"),
        (
            "A.cs",
            ("$A + $B", "Plus($A, $B)"),
            "class A { int F() { return a + b; } }",
            "MATCH_LEFT",
        ),
    ],
)
def test_a_match_that_would_be_harmed_is_left_and_listed(rewritten, name, rule, source, code):
    text, told = rewritten(name, f"{source}\n", *rule)
    assert (text, code in told) == (f"{source}\n", True)


def test_the_other_matches_are_rewritten_all_the_same(rewritten):
    source = "f(  # why\n  f(1))\nf(2)\n"
    assert rewritten("a.py", source, "f($A)", "g($A)") == (
        "f(  # why\n  g(1))\ng(2)\n",
        ["TEXT_DROPPED"],
    )


FORMS = ["%s + y", "y - %s", "y * %s", "%s ** y", "-%s", "not %s", "%s < y", "y or %s", "%s.y"]
FORMS += ["%s if y else z", "lambda: %s", "%s[y]", "%s(y)", "y in %s", "y & %s", "[%s]"]


@pytest.mark.parametrize("form", FORMS)
def test_python_reads_the_result_as_if_all_were_bracketed(rewritten, form):
    chance = random.Random(form)
    pairs = [(chance.choice(FORMS), chance.choice(FORMS) % "x") for _ in range(60)]
    source = "".join(f"v = {outer % f'old({inner})'}\n" for outer, inner in pairs)
    meant = "".join(f"v = {outer % f'({form})' % f'({inner})'}\n" for outer, inner in pairs)
    text, told = rewritten("a.py", source, "old($A)", form % "$A")
    assert told == []
    assert _bare(text) == _bare(meant)


def _bare(source):
    """`a or b or c` is one node to Python, and means the same as `(a or b) or c`."""
    lines = ast.unparse(ast.parse(source)).splitlines()
    return [
        line.replace("(", "").replace(")", "") if line.count(" or ") > 1 else line for line in lines
    ]
