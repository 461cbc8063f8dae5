"""Calls and uses that reach a member without naming its type."""

import pytest

from tests.index.asking import answer

GO = "package a\ntype A struct{}\n"
ALIASED = "class A:\n  def total(self): pass\n  sum = total\nclass B(A):\n  def sum(self): pass\n"
# The name asked for, the file, and its source, in which each line of the answer ends with a mark.
CALLERS = {
    "an alias in a class body": (
        "A.total",
        "a.py",
        ALIASED + "def f(a: A): a.sum() # yes\ndef g(b: B): b.sum()\n",
    ),
    "an override of such an alias": ("B.sum", "a.py", ALIASED + "def f(a: A): a.sum() # yes\n"),
    "a variable that an inner function assigns": (
        "B.run",
        "a.py",
        "class A:\n  def run(self): pass\nclass B:\n  def run(self): pass\n"
        "def f():\n  x = A()\n  def g():\n    nonlocal x\n    x = B()\n  g()\n  x.run() # yes\n",
    ),
    "inline interface in Go": (
        "A.Close",
        "a.go",
        GO + "func (A) Close() {}\nfunc f(e any) { e.(interface{ Close() }).Close() } // yes\n"
        "func g(e interface{ Close(); Open() }) { e.Close() }\n",
    ),
    "inline type in TypeScript": (
        "A.run",
        "a.ts",
        "class A { run() {} }\nfunction f(p: { run(): void }) { p.run() } // yes\n"
        "const o = { run() {} }\no.run()\n",
    ),
    "parameters under other names": (
        "A.Put",
        "a.go",
        GO + "type N = int\ntype P interface{ Put(N, uint8, interface{}) }\n"
        "func (A) Put(n int, b byte, v any) {}\nfunc f(p P) { p.Put(1, 1, 1) } // yes\n",
    ),
    "an interface that only an heir fits": (
        "A.Put",
        "a.go",
        GO + "type P interface{ Put(); Get() }\ntype B struct{ A }\nfunc (A) Put() {}\n"
        "func (B) Get() {}\nfunc f(p P) { p.Put() } // yes\n",
    ),
    "a standard interface": (
        "A.Error",
        "a.go",
        'package a\nimport "testing"\ntype A struct{}\nfunc (A) Error() string { return "" }\n'
        "func f(e error) { e.Error() } // yes\nfunc g(t *testing.T) { t.Error() }\n",
    ),
    "the supertype of an outside base": (
        "A.size",
        "A.java",
        "import java.util.*;\nclass A extends AbstractList<String> {\n"
        "public int size() { return 0; }\nvoid f(List<String> l) { l.size(); } // yes\n"
        "void g(Set<String> s) { s.size(); }\n}\n",
    ),
    "a class with comments around its body": (
        "B.run",
        "a.ts",
        "class A { run() {} }\nclass B extends A // one\n{ run() {} } // two\n"
        "function f(a: A) { a.run() } // yes\n",
    ),
    "super in TypeScript": (
        "A.constructor",
        "a.ts",
        "class A {\nconstructor() {}\nstatic make() { return new this() } // yes\n}\n"
        "class B extends A {\nconstructor() {\n// super()\nsuper() // yes\n}\n}\n"
        "class C extends B { constructor() { super() } }\n",
    ),
    "this and super in Java": (
        "A.A",
        "A.java",
        "class A {\nA() {}\nA(int n) { this(); } // yes\n}\n"
        "class B extends A {\nB() { super(1); } // yes\nB(int n) { this(); }\n}\n",
    ),
    "its own class in Python": (
        "A.__init__",
        "a.py",
        "class A:\n def __init__(self): 0\n def f(self): type(self)()  # yes\n"
        " def g(self): self.__class__()  # yes\nclass B:\n def f(self): type(self)()\n",
    ),
    "a model's field": (
        "A.run",
        "a.py",
        "from django.db import models\nclass A:\n def run(self): 0\nclass B:\n"
        " a = models.ForeignKey(A)\n def f(self): self.a.run()  # yes\n",
    ),
    "a getter that is destructured": (
        "A.size",
        "a.ts",
        "class A { get size() { return 1 } }\nfunction f({ size }: A) {} // yes\n",
    ),
}
REFERENCES = {
    "a shorthand": (
        "P.size",
        "a.ts",
        "interface P { size: 1 } // yes\ninterface Q { size: 2 }\n"
        "function f({ size }: P) { // yes\nreturn size }\nfunction g({ size }: Q) {}\n",
    ),
    "a member of an enum": (
        "E.Red",
        "a.ts",
        "enum E { Red = 1 } // yes\nenum F { Red }\nE.Red // yes\nF.Red\n",
    ),
    "a literal whose type is left out": (
        "B.n",
        "a.go",
        "package a\ntype A struct{ n int }\ntype B struct{ n int } // yes\n"
        "var _ = map[A][]*B{\n{n: 1}: {\n{n: 2}, // yes\n}}\n",
    ),
}
IMPLEMENTATIONS = {
    "a field that holds a function": (
        "P.run",
        "a.ts",
        "interface P { run: () => void }\ndeclare function use(p: P): void\n"
        "use({ run() {} }) // yes\nconst p: P = { run: () => {} } // yes\nconst o = { run() {} }\n",
    ),
    "a record's component": (
        "P.size",
        "A.java",
        "interface P { int size(); }\nrecord R(int size) implements P {} // yes\n",
    ),
    "a trait's constant": (
        "P::N",
        "a.rs",
        "trait P { const N: u8; }\nstruct A;\nimpl P for A { const N: u8 = 1; } // yes\n",
    ),
}
CASES = {"callers": CALLERS, "references": REFERENCES, "implementations": IMPLEMENTATIONS}


@pytest.mark.parametrize(("tool", "case"), [(tool, case) for tool in CASES for case in CASES[tool]])
def test_the_marked_lines_are_the_answer(project, workbench, tool, case):
    name, path, source = CASES[tool][case]
    project.write(path, source)
    rows = getattr(answer(workbench, tool, name=name), "calls" if tool == "callers" else tool)
    marked = [n for n, line in enumerate(source.splitlines(), 1) if line.endswith(" yes")]
    assert sorted(row.line for row in rows) == marked


def test_what_has_the_methods_by_chance_implements_no_interface(project, workbench):
    project.write("a.ts", "export interface P { set(n: 1): void }\nexport function use(p: P) {}\n")
    project.write(
        "b.ts",
        "import { use } from './a'\nuse({ set(n) {} })\nclass Box { set(n: 1, o?: 1) {} }\n"
        "class Table { set(key: 1, n: 1) {} }\nObject.defineProperty(o, 'a', { set(n) {} })\n",
    )
    found = answer(workbench, "implementations", name="P.set").implementations
    assert [each.line for each in found] == [2, 3]
