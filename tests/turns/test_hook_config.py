import json
from pathlib import Path, PurePosixPath

import pytest
from hypothesis import given, settings, strategies as st

from workbench.checking.hooks.config import first_match, parse_config
from workbench.core.diagnostics import ToolError

PATH = Path("/p/.pi/edit-hooks.json")


def commands(config, name):
    path = PurePosixPath(name)
    sections = parse_config(PATH, json.dumps(config)).settings_for(path).sections
    return first_match(sections["onStop"], path.name) if "onStop" in sections else "inherited"


def test_the_first_glob_that_matches_the_base_name_wins():
    section = {"*_pb2.py": False, "skip.py": "", "none.py": [], "*.{py,{ts,tsx}}": ["a", "b"]}
    config = {"$schema": "https://example.invalid/s", "onStop": section | {"[id].vue": "c"}}
    assert [commands(config, name) for name in ("x_pb2.py", "d/skip.py", "none.py")] == [()] * 3
    assert commands(config, "d/.hidden.py") == commands(config, "new\nline.tsx") == ("a", "b")
    assert commands(config, "[id].vue") == ("c",)
    assert commands(config, "a.pyc") is None


def test_the_longest_prefix_wins_and_inherits_nothing_from_the_top():
    config = {
        ".": {"onStop": {"*": "top"}},
        "legacy/": False,
        "./legacy/kept": {"onStop": {"*": "kept"}},
        "web/": {"onEdit": {"*": "edit"}},
    }
    assert commands(config, "legacy2/a.py") == ("top",)
    assert commands(config, "legacy/a.py") is None
    assert commands(config, "legacy/kept/a.py") == ("kept",)
    assert commands(config, "web/a.py") == "inherited"


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ('{\n"onStop": {\n"*.py": "a"\n]}', 4, "column 1: not valid JSON"),
        ("", 1, "not valid JSON"),
        ('{\n"onstop": {}}', 2, "Did you mean 'onStop'?"),
        ('{".": {"onStop": {"*": "a"}},\n"b/": {\n"onStop": {\n"*": 3}}}', 4, '"onStop" > "*"'),
        ('{"onEdit": {"*": ["a", null]}}', 1, "an array of commands"),
        ('{"onEdit": true}', 1, "or false"),
        ('{"a/": false,\n"onEdit": {}}', 2, 'under "."'),
        ('{"workspace": 0}', 1, "manifest"),
        ('{"onEdit": {"*": "a\\u0000"}}', 1, "no shell takes"),
        ('{"onEdit": {"' + "{a,b}" * 40 + '": "a"}}', 1, "over 256 globs"),
        ("[]", 1, "Expected an object"),
        ("[" * 100_000, 1, "too deep"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_names_the_file_and_the_place(text, line, words):
    with pytest.raises(ToolError) as caught:
        parse_config(PATH, text)
    fault = caught.value.diagnostic
    assert (fault.code, fault.path, fault.line) == ("INVALID_CONFIG", str(PATH), line)
    assert str(PATH) in fault.message
    assert words in fault.message


def test_a_glob_that_can_never_match_is_named():
    [warning] = parse_config(PATH, '{"onStop": {"src/*.py": "a"}}').warnings
    assert "base name" in warning.message


KEYS = st.sampled_from(["onEdit", "onStop", "workspace", ".", "a/", "*.{a,b}", "{", "[", '"}'])
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(KEYS | st.text(max_size=4), inner, max_size=3)
    ),
    max_leaves=8,
)


@settings(max_examples=400)
@given(
    st.dictionaries(KEYS, VALUES, max_size=2), st.integers(0, 80), st.text('{}",:\\', max_size=1)
)
def test_any_text_gives_a_config_or_a_placed_fault(document, at, noise):
    text = json.dumps(document, indent=1)
    text = text[:at] + noise + text[at:]
    fault = None
    try:
        for section in parse_config(PATH, text).settings_for(PurePosixPath("a/b.a"))[0].values():
            assert all(isinstance(step, str) and step for step in first_match(section, "b.a") or ())
    except ToolError as error:
        fault = error.diagnostic
    assert fault is None or 1 <= fault.line <= text.count("\n") + 1


@pytest.mark.parametrize(
    "text",
    [
        '{"onStop": {"*.py": "ruff check",\n"*.py": "mypy"}}',
        '{".": {},\n"packages/*/": {"onStop": {"*.ts": "tsc"}}}',
    ],
)
def test_a_command_that_can_never_run_draws_a_warning(tmp_path, text):
    assert [each.line for each in parse_config(tmp_path, text).warnings] == [2]


def test_braces_may_hold_one_choice_or_an_empty_one():
    config = {"onStop": {"*.{py}": "a", "*.ts{,x}": "b"}}
    assert [commands(config, name) for name in ("a.py", "a.ts", "a.tsx")] == [("a",), *[("b",)] * 2]
