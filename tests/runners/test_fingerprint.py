"""Whether a change to a Python module lies inside a function, or in what runs on import."""

import pytest

from workbench.languages.python.fingerprint import fingerprint

SOURCE = '''\
LIMIT = 1

class Cart:
    @property
    def total(self, tax=1):
        # A comment first.
        def inner():
            return "inner"
        return "outer"

def described(): "The docstring."; return "after"

def text():
    return """a

    # b"""
'''


@pytest.mark.parametrize(
    ("old", "new", "functions", "on_import"),
    [
        ('"outer"', '"other"', ["Cart.total"], False),
        ('"inner"', '"other"', ["Cart.total.inner"], False),
        ('return "inner"', 'yield "inner"', ["Cart.total", "Cart.total.inner"], True),
        ('"after"', '"other"', ["described"], False),
        ("a\n\n", "a\n", ["text"], False),
        ("# b", "# c", ["text"], False),
        ("A comment", "Another comment", [], False),
        ("\n", "\r\n", [], False),
        ("LIMIT", "\ufeffLIMIT", [], False),
        ("LIMIT = 1", "LIMIT = 2", [], True),
        ("tax=1", "tax=2", [], True),
        ("@property", "@staticmethod", [], True),
        ("The docstring", "Its docstring", [], True),
    ],
)
def test_a_change_is_placed(old, new, functions, on_import):
    before, after = fingerprint(SOURCE.encode()), fingerprint(SOURCE.replace(old, new).encode())
    changed = [name for name, body in after.bodies().items() if before.bodies()[name] != body]
    assert (changed, before.statements != after.statements) == (functions, on_import)


@pytest.mark.parametrize(
    ("source", "keeps"),
    [
        ("@functools.lru_cache(8)\ndef f(): pass", "module"),
        ("def f():\n    global x\n    x = g()", "module"),
        ("def f(k):\n    v = MEMO[k] = g()", "module"),
        ("def f(k, memo={}):\n    memo.setdefault(k, g())", "module"),
        ("def f(cls):\n    cls.one = g()", "module"),
        ("def f(self):\n    self.one = g()", "instance"),
        ("def f(self):\n    self.is_done = True", ""),
        ("def f(buffer):\n    sys.stdout = buffer", ""),
        ("def f(rows):\n    own = []\n    own.append(g())\n    rows[0] = 1", ""),
    ],
)
def test_where_a_function_may_keep_a_result(source, keeps):
    assert fingerprint(source.encode()).functions[0].keeps == keeps
