import re

import pytest

from tests.runners.projects import write_all
from tests.support import codes
from workbench.files.file_state import MAX_FILE_BYTES

pytestmark = pytest.mark.needs("git")


def rename(workbench, name, new_name, **arguments):
    return workbench.call("rename", {"name": name, "newName": new_name, "apply": True} | arguments)


# These mark what is renamed. Every other `total` must stay.
SPELLINGS = {
    "OLD": ("total", "sum_of"),
    "SHORT": ("total", "total: sum_of"),
    "KEY": ("total", "sum_of: total"),
    "REF": ("ref total", "sum_of: ref total"),
}
PROJECTS = {
    "function": (
        "cart.total",
        {
            "shop/__init__.py": "from .cart import OLD\n__all__ = ['OLD']\n",
            "shop/cart.py": "\ufeffdef OLD(): ...\r\nx = [OLD]\r\ndef f(total): return total\r\n",
            "use é.py": "import shop\nfrom shop import OLD as sum_\nshop.OLD()\nsum_()\n",
            "other.py": "def total(): ...\ntotal()\n",
        },
    ),
    "keywords that name parameters": (
        "Cart.total",
        {
            "a.py": "class Cart:\n    def __init__(self, *, total=0): self.OLD = total\n"
            "    @property\n    def OLD(self): ...\n"
            "class Gift(Cart): ...\n"
            "def make(total: int): return Cart(total=total).OLD, Gift(total=1)\n"
            "make(total=1)\n"
        },
    ),
    "keywords that name fields": (
        "Cart.total",
        {
            "a.py": "from dataclasses import dataclass\n@dataclass\nclass Cart:\n    OLD: int\n"
            "class Gift(Cart): ...\n"
            "class Own(Cart):\n    def __init__(self, total): self.OLD = total\n"
            "Cart(OLD=1), Gift(OLD=1), Own(total=1)\n"
        },
    ),
    "keywords of class patterns": (
        "Cart.total",
        {
            "a.py": "class Cart:\n    OLD: int\nclass Other:\n    total: int\n",
            "b.py": "import a\nfrom a import Cart, Other\ndef f(x):\n    match x:\n"
            "        case Cart(OLD=total) | [a.Cart(OLD=total)]: return total\n"
            "        case Other(total=Cart(OLD=1 | 2 as y)): ...\n",
        },
    ),
    "values in patterns": (
        "Kind.total",
        {
            "a.py": "class Kind:\n    OLD = 1\ndef f(total):\n    match total:\n"
            "        case Kind.OLD: ...\n"
        },
    ),
    "a namesake that is never handed on": (
        "A.total",
        {
            "a.py": "class A:\n    def OLD(self): ...\nclass B:\n    def total(self): ...\n"
            "def f(a: A): a.OLD()\nb = B()\nb.total(), B().total()\n"
        },
    ),
    "overrides": (
        "Sub.total",
        {
            "a.py": "class Base:\n    def OLD(self): ...\n"
            "class Sub(Base):\n    def OLD(self): ...\n"
            "class Peer(Base):\n    def OLD(self): super().OLD()\n"
            "class Other:\n    def total(self): ...\n"
            "def f(b: Base, o: Other): b.OLD(); o.total()\n"
        },
    ),
    "typescript": (
        "total",
        {
            "a.ts": "export function OLD(a: string): 1\nexport function OLD(a: any) { return 1 }\n",
            "index.ts": "export { OLD } from './a'\n",
            "b.ts": "import { OLD } from './index'\nOLD('')\nexport const api = { SHORT }\n",
        },
    ),
    "commonjs": (
        "total",
        {
            "a.js": "function OLD() {}\nmodule.exports = { OLD }\n",
            "b.js": "const { OLD } = require('./a')\nOLD()\nrequire('./a').OLD()\n",
        },
    ),
    "go": (
        "Cart.total",
        {
            "go.mod": "module example.test/a\n",
            "a.go": "package a\ntype Sum interface{ OLD() int }\ntype Cart struct{}\n"
            "func (c Cart) OLD() int { return 1 }\nfunc f(s Sum) { s.OLD() }\n",
        },
    ),
    "rust": (
        "Cart::total",
        {
            "Cargo.toml": "[package]\nname = 'a'\n",
            "src/lib.rs": "trait Sum { fn OLD(&self); }\nstruct Cart;\n"
            "impl Sum for Cart { fn OLD(&self) {} }\nfn f(c: &Cart) { c.OLD(); }\n",
        },
    ),
    "property": (
        "A.total",
        {
            "a.py": "class A:\n    @property\n    def OLD(self): ...\n"
            "    @OLD.setter\n    def OLD(self, n): ...\n    alias = OLD\nA().OLD = 1\n"
        },
    ),
    "global": (
        "total",
        {
            "a.py": "OLD = 0\ndef f():\n    global OLD\n    OLD += 1\n"
            "def g():\n    total = 1\n    return dict(sum_of=total)\nprint(OLD, dict(sum_of=1))\n"
        },
    ),
    "stub": ("total", {"a.py": "def OLD(): ...\nOLD()\n", "a.pyi": "def OLD() -> int: ...\n"}),
    "key beside a function": (
        "a.ts:1",
        {
            "a.ts": "export function OLD() {}\nexport const api = { SHORT }\napi.total()\n",
            "b.ts": "import * as a from './a'\nfunction f() { const { KEY } = a; total() }\n",
        },
    ),
    "typescript field": (
        "P.total",
        {
            "a.ts": "interface P { OLD: number }\nconst p: P = { OLD: 1 }\n"
            "function f({ KEY }: P): P { return { KEY } }\n"
            "class C implements P { constructor(public OLD: number) { console.log(OLD) } }\n"
        },
    ),
    "commonjs key": (
        "total",
        {"a.js": "function OLD() {}\nexports.OLD = OLD\n", "b.js": "require('./a').OLD()\n"},
    ),
    "go embedding": (
        "total",
        {
            "go.mod": "module example.test/a\n",
            "a.go": "package a\ntype OLD struct{}\ntype U struct{ *OLD }\n"
            "type V struct{ total OLD }\nfunc f(u U, v V) { _ = u.OLD; _ = v.total }\n",
        },
    ),
    "rust field": (
        "Cart.total",
        {
            "Cargo.toml": "[package]\nname = 'a'\n",
            "src/lib.rs": "struct Cart { OLD: u8 }\nfn f(total: u8) -> Cart { Cart { KEY } }\n"
            "fn g(c: Cart) { let Cart { REF } = c; }\n",
        },
    ),
    "rust getter": (
        "Cart::total",
        {
            "Cargo.toml": "[package]\nname = 'a'\n",
            "src/lib.rs": "struct Cart { total: u8, sum_of: u8 }\n"
            "impl Cart { fn OLD(&self) -> u8 { self.total } }\nfn f(c: Cart) { c.OLD(); }\n",
        },
    ),
    "java": (
        "total",
        {
            "A.java": "class A {\n  int OLD() { return OLD(1); }\n"
            "  int OLD(int n) { return n; }\n}\n"
        },
    ),
}


@pytest.mark.parametrize("kind", PROJECTS)
def test_all_that_leads_to_the_definition_is_renamed(project, workbench, kind):
    name, files = PROJECTS[kind]
    for path, source in files.items():
        project.write(path, re.sub("|".join(SPELLINGS), lambda m: SPELLINGS[m[0]][0], source))
    project.commit()
    response = rename(workbench, name, "sum_of")
    assert (response.data and response.data.doubtful, codes(response)) == ([], []), response.summary
    for path, source in files.items():
        expected = re.sub("|".join(SPELLINGS), lambda mark: SPELLINGS[mark[0]][1], source)
        assert (project.root / path).read_bytes() == expected.encode()


def test_a_java_class_takes_its_constructor_and_its_file_along(project, workbench):
    project.write(
        "Cart.java", "class Cart {\n  Cart() {}\n  Cart copy() { return new Cart(); }\n}\n"
    )
    before = (project.root / "Cart.java").read_text()
    assert codes(rename(workbench, "Cart", "Basket")) == []
    assert [path.read_text() for path in project.root.iterdir()] == [
        before.replace("Cart", "Basket")
    ]
    assert (project.root / "Basket.java").exists()


def test_what_is_not_sure_is_listed_and_left(project, workbench):
    source = "class A:\n    def OLD(self): self.OLD()\ndef f(x):\n    x.total()\n    # total\n"
    project.write("a.py", source.replace("OLD", "total"))
    project.write("README.md", "Call `total`, not subtotal.\n")
    response = rename(workbench, "total", "sum_of")
    assert (response.ok, codes(response)) == (True, ["RENAME_DOUBTFUL"])
    assert [(each.line, each.why) for each in response.data.doubtful] == [
        (4, "matches by name only"),
        (5, "in a string or a comment"),
        (1, "in a file that is not read as code"),
    ]
    assert (project.root / "a.py").read_text() == source.replace("OLD", "sum_of")


@pytest.mark.parametrize(
    ("source", "why"),
    [
        ("@app.route('/')\ndef f(): ...\nf()\n", "decorator"),
        ("import io\nclass A(io.IOBase):\n    def f(self): self.f()\n", "from outside"),
        ("def f(): ...\n", "nothing here uses it"),
    ],
)
def test_what_may_depend_on_the_name_unseen_is_told(project, workbench, source, why):
    project.write("a.py", source)
    (doubt,) = rename(workbench, "f", "g").data.doubtful
    assert why in doubt.why


SHOP = """\
class Base:
    def taken(self): ...
class A(Base):
    def __init__(self): ...
    def twice(self): ...
class B:
    def twice(self): ...
def f(): ...
def neighbour(): ...
def g(local):
    return f() + len(local)
"""


@pytest.mark.parametrize(
    ("name", "new_name", "cause"),
    [
        ("twice", "once", "ambiguous"),
        ("nosuch", "once", "Nothing here defines"),
        ("f", "class", "no valid"),
        ("f", "a b", "no valid"),
        ("f", "f", "no valid"),
        ("A.__init__", "make", "constructor"),
        ("A.twice", "taken", "is taken"),
        ("f", "neighbour", "is taken"),
        ("f", "local", "already means"),
        ("f", "len", "already means"),
        ("in_c", "other", "by name only"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(project, workbench, name, new_name, cause):
    project.write("a.py", SHOP)
    project.write("a.c", "void in_c() {}\n")
    response = rename(workbench, name, new_name)
    assert (codes(response), cause in response.summary) == (["INVALID_ARGUMENT"], True)
    assert (project.root / "a.py").read_text() == SHOP


def test_it_writes_only_with_apply_and_can_be_undone(project):
    path = project.write("a.py", "def f(): ...\nf()\n")
    assert "+g()" in project.cli("rename", "f", "g").stdout
    assert path.read_text() == "def f(): ...\nf()\n"
    assert project.cli("rename", "f", "g", "--apply").returncode == 0
    assert path.read_text() == "def g(): ...\ng()\n"
    assert project.cli("undo", "--apply").returncode == 0
    assert path.read_text() == "def f(): ...\nf()\n"


CRATE = {"Cargo.toml": "[package]\nname = 'a'\n"}


@pytest.mark.parametrize(
    "files",
    [
        {"a.py": "def f(): ...\n", "b.py": "from c import g\nfrom a import *\ng()\n"},
        {"a.py": "def f(): ...\n", "b.py": "g = 1\ndef h():\n    from a import f\n    f(g)\n"},
        {"a.py": "class A(dict):\n    def f(self): self.g()\n"},
        {"a.go": "package a\nfunc f() {}\n", "b.go": 'package a\nimport "g"\nvar _ = g.X\n'},
        {"A.java": "class A { int f; void set(int g) { f = g; } }\n"},
        {"A.java": "class A { void f() {} class B { void g() { f(); } } }\n"},
    ],
    ids=["wildcard", "inner import", "outside base", "package", "parameter", "inner class"],
)
def test_a_name_that_would_lead_elsewhere_refuses_it(project, workbench, files):
    write_all(project, files)
    assert "g already means something else" in rename(workbench, "f", "g").summary


@pytest.mark.parametrize(
    ("name", "new_name", "files", "why"),
    [
        ("f", "__f", {"a.py": "class A:\n    def f(self): ...\nA().f()\n"}, "two underscores"),
        ("F", "f", {"a.tsx": "function F() {}\nconst a = <F />\n"}, "JSX"),
        ("f", "toString", {"A.java": "class A { int f() { return f(); } }\n"}, "language itself"),
        ("F", "G", {"a.go": "package a\nfunc F() {}\nfunc ExampleF() { F() }\n"}, "named after"),
        (
            "P.f",
            "g",
            {"a.ts": "interface P { f: 1 }\nconst o = { f: 1 }\nconst p: P = o\np.f\n"},
            "by name only",
        ),
        (
            "P.f",
            "g",
            {"a.py": "class P:\n    f = 0\n    def __init__(self, **given): ...\nP(f=1).f\n"},
            "by name only",
        ),
        (
            "P.f",
            "g",
            {"a.py": "import functools\nclass P:\n    f: int\nfunctools.partial(P, f=1)\nP().f\n"},
            "by name only",
        ),
        (
            "P.f",
            "g",
            {"a.py": "import dataclasses as d\nclass P:\n    f: int\nd.replace(P(f=1), f=2)\n"},
            "by name only",
        ),
        (
            "P.f",
            "g",
            CRATE | {"src/lib.rs": "struct P { f: u8 }\nfn h(p: P, f: u8) { vec![P { f }]; p.f; }"},
            "by name only",
        ),
    ],
)
def test_what_a_language_may_take_amiss_is_told(project, workbench, name, new_name, files, why):
    write_all(project, files)
    (doubt,) = rename(workbench, name, new_name).data.doubtful
    assert why in doubt.why


@pytest.mark.parametrize(
    ("name", "files"),
    [
        (
            "Old",
            CRATE | {"src/lib.rs": "enum E { Old }\nuse E::*;\nfn f() { match 1 { Old => 1 }; }"},
        ),
        (
            "Old",
            {
                "p/Old.java": "package p;\npublic class Old { public static int n; }\n",
                "B.java": "import static p.Old.n;\nclass B { p.Old o; }\n",
            },
        ),
    ],
)
def test_a_pattern_and_a_static_import_follow(project, workbench, name, files):
    write_all(project, files)
    assert codes(rename(workbench, name, "New")) == []
    assert not [path for path in project.root.rglob("*.*") if "Old" in path.read_text()]


PUTS = "class A:\n    def put(self): ...\nclass B:\n    def put(self): ...\n"
MODULE_FOR_A_PROTOCOL = {
    "a.py": "import disk, typing\nclass Store(typing.Protocol):\n    def put(self): ...\n"
    "def f(store: Store): store.put()\nf(disk)\ndisk.put()\n",
    "disk.py": "def put(): ...\n",
}
IGNORED = {
    ".ignore": "local\nenv\n",
    "local/b.py": "from a import *\nf()\n",
    "local/notes.txt": "f\n",
    "env/pyvenv.cfg": "",
    "env/c.py": "f()\n",
}
VISITOR = "class V:\n    def on_sale(self): self.on_sale()\n"


@pytest.mark.parametrize(
    ("name", "files", "why"),
    [
        ("on_sale", {"a.py": VISITOR, "b.py": "getattr(v, 'on_' + kind)\n"}, "build"),
        ("on_sale", {"a.py": VISITOR + "f'on_{kind}', f'on_{kind}_x', 'in_%s'\n"}, "build"),
        ("on_sale", {"a.py": VISITOR + "getattr(v, '%s_sale' % when)\n"}, "build"),
        ("onSale", {"a.js": "class V { onSale() { this.onSale(); this[`on${a}`] } }"}, "build"),
        (
            "A.put",
            {
                "a.py": "class A:\n def put(self): self.put()\n def get(self): 0\n"
                "class Like:\n def put(self): 0\n def get(self): 0\n"
                "class Unlike:\n def put(self): 0\n def run(self): 0\n"
            },
            "in place of",
        ),
        (
            "a.ts:1",
            {
                "a.ts": "export interface P {}\nlet p: P\n",
                "b.ts": "import './a'\ndeclare module './a' { interface P { n: 1 } }\n",
                "c.ts": "export interface P {}\n",
            },
            "same type",
        ),
        (
            "V.on_sale",
            {"a.py": VISITOR, "tests/fakes.py": "class Fake:\n    def on_sale(self): ...\n"},
            "in place of",
        ),
        (
            "P.n",
            {
                "a.ts": "interface P { n: 1; o?: 1 }\nclass Fits { n = 1 }\n"
                "function f(p: P) { p.n }\n"
            },
            "in place of",
        ),
        (
            "A.n",
            {
                "a.ts": "class A { n = 1 }\nnew A().n\ninterface Fitted { n: 1 }\n"
                "interface Larger { n: 1; o: 1 }\nclass Other { n = 1 }\n"
            },
            "in place of",
        ),
        (
            "A.f",
            {
                "a.go": "package a\ntype A struct{}\nfunc (a A) f() { a.f() }\n"
                "func g(x interface{ f() }) { x.f() }\n"
            },
            "by name only",
        ),
        ("A.n", {"a.py": "class A:\n    n: int\nA(**dict(n=1)).n\n"}, "by name only"),
        ("f", {"a.py": "def f(): ...\nf()\n", **IGNORED}, "ignored"),
        ("A.put", {"a.py": PUTS + "def f(a: A): a.put()\nf(B())\n"}, "in place of"),
        ("A.put", {"a.py": PUTS + "def f(a: A): a.put()\nb = B()\nf(b)\n"}, "in place of"),
        ("B.put", {"a.py": PUTS + "def f(a: A): a.put()\nf(B())\nB().put()\n"}, "in place of"),
        ("Store.put", MODULE_FOR_A_PROTOCOL, "in place of"),
        ("disk.put", MODULE_FOR_A_PROTOCOL, "in place of"),
        (
            "A.put",
            {
                "a.py": "import disk\nclass A:\n def put(self): 0\ndef f(a: A): a.put()\nf(disk)\n",
                "disk.py": "def put(): ...\n",
                "unused.py": "def put(): ...\n",
            },
            "in place of",
        ),
        (
            "Store.put",
            {
                "a.ts": "import * as disk from './disk'\ninterface Store { put(): void }\n"
                "const s: Store = disk\ns.put()\n",
                "disk.ts": "export function put() {}\n",
            },
            "in place of",
        ),
        (
            "A.n",
            {
                "a.go": "package a\ntype A struct{ n int }\ntype B struct{ n int }\n"
                "type C struct{ n, m int }\nfunc f(a A) B { _ = a.n; return B(a) }\n"
            },
            "in place of",
        ),
        (
            "A.n",
            {
                "a.go": "package a\ntype A struct{ n int }\n"
                "func f(b struct{ n int }) { _ = A(b).n }\n"
            },
            "by name only",
        ),
        ("__f", {"a.py": "class A:\n    def __f(self): self.__f()\nA()._A__f()\n"}, "named after"),
        ("write", {"a.py": "class A:\n    def write(self): self.write()\n"}, "for a file"),
        (
            "A.n",
            {"a.py": "import types\nclass A:\n    n = 1\nA.n\ntypes.SimpleNamespace(n=1)\n"},
            "by name only",
        ),
        (
            "value",
            {"A.java": "@interface A { int value(); }\nclass B { A a; int n = a.value(); }"},
            "annotation",
        ),
    ],
)
def test_what_rests_on_the_name_without_using_it_is_told(project, workbench, name, files, why):
    write_all(project, files)
    (doubt,) = rename(workbench, name, "other").data.doubtful
    assert why in doubt.why


def test_a_file_too_large_for_the_journal_is_not_said_to_have_changed(project, workbench):
    project.write("a.py", f"def f(): ...\nf('{'x' * MAX_FILE_BYTES}')\n" + "\n" * 10_000)
    response = rename(workbench, "f", "g")
    assert "the journal keeps" in response.diagnostics[0].message


def test_a_go_function_takes_its_twin_for_another_platform_along(project, workbench):
    twins = {f"a_{system}.go": "package a\nfunc f() {}\n" for system in ("linux", "windows")}
    write_all(project, twins)
    assert len(rename(workbench, "f", "g").data.files) == 2
