"""No secret reaches the state folder, whichever way it comes."""

import pytest

from tests.hook.payloads import Host
from tests.runners.projects import with_pytest
from tests.turns.support import Turns, use_hooks, use_settings
from workbench.core import overflow

TOKEN = "ghp_" + "a1B2c3" * 6


def holders(home, text):
    files = (path for path in (home / "state").rglob("*") if path.is_file())
    return [path.name for path in files if text.encode() in path.read_bytes()]


def test_prompts_commands_messages_and_hook_output_are_masked(workbench, project, home):
    project.write(".gitignore", "report\n")
    project.write("report", TOKEN)
    use_hooks(project, {"onEdit": {"*.py": "cat report"}, "onStop": {"*.py": "! cat report"}})
    project.commit()
    turns = Turns(workbench, project, "abc-123")
    turns.call("turn_begin", prompt=f"push with {TOKEN}")
    cut_in_two = f"{'x' * 480} {TOKEN}"
    Host(project).tool("WebFetch", url=cut_in_two)
    failed = {"ok": False, "output": f"{TOKEN} {'x' * 3960} not hunter22"}
    turns.call("tool_used", name="Bash", summary="DB_PASSWORD=hunter22 run", **failed)
    workbench.call("def", {"name": TOKEN})
    turns.edit("a.py")
    assert TOKEN in turns.call("turn_end", message=f"I used {TOKEN}").data.follow_up
    overflow.fit(f"{TOKEN}\n" * 3000, "")
    assert holders(home, "a1B2c3") == holders(home, "hunter22") == []
    assert turns.log()[0].prompt == "push with [masked]"


def test_what_a_test_printed_is_masked_and_its_evidence_holds(
    workbench, project, home, monkeypatch
):
    monkeypatch.setenv("SHOP_TOKEN", "marker-4711")
    source = (
        "import os, pytest\n\n@pytest.mark.parametrize('url', ['db://me:pw@host'])\n"
        "def test_a(url):\n    print(os.environ['SHOP_TOKEN'])\n    assert {}\n"
    )
    with_pytest(project)
    for claim, verdict in (("os.environ['SHOP_TOKEN'] == ''", "failed"), ("url", "proven")):
        project.write("test_a.py", source.format(claim))
        workbench.call("test", {"execute": True})
        assert workbench.call("evidence", {}).data.verdict == verdict
        assert holders(home, "marker-4711") == []


def test_a_files_bytes_stay_exact_for_undo(workbench, project):
    path = project.write("settings.py", f"TOKEN = '{TOKEN}'\n")
    turns = Turns(workbench, project)
    turns.begin()
    turns.edit("settings.py")
    turns.end()
    assert workbench.call("undo", {"apply": True}).ok
    assert TOKEN in path.read_text()


@pytest.mark.parametrize("keeps", [True, False])
def test_urls_and_queries_go_with_the_prompts(workbench, project, home, keeps):
    use_settings(f"[journal]\nkeep_prompts = {str(keeps).lower()}")
    project.write("a.py", "")
    project.commit()
    host = Host(project)
    host.prompt()
    host.tool("WebFetch", url="https://example.invalid/private")
    host.tool("mcp__notes__search", query="private plan")
    host.tool("Read", file_path=str(project.root / "a.py"))
    workbench.call("callers", {"name": "private"})
    summaries = [call.summary for call in Turns(workbench, project).log()[0].calls]
    assert ["private" in each for each in summaries] == [keeps, keeps, False, keeps]
    assert (summaries[2], bool(holders(home, "private"))) == ("a.py", keeps)
