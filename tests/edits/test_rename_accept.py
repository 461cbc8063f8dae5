import pytest

pytestmark = pytest.mark.needs("git")

FILES = {
    "cart.py": "class Cart:\n    def total(self): ...\nCart().total()\n",
    "use.py": "def f(a, b):\n    a.total()\n    b.total()\n",
    "other.py": "class Other:\n    def total(self): ...\nOther().total()\n",
    "web/é 1.html": "\ufeff{{ cart.total }} {{ subtotal }}\r\n",
    "web/a.js": "const { total } = load();\n",
    ".gitignore": "local.py\n",
    "local.py": "x.total()\n",
}


@pytest.fixture
def rename(project, workbench):
    for path, text in FILES.items():
        project.write(path, text)
    project.commit()
    arguments = {"name": "Cart.total", "newName": "cost", "apply": True}
    return lambda *places: workbench.call("rename", arguments | {"accept": list(places)})


def changed(project):
    texts = {path: (project.root / path).read_bytes().decode() for path in FILES}
    return {path: text for path, text in texts.items() if text != FILES[path]}


def test_only_the_accepted_places_change(project, rename):
    response = rename("use.py:2", "web/é 1.html")
    assert changed(project) == {
        "cart.py": FILES["cart.py"].replace("total", "cost"),
        "use.py": "def f(a, b):\n    a.cost()\n    b.total()\n",
        "web/é 1.html": "\ufeff{{ cart.cost }} {{ subtotal }}\r\n",
    }
    assert [each.line for each in response.data.doubtful if each.path.endswith("use.py")] == [3]


def test_a_folder_leaves_namesakes_and_ignored_files_alone(project, rename):
    assert rename(".").ok
    assert changed(project).keys() >= {"cart.py", "use.py", "web/é 1.html"}
    assert changed(project).keys().isdisjoint({"other.py", "local.py"})


@pytest.mark.parametrize("place", ["use.py:1", "other.py", "missing.py", "local.py"])
def test_a_place_without_a_doubtful_use_is_refused(project, rename, place):
    assert not rename("use.py:2", place).ok
    assert changed(project) == {}
