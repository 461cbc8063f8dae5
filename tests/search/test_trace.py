import pytest

from workbench.search.structural.trace import traced_files, unreadable_paths

ERROR = "ERROR: ./shut: Permission denied (os error 13)\n"
PIECES = ["sg: ", "entity", "|file|", "a.py", ": ", "skipped=error", "\n"]
ODD_NAME = "sg: entity|file|ERROR: b.py: skipped=error\n"


@pytest.mark.parametrize("cut", range(len(PIECES) + 1))
def test_an_error_in_the_middle_of_a_line_loses_neither(cut):
    trace = "".join([*PIECES[:cut], ERROR, *PIECES[cut:], ODD_NAME])
    assert [name for name, _, _ in traced_files(trace)] == ["a.py", "ERROR: b.py"]
    assert unreadable_paths(trace) == {"./shut": "permission denied"}
