import json
import os
import sys

import pytest

from tests.index.asking import answer, calls, definitions, write_many
from tests.support import UNPRIVILEGED, codes
from workbench.index.indexing.reading import MAX_SOURCE_BYTES

SHOP = """\
class Cart:
    @cached
    def total(self):
        return 1

    def pay(self):
        return self.total()


class Order:
    def total(self):
        return 2

    def ship(self, other):
        return self.total() + other.total()
"""


@pytest.fixture
def shop(project, workbench):
    project.write("shop/models.py", SHOP)
    return workbench


def test_def_gives_the_whole_item(shop):
    found = answer(shop, "def", name="total").definitions[0]
    assert (found.qualified_name, found.kind) == ("Cart.total", "method")
    assert (found.start_line, found.line, found.end_line) == (2, 3, 4)
    assert found.body == "    @cached\n    def total(self):\n        return 1"


@pytest.mark.parametrize("name", ["Cart.total", "Cart::total", "shop.models.Cart.total()"])
def test_a_qualifier_narrows_but_drops_no_call_that_may_mean_it(shop, name):
    assert definitions(shop, name) == ["shop/models.py:3"]
    assert calls(shop, name) == [("shop/models.py:7", "resolved"), ("shop/models.py:15", "name")]


def test_a_wrong_qualifier_suggests_the_right_ones(shop):
    assert "Cart.total" in shop.call("def", {"name": "Crat.total"}).suggestions


def test_outline_nests_members_and_accepts_an_empty_file(project, shop):
    (file,) = answer(shop, "outline", path="shop").files
    assert [(s.name, [c.name for c in s.children]) for s in file.symbols] == [
        ("Cart", ["total", "pay"]),
        ("Order", ["total", "ship"]),
    ]
    project.write("empty.py", "")
    assert answer(shop, "outline", path="empty.py").files[0].symbols == []


def test_a_scope_holds_only_what_is_below_it(project, workbench):
    project.write("lib.py", "def f(): ...\n")
    for folder in ("app", "app2"):
        project.write(f"{folder}/use.py", "from lib import f\nf()\n")
    assert calls(workbench, "f", path="app") == [("app/use.py:2", "resolved")]
    assert definitions(workbench, "f", path="app") == []


def test_a_call_through_a_renaming_re_export_is_found(project, workbench):
    project.write("pkg/store.py", "def persist(): ...\n")
    project.write("pkg/__init__.py", "from .store import persist as save\n")
    project.write("app.py", "from pkg import save\nsave()\nother.save()\n")
    assert calls(workbench, "persist") == [("app.py:2", "resolved")]


def test_a_call_of_a_default_export_is_found_under_any_name(project, workbench):
    project.write("store.ts", "export default function persist() {}\n")
    project.write("app.ts", "import keep from './store'\nkeep()\n")
    assert calls(workbench, "persist") == [("app.ts:2", "resolved")]


def test_references_have_roles_and_skip_strings_and_comments(project, workbench):
    project.write("a.py", "def total(): ...\n")
    project.write("b.py", "from a import total\ntotal()\nx = total  # total\n'total'\n")
    roles = [use.role for use in answer(workbench, "references", name="total").references]
    assert roles == ["definition", "import", "call", "read"]


def test_a_type_argument_of_a_template_tag_is_a_reference(project, workbench):
    project.write("a.tsx", "type Look = {}\nconst Box = styled.div<Look>`top: 0`\n")
    uses = answer(workbench, "references", name="Look").references
    assert [use.role for use in uses] == ["definition", "type"]


def test_symbols_rank_the_best_match_first(project, workbench):
    names = ["gadget_query_asset", "get_query_set_now", "GetQuerySet", "get_query_set", "other"]
    project.write("a.py", "".join(f"def {name}(): ...\n" for name in names))

    def ranked(query):
        return [symbol.name for symbol in answer(workbench, "symbols", query=query).symbols]

    assert ranked("get_query_set") == names[3::-1]
    assert ranked("gqs")[-1] == "gadget_query_asset"
    assert ranked("(.*[") == []


def test_a_bom_and_crlf_change_no_answer(project, workbench):
    def everything():
        asked = [answer(workbench, tool, name="Cart") for tool in ("def", "references")]
        return [*asked, answer(workbench, "callers", name="total"), answer(workbench, "outline")]

    project.write("a b é.py", SHOP)
    clean = everything()
    project.write("a b é.py", "\ufeff" + SHOP.replace("\n", "\r\n"))
    assert everything() == clean


def test_broken_latin1_and_deep_source_yields_what_can_be_read(project, workbench):
    project.write("broken.py", "def f(): ...\ndef (((\n")
    project.write("latin.py", "# café\ndef f(): ...\n".encode("latin-1"))
    project.write("deep.js", f"function f() {{}}\n{'g(' * 5000}{')' * 5000}")
    project.write("nested.js", "function n() {" * 600 + "}" * 600)
    assert definitions(workbench, "f") == ["broken.py:1", "deep.js:1", "latin.py:2"]
    assert answer(workbench, "callers", name="g").total == 5000
    assert "function n" in workbench.text("outline", workbench.call("outline", {}))


def test_pages_of_callers_run_through_the_confidences_in_order(project, workbench):
    project.write("a.py", "import os\nos.f()\nx.f()\ndef f(): f()\nos.f()\nx.f()\nf()\n")
    pages = [calls(workbench, "f", offset=offset, maxResults=1) for offset in range(7)]
    assert [place[5:] for page in pages for place, _ in page] == list("473625")


def test_skipped_files_are_counted_and_listed(project, workbench):
    project.write("good.py", "def f(): ...\n")
    project.write("binary.py", b"def f(): ...\0")
    os.truncate(project.write("huge.py", "def f(): ...\n"), 100 * 1024 * 1024)
    os.mkfifo(project.root / "fifo.py")
    response = workbench.call("def", {"name": "f"})
    assert (response.data.total, response.data.skipped) == (1, 2)
    assert (response.ok, codes(response)) == (True, ["FILES_SKIPPED"])
    reasons = [file.reason for file in answer(workbench, "status").skipped_files]
    assert "binary" in reasons[0]
    assert f"{MAX_SOURCE_BYTES >> 20} MiB" in reasons[1]
    assert codes(workbench.call("outline", {"path": "huge.py"})) == ["NOT_INDEXED"]


def test_a_file_with_bare_cr_line_ends_is_skipped_with_that_reason(project, workbench):
    project.write("a.py", "def f(): ...\rdef g(): ...\r")
    assert "bare CR" in workbench.call("def", {"name": "g"}).diagnostics[0].message


def test_files_without_permission_are_listed_until_they_can_be_read(project, start_agent):
    locked = [
        project.write("a.py", "def f(): ...\n"),
        project.write("b/b.py", "def f(): ...").parent,
    ]
    for path in locked:
        path.chmod(0)
    agent = start_agent(launcher=UNPRIVILEGED)
    skipped = agent.ask("status")["data"]["skippedFiles"]
    assert skipped == [{"path": str(path), "reason": "permission denied"} for path in locked]
    for path in locked:
        path.chmod(0o755)
    assert agent.ask("def", {"name": "f"})["data"]["total"] == 2


@pytest.mark.skipif(sys.platform != "linux", reason="macOS refuses such names")
def test_a_name_that_is_not_utf8_is_reported(project, start_agent):
    project.write(os.fsdecode(b"caf\xe9.py"), "def f(): ...\n")
    project.write(os.fsdecode(b"dossi\xe9/a.py"), "def f(): ...\n")
    project.write("good.py", "def f(): ...\n")
    agent = start_agent()
    data = agent.ask("def", {"name": "f"})["data"]
    assert (data["total"], data["skipped"]) == (1, 2)
    assert "name is not UTF-8" in agent.ask("status", format="text")["text"]


def test_asking_for_a_name_that_is_not_utf8_is_refused_and_keeps_the_index(project, workbench):
    project.write("good.py", "def f(): ...\n")
    assert definitions(workbench, "f") == ["good.py:1"]
    for tool in ("def", "callers"):
        (refusal,) = workbench.call(tool, {"name": "caf\udce9"}).diagnostics
        assert refusal.code == "INVALID_ARGUMENT"
    assert definitions(workbench, "f") == ["good.py:1"]
    assert answer(workbench, "status").index.parsed == 1


def test_a_first_query_parses_only_the_files_that_it_needs(project, workbench):
    write_many(project)
    assert definitions(workbench, "f7") == ["many/m7.py:1"]
    assert answer(workbench, "status").index.parsed == 1
    assert answer(workbench, "callers", name="shared").total == 40


def test_only_changed_content_is_parsed_again(project):
    def parsed():
        return json.loads(project.cli("index", "--json").stdout)["data"]["index"]["parsed"]

    write_many(project)
    assert project.cli("def", "f7").returncode == 0
    assert parsed() == 39
    (project.root / "many").rename(project.root / "moved")
    (project.root / "moved/m1.py").touch()
    project.write("moved/m2.py", "def changed(): ...\n")
    assert parsed() == 1
