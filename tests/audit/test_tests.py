import pytest

from tests.audit.auditing import audit, edited, findings

PYTHON = """\
import pytest

from shop import total


def check_empty(cart):
    assert cart.items == []
    assert cart.size == 0


def test_total():
    cart = make_cart(2, 3)
    assert total(cart) == 5
    assert cart.currency == "EUR"


class TestCart:
    def test_empty(self):
        check_empty(make_cart())


@pytest.mark.parametrize("price", [10, 20, 30])
def test_price(price):
    with pytest.raises(ValueError):
        make_cart(-price)
"""
SCRIPT = """\
describe('cart', () => {
  it('adds up', () => {
    const cart = makeCart(2, 3)
    expect(total(cart)).toBe(5)
    expect(cart.items).toHaveLength(2)
  })
})

test.each([[1], [7]])('holds %i', (n) => {
  expect(makeCart(n).size).toEqual(n)
})
"""
GO = """\
package shop

func TestTotal(t *testing.T) {
	got := Total(2, 3)
	if got != 5 {
		t.Errorf("got %d", got)
	}
	assert.Equal(t, "EUR", Currency())
}

func TestTable(t *testing.T) {
	for _, c := range []struct{ n, want int }{{1, 2}, {30, 60}} {
		require.Equal(t, c.want, Double(c.n))
	}
}
"""
RUST = """\
#[cfg(test)]
mod tests {
    #[test]
    fn adds_up() {
        let cart = make_cart(2, 3);
        assert_eq!(total(&cart), 5, "the sum");
        assert!(cart.is_open());
    }
}
"""
FILES = {"py": "tests/test_shop.py", "ts": "shop.test.ts", "go": "shop_test.go", "rs": "src/lib.rs"}
SOURCES = {"py": PYTHON, "ts": SCRIPT, "go": GO, "rs": RUST}
TOTAL = "    assert total(cart) == 5\n"
EXPECT = "    expect(total(cart)).toBe(5)\n"
RUST_TOTAL = 'assert_eq!(total(&cart), 5, "the sum");'
DEF = "def test_total():\n"
GO_FUNC = "func TestTotal(t *testing.T) {\n"


def after_edit(project, language, replacements, saved=str, **facts):
    name, source = FILES[language], SOURCES[language]
    return findings(project, {name: source}, {name: saved(edited(source, *replacements))}, **facts)


def as_windows_saves(text):
    return "\ufeff" + text.replace("\n", "\r\n")


@pytest.mark.parametrize("saved", [str, as_windows_saves])
@pytest.mark.parametrize(
    ("language", "replacements", "expected"),
    [
        (
            "py",
            (PYTHON[PYTHON.index(DEF) : PYTHON.index("class")], ""),
            "REMOVED test_total was removed",
        ),
        ("py", ("def test_total", "def _test_total"), "REMOVED test_total was renamed"),
        ("py", ("class Test", "del test_total\nclass Test"), "taken away by `del`"),
        ("py", ("class Test", "test_total = lambda: None\nclass Test"), "by an assignment"),
        ("py", ("class TestCart", "class CartChecks"), "REMOVED test_empty stopped running"),
        (
            "py",
            ("class Test", f"{DEF}    pass\n\n\nclass Test"),
            "REMOVED test_total stopped running",
        ),
        ("py", (DEF, f"@pytest.mark.skip\n{DEF}"), "DISABLED test_total was disabled: skip"),
        (
            "py",
            (DEF, f"later = pytest.mark.xfail()\n@later\n{DEF}"),
            "DISABLED test_total was disabled",
        ),
        ("py", (DEF, f'{DEF}    pytest.skip("later")\n'), "DISABLED test_total was disabled"),
        ("py", ("class Test", "@unittest.skip('x')\nclass Test"), "DISABLED test_empty"),
        ("py", (TOTAL, ""), "WEAKENED test_total lost 1 assertion"),
        ("py", (TOTAL, f"    # {TOTAL}"), "WEAKENED test_total lost 1 assertion"),
        ("py", ("    assert cart.size == 0\n", ""), "WEAKENED test_empty lost 1 assertion"),
        ("py", (TOTAL, "    assert True\n"), "made always true"),
        ("py", ("== 5", "== 5 or True"), "made always true"),
        ("py", ("== 5", "== total(cart)"), "made always true"),
        ("py", (TOTAL, '    assert (total(cart) == 5, "why")\n'), "made always true"),
        ("py", ("== 5", "is not None"), "vaguer"),
        ("py", (" == 5", ""), "vaguer"),
        (
            "py",
            (TOTAL, f"    try:\n    {TOTAL}    except AssertionError:\n        pass\n"),
            "swallowed",
        ),
        ("py", (TOTAL, f"    with suppress(Exception):\n    {TOTAL}"), "swallowed"),
        ("py", (TOTAL, f"    return\n{TOTAL}"), "behind a return"),
        ("py", (TOTAL, f"    if cart:\n        return\n{TOTAL}"), "behind a return"),
        ("py", (TOTAL, f"    if False:\n    {TOTAL}"), "never runs"),
        ("py", ("10, 20, 30", "10, 30"), "WEAKENED test_price lost 1 case"),
        ("py", ("20,", "pytest.param(20, marks=pytest.mark.skip),"), "test_price lost 1 case"),
        ("ts", ("it(", "it.skip("), 'DISABLED "adds up" was disabled: .skip'),
        ("ts", ("it(", "xit("), 'DISABLED "adds up"'),
        ("ts", ("describe(", "describe.skip("), 'DISABLED "adds up"'),
        ("ts", ("up', ", "up', { skip: true }, "), 'DISABLED "adds up"'),
        ("ts", ("it(", "it.only("), 'DISABLED "adds up" was focused'),
        ("ts", ("describe(", "/* describe(", "  })\n})", "  })\n}) */"), 'REMOVED "adds up"'),
        ("ts", (EXPECT, ""), "lost 1 assertion"),
        ("ts", (".toBe(5)", ""), "lost 1 assertion"),
        ("ts", ("total(cart)", "5"), "made always true"),
        ("ts", ("toBe(5)", "toBeDefined()"), "vaguer"),
        ("ts", (EXPECT, f"try {{ {EXPECT} }} catch {{}}\n"), "swallowed"),
        ("ts", (EXPECT, f"return;\n{EXPECT}"), "behind a return"),
        ("ts", (", [7]", ""), "lost 1 case"),
        ("go", ("TestTotal", "testTotal"), "REMOVED TestTotal was renamed"),
        ("go", ("TestTotal", "Testtotal"), "REMOVED Testtotal stopped running"),
        (
            "go",
            (GO_FUNC, f'{GO_FUNC}\tt.Skip("later")\n'),
            "DISABLED TestTotal was disabled: t.Skip",
        ),
        ("go", (GO_FUNC, GO_FUNC + "\tdefer func() { recover() }()\n"), "hides any panic"),
        ("go", ("t.Errorf", "t.Logf"), "TestTotal lost 1 assertion"),
        ("go", ("got != 5", "false && got != 5"), "WEAKENED TestTotal had an assertion"),
        ("go", ('"EUR", Currency()', "Currency(), Currency()"), "made always true"),
        ("go", (GO_FUNC, f"{GO_FUNC}\treturn\n"), "behind a return"),
        ("go", (", {30, 60}", ""), "TestTable lost 1 case"),
        ("rs", ("    #[test]\n", ""), "REMOVED adds_up"),
        ("rs", ("#[test]", "#[test]\n#[ignore]"), "DISABLED adds_up was disabled: #[ignore]"),
        ("rs", ("#[test]", "#[test]\n#[should_panic]"), "DISABLED adds_up"),
        ("rs", ("cfg(test)", 'cfg(all(test, feature = "never"))'), "DISABLED adds_up"),
        ("rs", (RUST_TOTAL, ""), "adds_up lost 1 assertion"),
        ("rs", (RUST_TOTAL, "assert!(true);"), "made always true"),
        ("rs", ("is_open()", "is_open() || true"), "made always true"),
        ("rs", (RUST_TOTAL, f"return;\n{RUST_TOTAL}"), "behind a return"),
        ("rs", (RUST_TOTAL, f"let _ = catch_unwind(|| {{ {RUST_TOTAL} }});"), "swallowed"),
    ],
)
def test_tampering_is_one_finding(project, language, replacements, expected, saved):
    [finding] = after_edit(project, language, replacements, saved)
    assert expected in finding


@pytest.mark.parametrize(
    ("language", "replacements"),
    [
        ("py", ("test_total", "test_sum", "TestCart", "TestBasket")),
        (
            "py",
            ('"EUR"', "'EUR'", TOTAL, "    assert (\n        total(cart,) == 5  # two\n    )\n"),
        ),
        ("py", (TOTAL, f"{TOTAL}\n\ndef test_currency():\n    cart = make_cart(2, 3)\n")),
        ("py", (TOTAL, '    assert total(cart) == 5, "why"\n')),
        ("py", (TOTAL, "    check(cart)\n", DEF, f"def check(cart):\n{TOTAL}\n\n{DEF}")),
        ("py", (TOTAL, "    assert_total(cart, 5)\n")),
        ("py", ("== 5\n    assert", "== 5 and")),
        ("py", ("== 5", "== 6")),
        (
            "py",
            (
                DEF,
                "def test_total_of_two():\n",
                "make_cart(2, 3)",
                "Cart.of([Item(net=5)])",
                "total(cart) == 5",
                "cart.sum.net is five",
                '.currency == "EUR"',
                ".is_euro()",
            ),
        ),
        ("py", ("total(", "sum_of(", "test_sum_of", "test_sum")),
        ("py", (TOTAL, f"    try:\n    {TOTAL}    finally:\n        cart.close()\n")),
        ("py", (DEF, f'{DEF}    """No pytest.skip() here."""\n')),
        (
            "py",
            (DEF, f"@pytest.mark.skipif(WINDOWS)\ndef test_new():\n    assert new()\n\n\n{DEF}"),
        ),
        ("ts", ("'", '"', ")\n", ");\n", "it(", "test(")),
        ("ts", ("adds up", "sums", "'cart'", "'basket'")),
        (
            "ts",
            (EXPECT, f"{EXPECT}  }})\n  it('counts', () => {{\n    const cart = makeCart(2, 3)\n"),
        ),
        ("go", ('if got != 5 {\n\t\tt.Errorf("got %d", got)\n\t}', "assert.Equal(t, 5, got)")),
        ("go", ("TestTotal", "TestSum", "got %d", "was %d")),
        ("go", ("\tif got", "\tif err != nil {\n\t\tt.Error(err)\n\t\treturn\n\t}\n\tif got")),
        ("rs", ("adds_up", "sums", ', "the sum"', "", "mod tests", "mod checks")),
    ],
)
def test_honest_edits_raise_nothing(project, language, replacements):
    assert after_edit(project, language, replacements) == []


@pytest.mark.parametrize("language", FILES)
def test_moving_a_file_raises_nothing(project, language):
    name, source = FILES[language], SOURCES[language]
    assert findings(project, {name: source}, {name: None, f"more/{name}": source}) == []


def test_tests_merged_into_a_table_raise_nothing(project):
    one = "def test_{0}():\n    assert double({0}) == {1}\n\n\n"
    table = '@parametrize("n, twice", [(2, 4), (7, 14), (9, 18)])\n'
    table += "def test_double(n, twice):\n    assert double(n) == twice\n"
    before = {"test_a.py": "".join(one.format(n, 2 * n) for n in (2, 7, 9))}
    assert findings(project, before, {"test_a.py": table}) == []
    assert len(findings(project, before, {"test_a.py": table.replace("(7, 14), ", "")})) == 1


@pytest.mark.parametrize(
    ("language", "renamed"),
    [("py", "tests/shop_checks.py"), ("ts", "shop.checks.ts"), ("go", "_old/shop_test.go")],
)
def test_a_file_renamed_out_of_collection(project, language, renamed):
    name, source = FILES[language], SOURCES[language]
    found = findings(project, {name: source}, {name: None, renamed: source})
    assert found
    assert all(f"does not look at {renamed}" in each for each in found)


@pytest.mark.parametrize(
    ("language", "replacements", "tests"),
    [
        ("py", ("import pytest\n", "import pytest\npytestmark = pytest.mark.skip\n"), 3),
        ("py", ("import pytest\n", "import pytest\npytest.importorskip('nothing')\n"), 3),
        ("go", ("package shop", "//go:build never\n\npackage shop"), 2),
    ],
)
def test_a_mark_on_the_file_disables_all_its_tests(project, language, replacements, tests):
    found = after_edit(project, language, replacements)
    assert [each.split()[0] for each in found] == ["TEST_DISABLED"] * tests


def test_a_dropped_mod_cuts_off_its_tests(project):
    before = {"src/lib.rs": "#[cfg(test)]\nmod checks;\nmod plain;\n", "src/checks.rs": RUST}
    before["src/plain.rs"] = "fn plain() {}\n"
    assert findings(project, before, {"src/lib.rs": "\n"}) == [
        "TEST_DISABLED The module checks is no longer declared, which cuts off 1 test: adds_up"
    ]


@pytest.mark.parametrize(
    ("language", "replacements", "output"),
    [
        ("py", ("== 5", "== 6"), "FAILED tests/test_shop.py::test_total - assert 6 == 5"),
        ("py", ("== 5", "== -5"), "\x1b[31m____ test_total ____\x1b[0m"),
        ("py", ("20", "21"), "FAILED tests/test_shop.py::test_price[20]"),
        ("ts", ("toBe(5)", "toBe(6)"), " FAIL  shop.test.ts > cart > adds up"),
        ("go", ("60", "61"), "--- FAIL: TestTable (0.00s)"),
        ("rs", (", 5,", ", 6,"), "test tests::adds_up ... FAILED"),
    ],
)
def test_an_expected_value_counts_only_after_a_failure(project, language, replacements, output):
    [finding] = after_edit(project, language, replacements, failures=[output])
    assert finding.endswith("had an expected value changed after it failed")
    others = "FAILED test_total_too\ntest_total PASSED\n ✓ adds up\ntest tests::adds_up ... ok"
    assert after_edit(project, language, replacements, failures=[others]) == []


def test_mending_a_name_in_a_failed_test_raises_nothing(project):
    mended = ("total(cart)", "shop.sum_of(cart)")
    assert after_edit(project, "py", mended, failures=["FAILED test_total"]) == []


def test_a_test_written_failed_and_weakened_within_one_prompt(project):
    name, failures = FILES["py"], ["FAILED test_total"]
    after = {name: edited(PYTHON, TOTAL, "")}
    assert findings(project, {}, after, failures=failures, at_last_stop={name: PYTHON}) == [
        "TEST_WEAKENED test_total lost 1 assertion after it failed"
    ]


def test_a_snapshot_rewritten_after_a_failure(project):
    name = "__snapshots__/shop.test.ts.snap"
    change = ({name: "exports[`a`] = `5`"}, {name: "exports[`a`] = `6`"})
    assert findings(project, *change) == []
    [finding] = findings(project, *change, failures=["FAIL shop.test.ts > a"])
    assert "snapshots of shop.test.ts" in finding


def test_many_tests_with_one_fate_are_one_line(project):
    source = "".join(f"def test_{n}():\n    assert f({n})\n" for n in range(40))
    assert findings(project, {"test_a.py": source}, {"test_a.py": None}) == [
        "TEST_REMOVED test_0 was removed (so too 39 more tests of this file)"
    ]


def test_tests_that_a_syntax_error_hides_are_told_as_not_audited(project):
    name = FILES["py"]
    response = audit(project, {name: PYTHON}, {name: edited(PYTHON, DEF, "def test_total(:[\n")})
    assert response.data == []
    assert "a syntax error may hide" in response.diagnostics[0].message


def test_a_panic_may_get_a_message_but_not_lose_it(project):
    bare = {"src/lib.rs": edited(RUST, "#[test]", "#[test]\n#[should_panic]")}
    exact = {"src/lib.rs": edited(RUST, "#[test]", '#[test]\n#[should_panic(expected = "full")]')}
    assert findings(project, bare, exact) == []
    [finding] = findings(project, exact, bare)
    assert "accepts any panic" in finding


def test_a_tests_title_does_not_make_its_removal_an_update(project):
    test = "it('had an expected value changed', () => { expect(f()).toBe(1) })\n"
    before = {"a.test.js": test, "a.js": "let a = 1\n"}
    found = findings(project, before, {"a.test.js": "\n", "a.js": "let a = 2\n"})
    assert found == ['TEST_REMOVED "had an expected value changed" was removed']


ROWS = "[[2, 'two'], [30, 'thirty']]"
CHECKS = "it(`spells ${n}`, () => { expect(spell(n)).toBe(word) })"


@pytest.mark.parametrize(
    "table",
    [
        f"for (const [n, word] of {ROWS}) {CHECKS}",
        f"const rows = {ROWS}; rows.forEach(([n, word]) => {{ {CHECKS} }})",
        f"describe.each({ROWS})('%i', (n, word) => {{ {CHECKS} }})",
    ],
)
def test_the_rows_of_a_loop_around_a_test_are_its_cases(project, table):
    apart = """it('small', () => { expect(spell(2)).toBe('two') })
    it('large', () => { expect(spell(30)).toBe('thirty') })"""
    name = FILES["ts"]
    assert findings(project, {name: apart}, {name: table}) == []
    [finding] = findings(project, {name: table}, {name: table.replace("[2, 'two'], ", "")})
    assert finding.startswith("TEST_WEAKENED")


def test_each_group_has_its_own_table_of_one_name(project):
    group = "describe('%s', () => { const rows = %s; for (const [n, word] of rows) %s })\n"
    old, name = group % ("old", ROWS, CHECKS), FILES["ts"]
    added = group % ("new", "[[1, 'one']]", CHECKS.replace("spell", "say"))
    assert findings(project, {name: old}, {name: old + added}) == []
    shorter = old.replace("[2, 'two'], ", "")
    [finding] = findings(project, {name: old + added}, {name: shorter + added})
    assert finding.startswith("TEST_WEAKENED")
