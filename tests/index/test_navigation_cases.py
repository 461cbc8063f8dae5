"""Small projects after public bug reports about other navigation tools."""

import json
import os
import subprocess
from pathlib import Path

import msgspec
import pytest

CASES = json.loads((Path(__file__).parent / "fixtures/navigation_cases.json").read_text())
IDENTITY = {
    f"GIT_{role}_{key}": value
    for role in ("AUTHOR", "COMMITTER")
    for key, value in (("NAME", "test"), ("EMAIL", "test@example.invalid"))
}


def holds(found, expected, root):
    if isinstance(expected, dict):
        return isinstance(found, dict) and all(
            holds(found.get(key), str(root / value) if key == "path" else value, root)
            for key, value in expected.items()
        )
    return found == expected


@pytest.mark.needs("git", "rg")
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(project, workbench, case):
    for name, source in case["files"].items():
        project.write(name, source)
    if "setup" in case:
        script = ["sh", "-c", case["setup"]]
        subprocess.run(script, cwd=project.root, env=os.environ | IDENTITY, check=True)
    else:
        project.commit()
    response = workbench.call(case["request"]["tool"], case["request"]["args"])
    assert response.ok, response.summary
    data, expected = msgspec.to_builtins(response.data), dict(case["expect"])
    exactly = expected.pop("exactly", False)
    for key, rows in expected.items():
        for row in rows:
            assert any(holds(each, row, project.root) for each in data[key]), (row, data[key])
        assert not exactly or len(data[key]) == len(rows), data[key]
