import json
from pathlib import Path

from tests.oracles.comparison import compare
from tests.oracles.python_ast import expected


def test_we_agree_with_cpython_on_its_json_package():
    assert compare(map(expected, Path(json.__file__).parent.glob("*.py"))) == 0


def test_a_missed_call_fails_the_comparison(tmp_path, capsys):
    path = tmp_path / "a.py"
    path.write_text("def f(): g()\n")
    assert compare([(path, [("f", 1)], [("g", 1), ("h", 1)])]) == 1
    assert f"missed {path}:1: h" in capsys.readouterr().out
