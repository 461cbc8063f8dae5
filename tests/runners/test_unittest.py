"""unittest and Django, watched from inside."""

import subprocess
import venv

import pytest

from tests.runners.cargo.crates import only
from tests.runners.projects import counts, edit, gaps, run, with_pytest, write_all

CALC = "def add(a, b):\n    return a + b\n\n\ndef one():\n    return 1\n"
SHAPES = """\
import unittest
from calc import add, one

class Sums(unittest.TestCase):
    def test_add(self):
        for n in (1, 2):
            with self.subTest(n=n): self.assertEqual(add(n, 1), n + 1)
    def test_one(self): self.assertEqual(one(), 1)
    @unittest.skip("later")
    def test_skipped(self): self.fail()
    @unittest.expectedFailure
    def test_known(self): self.fail()
    def test_inner_run_is_not_counted(self):
        class Inner(unittest.TestCase):
            def runTest(self): self.fail()
        self.assertTrue(unittest.TestSuite([Inner()]).run(unittest.TestResult()).failures)

def test_function(): assert False
"""
FIXTURES = """\
import unittest

class Broken(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise OSError("no disk")
    def test_a(self): pass

class Elsewhere(unittest.TestCase):
    @classmethod
    def setUpClass(cls): raise unittest.SkipTest("not here")
    def test_b(self): pass
"""
DJANGO = {
    "manage.py": "import os, sys\nfrom django.core.management import execute_from_command_line\n"
    "os.environ['DJANGO_SETTINGS_MODULE'] = 'settings'\n"
    "if __name__ == '__main__': execute_from_command_line(sys.argv)\n",
    "settings.py": "SECRET_KEY = 'k'\nTEST_RUNNER = 'shop.runner.Runner'\n",
    "shop/__init__.py": "",
    "shop/runner.py": "import os\nfrom django.test.runner import DiscoverRunner\n"
    "class Runner(DiscoverRunner):\n    os.environ['RUNNER'] = 'own'\n",
    "shop/calc.py": CALC,
    "shop/tests.py": "import os\nfrom django.test import SimpleTestCase\nfrom shop import calc\n"
    "class Sums(SimpleTestCase):\n    def test_add(self): self.assertEqual(calc.add(1, 2), 3)\n"
    "class Others(SimpleTestCase):\n"
    "    def test_own(self): self.assertTrue(os.environ['RUNNER'])\n",
}


def test_a_project_without_pytest_is_found_counted_and_can_be_rerun(project, workbench):
    source = "\ufeff" + SHAPES.replace("\ndef test_f", "\ndef f").replace("\n", "\r\n")
    write_all(project, {"calc.py": CALC, "tests/test_sums.py": source})
    venv.create(project.root / ".venv", symlinks=True)
    response = run(workbench)
    assert (response.data.projects[0].runner, counts(response)) == ("unittest", (3, 0, 2))
    assert response.data.verdict == "proven"
    edit(project, "calc.py", "a + b", "a * b")
    (failure,) = run(workbench, affected=True).data.failures
    assert (failure.name, failure.line) == ("Sums::test_add", 7)
    again = subprocess.run(failure.rerun, shell=True, cwd=project.root, capture_output=True)
    assert b"Ran 1 test" in again.stderr
    assert counts(run(workbench, failed=True)) == (0, 1, 0)
    assert counts(run(workbench, filter="one")) == (1, 0, 0)


@pytest.mark.needs("make")
def test_faults_outside_tests_are_named_and_only_affected_tests_run(project, workbench):
    makefile = "export PYTHONPATH ?= src\n.PHONY: test\ntest:\n\tpython -m unittest\n"
    write_all(project, {"src/calc.py": CALC, "test_sums.py": SHAPES, "Makefile": makefile})
    with_pytest(project)
    assert gaps(run(workbench))["test_function"] == ("uncollected", "warning")
    edit(project, "src/calc.py", "a + b", "b + a")
    response = run(workbench, affected=True)
    assert (counts(response), response.data.spared, response.ok) == ((1, 0, 2), 2, True)

    write_all(project, {"test_fixtures.py": FIXTURES, "test_load.py": "\nimport absent\n"})
    response = run(workbench)
    failures = {each.name: (each.message, each.line) for each in response.data.failures}
    assert failures == {
        "Broken": ("OSError: no disk", 5),
        "test_load.py": ("ModuleNotFoundError: No module named 'absent'", 2),
    }
    assert gaps(response)["Elsewhere::test_b"] == ("skipped", "info")


@pytest.mark.needs("make")
@pytest.mark.parametrize("start", [None, "fork", "spawn"])
def test_django_runs_through_its_own_runner_also_in_parallel(project, workbench, start):
    write_all(project, DJANGO)
    with_pytest(project)
    if start:
        project.write("Makefile", ".PHONY: test\ntest:\n\tpython manage.py test --parallel 2\n")
        choice = f"__import__('multiprocessing').set_start_method({start!r}); execute_from"
        edit(project, "manage.py", ": execute_from", f": {choice}")
    response = run(workbench)
    assert (response.data.projects[0].runner, counts(response)) == ("django", (2, 0, 0))
    assert response.diagnostics == []
    edit(project, "shop/calc.py", "a + b", "a - b")
    response = run(workbench, affected=True)
    assert "Sums::test_add failed" in only(response, "TESTS_FAILED").message
    assert start == "spawn" or response.data.spared == 1
