import pytest

from tests.support import codes

pytestmark = pytest.mark.needs("rg")

TOOLS = {"callers": {"name": "f"}, "ast_grep": {"pattern": "f()"}, "ripgrep": {"pattern": "f"}}


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize(
    "extra",
    [
        {"path": "[id]", "maxResults": 1},
        {"paths": ["[id]"], "max_results": 1.0},
        {"paths": '["[id]"]', "maxResults": 1, "wait_for_previous": True},
        {"search_dir": "[id]", "path": None, "max_results": 1},
    ],
)
def test_tools_accept_each_others_spellings(project, workbench, tool, extra):
    project.write("[id]/a.py", "f()\nf()\n")
    project.write("b.py", "f()\n")
    response = workbench.call(tool, TOOLS[tool] | extra)
    assert (response.data.total, response.truncated) == (2, True)


@pytest.mark.parametrize(
    "extra", [{"paths": ["a", "b"]}, {"path": "a", "paths": ["b"]}, {"maxResults": 1.5}]
)
def test_what_cannot_be_meant_is_refused(workbench, extra):
    assert codes(workbench.call("callers", {"name": "f", **extra})) == ["INVALID_ARGUMENT"]
