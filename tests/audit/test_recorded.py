"""The audit at a stop, with pytest's recorded runs."""

import pytest

from tests.runners.projects import with_pytest
from tests.screens.samples import agent_in

pytestmark = pytest.mark.needs("git")

SHOP = "def total():\n    return 5\n\n\ndef refund():\n    return 0\n"
TEST = "from shop import total\n\n\ndef test_total():\n    assert total() == 5\n"


def test_a_failed_run_and_a_function_that_no_test_ran(project):
    project.write("pyproject.toml", '[tool.pytest.ini_options]\npythonpath = ["."]\n')
    project.write("shop.py", SHOP)
    project.write("test_shop.py", TEST)
    project.commit()
    with_pytest(project)
    with agent_in(project.root) as ask:
        ask("turn_begin")
        project.write("shop.py", SHOP.replace("5", "6").replace("0", "1"))
        assert ask("test", execute=True).data.failed == 1
        project.write("test_shop.py", TEST.replace("5", "6"))
        assert ask("audit").data.findings == []
        assert ask("test", execute=True).ok
        ask("turn_end")
        turn = ask("turn_log").data.turns[0]
        assert [each.message for each in (*turn.notices, *turn.findings)] == [
            "test_total had an expected value changed after it failed",
            "shop.py:6 changed, and never ran",
        ]
