import tomllib

import pytest

from workbench.core.toml import MAX_KEY_PARTS, parse_toml

DOTS = "a." * MAX_KEY_PARTS


@pytest.mark.parametrize(
    "text",
    [
        f"{DOTS}a = 1",
        f"[{DOTS}a]",
        f"x = {{ {DOTS}a = 1 }}",
        '"=,#" . ' * MAX_KEY_PARTS + "a = 1",
        f"x = '''\n\"'''' # \"\"\"\n{DOTS}a = 1",
        "x = " + "[" * 5000,
    ],
    ids=["key", "table", "inline", "quoted", "after a string", "arrays"],
)
def test_what_nests_too_deeply_is_refused(text):
    with pytest.raises(ValueError, match=r"parts|deeply|nested"):
        parse_toml(text)


def test_dots_outside_keys_do_not_count():
    text = f'x = "\\"{DOTS}" # {DOTS}\nb = """\n{DOTS}"""\nc = [{"1.5, " * 99}]\n{DOTS[2:]}z = 1'
    assert parse_toml(text) == tomllib.loads(text)
