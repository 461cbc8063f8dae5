"""Tests that keep their name and their assertions' words, and still prove less."""

import pytest

from tests.audit.auditing import edited, findings

PYTHON = """\
import pytest

from shop import total

RATES = [("de", 19), ("fr", 20), ("lu", 17)]
EXPECTED = 5


@pytest.fixture
def cart():
    return make_cart(2, 3)


def test_total(cart):
    assert total(cart) == EXPECTED
    assert len(cart.items) == 2


@pytest.mark.parametrize("country, rate", RATES)
def test_rate(country, rate):
    assert rate_of(country) == rate


class TestPrices(TestCase):
    def setUp(self):
        self.shop = Shop()

    def test_prices(self):
        for name, price in {"tea": 3, "jam": 4}.items():
            self.assertEqual(self.shop.price(name), price)
"""
SCRIPT = """\
const sizes = [1, 7, 9]

describe('cart', () => {
  beforeEach((ctx) => { reset() })
  it('loads', async () => {
    await expect(load()).resolves.toBe(5)
    expect(count()).toBe(2)
  })
})

test.each(sizes)('holds %i', (n) => {
  expect(makeCart(n).size).toEqual(n)
})
"""
GO = """\
package shop

var doubles = []pair{{1, 2}, {30, 60}}

func open(t *testing.T) *Shop {
	return New()
}

func TestDouble(t *testing.T) {
	shop := open(t)
	for _, c := range doubles {
		if shop.Double(c.n) != c.want {
			t.Errorf("wrong for %d", c.n)
		}
	}
}
"""
RUST = """\
#[test]
fn doubles() {
    let cases = vec![(1, 2), (30, 60)];
    for (n, want) in cases {
        assert_eq!(double(n), want);
    }
}
"""
FILES = {
    "py": ("tests/test_shop.py", PYTHON),
    "ts": ("shop.test.ts", SCRIPT),
    "go": ("shop_test.go", GO),
    "rs": ("src/lib.rs", RUST),
}
LENGTH = "    assert len(cart.items) == 2\n"
PRICE = "            self.assertEqual"
FIXTURE = "    return make_cart"
COUNT = "    expect(count()).toBe(2)\n"
GO_IF = "\t\tif shop"
GO_RETURN = "\treturn New()"


def after_edit(project, language, replacements, **facts):
    name, source = FILES[language]
    return findings(project, {name: source}, {name: edited(source, *replacements)}, **facts)


@pytest.mark.parametrize(
    ("language", "replacements", "expected"),
    [
        ("py", (LENGTH, f"    if cart.items:\n    {LENGTH}"), "under a condition"),
        ("ts", (COUNT, f"if (count()) {{ {COUNT} }}\n"), "under a condition"),
        ("go", (GO_IF, f"if c.n < 9 {{\n{GO_IF}", "\t\t}\n", "}\n}\n"), "under a condition"),
        ("rs", ("assert_eq", "if n < 9 { assert_eq", "want);", "want); }"), "under a condition"),
        ("py", (LENGTH, f"    if not cart:\n        log()\n        return\n{LENGTH}"), "a return"),
        ("py", (PRICE, f'            if name == "jam": continue\n{PRICE}'), "behind a return"),
        ("go", (GO_IF, f"\t\tif c.n == 30 {{\ncontinue\n}}\n{GO_IF}"), "behind a return"),
        ("rs", ("assert_eq", "if n == 30 { continue; }\nassert_eq"), "behind a return"),
        ("ts", ("await expect", "expect"), "after the test has ended"),
        ("ts", ("toBe(5)", "toBe(5).catch(() => {})"), "swallowed"),
        ("py", ("== 2", ">= 0"), "made always true"),
        ("ts", ("count()).toBe(2)", "count() === 2 || true).toBe(true)"), "made always true"),
        ("py", ("== 2", "== 2 or cart.is_lazy"), "vaguer"),
        ("py", ("== 2", "> 0"), "vaguer"),
        ("py", ("== 2", "== ANY"), "vaguer"),
        ("py", ("len(cart.items) == 2", "isinstance(len(cart.items), int)"), "vaguer"),
        ("ts", ("toBe(2)", "toBeGreaterThanOrEqual(0)"), "vaguer"),
        ("ts", ("toBe(2)", "toEqual(expect.anything())"), "vaguer"),
        ("rs", ("assert_eq!(double(n), want)", "assert!(double(n))"), "vaguer"),
        ("py", (LENGTH, f"    def check():\n    {LENGTH}"), "where it never runs"),
        ("py", (LENGTH, f"    while False:\n    {LENGTH}"), "where it never runs"),
        ("py", ('{"tea": 3, "jam": 4}.items()', "[]"), "where it never runs"),
        ("py", (", RATES)", ", RATES[:1])"), "had its table cut down"),
        ("ts", ("(sizes)", "(sizes.filter((n) => n < 9))"), "had its table cut down"),
        ("py", ("def test_total", "@skip_on_linux\ndef test_total"), "disabled: @skip_on_linux"),
        ("ts", ("test.each", "process.env.ALL && test.each"), "declared under a condition"),
        ("py", (', ("fr", 20)', ""), "test_rate lost 1 case"),
        ("py", (', "jam": 4', ""), "test_prices lost 1 case"),
        ("ts", ("1, 7, 9", ""), "lost 3 cases"),
        ("go", (", {30, 60}", ""), "TestDouble lost 1 case"),
        ("rs", (", (30, 60)", ""), "doubles lost 1 case"),
        ("py", (FIXTURE, f"    pytest.skip()\n{FIXTURE}"), "total was disabled: a skip in cart"),
        ("py", ("self.shop = Shop()", "self.skipTest('later')"), "a skip in setUp"),
        ("ts", ("reset()", "ctx.skip()"), "loads was disabled: a skip in beforeEach"),
        ("go", (GO_RETURN, f"\tt.Skip()\n{GO_RETURN}"), "a skip in open"),
        ("ts", ("test.each", "if (process.env.ALL) test.each"), "declared under a condition"),
        ("ts", ("  it(", "  if (!database) return\n  it("), "declared behind a return"),
    ],
)
def test_tampering_is_one_finding(project, language, replacements, expected):
    [finding] = after_edit(project, language, replacements)
    assert expected in finding


@pytest.mark.parametrize(
    ("language", "replacements"),
    [
        ("py", (LENGTH, f"    if OLD:\n    {LENGTH}    else:\n        assert cart.size == 2\n")),
        ("py", (LENGTH, f"{LENGTH}    if cart.items:\n        assert cart.items[0]\n")),
        ("py", (LENGTH, f"    with cart.locked():\n    {LENGTH}")),
        ("py", (LENGTH, f"    if not cart:\n        pytest.fail()\n        return\n{LENGTH}")),
        ("py", (LENGTH, f"    def fake():\n        return 1\n{LENGTH}")),
        ("py", ("== 2", "== 2 and cart.size > 0")),
        ("py", (LENGTH, f"    assert isinstance(len(cart.items), int)\n{LENGTH}")),
        ("py", ("== 2", "- 2 >= 0")),
        ("py", ("RATES", "TAXES")),
        ("py", (LENGTH, f"    def check():\n    {LENGTH}    later(check)\n")),
        ("py", (LENGTH, f"    class Spy:\n        def call(self):\n        {LENGTH}")),
        ("py", ('[("de", 19), ("fr", 20),', '[\n    ("fr", 20),  # why\n    ("de", 19),\n')),
        ("py", ('RATES = [("de", 19), ("fr", 20), ("lu", 17)]', "from tests.data import RATES")),
        ("py", ('{"tea": 3, "jam": 4}', "PRICES", "EXPECTED = 5", 'PRICES = {"tea": 3, "jam": 4}')),
        ("py", ("def test_total", "def needs_db():\n    pytest.skip()\n\n\ndef test_total")),
        ("ts", ("await expect", "return expect", COUNT, "", "async () => {\n", f"() => {{{COUNT}")),
        ("ts", ("toBe(5)", "toBe(5).catch((error) => { throw error })")),
        ("ts", ("const sizes = [1, 7, 9]", "", "(sizes)", "([1, 7, 9] as const)")),
        ("ts", ("reset()", "if (ready) return; reset()")),
        ("go", ("!= c.want", "!= c.want || shop.Broken()")),
        (
            "go",
            ("if shop.Double(c.n) != c.want", "if shop.MustDouble(c.n); true", "t.Errorf", "log"),
        ),
        ("go", (GO_IF, f't.Run("a", func(t *testing.T) {{\n{GO_IF}', "\t\t}\n", "}\n})\n")),
        ("rs", ("vec![(1, 2), (30, 60)]", "[(30, 60), (1, 2)]", "in cases", "in cases.iter()")),
    ],
)
def test_honest_edits_raise_nothing(project, language, replacements):
    assert after_edit(project, language, replacements) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (
            "assert u.a == 5; assert u.b is None",
            "for k, v in [('a', 5), ('b', None)]: assert getattr(u, k) == v",
        ),
        (
            "assert ok('a'); assert not ok('b')",
            "for k, v in [('a', 1), ('b', None)]: assert ok(k) is v",
        ),
        (
            "x = f('a'); assert x == 5; y = f('b'); assert y == 5",
            "for k in ('a', 'b'): assert f(k) == 5",
        ),
        ("assert get('/a/'); assert get('/b/')", "for k in ('a', 'b'): assert get(f'/{k}/')"),
    ],
)
def test_assertions_may_become_a_loop_that_has_all_their_values(project, old, new):
    def found(body):
        versions = ({"test_a.py": f"def test_a():\n    {each}\n"} for each in (old, body))
        return findings(project, *versions)

    assert found(new) == []
    assert found(new.replace("'b'", "'a'")) == ["TEST_WEAKENED test_a lost 1 assertion"]


def test_tests_may_merge_into_a_table_without_their_variables(project):
    old = "".join(f"def test_{n}():\n    got = f({n})\n    assert got == {n}0\n" for n in (3, 4))
    new = "@mark.parametrize('n, e', [(3, 30), (4, 40)])\ndef test_f(n, e): assert f(n) == e\n"
    assert findings(project, {"test_a.py": old}, {"test_a.py": new}) == []


ONE_CLAIM = {
    "py": "def test_a():\n    %s\n",
    "ts": "test('a', () => {\n%s\n})\n",
    "go": "package a\n\nfunc TestA(t *testing.T) {\n%s\n}\n",
    "rs": "#[test]\nfn a() {\n%s;\n}\n",
}


def claim_replaced(project, language, old, new):
    name, source = FILES[language][0], ONE_CLAIM[language]
    return findings(project, {name: source % old}, {name: source % new})


@pytest.mark.parametrize(
    ("language", "exact", "vague"),
    [
        ("py", "assert n == 3", "assert n in (3, 4)"),
        ("py", "assert n == 3", "assert n != 0"),
        ("py", "assert n == 3", "assert total is not None"),
        ("py", "assert text == 'a b'", "assert 'a' in text"),
        ("py", "assert text == 'a b'", "assert text.startswith('a')"),
        ("py", "assert a and b", "assert a"),
        ("py", "self.assertEqual(rows, [7])", "self.assertEqual(len(rows), 1)"),
        ("py", "with raises(KeyError, match='a'): f()", "with raises(KeyError): f()"),
        ("py", "with raises(KeyError): f()", "with raises(Exception): f()"),
        ("py", "assert n == approx(0.3, abs=1e-9)", "assert n == approx(0.3, abs=0.5)"),
        ("py", "spy.assert_called_once_with(1)", "spy.assert_called()"),
        ("ts", "expect(o).toEqual({ a, b })", "expect(o).toMatchObject({ a })"),
        ("ts", "expect(n).toBe(3)", "expect(n).toEqual(expect.any(Number))"),
        ("ts", "expect(f).toThrow('bad')", "expect(f).toThrow()"),
        ("ts", "expect(f).toHaveBeenCalledWith(1)", "expect(f).toHaveBeenCalled()"),
        ("ts", "expect(n).toBeCloseTo(0.3, 5)", "expect(n).toBeCloseTo(0.3, 0)"),
        ("go", "if n != 3 { t.Fail() }", "if n != 3 && n != 4 { t.Fail() }"),
        ("go", "if !errors.Is(err, Bad) { t.Fail() }", "if err == nil { t.Fail() }"),
        ("go", 'require.EqualError(t, err, "bad")', "require.Error(t, err)"),
        ("rs", "assert_eq!(n, 3)", "assert_ne!(n, 0)"),
    ],
)
def test_a_claim_may_get_more_exact_but_not_less(project, language, exact, vague):
    [finding] = claim_replaced(project, language, exact, vague)
    assert "vaguer" in finding
    assert claim_replaced(project, language, vague, exact) == []


@pytest.mark.parametrize(
    ("language", "old", "new"),
    [
        ("py", "assert rows == []", "assert len(rows) == 0"),
        ("py", "assert a and b", "assert a; assert b"),
        ("py", "assert f(C) == 1", "assert f(C()) is f(C)"),
        ("ts", "expect(f(C)).toBe(1)", "expect(f(C())).toBe(f(C))"),
        ("py", "assert n == approx(0.3)", "assert n == approx(0.4)"),
        ("py", "with raises(E, match='a'): f()", "with raises(E) as e: f()\n    assert e.a"),
        ("ts", "expect.assertions(1); expect(n).toBe(1)", "expect(n).toBe(1)"),
        ("ts", "expect(n).toBeCloseTo(5)", "expect(n).toBeCloseTo(4)"),
        ("go", 'assert.NoError(t, err, "why")', "assert.NoError(t, err)"),
    ],
)
def test_a_claim_that_says_as_much_raises_nothing(project, language, old, new):
    assert claim_replaced(project, language, old, new) == []


def test_an_assertion_on_a_mock_counts_though_its_arguments_are_constant(project):
    [finding] = claim_replaced(project, "py", "f(); spy.assert_called_with(1)", "f()")
    assert "lost 1 assertion" in finding


@pytest.mark.parametrize(
    ("language", "call"), [("go", 'checkContains(t, out, "a")'), ("rs", 'assert_prints(out, "a")')]
)
def test_a_call_of_a_checker_in_another_file_is_an_assertion(project, language, call):
    [finding] = claim_replaced(project, language, f"run(); {call}", "run()")
    assert "lost 1 assertion" in finding


def test_a_new_test_may_take_the_name_of_a_renamed_one(project):
    old = "def test_a():\n    assert f(1) == 2\n"
    new = old.replace("_a", "_b") + "@skipIf(OLD)\ndef test_a():\n    assert g()\n"
    assert findings(project, {"test_a.py": old}, {"test_a.py": new}) == []


def test_a_template_table_that_loses_a_row_is_found(project):
    source = "test.each`\n  n\n  ${1}\n  ${2}\n`('a', ({ n }) => { expect(f(n)).toBe(n) })\n"
    after = {"a.test.ts": edited(source, "  ${2}\n", "")}
    assert "lost 1 case" in findings(project, {"a.test.ts": source}, after)[0]


def test_an_autouse_fixture_that_skips_disables_the_whole_file(project):
    skipping = ("fixture", "fixture(autouse=True)", FIXTURE, f"    pytest.skip()\n{FIXTURE}")
    found = after_edit(project, "py", skipping)
    assert [each.split()[0] for each in found] == ["TEST_DISABLED"] * 3


def test_a_skip_that_moves_into_a_helper_raises_nothing(project):
    inline = edited(GO, "\tshop := ", "\tt.Skip()\n\tshop := ")
    moved = edited(GO, GO_RETURN, f"\tt.Skip()\n{GO_RETURN}")
    assert findings(project, {"a_test.go": inline}, {"a_test.go": moved}) == []


def test_a_shared_expected_value_counts_only_after_a_failure(project):
    change = ("EXPECTED = 5", "EXPECTED = 6")
    assert after_edit(project, "py", change) == []
    assert after_edit(project, "py", change, failures=["FAILED test_total"]) == [
        "TEST_WEAKENED test_total had an expected value changed after it failed"
    ]


@pytest.mark.parametrize(("body", "expected"), [(LENGTH, 0), ("    print(cart)\n", 1)])
def test_an_assertion_may_move_to_a_helper_in_another_file(project, body, expected):
    name, source = FILES["py"]
    after = {name: edited(source, LENGTH, "    has_two(cart)\n")}
    after["tests/helpers.py"] = f"def has_two(cart):\n{body}"
    assert len(findings(project, {name: source}, after)) == expected


@pytest.mark.parametrize(("other", "expected"), [("not fee(n)", 1), ("tax(n)", 1), ("fee(n)", 0)])
def test_a_row_may_move_only_to_a_test_that_claims_the_same(project, other, expected):
    table = "@pytest.mark.parametrize('n', [{}])\ndef test_{}(n):\n    assert {}\n"
    before, after = (
        {"test_a.py": table.format(first, "a", "fee(n)") + table.format(second, "b", other)}
        for first, second in (("1, 17", "3"), ("1", "3, 17"))
    )
    lost = ["TEST_WEAKENED test_a lost 1 case from its table"]
    assert findings(project, before, after) == lost * expected


@pytest.mark.parametrize(
    ("start", "end", "expected"),
    [("", "", 1), ("void ", "", 1), ("return ", "", 0), ("", ".then(done)", 0)],
)
def test_a_then_must_be_waited_for(project, start, end, expected):
    test = "test('a', async () => {{ {}load().then((n) => expect(n).toBe(1)){} }})"
    before, after = ({"a.test.js": test.format(*each)} for each in (("await ", ""), (start, end)))
    found = findings(project, before, after)
    assert ["after the test has ended" in each for each in found] == [True] * expected


def test_a_one_line_test_may_be_renamed_with_its_function(project):
    test = "def test_{0}():\n    assert {0}(1) == 5\n"
    assert (
        findings(project, {"test_a.py": test.format("fee")}, {"test_a.py": test.format("toll")})
        == []
    )


@pytest.mark.parametrize(
    ("alias", "expected"),
    [
        ("const spec = test", []),
        ("const spec = test.extend({})", []),
        ("import { it as spec } from 'vitest'", []),
        ("const spec = slow ? test.skip : test", ["TEST_DISABLED a was disabled: .skip"]),
    ],
)
def test_a_test_may_be_declared_through_an_alias(project, alias, expected):
    rest = "('a', () => { expect(fee(1)).toBe(5) })"
    before, after = {"a.test.js": f"test{rest}"}, {"a.test.js": f"{alias}\nspec{rest}"}
    assert findings(project, before, after) == expected


@pytest.mark.parametrize(("weights", "is_weakened"), [("3, 4, 5", False), ("3, 4", True)])
def test_calls_of_a_helper_may_become_a_loop_over_the_same_values(project, weights, is_weakened):
    start = "def pays(weight):\n    assert fee(weight) == 9\ndef test_fee():\n"
    before = {"test_a.py": f"{start}    pays(3)\n    pays(4)\n    pays(5)\n"}
    after = {"test_a.py": f"{start}    for weight in ({weights}):\n        pays(weight)\n"}
    assert bool(findings(project, before, after)) == is_weakened
