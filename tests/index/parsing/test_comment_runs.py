import pytest

from workbench.languages.comment_runs import MAX_RUN_LINES
from workbench.languages.parser import parse


@pytest.mark.parametrize("line", ["    # c\n", '# it\'s """\r\n\r\n'])
def test_the_parser_passes_over_a_long_run_and_keeps_every_position(line):
    run = line * (MAX_RUN_LINES + 1)
    root = parse("python", f"def f():\n    x = 1\n{run}    return x\ng()".encode()).root_node
    function, call = root.children
    assert (root.has_error, call.text, call.start_point) == (
        False,
        b"g()",
        (run.count("\n") + 3, 0),
    )
    assert function.text.endswith(b"return x")
    assert str(root).count("comment") <= 2


def test_lines_of_a_string_are_no_comments():
    run = "# c\n" * (MAX_RUN_LINES + 1)
    root = parse("python", f'x = """\n{run}# """; g()\n# c\n# c\n'.encode()).root_node
    assert (root.has_error, "call" in str(root)) == (False, True)


def test_a_structural_search_skips_and_names_a_file_that_would_stall_it(project, workbench):
    project.write("a.py", "f(1)\n" + "# c\n" * 10_000 + "f(2)\n")
    project.write("b.py", "f(1)\n" + "# c\n" * 500 + "f(2)\n")
    response = workbench.call("ast_grep", {"pattern": "f($A)"})
    assert (response.data.total, response.data.skipped) == (2, 1)
