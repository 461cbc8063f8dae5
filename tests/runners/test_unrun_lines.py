"""The changed lines that never ran, with the real runners."""

import json

import pytest

from tests.runners.projects import edit, run, with_node, with_pytest, write_all
from workbench.languages.statements import changed_statements

pytestmark = pytest.mark.needs("git")

CART = "def total(prices):\n    return sum(prices)\n"
BRANCH = (
    "def total(prices):\n    if len(prices) > 9:\n        odd = 1\n        # Why.\n"
    "        return sum(\n            prices, odd)\n    return sum(prices, 0)\n"
)
TEST = "from cart import total\ndef test_total():\n    assert total([2, 3]) == 5\n"
SCRIPT = "function total(a, b) {\n  return a + b;\n}\n"
SCRIPT_BRANCH = (
    "// Größe\nfunction total(a, b) {\n  if (a > 9) {\n    return 0;\n  }\n  return b + a;\n}\n"
)
SCRIPT_TEST = "test('adds', () => {\n  expect(total(2, 3)).toBe(5);\n});\n"


def start(project, files):
    ignored = ".venv\n__pycache__\nnode_modules\ncoverage\n.coverage\ntarget\n*.out\nCargo.lock\n"
    write_all(project, {".gitignore": ignored, **files})
    project.commit()


def python_shop(project, files=None, age="newest"):
    with_pytest(project, age)
    start(project, {"cart.py": CART, "test_cart.py": TEST, **(files or {})})


def unrun(project, *flags):
    """The ranges by file, and "?" for the sentence on those of which nothing is known."""
    report = json.loads(project.cli("check", "--json", "--trust", *flags).stdout)
    assert report["data"]["verdict"] == "proven", report["diagnostics"]
    tests = report["data"]["tests"]
    known = tests.get("unrunLines", {})
    told = {each["path"] for each in report["data"]["notices"] if each["code"] == "UNTESTED_CHANGE"}
    assert told == {path for path, ranges in known.items() if ranges}
    doubts = [each for each in tests.get("cannotTell", ()) if "changed lines" in each]
    ranges = {path.removeprefix(f"{project.root}/"): each for path, each in known.items()}
    return ranges | ({"?": doubts[0]} if doubts else {})


def cannot_tell(name):
    return {"?": f"It is not known whether the changed lines of {name} ran."}


@pytest.mark.parametrize(
    ("name", "before", "after", "lines"),
    [
        ("a.py", CART, 'def total(prices):\n    """Words."""\n    return sum(\n  prices,\n)\n', []),
        ("a.py", "", "if TYPE_CHECKING:\n    import b\nx: int\n...\ny: int = 1\n", [5]),
        ("a.py", "", "class A(B):\n    @abc.abstractmethod\n    def f(s):\n        pass\n", [1]),
        ("a.py", "f()\n", "try:\n    f()\nexcept E:\n    pass\nelse:\n    g()\n", [1, 2, 3, 4, 6]),
        ("a.py", "x = 'a'\n", "x = 'b'\n", [1]),
        ("a.ts", "", "import type A from 'a';\nexport interface B {\n b: 1 }\ntype C = B;\n", []),
        ("a.ts", "", "export const f = (a: number) =>\n  a + 1;\n", [1, 2]),
        (
            "a.go",
            "",
            'package a\nimport "b"\nvar c = 1\nfunc F() {\n\tvar d = 1\n\tb.G(d)\n}\n',
            [5, 6],
        ),
    ],
)
def test_only_code_that_can_run_counts_as_changed(name, before, after, lines):
    changed = changed_statements(name, before.encode(), after.encode())
    assert sorted(each.line for each in changed) == lines


@pytest.mark.parametrize("age", ["newest", "oldest"])
def test_pytest_names_the_branch_and_the_module_that_never_ran(project, age):
    python_shop(project, age=age)
    (project.root / "cart.py").write_bytes(("\ufeff" + BRANCH).replace("\n", "\r\n").encode())
    project.write("new é.py", "import os\n\nX = os.sep\n")
    edit(project, "test_cart.py", "5\n", "5\ndef helper():\n    return 1\n")
    assert unrun(project) == {"cart.py": [[3, 6]], "new é.py": [[1, 3]]}
    assert "cart.py:3-6 changed, and never ran" in project.cli("audit").stderr


@pytest.mark.parametrize("age", ["newest", "oldest"])
def test_threads_and_children_count_and_a_blind_one_silences_no_other(project, age):
    test = """import multiprocessing, subprocess, sys, threading, cart
def test_all():
    spawned = multiprocessing.get_context("spawn").Process(target=cart.b)
    for each in (threading.Thread(target=cart.a), spawned):
        each.start(), each.join()
    code = "import os, cart; cart.c(); assert not {'WORKBENCH_LINES', 'PYTHONPATH'} & {*os.environ}"
    subprocess.run([sys.executable, "-c", code], check=True, env={})
    subprocess.run([sys.executable, "-I", "tool.py"], check=True)
"""
    python_shop(project, {"test_cart.py": test}, age)
    project.write("cart.py", "".join(f"def {name}():\n    return 1\n" for name in "abcd"))
    project.write("tool.py", "print(1)\n")
    assert unrun(project) == {"cart.py": [[8, 8]], **cannot_tell("tool.py")}


@pytest.mark.parametrize("argv", [["sh", "run"], ["./run"]])
@pytest.mark.parametrize("setting", ["", "PYTHONPATH=.."])
def test_a_python_behind_a_shell_script_is_followed_or_not_blamed(project, argv, setting):
    test = f"import subprocess, cart\ndef test_a():\n    subprocess.check_call({argv}, cwd='bin')\n"
    script = f"#!/bin/sh\ncd ..\n{setting} python -c 'import cart; cart.a()'\n"
    python_shop(project, {"test_cart.py": test, "bin/run": script})
    (project.root / "bin/run").chmod(0o755)
    project.commit()
    project.write("cart.py", "".join(f"def {name}():\n    return 1\n" for name in "ab"))
    assert unrun(project) == (cannot_tell("cart.py") if setting else {"cart.py": [[4, 4]]})


def test_unittest_shows_lines(project):
    test = "import unittest, cart\nclass T(unittest.TestCase):\n    def test_a(self):\n"
    test += "        self.assertEqual(cart.total([1]), 1)\n"
    python_shop(project, {"test_cart.py": test, "Makefile": "test:\n\tpython -m unittest\n"})
    project.write("cart.py", BRANCH)
    assert unrun(project) == {"cart.py": [[3, 6]]}


def test_a_tracer_that_is_replaced_cannot_tell(project):
    test = f"import sys\nsys.settrace(None)\n{TEST}"
    python_shop(project, {"test_cart.py": test}, "oldest")
    project.write("cart.py", BRANCH)
    assert unrun(project) == cannot_tell("cart.py")


def test_the_tracer_stays_out_of_a_recursion_error_and_then_cannot_tell(project):
    test = """import pytest, cart
def test_deep():
    def endless():
        endless()
    with pytest.raises(RecursionError, match="exceeded$") as raised:
        endless()
    assert raised.traceback[-1].name == "endless"
    assert cart.total([1]) == 1
"""
    python_shop(project, {"test_cart.py": test}, "oldest")
    project.write("cart.py", BRANCH)
    assert unrun(project) == cannot_tell("cart.py")


def test_what_spared_tests_ran_is_kept_and_what_changed_again_is_not(project, workbench):
    test = f"{TEST}from cart import half\ndef test_half():\n    assert half(4) == 2\n"
    python_shop(
        project, {"cart.py": f"def half(n):\n    return n / 2\n{CART}", "test_cart.py": test}
    )
    edit(project, "cart.py", "n / 2", "n // 2")
    assert run(workbench).ok
    edit(project, "cart.py", "def half", "# Moved down.\ndef half")
    edit(
        project, "cart.py", "    return sum", "    if not prices:\n        return 0\n    return sum"
    )
    assert run(workbench, affected=True).data.passed == 1
    assert unrun(project) == {"cart.py": [[6, 6]]}
    edit(project, "test_cart.py", "half(4) == 2", "total([2]) == 2")
    assert unrun(project) == {"cart.py": [[3, 3], [6, 6]]}


def test_a_branch_is_watched_unless_its_tests_were_spared(project, workbench):
    python_shop(project, {"other.py": "X = 1\n"})
    project.write("cart.py", BRANCH)
    project.commit()
    assert unrun(project, "--base", "HEAD~1") == {"cart.py": [[3, 6]]}
    project.write("test_more.py", "def test_more():\n    assert str(1) == '1'\n")
    project.commit()
    assert run(workbench).ok
    project.write("test_more.py", "def test_more():\n    assert str(2) == '2'\n")
    assert unrun(project, "--base", "HEAD~2") == cannot_tell("cart.py")


@pytest.mark.needs("node")
@pytest.mark.parametrize("age", ["newest", "oldest"])
@pytest.mark.parametrize("flags", ["", "--pool=threads"])
def test_vitest_shows_the_lines_of_typescript(project, age, flags):
    with_node(project, age)
    manifest = json.dumps({"type": "module", "scripts": {"test": f"vitest run --globals {flags}"}})
    test = f"import {{ total }} from './cart';\n{SCRIPT_TEST}"
    start(project, {"package.json": manifest, "cart.ts": f"export {SCRIPT}", "a.test.ts": test})
    typed = SCRIPT_BRANCH.replace("function", "interface A {\n  a: 1;\n}\nexport function")
    (project.root / "cart.ts").write_bytes(("\ufeff" + typed).replace("\n", "\r\n").encode())
    project.write("new.ts", "export const x = 1;\n")
    assert unrun(project) == {"cart.ts": [[7, 7]], "new.ts": [[1, 1]]}


@pytest.mark.needs("node")
@pytest.mark.parametrize(
    ("age", "flags"),
    [
        ("oldest", "-i"),
        ("newest", "-w 2 --workerIdleMemoryLimit=2GB"),
        ("newest", "--coverage"),
        ("newest", "--coverage --coverageProvider=v8"),
    ],
)
def test_jest_shows_lines_and_keeps_its_own_coverage(project, age, flags):
    with_node(project, age)
    jest = {"coverageThreshold": {"global": {"lines": 60}}}
    manifest = json.dumps({"scripts": {"test": f"jest {flags}"}, "jest": jest})
    test, exports = f"const total = require('./cart');\n{SCRIPT_TEST}", "module.exports = total;\n"
    start(project, {"package.json": manifest, "cart.js": SCRIPT + exports, "a.test.js": test})
    project.write("cart.js", SCRIPT_BRANCH + exports)
    assert unrun(project) == {"cart.js": [[4, 4]]}
    if "--coverage" in flags:
        assert "DA:4,0\n" in (project.root / "coverage/lcov.info").read_text()


@pytest.mark.needs("node")
@pytest.mark.parametrize("runner", ["jest -i", "vitest run --globals"])
@pytest.mark.parametrize("call", ["execSync('node cli.js')", "spawnSync('node', ['cli.js'])"])
def test_what_a_node_child_may_have_run_is_not_blamed_and_silences_no_other(project, runner, call):
    with_node(project, "newest")
    load = "const %s = require('./%s');\n" if runner == "jest -i" else "import %s from './%s';\n"
    test = load % ("total", "cart") + load % ("other", "other") + SCRIPT_TEST
    test += f"test('starts', () => {{ expect(require('child_process').{call}).toBeTruthy(); }});\n"
    source, exports = SCRIPT + "module.exports = total;\n", "module.exports = total;\n"
    files = {"cart.js": source, "other.js": source, "cli.js": "require('./cart')(10, 1);\n"}
    manifest = json.dumps({"scripts": {"test": runner}})
    start(project, {"package.json": manifest, "a.test.js": test, **files})
    write_all(project, dict.fromkeys(["cart.js", "other.js"], SCRIPT_BRANCH + exports))
    assert unrun(project) == {"other.js": [[3, 6]], **cannot_tell("cart.js")}


@pytest.mark.needs("node")
def test_another_runner_cannot_tell(project):
    test = "const total = require('./cart');\nrequire('node:test')('a', () => { total(1, 2); });\n"
    manifest, exports = '{"scripts": {"test": "node --test"}}', "module.exports = total;\n"
    start(project, {"package.json": manifest, "cart.js": SCRIPT + exports, "a.test.js": test})
    project.write("cart.js", SCRIPT_BRANCH + exports)
    assert unrun(project) == cannot_tell("cart.js")


@pytest.mark.needs("go")
@pytest.mark.parametrize("flags", ["", "-coverprofile=own.out -coverpkg=./..."])
def test_go_counts_what_another_package_runs(project, flags):
    test = 'package app\nimport ("testing"; "m/cart")\n'
    test += "func TestTotal(t *testing.T) { if cart.Total(1) != 1 { t.Fail() } }\n"
    cart = "package cart\n\nfunc Total(n int) int {\n\treturn n\n}\n"
    files = {"go.mod": "module m\n\ngo 1.19\n", "Makefile": f"test:\n\tgo test {flags} ./...\n"}
    start(project, files | {"cart/cart.go": cart, "app/app_test.go": test})
    edit(project, "cart/cart.go", "\treturn n", "\tif n > 9 {\n\t\treturn 0\n\t}\n\treturn n + 0")
    assert unrun(project) == {"cart/cart.go": [[5, 5]]}
    assert (project.root / "own.out").exists() == bool(flags)


@pytest.mark.needs("cargo")
def test_cargo_names_the_function_that_no_test_calls(project):
    lib = "pub fn total(n: u8) -> u8 {\n    n\n}\n"
    tests = "#[cfg(test)]\nmod tests {\n#[test]\nfn a() { assert_eq!(super::total(1), 1); }\n}\n"
    manifest = '[package]\nname = "cart"\nversion = "0.1.0"\nedition = "2021"\n'
    start(project, {"Cargo.toml": manifest, "src/lib.rs": lib + tests})
    called = "pub fn total(n: u8) -> u8 {\n    inner(n)\n}\nfn inner(n: u8) -> u8 {\n    n\n}\n"
    called += "pub struct A;\nimpl Drop for A {\nfn drop(&mut self) {\nprintln!();\n}\n}\n"
    project.write("src/lib.rs", called + tests)
    assert unrun(project) == cannot_tell("src/lib.rs")
    project.write("src/lib.rs", "pub fn idle() -> u8 {\n    1\n}\n" + called + tests)
    assert unrun(project) == {"src/lib.rs": [[2, 2]]}
