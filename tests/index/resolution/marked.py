"""Projects whose calls say where they lead.

`--- path` starts a file. A line that ends with `#=> name outcome` holds one call of that name;
the outcome is `name`, `external`, or `path:Qualified.name`.
"""

import os

from tests.index.asking import answer


def check(project, workbench, text):
    expected = []
    for section in text.split("\n--- ")[1:]:
        path, *lines = section.split("\n")
        project.write(path, "".join(line.partition(" #=> ")[0] + "\n" for line in lines))
        marks = [(number, line.partition(" #=> ")[2]) for number, line in enumerate(lines, 1)]
        expected += [(path, number, *mark.split()) for number, mark in marks if mark]
    assert expected
    found = [
        (p, line, name, _outcome(project, workbench, p, line, name))
        for p, line, name, _ in expected
    ]
    wrong = [each for each in found if each not in expected]
    assert not wrong, wrong


def _outcome(project, workbench, path, line, name):
    outcomes = [
        f"{os.path.relpath(call.target.path, project.root)}:{call.target.qualified_name}"
        if call.target
        else call.confidence
        for call in answer(workbench, "callers", name=name, path=path).calls
        if call.line == line
    ]
    return " and ".join(outcomes) or "no call"
