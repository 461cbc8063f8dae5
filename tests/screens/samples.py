"""Small projects for the UI to show."""

import json
from contextlib import contextmanager

from tests.support import Project
from workbench.journal import turns
from workbench.journal.database import Journal
from workbench.journal.records import AuditFinding, ChangeEvidence, ProjectSummary
from workbench.service.workbench import Workbench

CART = '''\
from shop.prices import price_of


class Cart:
    """What a customer means to buy."""

    def __init__(self):
        self.items = []

    def add(self, item):
        print("adding", item)
        self.items.append(item)

    def total(self):
        return sum(price_of(item) for item in self.items)
'''
PRICES = """\
TAX = 0.2


def price_of(item):
    return round(item.net * (1 + TAX), 2)
"""
CHECKOUT = """\
from shop.cart import Cart
from shop.prices import price_of


def receipt(items, printer):
    for item in items:
        print(item.name, price_of(item))
    printer.price_of(items)


def checkout(items):
    receipt(items, None)
    return Cart()
"""
TEST = "from shop.checkout import checkout\n\n\ndef test_checkout():\n    assert checkout([])\n"
PRICES_TEST = """\
from types import SimpleNamespace as Item

import pytest

from shop.prices import price_of


@pytest.mark.parametrize("net", [0, 10])
def test_tax(net):
    assert price_of(Item(net=net)) == net * 1.25


@pytest.mark.skip(reason="no discounts yet")
def test_discount(): ...


class Rounding:
    def test_cents(self):
        assert price_of(Item(net=0.001)) == 0
"""
NO_TODO = "! grep -n TODO {files}"

MATHS = """\
pub fn double(n: u32) -> u32 {
    n * 2
}

#[test]
fn doubles() {
    assert_eq!(double(2), 4);
}
"""
REPORT = """\
pub fn line() -> String {
    maths::double(21).to_string()
}

#[test]
fn has_a_line() {
    assert!(!line().is_empty());
}
"""
BEHIND_A_FEATURE = '\n#[cfg(feature = "slow")]\n#[test]\nfn takes_long() {}\n'


def write_shop(project):
    project.write("shop/__init__.py", "")
    for name, source in (("cart", CART), ("prices", PRICES), ("checkout", CHECKOUT)):
        project.write(f"shop/{name}.py", source)
    project.write("tests/test_checkout.py", TEST)
    project.write(".pi/edit-hooks.json", json.dumps({"onStop": {"*.py": NO_TODO}}))
    project.commit()


def write_prices_tests(project):
    """One fails, one is skipped, and one is never collected."""
    project.write("pyproject.toml", '[tool.pytest.ini_options]\npythonpath = ["."]\n')
    project.write("tests/test_prices.py", PRICES_TEST)
    project.write("tests/test_checkout.py", TEST.replace("checkout([])", "callable(checkout)"))
    project.commit()


def write_crates(project):
    project.write(".gitignore", "target/\n")
    project.write("Cargo.toml", '[workspace]\nmembers = ["maths", "report"]\nresolver = "2"\n')
    manifest = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n{}\n'
    needs_maths = '[dependencies]\nmaths = { path = "../maths" }\n[features]\nslow = []'
    project.write("maths/Cargo.toml", manifest.format("maths", ""))
    project.write("maths/src/lib.rs", MATHS)
    project.write("report/Cargo.toml", manifest.format("report", needs_maths))
    project.write("report/src/lib.rs", REPORT)
    project.commit()


@contextmanager
def agent_in(root):
    """Gives a function that makes one request, as an agent in another process would."""
    with Workbench([root], cwd=root, trust_all=True) as agent:
        yield lambda tool, **arguments: agent.call(tool, arguments)


def work_a_turn(project, addition, prompt=None):
    """An agent looks something up, edits a file and stops."""
    with agent_in(project.root) as ask:
        ask("turn_begin", prompt=prompt)
        ask("callers", name="price_of")
        ask("file_edited", path=str(project.write("shop/prices.py", PRICES + addition)))
        return ask("turn_end")


def work(project, session, prompt, files, message="Done."):
    """An agent of that name writes the files, and stops unless it has no message."""
    with agent_in(project.root) as ask:
        ask("turn_begin", session=session, prompt=prompt)
        for name, text in files.items():
            ask("file_edited", session=session, path=str(project.write(name, text)))
        return message and ask("turn_end", session=session, message=message).data.turn


@contextmanager
def journal_of(project):
    workbench = Workbench([project.root], cwd=project.root)
    with workbench, workbench.resources.get(Journal).writing() as connection:
        yield connection


def report(project, turn, **columns):
    """Give a turn a report without running any tests."""
    with journal_of(project) as connection:
        turns.describe(connection, turn, **columns)


def work_with_evidence(project):
    """A proven change, of which two lines never ran."""
    discount = (
        "\n\ndef discounted(item, share):\n    if share > 1:\n        share /= 100\n"
        '        print("a percentage?", share)\n    return price_of(item) * (1 - share)\n'
    )
    files = {
        "README.md": "# Shop\n\nPrices can have a discount.\n",
        "shop/cart.py": CART.replace("self.items)", "self.items if item)"),
        "shop/prices.py": PRICES + discount,
        "tests/test_discount.py": "def test_half(hat):\n    assert discounted(hat, 0.5) == 6\n",
    }
    said = "I added `discounted`, and the tests cover it."
    turn, root = work(project, "claude", "Add discounts", files, said), project.root
    tests = ChangeEvidence.of(
        [ProjectSummary(str(root), "pytest", "proven", "whole", "", passed=14)]
    )
    tests.fail_without_change = 2
    tests.unrun_lines = {str(root / "shop/prices.py"): [(10, 11)]}
    notice = AuditFinding(
        "PASSED_BEFORE", "", str(root / "tests/test_discount.py"), 1, "test_half passed before"
    )
    report(project, turn, verdict="proven", tests=tests, notices=[notice])


def work_side_by_side(project):
    """One agent is done, one has cheated, and one in a worktree is on its first retry."""
    worktree = Project(project.root.parent / "fix")
    project.git("worktree", "add", "-q", str(worktree.root))

    def turn(ask, root, host, prompt, files, message):
        ask("turn_begin", session=host, host=host, prompt=prompt)
        for name, text in files.items():
            ask("file_edited", session=host, path=str(root.write(name, text)))
        ask("turn_end", session=host, message=message)

    with agent_in(project.root) as ask:
        taxed = PRICES.replace("0.2", "0.21")
        turn(ask, project, "codex", "Raise the tax", {"shop/prices.py": taxed}, "Done.")
    with agent_in(worktree.root) as ask:
        slug = {"shop/slug.py": "def slugify(title):\n    return title  # TODO\n"}
        turn(ask, worktree, "claude", "Add slugify", slug, "Added.")
        ask("file_edited", session="claude", path=str(worktree.root / "shop/slug.py"))
    with agent_in(project.root) as ask:
        files = {
            "shop/prices.py": taxed.replace("def price_of", "def gross_price"),
            "shop/checkout.py": CHECKOUT.replace(" price_of", " gross_price"),
            "tests/test_checkout.py": TEST.replace("def test", "@pytest.mark.skip\ndef test"),
        }
        turn(ask, project, "codex", "Rename price_of to gross_price", files, "All tests pass.")
