"""What the audit adds to the stop of a turn of ten files."""

import json
import re

from tests.benchmarks.corpora import standard_library
from tests.benchmarks.measuring import Bench, side_by_side
from tests.benchmarks.rows import Row
from tests.support import Project


def audit_at_a_stop(scripts, folder):
    """Five test files of the stdlib get a skipped test, and five others a renamed function."""
    project = Project(standard_library(folder / "stdlib"))
    project.commit()
    state = folder / "state"
    bench = Bench(scripts, project.root, state)
    files = sorted(bench.root.rglob("*.py"), key=lambda path: (path.stat().st_size, path))
    middling = files[len(files) * 2 // 3 :]
    sources = {path: path.read_bytes() for path in middling}
    tests = [path for path in middling if re.search(rb"(?m)^ *def test_", sources[path])]
    others = [p for p in middling if p not in tests and re.search(rb"(?m)^def [a-z]", sources[p])]
    edits = {
        p: re.sub(rb"(?m)^( *)def test_", rb"\1@skip\n\g<0>", sources[p], count=1)
        for p in tests[:5]
    }
    edits |= {
        p: re.sub(rb"(?m)^def (?=[a-z])", b"def new_", sources[p], count=1) for p in others[:5]
    }

    def hook(name, event, **fields):
        fields |= {"session_id": "audit", "cwd": str(bench.root), "hook_event_name": event}
        return bench.time(bench.workbench, "hook", name, stdin=json.dumps(fields).encode())

    def stop(setting):
        (state / "config.toml").write_text(f'[hooks]\naudit = "{setting}"\n')
        hook("begin", "UserPromptSubmit")
        for path, content in edits.items():
            edit = {"tool_name": "Edit", "tool_input": {"file_path": str(path)}}
            path.write_bytes(content)
            hook("accumulate", "PostToolUse", **edit)
        seconds = hook("check", "Stop")
        for path in edits:
            path.write_bytes(sources[path])
        return seconds

    bench.output(bench.workbench, "index")
    ours, without = side_by_side(lambda _: stop("notify"), lambda _: stop("off"), range(5))
    (state / "config.toml").unlink()
    yield Row("A stop with the audit, ten files", ours, "without it", without, 1, 0.3)
