import pytest

from tests.support import codes

pytestmark = pytest.mark.needs("git")


def rename(workbench, name, new_name, **arguments):
    return workbench.call("rename", {"name": name, "newName": new_name, "apply": True} | arguments)


# OLD marks what is renamed. Every other `total` must stay.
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
        project.write(path, source.replace("OLD", "total").replace("SHORT", "total"))
    project.commit()
    response = rename(workbench, name, "sum_of")
    assert (response.data and response.data.doubtful, codes(response)) == ([], []), response.summary
    for path, source in files.items():
        expected = source.replace("OLD", "sum_of").replace("SHORT", "total: sum_of")
        assert (project.root / path).read_bytes() == expected.encode()


def test_a_java_class_takes_its_constructor_and_its_file_along(project, workbench):
    project.write(
        "Cart.java", "class Cart {\n  Cart() {}\n  Cart copy() { return new Cart(); }\n}\n"
    )
    before = (project.root / "Cart.java").read_text()
    assert rename(workbench, "Cart", "Basket").ok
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
