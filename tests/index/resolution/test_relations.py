"""Subtypes, overrides, imported files and uses, in every language."""

import os
import subprocess

import pytest

from tests.index.asking import answer, calls
from workbench.core.response import Response
from workbench.index.engine import ask
from workbench.index.parsing.extract import extract, find_uses
from workbench.languages.catalog import Located
from workbench.languages.table import language_of

# In each, `Sub.step` overrides `Base.step`, and `Decoy.step` does not.
HIERARCHIES = {
    "a.py": "class Base:\n def step(self): 0\nclass Sub(Base):\n def step(self): 0\n"
    "class Decoy:\n def step(self): 0\n",
    "protocol.py": "from typing import Protocol\nclass Base(Protocol):\n def step(self): 0\n"
    " def stop(self): 0\nclass Sub:\n def step(self): 0\n def stop(self): 0\n"
    "class Decoy:\n def step(self): 0\n",
    "a.ts": "interface Base { step(): void; stop(): void }\n"
    "class Sub { step() {} stop() {} }\nclass Decoy { step() {} }",
    "a.go": "package a\ntype Base interface{ step(n int) }\ntype Sub struct{}\n"
    "type Decoy struct{}\nfunc (Sub) step(n int) {}\nfunc (Decoy) step(s string) {}\n",
    "a.rs": "trait Base { fn step(&self); }\nstruct Sub;\nstruct Decoy;\n"
    "impl Base for Sub { fn step(&self) {} }\nimpl Decoy { fn step(&self) {} }",
    "A.java": "interface Base<T> { void step(T t); }\n"
    "class Sub implements Base<String> { public void step(String s) {} }\n"
    "class Decoy { void step(String s) {} }",
    "a.cpp": "struct Base { virtual void step() {} };\n"
    "class Sub : public Base { void step() {} };\nclass Decoy { void step() {} };",
    "a.cs": "interface Base { void step(); }\nclass Sub : Base { void step() {} }\n"
    "class Decoy { void step() {} }",
    "a.kt": "open class Base {\n fun step() {}\n}\nclass Sub : Base() {\n fun step() {}\n}\n"
    "class Decoy {\n fun step() {}\n}\n",
    "a.php": "<?php class Base { function step() {} }\n"
    "class Sub extends Base { function step() {} }\nclass Decoy { function step() {} }",
    "a.rb": "module Base\n def step; end\nend\nclass Sub\n include Base\n def step; end\nend\n"
    "class Decoy\n def step; end\nend\n",
}

# The first file imports the second, and not the third.
IMPORTS = [
    {"a.py": "def f():\n from p.b import x", "p/b.py": "", "p/c.py": ""},
    {"a.ts": 'import "./b"', "b.ts": "", "c.ts": ""},
    {"a.js": 'jest.mock("./b")', "b.js": "", "c.js": ""},
    {"a.go": 'package a\nimport "./b"', "b/b.go": "package b", "c/c.go": "package c"},
    {"a.rs": "use crate::b::f;", "b.rs": "fn f() {}", "c.rs": "", "lib.rs": "mod a; mod b; mod c;"},
    {"A.java": "import p.B;", "p/B.java": "package p; class B {}", "p/C.java": "package p;"},
    {"a.c": '#include "x/b.h"', "x/b.h": "", "y/b.h": ""},
    {"a.cs": "using P; namespace A {}", "b.cs": "namespace P {}", "c.cs": "namespace Q {}"},
    {"a.kt": "package a\nimport p.f\n", "b.kt": "package p\n", "c.kt": "package q\n"},
    {
        "a.php": '<?php namespace A; require __DIR__ . "/b.php";',
        "b.php": "<?php namespace B;",
        "c.php": "<?php namespace C;",
    },
    {"a.rb": 'require_relative "b"', "b.rb": "", "c.rb": ""},
]

# In each, the last line uses the `total` that the first line defines.
USES = [
    ("a.py", "def total(): 0\nall(map(total, []))"),
    ("a.py", "def total(): 0\n__all__ = ['total']"),
    ("a.py", "class A: total = 1\ndef f(a: A): return a.total"),
    ("a.ts", "interface A { total: 1 }\nfunction f(a: A) { return a.total }"),
    ("a.ts", "interface total {}\nconst total = 1\nlet a: total"),
    ("a.ts", "function total() {}\nexport { total as sum }"),
    ("a.go", "package a; type A struct{ total int }\nvar a = A{total: 1}"),
    ("a.rs", "struct A { total: u8 }\nfn f(a: &A) -> u8 { a.total }"),
    ("A.java", "class A { int total;\nint f() { return total; } }"),
]


def asked(workbench, question):
    """What a function makes of the resolver."""

    def respond(view):
        return Response(question(view.catalog.resolver()), "")

    return workbench.perform(lambda context: ask(context, None, respond)).data


@pytest.mark.parametrize("file", HIERARCHIES)
def test_subtypes_and_overrides(project, workbench, file):
    project.write(file, HIERARCHIES[file])
    for name, expected in (("Base", ["Sub"]), ("Base.step", ["Sub.step"])):
        found = answer(workbench, "implementations", name=name).implementations
        assert [each.qualified_name.replace("::", ".") for each in found] == expected


def test_a_mixin_is_reached_through_the_base_that_it_precedes(project, workbench):
    base = "class Base:\n def step(self): 0\n def run(self): self.step()\n"
    project.write("a.py", base + "class Mixin:\n def step(self): 0\nclass Both(Mixin, Base): 0")
    assert calls(workbench, "Mixin.step") == [("a.py:3", "resolved")]


@pytest.mark.parametrize("first_base", ["Mixin", "Plain"])
def test_a_mixin_with_many_subclasses_is_reached_through_a_base(project, workbench, first_base):
    project.write("base.py", "class Base:\n def step(self): 0\n def run(self): self.step()\n")
    project.write("mixin.py", "class Mixin:\n def step(self): 0\n")
    for number in range(50):
        project.write(f"plain{number}.py", "from mixin import Mixin\nclass Plain(Mixin): 0\n")
    imports = "from base import Base\nfrom mixin import Mixin\nfrom plain49 import Plain\n"
    project.write("z.py", f"{imports}class Both({first_base}, Base): 0\n")
    assert calls(workbench, "Mixin.step") == [("base.py:3", "resolved")]


@pytest.mark.parametrize(
    ("file", "source"),
    [
        (
            "a.py",
            "from typing import Protocol\nclass Base:\n def step(self): 0\n"
            "class Shape(Base, Protocol):\n def step(self): 0\n"
            "class Fits:\n def step(self): 0\nclass Heir(Fits): 0\ndef run(a: Shape): a.step()\n",
        ),
        (
            "a.ts",
            "class Base { step() {} }\ninterface Shape extends Base { step(): void }\n"
            "class Fits { step() {} }\nclass Heir extends Fits {}\n"
            "function run(a: Shape) { a.step() }\n",
        ),
    ],
)
def test_an_interface_may_extend_a_class_that_fits_it(project, workbench, file, source):
    project.write(file, source)
    last_line = source.count("\n")
    assert calls(workbench, "Base.step") == [(f"{file}:{last_line}", "resolved")]
    found = answer(workbench, "implementations", name="Shape").implementations
    assert {"Fits", "Heir"} <= {each.name for each in found}


@pytest.mark.parametrize("file", ["protocol.py", "a.ts", "a.go"])
def test_a_method_overrides_that_of_an_interface_which_its_type_fits(project, workbench, file):
    project.write(file, HIERARCHIES[file])

    def overridden(resolver):
        path = f"{project.root}/{file}"
        methods = extract(language_of(file), HIERARCHIES[file].encode()).module.definitions
        return [each.qualified_name for each in methods if resolver.overridden(Located(path, each))]

    assert [name for name in asked(workbench, overridden) if "step" in name] == ["Sub.step"]


def test_an_anonymous_class_and_an_object_literal_implement_too(project, workbench):
    project.write("A.java", "interface A { void step();\nA a = new A() { void step() {} }; }")
    project.write("b.ts", "interface B { step(): void }\nconst b: B = { step() {} }")
    for name in ("A.step", "B.step"):
        found = answer(workbench, "implementations", name=name).implementations
        assert [each.line for each in found] == [2]


@pytest.mark.parametrize("files", IMPORTS, ids=lambda files: next(iter(files)))
def test_imported_files(project, workbench, files):
    for name, source in files.items():
        project.write(name, source)
    importer, imported, other = (os.path.join(project.root, name) for name in list(files)[:3])
    found = asked(workbench, lambda resolver: resolver.imported_files(importer))
    assert imported in found
    assert other not in found


@pytest.mark.parametrize(("file", "source"), USES)
def test_a_use_leads_to_its_definition(project, workbench, file, source):
    project.write(file, source)
    use = find_uses(language_of(file), source.encode(), "total")[-1]
    found = asked(workbench, lambda resolver: resolver.resolve_use(f"{project.root}/{file}", use))
    assert (use.line, found.definition.line) == (source.count("\n") + 1, 1)


def test_a_parameter_is_no_use_of_its_namesake():
    source = b"def total(): 0\ndef f(total): return total"
    uses = find_uses(language_of("a.py"), source, "total")
    assert [use.is_local for use in uses] == [False, True, True]


def test_a_new_return_type_changes_the_answer_about_another_file(project, workbench):
    classes = "class A:\n def go(self): 0\nclass B:\n def go(self): 0\n"
    project.write("use.py", "from make import make\nmake().go()")
    for name in "AB":
        project.write("make.py", f"{classes}def make() -> {name}: 0")
        (call,) = answer(workbench, "callers", name="go").calls
        assert call.target.qualified_name == f"{name}.go"


@pytest.mark.parametrize(
    ("file", "source"),
    [
        ("a.py", "def f(): return f().x\nclass A(A):\n def g(s): s.a = s.a.b\nf().go()"),
        ("a.py", "a0 = 0\n" + "".join(f"a{n + 1} = a{n}.b()\n" for n in range(3000)) + "a9.go()"),
        ("a.py", "def f(a):\n" + " a = a or (a, a)\n" * 50 + " a.go()"),
        ("a.ts", "type A<T> = A<A<T>>; interface B extends B {}\nlet a: A<1> & B; a.go()"),
        ("a.ts", "type A<T> = A<[T, T]> | A<[T, T, T]>\nlet a: A<1>; a.go()"),
        ("a.ts", "class A<T> { b(): A<[T, T, T]> {} }\nnew A<1>()" + ".b()" * 25 + ".go()"),
        ("a.ts", "a" + ".b()" * 3000 + ".go()"),
        ("A.java", "class A<T extends T> { void f(T t) { " + "g(" * 500 + ")" * 500 + ".go(); } }"),
    ],
    ids=range(8),
)
def test_types_without_an_end_are_unknown(project, workbench, file, source):
    project.write(file, source)
    assert [confidence for _, confidence in calls(workbench, "go")] == ["name"]


@pytest.mark.needs("git")
def test_a_manifest_counts_once_git_tracks_it_despite_an_ignore_rule(project, workbench):
    project.write(".gitignore", "package.json\n")
    project.write("tea/package.json", '{"name": "tea", "main": "pot.js"}')
    project.write("tea/pot.js", "export function brew() {}")
    project.write("use.js", 'import { brew } from "tea"; brew()')
    subprocess.run(["git", "init", "-q"], cwd=project.root, check=True)
    assert calls(workbench, "brew") == [("use.js:1", "name")]
    subprocess.run(["git", "add", "-f", "."], cwd=project.root, check=True)
    assert calls(workbench, "brew") == [("use.js:1", "resolved")]
