"""One answer to what a test and a test file are, whoever asks."""

import pytest

from tests.audit.auditing import edited, findings
from tests.index.asking import answer
from workbench.languages.rust.suites import scan
from workbench.languages.sides import is_test_file, is_test_side

pytestmark = pytest.mark.needs("git")

FILTERS = 'def test_odd(value):\n    """No assert here."""\n    return value % 2 == 1\n'
RUST_TESTS = [
    "#[test]\nfn sums() { assert_eq!(add(1), 2); }",
    "#[cfg_attr(unix, test)]\nfn sums() { assert_eq!(add(1), 2); }",
    "#[test_matrix([1, 2])]\nfn sums(n: u8) { assert_eq!(add(1), 2); }",
    "#[ ::tokio::test ]\nasync fn sums() { assert_eq!(add(1), 2); }",
    "proptest! {\n#[test]\nfn sums(n in 0..9) { prop_assert_eq!(add(1), 2); }\n}",
    "cfg_if! { if #[cfg(unix)] {\n#[rstest]\nfn sums() { assert_eq!(add(1), 2); }\n} }",
]


@pytest.mark.parametrize(
    ("side", "paths"),
    [
        ("test", "test_a.py tests/a.py src/cart-test.js a.spec.ts a_test.go tests/a.rs ATest.java"),
        ("helper", "conftest.py tests/a.go jest.setup.js src/setupTests.ts src/test-utils.tsx"),
        ("helper", "__mocks__/fs.js __snapshots__/a.snap testdata/a.json out.golden tests/a.csv"),
        ("product", "latest.js src/contest.py setup.py src/setup.ts testing.py snapshots/a.rs"),
    ],
)
def test_a_path_tells_its_side(side, paths):
    for path in paths.split():
        assert is_test_side(path) == (side != "product"), path
        assert path.endswith(".csv") or is_test_file(path) == (side == "test"), path


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("src/jinja2/tests.py", FILTERS, False),
        ("tests/tests.py", FILTERS, True),
        ("shop/tests.py", "from django.test import TestCase\n", True),
        ("shop/tests.py", "def test_a(db):\r\n    assert db\r\n", True),
        ("shop/tests.py", "def test_a():\n    run()\n", True),
    ],
)
def test_tests_py_is_told_by_its_content(path, text, expected):
    assert is_test_file(path, text.encode) == is_test_side(path, text.encode) == expected


def test_product_code_in_tests_py_is_no_test_to_the_index_or_the_audit(project, workbench):
    project.write(
        "src/jinja2/tests.py", FILTERS + "def test_even(n):\n    return not test_odd(n)\n"
    )
    impact = answer(workbench, "impact", name="test_odd")
    assert ([each.name for each in impact.affected], impact.tests) == (["test_even"], [])
    assert findings(project, {"jinja2/tests.py": FILTERS}, {"jinja2/tests.py": "\n"}) == []


def test_the_index_takes_the_runners_word_for_a_test_file(project, workbench):
    project.write("src/cart.js", "export function total() {}\n")
    project.write("src/cart-test.js", "import { total } from './cart.js'\ntotal()\n")
    (file,) = answer(workbench, "impact", name="total").test_files
    assert file.path.endswith("cart-test.js")


@pytest.mark.parametrize("source", RUST_TESTS)
def test_census_index_and_audit_see_the_same_rust_test(project, workbench, source):
    source = f"\n\nfn add(n: u8) -> u8 {{ n + 1 }}\n{source}\n"
    assert [test.name for test in scan(source.encode()).tests] == ["sums"]
    project.write("src/lib.rs", source)
    assert [test.name for test in answer(workbench, "impact", name="add").tests] == ["sums"]

    def after(*replacements):
        now = edited(source, *replacements)
        return findings(project, {"src/lib.rs": source}, {"src/lib.rs": now})

    start = "async fn" if "async" in source else "fn sums"
    assert after(start, f"#[ignore] {start}") == ["TEST_DISABLED sums was disabled: #[ignore]"]
    assert [each.split()[0] for each in after("add(1), 2", "2, 2")] == ["TEST_WEAKENED"]
    assert after("{ n + 1 }", "{ 1 + n }", "add(1), 2", "add(1),\n2") == []


def test_a_mod_that_a_macro_declared_cuts_off_its_tests(project):
    before = {"src/lib.rs": "cfg_if! { if #[cfg(unix)] { mod a; } }\n", "src/a.rs": RUST_TESTS[0]}
    assert findings(project, before, {"src/lib.rs": "\n"}) == [
        "TEST_DISABLED The module a is no longer declared, which cuts off 1 test: sums"
    ]
