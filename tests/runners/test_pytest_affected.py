"""An affected run fails whenever the whole suite would, and otherwise stays small."""

import pytest

from tests.runners.cargo.crates import only
from tests.runners.projects import counts, edit, evidence, gaps, run, with_pytest, write_all
from tests.support import codes
from workbench.core.folders import cache_folder
from workbench.core.response import Response
from workbench.runners.queries import RecordedTests

SHOP = """\
import functools

RATE = 2
_memo = {}

def _base():
    return 10

START = _base()

def double(n):
    return n * RATE

def unused():
    return "never"

def _price():
    return 11

@functools.cache
def cached_price():
    return _price()

def _weight():
    return 12

def weight():
    if "w" not in _memo:
        _memo["w"] = _weight()
    return _memo["w"]

def _size():
    return 13

class Store:
    @functools.cached_property
    def size(self):
        return _size()

    def name(self):
        return "store"

class Outlet(Store):
    kind = 1

STORE = Store()

def stock():
    return 14

def in_child():
    return 15

def in_thread():
    return 16
"""
TESTS = """\
import concurrent.futures, json, pathlib, shop

def test_warms(stock):
    shop.cached_price(), shop.weight(), shop.STORE.size

def test_double(): assert shop.double(2) == 4
def test_start(): assert shop.START == 10
def test_price(): assert shop.cached_price() == 11
def test_weight(): assert shop.weight() == 12
def test_size(): assert shop.STORE.size == 13
def test_stock(stock): assert stock == 14
def test_name(): assert shop.Outlet().name() == "store"
def test_one(one): assert one == 1
def test_data(): assert json.loads(pathlib.Path("data.json").read_text()) == 17
def test_thread():
    with concurrent.futures.ThreadPoolExecutor() as pool:
        assert pool.submit(shop.in_thread).result() == 16
"""
CONFTEST = """\
import pytest, shop

@pytest.fixture(scope="session")
def stock():
    return shop.stock()

@pytest.fixture
def one():
    return 1
"""
CHILD = """\
import subprocess, sys

def test_child():
    subprocess.run([sys.executable, "-c", "import shop; assert shop.in_child() == 15"], check=True)
"""
FILES = {
    "pytest.ini": "[pytest]\n",
    "shop.py": SHOP,
    "test_shop.py": TESTS,
    "conftest.py": CONFTEST,
    "data.json": "17",
}


def prove(project, workbench, age="newest", **more):
    write_all(project, FILES | more)
    with_pytest(project, age)
    response = run(workbench, affected=True)
    assert (response.data.verdict, response.data.basis) == ("proven", "whole")
    assert "no complete run" in only(response, "RUN_WIDENED").message


@pytest.mark.parametrize("age", ["newest", "oldest"])
def test_every_break_is_caught(project, workbench, age):
    prove(project, workbench, age, **{"test_child.py": CHILD})
    breaks = [
        ("shop.py", "n * RATE", "n * RATE + 1", "test_double", "child process"),
        ("shop.py", "RATE = 2", "RATE = 3", "test_double", "on import"),
        ("shop.py", "return 10", "return 0", "test_start", "on import"),
        ("shop.py", "return 11", "return 0", "test_price", "cached by cached_price"),
        ("shop.py", "return 12", "return 0", "test_weight", "cached by weight"),
        ("shop.py", "return 13", "return 0", "test_size", "outlives a test"),
        ("shop.py", "return 14", "return 0", "test_stock", "session-scoped fixture stock"),
        ("shop.py", "return 15", "return 0", "test_child", ""),
        ("shop.py", "return 16", "return 0", "test_thread", "child process"),
        ("shop.py", "kind = 1", "def name(self): return 0", "test_name", "may override"),
        ("conftest.py", "return 1\n", "return 0\n", "test_one", "child process"),
        ("data.json", "17", "0", "test_data", "any test may read"),
    ]
    # Only the way of watching calls differs on the older Python.
    chosen = breaks if age == "newest" else breaks[3:9]
    for number, (name, old, new, failing, why) in enumerate(chosen, 1):
        edit(project, name, old, new)
        response = run(workbench, affected=True)
        assert [each.name for each in response.data.failures] == [failing], old
        assert why in only(response, "RUN_WIDENED").message
        project.write(name, FILES[name] + "\n" * number)
        assert run(workbench, affected=True).data.verdict == "proven"


def test_only_what_a_change_reaches_runs(project, workbench):
    prove(project, workbench)
    for name, old, new, ran in (
        ("shop.py", "n * RATE", "RATE * n", 1),
        ("shop.py", "RATE = 2\n", "\n\n# Why.\nRATE = 2  # Two.\n", 0),
        ("test_shop.py", "def test_one(", "def test_new(): pass\ndef test_one(", 1),
        ("test_shop.py", "double(2) == 4", "double(3) == 6", 1),
    ):
        edit(project, name, old, new)
        response = run(workbench, affected=True)
        assert (counts(response), response.diagnostics) == ((ran, 0, 0), []), new
        assert (evidence(workbench).data.verdict, response.data.basis) == ("proven", "affected")
    assert run(workbench, affected=True).commands == []
    project.write("test_added.py", "import shop\ndef test_added(): assert shop.double(1) == 2\n")
    assert counts(run(workbench, affected=True)) == (1, 0, 0)

    for path in cache_folder().glob("projects/*/*"):
        path.unlink()
    edit(project, "shop.py", "RATE * n", "n * RATE")
    assert counts(run(workbench, affected=True)) == (13, 0, 0)


def test_a_failed_test_runs_again_whatever_changed(project, workbench):
    prove(project, workbench)
    edit(project, "shop.py", "n * RATE", "0")
    run(workbench, affected=True)
    edit(project, "shop.py", "return 16", "return 8 + 8")
    response = run(workbench, affected=True)
    assert (counts(response), response.data.verdict) == ((1, 1, 0), "failed")


def test_a_test_that_imports_a_module_with_effects_widens_the_run(project, workbench):
    prove(project, workbench, **{"patcher.py": "import shop\nshop.RATE = 5\n"})
    project.write("test_added.py", "import patcher\ndef test_added(): pass\n")
    response = run(workbench, affected=True)
    assert [each.name for each in response.data.failures] == ["test_double"]
    assert "patcher.py" in only(response, "RUN_WIDENED").message


def test_a_changed_function_that_no_test_runs_needs_no_test(project, workbench):
    prove(project, workbench)
    source = str(edit(project, "shop.py", '"never"', '"still never"\n\ndef added():\n    pass'))

    def ask(question):
        return workbench.perform(
            lambda context: Response(question(RecordedTests(context)), "")
        ).data

    changed = [(source, "unused"), (source, "double")]
    response = run(workbench, affected=True)
    assert (codes(response), counts(response), response.ok) == ([], (0, 0, 0), True)
    assert response.data.verdict == "proven"
    assert [(test.name, test.line) for test in ask(lambda recorded: recorded.running(changed))] == [
        ("test_double", 6)
    ]
    assert ask(lambda recorded: recorded.commands([str(project.root / "test_shop.py")])) == [
        ".venv/bin/python -m pytest test_shop.py"
    ]


SHARING = """\
import functools

def _wrapped(): return 21
wrapped = functools.lru_cache(_wrapped)

_store = {}
def _put(store, value): store[0] = value
def _stored(): return 22
def stored():
    if not _store:
        _put(_store, _stored())
    return _store[0]

def closing(): return 23
def harmless(): return 24
LEVEL = 0
"""
SHARING_TESTS = """\
import inspect, os, pytest, sharing, shown

@pytest.fixture(scope="session")
def guarded():
    yield
    assert sharing.closing() == 23

def test_first(guarded):
    sharing.wrapped(), sharing.stored(), sharing.harmless(), inspect.getsource(shown)
    import lazy

def test_wrapped(): assert sharing.wrapped() == 21
def test_stored(): assert sharing.stored() == 22
def test_source(): assert "25" in inspect.getsource(shown.text)
def test_level(): assert sharing.LEVEL == 0

@pytest.mark.parametrize("name", os.listdir("docs"))
def test_page(name): assert open("docs/" + name).read()
"""


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("sharing.py", "return 21", "return 0"),
        ("sharing.py", "return 22", "return 0"),
        ("sharing.py", "return 23", "return 0"),
        ("sharing.py", "return 24", "\n    global LEVEL\n    LEVEL = 1"),
        ("shown.py", "25", "0"),
        ("lazy.py", "pass", "nonlocal nothing"),
        ("test_a.py", "pass", "sharing.LEVEL = 1"),
        (
            "test_a.py",
            "# Here.",
            "@pytest.fixture(scope='session', autouse=True)\ndef f(): sharing.LEVEL = 1",
        ),
        ("docs/new.md", None, ""),
        ("new.rst", None, ">>> 1\n2\n"),
    ],
)
def test_what_tests_share_without_a_call_is_not_missed(project, workbench, name, old, new):
    files = {
        "pytest.ini": "[pytest]\naddopts = --doctest-glob=*.rst\n",
        "sharing.py": SHARING,
        "shown.py": "def text(): return 25\n",
        "lazy.py": "def unused(): pass\n",
        "docs/old.md": "text",
        "test_a.py": "import pytest, sharing\n# Here.\ndef test_a(): pass\n",
        "test_sharing.py": SHARING_TESTS,
    }
    write_all(project, files)
    with_pytest(project)
    assert run(workbench).data.verdict == "proven"
    project.write(name, files[name].replace(old, new) if old else new)
    assert run(workbench, affected=True).data.failed == 1


SMALL = {
    "pytest.ini": "[pytest]\naddopts = -k 'not slow'\n",
    "cart.py": "# Sums.\ndef total(): return 1\ndef size(): return 2\n",
    "conftest.py": "def pytest_itemcollected(item): print(item.name, file=open('made.log', 'a'))\n",
    ".gitignore": "made.log\n__pycache__\n",
    "test_cart.py": "import cart\ndef test_total(): assert cart.total() == 1\n"
    "def test_size(): assert cart.size() == 2\ndef test_slow(): pass\n",
}


def prove_small(project, workbench, age="newest", **more):
    write_all(project, SMALL | more)
    with_pytest(project, age)
    assert run(workbench).data.passed >= 2
    return project.write("made.log", "")


@pytest.mark.parametrize("age", ["newest", "oldest"])
def test_spared_tests_are_not_made_again_but_stay_known(project, workbench, age):
    prove_small(project, workbench, age)
    edit(project, "cart.py", "return 1", "return +1")
    response = run(workbench, affected=True)
    assert (project.root / "made.log").read_text() == "test_total\n"
    assert (counts(response), gaps(response).keys()) == ((1, 0, 0), {"test_slow"})
    edit(project, "cart.py", "return 2", "return 0")
    assert counts(run(workbench, affected=True)) == (0, 1, 0)


def test_a_hook_that_looks_at_all_tests_gets_them(project, workbench):
    hook = "def pytest_collection_modifyitems(items): assert len(items) > 1\n"
    prove_small(project, workbench, **{"conftest.py": hook})
    edit(project, "cart.py", "return 1", "return +1")
    assert counts(run(workbench, affected=True)) == (1, 0, 0)


def test_a_comment_starts_no_runner_unless_it_breaks_the_file(project, workbench):
    prove_small(project, workbench)
    edit(project, "cart.py", "# Sums.", "# Sums.\n# And sizes.")
    response = run(workbench, affected=True)
    assert (response.commands, response.data.verdict) == ([], "proven")
    assert gaps(response).keys() == {"test_slow"}
    edit(project, "cart.py", "return 2", "return +2")
    assert counts(run(workbench, affected=True)) == (1, 0, 0)
    edit(project, "cart.py", "# Sums.", "# coding: none")
    assert run(workbench, affected=True).data.verdict == "failed"


def test_only_the_readers_of_a_source_run_for_its_text(project, workbench):
    readers = "import cart, inspect\n" + "".join(
        f"def test_{name}(): assert 'Sums' in inspect.getsource(cart)\n" for name in "ab"
    )
    prove_small(project, workbench, **{"test_text.py": readers})
    edit(project, "cart.py", "# Sums.", "# Adds.")
    assert counts(run(workbench, affected=True)) == (0, 2, 0)


def test_showing_a_warning_is_no_reading_of_its_source(project, workbench):
    old = "import warnings\ndef old():\n    warnings.warn('old')\n    return 1\n"
    test = "import old\ndef test_old(): assert old.old() == 1\n"
    prove_small(project, workbench, **{"old.py": old, "test_old.py": test})
    edit(project, "old.py", "def old", "# Going.\ndef old")
    response = run(workbench, affected=True)
    assert (response.commands, response.data.verdict) == ([], "proven")


def test_a_class_that_could_not_be_collected_is_tried_again(project, workbench):
    nested = (
        "import pytest\nclass TestOuter:\n    def test_fine(self): pass\n    class TestInner:\n"
        "        @pytest.mark.parametrize('absent', [1])\n        def test_broken(self): pass\n"
    )
    settings = "[pytest]\naddopts = --continue-on-collection-errors\n"
    write_all(project, SMALL | {"test_nested.py": nested, "pytest.ini": settings})
    with_pytest(project)
    assert run(workbench).data.verdict == "failed"
    edit(project, "cart.py", "return 1", "return +1")
    assert run(workbench, affected=True).data.verdict == "failed"
