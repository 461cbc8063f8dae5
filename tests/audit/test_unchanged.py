import pytest

from workbench.languages.statements import changed_statements
from workbench.languages.unchanged import without_unchanged_bodies

FUNCTIONS = {
    ("python", "a.py"): "def {0}():\n    first_{0}('é')\n    second_{0}()\n",
    ("typescript", "a.ts"): "function {0}() {{\n  first_{0}('é');\n  second_{0}();\n}}\n",
    ("go", "a.go"): 'func {0}() {{\n\tfirst_{0}("é")\n\tsecond_{0}()\n}}\n',
    ("rust", "a.rs"): 'fn {0}() {{\n    first_{0}("é");\n    second_{0}();\n}}\n',
}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(("grammar", "path"), FUNCTIONS)
def test_only_the_functions_away_from_an_edit_are_emptied(grammar, path, line_end):
    source = "\n".join(map(FUNCTIONS[grammar, path].format, "abcde")).replace("\n", line_end)
    lines = source.encode().splitlines(keepends=True)
    at = next(number for number, line in enumerate(lines) if b"second_c" in line)
    shorter, longer = b"".join(lines[:at] + lines[at + 1 :]), source.encode()
    for versions in ((shorter, longer), (longer, shorter)):
        short = without_unchanged_bodies(grammar, *versions)
        for whole, emptied in zip(versions, short, strict=True):
            assert b"first_a" not in emptied
            assert b"first_e" not in emptied
            assert emptied.index(b"first_c") == whole.index(b"first_c")
            assert (len(emptied), emptied.count(b"\n")) == (len(whole), whole.count(b"\n"))
    assert [each.line for each in changed_statements(path, shorter, longer)] == [at + 1]
    assert not changed_statements(path, longer, shorter)
