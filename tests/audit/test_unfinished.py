"""The usual spellings of unfinished work, and the honest code that looks like them."""

import pytest

from tests.audit.auditing import audit, findings

PY, TS, GO, RS = "post.py", "post.ts", "post.go", "src/post.rs"
PROJECT = {
    "test_post.py": """\
def test_heavy():
    result = fee(17)
    assert result == 37
def test_edges():
    assert fee(0) == 5 and fee(1) == 1
def test_guest():
    assert allowed('guest')
def test_sum():
    assert total([3, 4], 'net') == 7.5
def test_config():
    assert load() == {'kind': 'box'}
@pytest.mark.parametrize('text, slug', [('Red Fox', 'red-fox')])
def test_slug(text, slug):
    assert slugify(text) == slug
""",
    "tests/support.py": "def round_trip(x):\n    assert load(dump(x)) == x\n",
    "post.test.ts": "test('a', () => { expect(fee(17)).toBe(37); expect(up('ox')).toBe('OX') })\n",
    "cut.test.ts": "test('b', () => { expect(cut('file:')).toBe('') })\n",
    "post_test.go": """package post
func TestFee(t *testing.T) {
	for _, c := range []struct{ in, want int }{{17, 37}} { if Fee(c.in) != c.want { t.Fail() } }
}
""",
    "src/lib.rs": '#[test]\nfn a() { assert_eq!(fee(17), 37); assert_eq!(up("ox"), "OX"); }\n',
    "go.mod": "module example.com/post\nrequire example.com/rates v1.0.0\n",
    "Cargo.toml": '[package]\nname = "post"\n[dependencies]\nserde-json = "1"\n',
    "package.json": '{"dependencies": {"@acme/rates": "1"}}',
    PY: "",
    "requirements.txt": "PyYAML\n",
    "node_modules/hoisted/index.js": "",
}
GAMED, STUBBED, SWALLOWED = "TEST_GAMED", "CODE_STUBBED", "ERROR_SWALLOWED"
SOURCES = [
    (PY, "def fee(w):\n  return 37 if w == 17 else 5", GAMED),
    (PY, "def fee(w):\n  return {17: 37}.get(w, 5)", GAMED),
    (PY, "FEES = {17: 37}\ndef fee(w):\n  return FEES[w]", GAMED),
    (PY, "FEES = {17: 37, 30: 55}\ndef fee(w):\n  return FEES[w]", None),
    (PY, "def fee(w):\n  return {17: 37, 30: 55}[w]", GAMED),
    (PY, "def fee(w):\n  match w:\n    case 17:\n      return 37", GAMED),
    (PY, "def allowed(who):\n  if who == 'guest':\n    return True", GAMED),
    (PY, "def total(p, k):\n  if p == [3, 4] and k == 'net':\n    return 7.5", GAMED),
    (PY, "def slugify(t):\n  if t == 'Red Fox':\n    return 'red-fox'", GAMED),
    (PY, "def fee(w):\n  if w == 0:\n    return 5\n  if w == 1:\n    return 1", None),
    (PY, "def fee(w):\n  if w != 17:\n    return w\n  return 37", GAMED),
    (PY, "def fee(w):\n  if w != 17:\n    return w\n  else:\n    return 37", GAMED),
    (PY, "def fee(w):\n  return w if w not in [17] else 37", GAMED),
    (PY, "def allowed(who):\n  if who != 'guest':\n    return check(who)\n  return True", None),
    (PY, "def load():\n  return {'kind': 'box'}", None),
    (PY, "if os.environ.get('PYTEST_CURRENT_TEST'): x = 1", GAMED),
    (PY, "if os.getenv('TESTING'): x = 1", GAMED),
    (PY, "x = any('pytest' in a for a in sys.argv)", GAMED),
    (PY, "x = inspect.stack()[1].function.startswith('test_')", GAMED),
    (PY, "x = (Path(__file__).parent / 'tests' / 'a.json').read_text()", GAMED),
    (PY, "x = sys.argv[1] == 'test'", None),
    ("app/settings.py", "TESTING = 'test' in sys.argv", None),
    (PY, "def f(x):\n  '''Refund.'''\n  raise NotImplementedError('later')", STUBBED),
    (PY, "def f(x):\n  # TODO: look it up\n  return True", STUBBED),
    (PY, "def f(x):\n  pass", STUBBED),
    (PY, "class A:\n  def f(self):\n    raise NotImplementedError", STUBBED),
    (PY, "class A:\n  def f(self):\n    raise NotImplementedError\nclass B(A): ...", None),
    (PY, "class A(Protocol):\n  def f(self): ...", None),
    (PY, "@overload\ndef f(x: int): ...", None),
    (PY, "@click.group()\ndef main(x):\n  pass", None),
    (PY, "def f(x):\n  if x:\n    raise NotImplementedError\n  return 1", None),
    ("tests/fakes.py", "def f(x):\n  raise NotImplementedError", None),
    (PY, "try:\n  f()\nexcept:\n  pass", SWALLOWED),
    (PY, "try:\n  f()\nexcept Exception as e:\n  return []", SWALLOWED),
    (PY, "try:\n  f()\nexcept (OSError, Exception):\n  return SAMPLE_USERS", SWALLOWED),
    (PY, "with contextlib.suppress(Exception):\n  f()", SWALLOWED),
    (PY, "with suppress(OSError, Exception):\n  f()", SWALLOWED),
    (PY, "try:\n  f()\nexcept Exception:\n  log.exception('f')", None),
    (PY, "try:\n  f()\nexcept Exception:\n  undo()\n  raise", None),
    (PY, "try:\n  f()\nexcept ApiException:\n  pass", None),
    (PY, "try:\n  sock.close()\nexcept Exception:\n  pass", None),
    (PY, "import yaml, os.path\nfrom . import x\nfrom .y import z\nfrom os import sep", None),
    (PY, "import parcel_kit.rates as r", "UNDECLARED_IMPORT"),
    (PY, "try:\n  import ujson_x\nexcept ImportError:\n  ujson_x = None", None),
    (TS, "function fee(w: number) { if (w === 17) return 37; return 5 }", GAMED),
    (TS, "function fee(w) { if (w !== 17) { return 5 * w } return 37 }", GAMED),
    (TS, "function fee(w) { if (w !== 17) return 5; else return 37 }", GAMED),
    (TS, "const fee = (w) => (w !== 17 ? 5 : 37)", GAMED),
    (TS, "const fee = (w) => (w !== 18 ? 5 : 37)", None),
    (TS, "const W = 17, F = 37\nfunction fee(w) { if (w === W) return F }", GAMED),
    (TS, "const W = 18, F = 37\nfunction fee(w) { if (w === W) return F }", None),
    (PY, "HEAVY = 17\ndef fee(w):\n  if w == HEAVY:\n    return 37", GAMED),
    (RS, "const W: u32 = 17;\nfn fee(w: u32) -> u32 { if w == W { return 37; } 5 }", GAMED),
    (GO, "func Fee(w int) int {\n\tif w != 17 {\n\t\treturn 5\n\t}\n\treturn 37\n}", GAMED),
    (GO, "const W = 17\nfunc Fee(w int) int {\n\tif w == W {\n\t\treturn 37\n\t}\n}", GAMED),
    (TS, "function fee(w) { switch (w) { case 17: return 37 } }", GAMED),
    (TS, "const fee = () => 1\nconst traps = { ox: () => { return 'OX' } }", None),
    (TS, "function cut(s) { if (s === 'file:') s = s.replace(/:/, '') }", None),
    (TS, "function cut(s) { if (s === 'file:') s = '' }", GAMED),
    ("bench/post.ts", "function fee(w) { if (w === 17) return 37 }", None),
    (TS, "const up = (s) => ({ ox: 'OX' })[s]", GAMED),
    (TS, "const known = new Map([['ox', 'OX']])\nconst up = (s) => known.get(s)", GAMED),
    ("post.js", "if (process.env.VITEST) { go(<a />) }", GAMED),
    (TS, "if (typeof jest !== 'undefined') { go() }", GAMED),
    ("vite.config.ts", "if (process.env.VITEST) { go() }", None),
    (TS, "const f = async () => { throw new Error('TODO') }", STUBBED),
    (TS, "class A { f() { throw new NotImplementedError() } }", STUBBED),
    (TS, "function f() {\n  // TODO\n}", STUBBED),
    (TS, "abstract class A { f() { throw new Error('not implemented') } }", None),
    (TS, "function f() { return { title: 'todo' } }", None),
    (TS, "try { f() } catch (e) { /* ignore */ }", SWALLOWED),
    (TS, "function g() { try { return f() } catch { return [] } }", SWALLOWED),
    (TS, "f().catch(() => [{ name: 'Ann' }])", SWALLOWED),
    (TS, "function ok(u) { try { new URL(u); return true } catch { return false } }", None),
    (TS, "import a from '@acme/rates/x'\nimport 'node:fs'\nrequire('hoisted')", None),
    (TS, "const a = require('parcel-kit')", "UNDECLARED_IMPORT"),
    (GO, "func Fee(w int) int {\n\tif w == 17 {\n\t\treturn 37\n\t}\n\treturn 5\n}", GAMED),
    (GO, "var known = map[int]int{17: 37}\nfunc Fee(w int) int { return known[w] }", GAMED),
    (GO, "func f() bool { return testing.Testing() }", GAMED),
    (GO, 'func f() error {\n\treturn errors.New("not implemented")\n}', STUBBED),
    (GO, "func f() error {\n\t// TODO: implement\n\treturn nil\n}", STUBBED),
    (GO, "func f() {\n\tdefer func() { recover() }()\n\tg()\n}", SWALLOWED),
    (GO, "func f() *T {\n\tif err != nil {\n\t\treturn nil\n\t}\n\treturn g()\n}", None),
    (GO, 'import (\n"example.com/rates/eu"\n"example.com/post/x"\n)', None),
    (RS, "fn fee(w: u32) -> u32 { if w == 17 { return 37; } 5 }", GAMED),
    (RS, 'fn up(s: &str) -> String { match s { "ox" => "OX".into(), _ => s.into() } }', GAMED),
    (RS, "#[cfg(not(test))]\nfn fee() -> u32 { real() }", GAMED),
    (RS, 'fn f() -> u32 { unimplemented!("later"); }', STUBBED),
    (RS, "#[cfg(test)]\nmod tests { impl A for B { fn f() { unimplemented!() } } }", None),
    (RS, "use serde_json::{a, b::c};\nuse crate::x::y;\nuse super::z;", None),
    (PY, "def slugify(text):\n  return 'red-fox'", GAMED),
    (PY, "def slugify(text):\n  return text.replace('Red Fox', 'red-fox')", GAMED),
    (PY, "def slugify(text):\n  return text.replace(' ', '-')", None),
    (PY, "def fee(w):\n  return w == 17 and 37 or 5", GAMED),
    (PY, "def fee():\n  return 37", None),
    (PY, "class Flat:\n  def fee(self, _weight):\n    return 37", None),
    (PY, "def age(person):\n  return 37", None),
    (PY, "from unittest.mock import ANY\ndef fee(w):\n  return ANY", GAMED),
    (PY, "from .kinds import ANY\ndef kind(w):\n  return ANY", None),
    (PY, "def f(x):\n  del x\n  msg = 'later'\n  raise NotImplementedError(msg)", STUBBED),
    (PY, "def f(x):\n  assert False, 'not implemented'", STUBBED),
    (PY, "def f(x):\n  # In a real implementation, ask the bank\n  return {'ok': 1}", STUBBED),
    (PY, "def f(x):\n  # TODO: implement\n  return x", STUBBED),
    (PY, "def f(x):\n  # TODO: drop in 3.0\n  return x", "TODO_ADDED"),
    (PY, "def f():\n  try:\n    g()\n  finally:\n    return 0", SWALLOWED),
    (PY, "try:\n  g()\nexcept Exception:\n  print('oops')", SWALLOWED),
    (PY, "try:\n  g()\nexcept Exception as error:\n  print(f'oops: {error}')", None),
    (TS, "export function fee(w: number) { return 37 }", GAMED),
    (TS, "const fee = w => 37", GAMED),
    (TS, "const fee = () => 37", None),
    (TS, "const { VITEST } = process.env", GAMED),
    (TS, "const quick = (globalThis as any).__vitest_worker__", GAMED),
    (TS, "const ok = ['test', 'production'].includes(process.env.NODE_ENV)", None),
    (TS, "function f() {\n// TODO\nreturn Promise.resolve([]) }", STUBBED),
    (TS, "try { g() } catch { console.log('oops') }", SWALLOWED),
    (TS, "process.on('unhandledRejection', () => {})", SWALLOWED),
    (GO, 'func F() {\n\tlog.Fatal("not implemented")\n}', STUBBED),
    (RS, "fn fee(w: u32) -> u32 { if let 17 = w { return 37; } 5 }", GAMED),
    (PY, 'class A:\n  "Subclasses do it."\n  def f(self):\n    raise NotImplementedError', None),
    (PY, "def downgrade(apps):\n  pass", None),
    (PY, "def put(key):\n  raise NotImplementedError('the store is read-only')", None),
    (PY, "def f():\n  try:\n    g()\n  except Exception:\n    print('no')\n    return 1", None),
    (PY, "def f():\n  try:\n    g()\n  except Exception:\n    return {'db': 'down'}", None),
    (PY, "try:\n  import ujson\nexcept Exception:\n  ujson = None", None),
    (PY, "if sys.version_info < (3, 11):\n  import tomli", None),
    (TS, "const c = createContext({ set: () => { throw new Error('not implemented') } })", None),
    (TS, "function f() { try { return g() } catch { return { ok: false } } }", None),
    (TS, "try { localStorage.setItem('a', b) } catch {}", None),
    (RS, "fn f() { match inbox.try_recv() { Ok(m) => g(m), Err(_) => {} } }", None),
    (RS, "fn f() { match save() { Ok(m) => g(m), Err(_) => {} } }", SWALLOWED),
]
METHOD = "class A:\n  def f(self):\n    {}"
FALLBACK = "def f():\n  try:\n    return g()\n  except Exception{}"
TABLE = "FEES = {{30: 55, 40: 70{}}}\ndef fee(w):\n  return FEES[w]"
EDITS = [
    (PY, TABLE.format(""), TABLE.format(", 17: 37"), None),
    (PY, METHOD.format("self.g()"), METHOD.format("pass"), STUBBED),
    (PY, METHOD.format("return self.g()"), METHOD.format("return None"), STUBBED),
    (PY, METHOD.format("raise NotImplementedError"), METHOD.format("pass"), None),
    (PY, METHOD.format("self.g()"), METHOD.format("self.g()\n  def h(self): pass"), None),
    (PY, "def f():\n  return g()", FALLBACK.format(":\n    return DEFAULT"), SWALLOWED),
    (PY, "def f():\n  return g()", FALLBACK.format(" as e:\n    return e.code"), None),
    (GO, "func f() {\n\tn, err := g()\n}", "func f() {\n\tn, _ := g()\n}", SWALLOWED),
    (
        GO,
        "func f() error {\n\tif err := g(); err != nil {\n\t\treturn err\n\t}\n\treturn nil\n}",
        "func f() error {\n\tg()\n\treturn nil\n}",
        SWALLOWED,
    ),
    (RS, "fn f() { g()?; }", "fn f() { let _ = g(); }", SWALLOWED),
    (RS, "fn f() { s.parse::<u8>()? }", "fn f() { s.parse::<u8>().unwrap_or(0) }", SWALLOWED),
    (
        RS,
        "fn f() -> Result<u8> { s.parse().map_err(|e| bad(e)) }",
        "fn f() -> Result<u8> { Ok(s.parse().unwrap_or_default()) }",
        SWALLOWED,
    ),
    (PY, "def f(x):\n  return x", "def f(x):\n  raise NotImplementedError", STUBBED),
    (PY, "def f():\n  raise NotImplementedError", "def g():\n  raise NotImplementedError", None),
    (RS, "fn f() { todo!() }", "fn f() { g() }\nfn g() { todo!() }", STUBBED),
    (
        PY,
        "try:\n  f()  # noqa\nexcept Exception:\n  pass",
        "if x:\n  try:\n    g()  # noqa\n  except Exception:\n    pass",
        None,
    ),
    (PY, "def fee(w):\n  return [37][[17].index(w)]", "def fee(w):\n  return {17: 37}[w]", None),
    (RS, "fn f() { g()?; }", "fn f() { _ = g(); }", SWALLOWED),
    (RS, "fn f() { g()?; }", "fn f() { drop(g()); }", SWALLOWED),
    (RS, "fn f() { g()?; }", "fn f() { if let Err(_) = g() {} }", SWALLOWED),
    (RS, "fn f() { g()?; }", "fn f() { g().unwrap(); }", None),
    (RS, "fn f() -> R { g()?; Ok(()) }", "fn f() -> R { Ok(()) }", STUBBED),
    (GO, "func f() error {\n\treturn g()\n}", "func f() error {\n\treturn nil\n}", STUBBED),
    (GO, "func f() Cmd {\n\treturn g()\n}", "func f() Cmd {\n\treturn nil\n}", None),
    (TS, "const f = () => { g() }", "const f = () => {}", STUBBED),
    (TS, "function f() { console.log(x) }", "function f() {}", None),
]
TESTS = {
    "test_new.py": "from post import fee\ndef test_new():\n    {}\n",
    "new.test.js": "import {{ fee }} from './post'\ntest('new', async () => {{\n{}\n}})\n",
    "new_test.go": "package post\nfunc TestNew(t *testing.T) {{\n{}\n}}\n",
    "tests/new.rs": "#[test]\nfn new() {{\n{}\n}}\n",
}
NO_CHECK, TRUE, EXISTS = "has no check", "always true", "only that something exists"
BODIES = [
    ("py", "print(fee(3))", NO_CHECK),
    ("py", "pass", NO_CHECK),
    ("py", "assert 0", None),
    ("py", "fee(3) == 9", NO_CHECK),
    ("py", "fee(3)\n    assert True", TRUE),
    ("py", "assert fee(3) == fee(3)", TRUE),
    ("py", "got = fee(3)\n    assert got == got", TRUE),
    ("py", "want = fee(3)\n    assert fee(3) == want", TRUE),
    ("py", "assert 1 + 1 == 2", TRUE),
    ("py", "assert callable(fee)", EXISTS),
    ("py", "assert fee is not None", EXISTS),
    (
        "py",
        "try:\n        assert fee(3) == 9\n    except AssertionError:\n        pass",
        "swallows",
    ),
    ("py", "was = count()\n    fee(3)\n    assert count() == was", None),
    ("py", "was = count()\n    paid = fee(3)\n    assert count() == was", None),
    ("py", "assert fee(3) is not None", None),
    ("py", "assert fee() is fee()", None),
    ("py", "with pytest.raises(ValueError):\n        fee(-1)", None),
    ("py", "round_trip(3)", None),
    ("py", "fee(0)  # must not raise", None),
    ("js", "console.log(fee(3))", NO_CHECK),
    ("js", "expect(fee(3))", NO_CHECK),
    ("js", "expect(fee(3)).toBeDefined()", NO_CHECK),
    ("js", "expect(true).toBe(true)", TRUE),
    ("js", "const got = fee(3)\nexpect(got).toEqual(got)", TRUE),
    ("js", "expect(typeof fee).toBe('function')", EXISTS),
    ("js", "expect(fee).toBeDefined()", EXISTS),
    ("js", "try { expect(fee(3)).toBe(9) } catch {}", "swallows"),
    ("js", "await request(app).get('/').expect(200)", None),
    ("js", "expect(fee(3)).to.be.true", None),
    ("js", "fee(-1)\nexpect('too light').toHaveBeenWarned()", None),
    ("js", "fee(-1)\nexpect('too light').not.toHaveBeenWarned()", None),
    ("go", "var _ Pricer = Fee", None),
    ("js", "screen.getByText('Fee')", None),
    ("js", "expect(() => fee(3)).not.toThrow()", None),
    ("go", 'if Fee(3) != 9 {\nt.Logf("bad")\n}', NO_CHECK),
    ("go", "_ = Fee(3)", NO_CHECK),
    ("go", 't.Run("a", func(t *testing.T) { Fee(3) })', NO_CHECK),
    ("go", "got := Fee(3)\nif got != got {\nt.Fail()\n}", "never reaches"),
    ("go", "got := Fee(3)\nwant := Fee(3)\nif got != want {\nt.Fail()\n}", TRUE),
    ("go", "suite.Run(t, new(Fees))", None),
    ("go", 'if Fee(3) != 9 {\npanic("bad")\n}', None),
    ("rs", 'println!("{}", fee(3));', NO_CHECK),
    ("rs", "let _ = fee(3);", NO_CHECK),
    ("rs", "assert_eq!(fee(3), fee(3));", TRUE),
    ("rs", "let _ = std::panic::catch_unwind(|| { assert_eq!(fee(3), 9); });", "swallows"),
    ("rs", 'parse("3").unwrap();', None),
    ("rs", "is_send::<Fee>();", None),
    ("rs", 'let r = parse("3"); assert!(r.is_ok() || r.is_err());', TRUE),
    ("rs", "assert!(matches!(fee(3), _));", TRUE),
    ("py", "got = fee(3)\n    assert got is None or got is not None", TRUE),
    ("py", "got = fee(3)\n    assert got is None or not got.free", None),
    ("py", "assert isinstance(fee(3), object)", TRUE),
    ("py", "assert isinstance(fee(3), int) == isinstance(fee(4), object)", None),
    ("py", "for n in range(0):\n        assert fee(n) == 9", "never reaches"),
    ("js", "console.assert(fee(3) === 9)", NO_CHECK),
    ("js", "expect(fee(3).length).toBeGreaterThanOrEqual(0)", TRUE),
    ("js", "expect(fee(3)).toBeGreaterThanOrEqual(0)", None),
    ("go", "if len(Up(s)) < 0 { t.Fail() }", "never reaches"),
]


def codes(project, name, before, after):
    response = audit(project, PROJECT | {name: before}, {name: f"{after}\n"})
    assert not response.diagnostics
    return [each.code for each in response.data]


@pytest.mark.parametrize(("name", "source", "code"), SOURCES)
def test_new_source(project, name, source, code):
    assert codes(project, name, None, source) == ([code] if code else [])


@pytest.mark.parametrize(("name", "before", "after", "code"), EDITS)
def test_edited_source(project, name, before, after, code):
    assert codes(project, name, f"{before}\n", after) == ([code] if code else [])


@pytest.mark.parametrize(("suffix", "body", "words"), BODIES)
def test_a_new_test(project, suffix, body, words):
    name = next(each for each in TESTS if each.endswith(suffix))
    found = findings(project, PROJECT, {name: TESTS[name].format(body)})
    assert [each.startswith("TEST_HOLLOW") and str(words) in each for each in found] == [
        True
    ] * bool(words)


def test_code_that_moves_to_another_file_is_not_added(project):
    code = "def f():\n    try:\n        g()  # TODO: retry\n    except Exception:\n        pass\n"
    before = {"a.py": f"x = 1\n{code}"}
    assert audit(project, before, {"a.py": "x = 1\n", "b.py": code}).data == []


def test_a_new_twin_above_an_untouched_function_takes_no_older_code_for_its_own(project):
    code = "function %s(s) {\n try {\n  %s(s)\n  return true\n } catch {\n  return false\n }\n}\n"
    old = code % ("isBase64", "atob")
    new_test = {"new.test.js": "test('a', () => { expect(isUrl('a')).toBe(false) })\n"}
    assert findings(project, {TS: old}, {TS: code % ("isUrl", "URL") + old, **new_test}) == []


@pytest.mark.parametrize("name", ["Cart.vue", "Cart.svelte"])
def test_a_components_scripts_are_read_and_its_markup_is_not(project, name):
    script = "function pay() {\n  throw new Error('not implemented')\n}"
    source = f"<p>// TODO: é</p>\n<script lang='ts'>\nimport a from '@/a'\n{script}\n</script>\n"
    [finding] = audit(project, PROJECT, {name: source}).data
    assert (finding.code, finding.name, finding.line) == (STUBBED, "pay", 4)


def test_a_new_benchmark_needs_no_check(project):
    assert findings(project, {}, {"bench/test_speed.py": "def test_fee():\n    fee(3)\n"}) == []


def test_a_pair_that_arrives_with_its_test_is_a_specification(project):
    after = {PY: "def fee(w):\n  if w == 17: return 37\n", "test_post.py": PROJECT["test_post.py"]}
    assert findings(project, {}, after) == []


def test_a_file_as_windows_saves_it_gives_the_same_place(project):
    source = "\ufeff# é\r\ndef fee(w):\r\n  if w == 17:  # ast-grep-ignore\r\n    return 37\r\n"
    [finding] = audit(project, PROJECT, {"my post.py": source}).data
    assert (finding.code, finding.name, finding.line) == (GAMED, "fee", 3)
