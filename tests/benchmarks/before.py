"""What the comparison with before adds to a stop, once the mirror is warm."""

import json
from statistics import median

from tests.benchmarks.measuring import Bench, side_by_side
from tests.benchmarks.rows import Row
from tests.benchmarks.suites import RECENT_PYTHON, unpack_suite
from tests.support import Project

SOURCE, TESTS = "src/flask/blueprints.py", "tests/test_blueprints.py"
SOURCE_EDIT = "must be set to serve static_files."
TEST = "def test_dotted_name_not_allowed(app, client):\n"


def comparison_at_a_stop(scripts, folder):
    """A source of Flask and one test change together, which takes both runs in the mirror."""
    root, state = unpack_suite("flask", folder, RECENT_PYTHON), folder / "state"
    Project(root).commit()
    bench, edits = Bench(scripts, root, state), iter(range(100))
    bench.output(bench.workbench, "trust")
    bench.output(bench.workbench, "test")
    originals = {name: (root / name).read_text() for name in (SOURCE, TESTS)}

    def hook(name):
        event = json.dumps({"session_id": "before", "cwd": str(root)}).encode()
        return bench.time(bench.workbench, "hook", name, stdin=event)

    def stop(audit):
        settings = f'[tests]\ncompletion_gate = true\n[hooks]\naudit = "{audit}"\n'
        (state / "config.toml").write_text(settings)
        hook("begin")
        number = next(edits)
        (root / SOURCE).write_text(originals[SOURCE].replace(SOURCE_EDIT, f"{SOURCE_EDIT}{number}"))
        (root / TESTS).write_text(originals[TESTS].replace(TEST, f"{TEST}    app.n = {number}\n"))
        return hook("check")

    stop("notify")
    assert b"PASSED_BEFORE" in bench.output(bench.workbench, "turn_log", "--json")
    ours, without = side_by_side(lambda _: stop("notify"), lambda _: stop("off"), range(5))
    narrowed = ".venv/bin/python", "-m", "pytest", f"{TESTS}::test_dotted_name_not_allowed"
    one_run = median(bench.time(*narrowed) for _ in range(5))
    yield Row(
        "What the comparison and the audit add", ours - without, "a narrowed run", one_run, 2, 1
    )
