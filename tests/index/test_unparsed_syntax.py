"""Syntax that a grammar cannot read must not hide anything without a word."""

from tests.index.asking import calls
from tests.support import codes


def test_a_call_is_found_by_its_looks(workbench, project):
    project.write("a.ts", 'const a = await load<typeof import("load()")>(); // load()\n')
    assert calls(workbench, "load") == [("a.ts:1", "name")]


def test_a_definition_that_may_be_there_is_pointed_to(workbench, project):
    project.write("a.py", "def whole(): pass\nx = (1,\ndef lost(: pass\n")
    for response in (workbench.call("def", {"name": "lost"}), workbench.call("outline", {})):
        assert codes(response) == ["SYNTAX_UNREAD"]
        assert "lost at a.py:3" in response.diagnostics[0].message
    assert codes(workbench.call("def", {"name": "whole"})) == []
    assert calls(workbench, "lost") == []
