"""Each measure beside its baseline."""

import json
import sys
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

from tests.benchmarks.corpora import sample_names
from tests.benchmarks.measuring import side_by_side

RARE_NAME = "urlsplit"
NOTHING_TO_NARROW_BY = "$A == $B"
BARE_PARSE = Path(__file__).with_name("bare_parse.py")


class Row(NamedTuple):
    measure: str
    ours: float
    baseline_name: str
    baseline: float
    factor: float
    plus: float = 0.0
    at_least: float = 0.0

    @property
    def holds(self):
        return self.ours <= max(self.factor * self.baseline + self.plus, self.at_least)


def all_rows(bench, runs):
    """The rows, and notes on what has no baseline."""
    names = sample_names(bench.root, 120)
    yield from _cold(bench, runs)
    yield from _one_shot(bench)
    yield _without_watcher(bench, names[:21])
    with bench.agent() as ask:
        yield from _warm(bench, ask, names)
        yield from _answer_sizes(bench, ask, names[:50])
        yield from _search(bench, ask, runs)
        if sys.platform == "linux":
            before = ask.cpu_seconds()
            time.sleep(10)
            yield f"An idle agent uses {(ask.cpu_seconds() - before) / 10:.1%} of a core."


def scaling(benches, tables):
    """The tenfold tree against the usual one."""
    cold = [tables[corpus]["Cold `index`"].ours for corpus in ("tenfold", "stdlib")]
    yield Row("Cold `index`", cold[0], "stdlib", cold[1], 11)
    names = sample_names(benches["stdlib"].root, 300)
    with benches["tenfold"].agent() as large, benches["stdlib"].agent() as usual:
        for ask in (large, usual):
            ask("callers", name=RARE_NAME)
        for tool, sample in (("def", names[:150]), ("callers", names[150:])):
            ours, baseline = side_by_side(
                lambda name, tool=tool: large(tool, name=name)[0],
                lambda name, tool=tool: usual(tool, name=name)[0],
                sample,
            )
            yield Row(f"Warm `{tool}`", ours, "stdlib", baseline, 2)


def _cold(bench, runs):
    def cold(*arguments):
        bench.forget_index()
        return bench.time(bench.workbench, *arguments)

    first = median(cold("callers", RARE_NAME) for _ in range(runs))
    index, parse = side_by_side(
        lambda _: cold("index"), lambda _: bench.time(bench.python, BARE_PARSE, "."), range(runs)
    )
    yield Row("Cold `index`", index, "bare parsing", parse, 3.4)
    yield Row("First `callers`, no index", first, "cold `index`", index, 0.2)


def _of_middling_size(root):
    by_size = sorted(root.rglob("*.py"), key=lambda path: (path.stat().st_size, path))
    return iter(by_size[len(by_size) // 2 :])


def _one_shot(bench):
    event = {"session_id": "bench", "cwd": str(bench.root), "hook_event_name": "PostToolUse"}
    event["tool_input"] = {"file_path": str(next(_of_middling_size(bench.root)))}
    reading, editing = (json.dumps(event | {"tool_name": t}).encode() for t in ("Read", "Edit"))
    for measure, arguments, stdin, target in (
        ("One-shot `def`", ["def", "urlencode"], b"", 8),
        ("`hook accumulate` after a read", ["hook", "accumulate"], reading, 4),
        ("`hook accumulate` after an edit", ["hook", "accumulate"], editing, 12),
    ):
        ours, python = side_by_side(
            lambda case: bench.time(bench.workbench, *case[0], stdin=case[1]),
            lambda _: bench.time(bench.python, "-I", "-c", "pass"),
            [(arguments, stdin)] * 21,
        )
        yield Row(measure, ours, "`python -I -c pass`", python, target)


def _warm(bench, ask, names):
    """Each name is asked once, so no answer comes from having just been given."""

    def grep(name):
        return bench.time("rg", "-n", "-w", name, ".")

    ask("callers", name=RARE_NAME)
    for tool, sample in (("def", names[:50]), ("callers", names[50:100])):
        ours, rg = side_by_side(lambda name, tool=tool: ask(tool, name=name)[0], grep, sample)
        yield Row(f"Warm `{tool}`", ours, "`rg -n -w`", rg, 0.15, at_least=0.010)

    middling = _of_middling_size(bench.root)

    def after_edit(name):
        with open(next(middling), "a") as file:
            file.write(f"\n{name}()\n")
        return ask("callers", name=name)[0]

    ours, rg = side_by_side(after_edit, grep, names[100:])
    yield Row("`callers` after an edit", ours, "`rg -n -w`", rg, 1)

    def after_new_folder(name):
        (bench.root / f"new_{name}").mkdir()
        (bench.root / f"new_{name}/new.py").write_text(f"{name}()\n")
        return ask("def", name=name)[0]

    ours, rg = side_by_side(after_new_folder, grep, names[:20])
    yield Row("`def` after a new folder", ours, "`rg -n -w`", rg, 0.25)
    ask("map")
    yield Row("Warm `map`", median(ask("map")[0] for _ in range(3)), "the target", 1, 1)
    seconds = [ask("impact", name=name)[0] for name in names[:30]]
    yield Row("Warm `impact`, the median of 30 names", median(seconds), "the target", 1, 1)
    yield Row("Warm `impact`, the slowest of them", max(seconds), "the target", 1, 1)


def _without_watcher(bench, names):
    with bench.agent(watching=False) as ask:
        first = ask("callers", name=RARE_NAME)[1]
        assert "WATCH_UNAVAILABLE" in json.dumps(first) or sys.platform != "linux"
        ours, rg = side_by_side(
            lambda name: ask("def", name=name)[0],
            lambda name: bench.time("rg", "-n", "-w", name, "."),
            names,
        )
    return Row("Warm `def` without the watcher", ours, "`rg -n -w`", rg, 1)


def _search(bench, ask, runs):
    def compare(pattern, after_new_folder=False):
        def ours(number):
            if after_new_folder:
                (bench.root / f"searched_{number}").mkdir()
                (bench.root / f"searched_{number}/new.py").write_text("pass\n")
            limits = {"maxResults": 10_000, "timeoutMs": 600_000}
            return ask("ast_grep", pattern=pattern, language="python", **limits)[0]

        return side_by_side(
            ours,
            lambda _: bench.time(bench.ast_grep, "-p", pattern, "-lpython", "--json=stream", "."),
            range(runs),
        )

    ours, bare = compare(f"{RARE_NAME}($$$A)")
    yield Row("`ast_grep`, rare identifier", ours, "bare ast-grep", bare, 0.25)
    ours, bare = compare(f"{RARE_NAME}($$$A)", after_new_folder=True)
    yield Row("`ast_grep`, the same after a new folder", ours, "bare ast-grep", bare, 0.25)
    ours, bare = compare(NOTHING_TO_NARROW_BY)
    yield Row("`ast_grep`, no identifier", ours, "bare ast-grep", bare, 1.15)
    ours, bare = side_by_side(
        lambda _: ask("ripgrep", pattern=RARE_NAME)[0],
        lambda _: bench.time("rg", "--json", RARE_NAME, "."),
        range(21),
    )
    yield Row("`ripgrep`", ours, "`rg --json`", bare, 1.2, plus=0.010)


def _answer_sizes(bench, ask, names):
    """Against `rg -n -w NAME` and then reading the files that hold the answer."""
    for tool, key in (("def", "definitions"), ("callers", "calls")):
        ours, searching, reading = [], [], []
        for name in names:
            paths = {item["path"] for item in ask(tool, name=name)[1]["data"][key]}
            ours.append(len(ask(tool, text=True, name=name)[1]["text"].encode()))
            searching.append(len(bench.output("rg", "-n", "-w", name, ".")))
            reading.append(searching[-1] + sum(Path(path).stat().st_size for path in paths))
        yield (
            f"The median `{tool}` text is {median(ours):,.0f} bytes; the search alone gives "
            f"{median(searching):,.0f}, and with the files read {median(reading):,.0f}. "
            f"In all, ours take {sum(ours):,} bytes and the searches {sum(searching):,}."
        )
