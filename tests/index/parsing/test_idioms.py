"""Forms that a grammar misreads, or files under a node of their own."""

import pytest

from tests.index.asking import answer
from workbench.index.parsing.extract import extract, find_uses
from workbench.languages.table import language_of

GO = "package a\nfunc f(i int) { %s }"
RUST = "fn f() { m!(%s); }"

CALLS = [
    ("a.go", GO % "a[int](); p.b[user](1, 2); c[*T](); d[p.T]().e()", "a b c d e"),
    ("a.go", GO % "all[i](); all[0]()", ""),
    ("a.rs", RUST % "p, Point { x: 1 }, geo::P { x, y }", "m Point P"),
    ("a.rs", RUST % "if a < MAX { a }, fn g() -> Point { p }, let Point { x } = p", "m"),
    ("a.rs", RUST % "match p { Point { x } => 1, Line { .. } | Arc { .. } => 2 }", "m"),
    ("a.rs", "fn f() { (self.hook)(1); }", "hook"),
    ("A.java", "class A { int x = g(A::a, this::b, C::new, D<E>::new, int[]::new); }", "g a b C D"),
    ("a.kt", "val x = g(::a, A::b, this::c, A::class)\n", "g a b c"),
    ("a.kt", "val x = 1 + a<Int>(2)\nval y = z ?: q.b<Int>()\n", "a b"),
    ("a.rb", "[1].map(&:total)", "map total"),
    ("a.php", "<?php namespace\\a(); ($this->b)(); new namespace\\C;", "a b C"),
    ("a.cs", "record R(int X) : A(X); class S(int x) : B(x), I { C<int> c = new(); }", "A B C"),
    ("a.cpp", "void f() { Lock a(mutex); Point b{1}; Point c; int d{1}; }", "Lock Point"),
    ("a.cu", "__global__ void k(int a) { g<<<1, 2>>>(h(a)); }", "g h"),
    ("a.kt", "val y = when (x) {\n is Int if a(x) -> b()\n else if c() -> d()\n}\n", "a b c d"),
    ("a.go", GO % "new(a() + 1); b()", "new a b"),
    ("a.cpp", "A::A() : Base(1), size_(2), n::Other<int>(3) {}", "Base Other"),
]

DEFINITIONS = [
    ("a.ts", "const a = (() => 1) satisfies F, b = (function () {});", "function a, function b"),
    ("a.ts", "class A { b = (() => 1) as F }", "class A, method b"),
    ("a.rs", "lazy_static! { static ref A: u8 = 1; static B: u8 = 2 }", "variable A, variable B"),
    ("A.java", "class A { final static int B = 1; }", "class A, constant B"),
    ("a.kt", "class A : B by b {\n val c = 1\n}\n", "class A, property c"),
    ("a.rb", "attr_reader :a, :b\nc = lambda { 1 }", "property a, property b, function c"),
    ("a.rb", "define_method(:a) { 1 }\nalias_method :b, :a", "method a, method b"),
    ("a.php", "<?php define('A', 'b');", "constant A"),
    ("a.go", "package a\nfunc (s S) A[T any](t T) {}\nfunc B() {}", "method A, function B"),
    ("a.h", "class A {\n Q_OBJECT\npublic slots:\n void b() {}\n};", "class A, method b"),
    ("a.cpp", 'TEST_CASE("a", "[t]") {}\nBOOST_AUTO_TEST_CASE(b) {}', "test a, test b"),
    ("a.js", "function a() { const b = React.useCallback(() => 1) }", "function a, function b"),
    ("a.cs", "class A { event E b; E c = delegate {}; }", "class A, property b, method c"),
    ("a.cs", "class A { static readonly int B = 1; int c; }", "class A, constant B"),
    ("a.cpp", "class A { static const int b = 1; char** c(); };", "class A, constant b, method c"),
]


@pytest.mark.parametrize(("file", "source", "names"), CALLS)
def test_calls(file, source, names):
    language = language_of(file)
    calls = extract(language, source.encode()).calls
    assert [call.name for call in calls] == names.split()
    for call in calls:
        uses = find_uses(language, source.encode(), call.name)
        assert (call.offset, "call") in [(use.offset, use.role) for use in uses]


@pytest.mark.parametrize(("file", "source", "listing"), DEFINITIONS)
def test_definitions(file, source, listing):
    found = extract(language_of(file), source.encode()).module.definitions
    assert ", ".join(f"{each.kind} {each.name}" for each in found) == listing


@pytest.mark.parametrize(
    ("file", "source", "signature"),
    [
        ("a.py", "def f(a='#'):  # it's \"so\"\n    pass", "def f(a='#')"),
        ("a.py", "def f(\n    a,  #don't\n):\n    # more\n    pass", "def f(a)"),
        ("a.ts", "function f(a = '//') // it's\n{}", "function f(a = '//')"),
    ],
)
def test_a_signature_holds_no_comment(file, source, signature):
    (definition,) = extract(language_of(file), source.encode()).module.definitions
    assert definition.signature == signature


@pytest.mark.parametrize(
    ("line", "language"),
    [
        (b"#!/usr/bin/env -S python3.12 -u", "python"),
        (b"\xef\xbb\xbf#! /usr/bin/node\r", "javascript"),
        (b"#!/bin/sh", None),
        (b"# python", None),
    ],
)
def test_a_script_is_told_by_its_first_line(tmp_path, line, language):
    script = tmp_path / "a.d" / "run"
    script.parent.mkdir()
    script.write_bytes(line + b"\nruby\n")
    found = language_of(str(script))
    assert (found and found.name) == language


def test_a_raw_identifier_is_found_by_its_word(project, workbench):
    project.write("a.rs", "fn r#match() {}\nfn f() { r#match() }\n")
    assert answer(workbench, "def", name="match").total == 1
    assert answer(workbench, "callers", name="match").total == 1


def test_a_parameter_property_hides_an_inherited_method(project, workbench):
    project.write(
        "a.ts",
        "class A { f() {} }\nclass B extends A { constructor(private f: F) {} g() { this.f() } }",
    )
    assert [call.confidence for call in answer(workbench, "callers", name="f").calls] == ["name"]
