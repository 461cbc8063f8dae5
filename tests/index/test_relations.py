"""Bases, overrides, constructors, properties, qualifiers and scopes."""

import json

import pytest

from tests.index.asking import answer, calls, definitions, where
from tests.support import codes

STEPS = """\
class Base:
    def run(self):
        self.step()

    def step(self): ...

    @property
    def size(self): ...


class Sub(Base):
    def step(self):
        super().step()


class Deep(Sub):
    def step(self): ...


class Other:
    def step(self): ...


def use(sub: Sub, other: Other):
    sub.run()
    other.step()
    return sub.size
"""


@pytest.fixture
def steps(project, workbench):
    project.write("steps.py", STEPS)
    return workbench


def test_a_call_through_a_base_is_listed_with_it(steps):
    (call,) = answer(steps, "callers", name="Sub.step").calls
    assert (call.line, call.through.qualified_name) == (3, "Base.step")


def test_an_inherited_method_is_found_under_its_heir(steps):
    assert definitions(steps, "Sub.run") == ["steps.py:2"]
    assert calls(steps, "Sub.run") == [("steps.py:25", "resolved")]


def test_the_reads_of_a_property_are_its_calls(steps):
    assert calls(steps, "size") == [("steps.py:27", "resolved")]


@pytest.mark.parametrize(("name", "lines"), [("Other.step", [21, 26]), ("Base.nothing", [])])
def test_a_qualifier_narrows_references(steps, name, lines):
    assert [use.line for use in answer(steps, "references", name=name).references] == lines


def test_a_class_without_the_member_has_no_references_to_it(project, steps):
    project.write("cart.py", "class Cart: ...\n")
    assert answer(steps, "references", name="Cart.step").references == []


@pytest.mark.parametrize(
    ("name", "found"), [("Base", ["Sub", "Deep"]), ("Base.step", ["Sub.step", "Deep.step"])]
)
def test_implementations_are_found_at_any_depth(steps, name, found):
    listed = answer(steps, "implementations", name=name).implementations
    assert [each.qualified_name for each in listed] == found


def test_implementations_of_a_type_from_outside(project, workbench):
    project.write("a.py", "class Fault(Exception): ...\nclass Worse(Fault): ...\nclass B: ...\n")
    listed = answer(workbench, "implementations", name="Exception").implementations
    assert [each.name for each in listed] == ["Fault", "Worse"]


def test_callees_go_down_to_the_depth(steps):
    def lines(depth):
        return [call.line for call in answer(steps, "callees", name="use", depth=depth).calls]

    assert (lines(1), lines(2)) == ([25, 26], [25, 26, 3])


def test_a_place_stands_for_its_definition(steps):
    assert (
        definitions(steps, "steps.py:13") == definitions(steps, "steps.py:12:9") == ["steps.py:12"]
    )
    assert calls(steps, "steps.py:21") == [("steps.py:26", "resolved")]
    assert codes(steps.call("def", {"name": "../outside.py:1"})) == ["PATH_OUTSIDE_ROOTS"]


def test_an_alias_and_a_field_have_definitions(project, workbench):
    project.write("store.py", "def persist(): ...\n")
    project.write("app.py", "from store import persist as keep\n")
    project.write("c.go", "package c\ntype Context struct {\n\tKeys int\n}\n")
    assert definitions(workbench, "keep") == ["store.py:1"]
    assert definitions(workbench, "Context.Keys") == ["c.go:3"]


def test_a_java_constructor_is_called_by_new(project, workbench):
    project.write("A.java", "class A {\n  A() {}\n  static A make() { return new A(); }\n}\n")
    assert calls(workbench, "A.A") == calls(workbench, "A") == [("A.java:3", "resolved")]


def test_calls_outside_the_scope_are_counted(project, workbench):
    project.write("lib.py", "def f(): ...\n")
    project.write("use.py", "from lib import f\nf()\nf()\n")
    response = workbench.call("callers", {"name": "f", "path": "lib.py"})
    assert (response.data.total, response.data.outside_scope) == (0, 2)
    assert "2 more outside" in response.summary


@pytest.mark.parametrize("tool", ["def", "callers", "references"])
def test_a_name_in_a_notebook_draws_a_warning(project, workbench, tool):
    project.write("lib.py", "def train(): ...\ndef other(): ...\n")
    project.write("a.ipynb", json.dumps({"cells": [{"source": "x = 1\ntrain()"}]}))
    assert codes(workbench.call(tool, {"name": "train"})) == ["UNSUPPORTED_SOURCE"]
    assert codes(workbench.call(tool, {"name": "other"})) == []


def test_a_tsconfig_that_does_not_parse_draws_a_warning(project, workbench):
    project.write("tsconfig.json", "{ not json")
    project.write("a.ts", "import { f } from '~/f'\nf()\n")
    assert codes(workbench.call("callers", {"name": "f"})) == ["MANIFEST_UNREAD"]


def test_a_barrel_files_outline_is_its_exports(project, workbench):
    project.write("index.ts", "export { brew } from './pot'\nexport * from './cup'\n")
    (file,) = answer(workbench, "outline", path="index.ts").files
    assert [symbol.line for symbol in file.symbols] == [1, 2]


def test_a_minified_file_is_not_parsed_for_references(project, workbench):
    project.write("a.min.js", f"function f(){{}};f();x=f;'{'x' * 600_000}'")
    response = workbench.call("references", {"name": "f"})
    assert [use.role for use in response.data.references] == ["definition", "call"]
    assert codes(response) == ["FILES_SKIPPED"]


def test_source_comes_before_tests(project, workbench):
    for name in ("__tests__/a.js", "src/a.js"):
        project.write(name, "function f() {}\nf()\n")
    for tool, key in (("def", "definitions"), ("callers", "calls"), ("references", "references")):
        first = getattr(answer(workbench, tool, name="f"), key)[0]
        assert where(workbench, first).startswith("src/")
