import re

from tests.installing import CHECKOUT


def test_no_group_is_repeated_possessively():
    """Python matches `(...)*+` wrongly before 3.11.5, which Debian 12 lacks. Write `(?>(...)*)`."""
    sources = list((CHECKOUT / "workbench").rglob("*.py"))
    assert sources
    assert [path for path in sources if re.search(r"(?<!\\)\)[*+]\+", path.read_text())] == []
