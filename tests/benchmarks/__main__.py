"""`make bench`: install a wheel outside the checkout and print each corpus's table as Markdown."""

import argparse
import os
import platform
import subprocess
import tempfile
from pathlib import Path

from tests.benchmarks.audit import audit_at_a_stop
from tests.benchmarks.before import comparison_at_a_stop
from tests.benchmarks.corpora import CORPORA
from tests.benchmarks.crowds import many_agents, many_files
from tests.benchmarks.keys import key_answers
from tests.benchmarks.measuring import Bench
from tests.benchmarks.rows import all_rows, scaling
from tests.benchmarks.stops import stops
from tests.benchmarks.suites import RECENT_PYTHON, cost_of_lines, overhead_of_tests
from tests.installing import build_wheel, install

MAX_MEGABYTES = 300


def duration(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.1f} ms"


def print_table(title, rows):
    print(f"\n### {title}\n\n| Measure | Ours | Baseline | Ratio | Target | Holds |")
    print("|---|---|---|---|---|---|")
    kept, notes = {}, []
    for row in rows:
        if isinstance(row, str):
            notes.append(row)
            continue
        kept[row.measure] = row
        target = f"{row.factor:g}x" + (f" + {row.plus * 1000:g} ms" if row.plus else "")
        target += f" or {row.at_least * 1000:g} ms" if row.at_least else ""
        baseline = f"{duration(row.baseline)} ({row.baseline_name})"
        cells = [row.measure, duration(row.ours), baseline, f"{row.ours / row.baseline:.2f}x"]
        print("|", " | ".join([*cells, target, "yes" if row.holds else "NO"]), "|", flush=True)
    print("", *notes, sep="\n")
    return kept


def measure_corpora(scripts, folder, chosen):
    benches, tables = {}, {}
    for name in chosen:
        root = CORPORA[name](folder / name)
        sizes = [path.stat().st_size for path in root.rglob("*.py")]
        title = f"{name}: {len(sizes):,} Python files, {sum(sizes) / 1e6:.0f} MB"
        bench = benches[name] = Bench(scripts, root, folder / f"state-{name}")
        tables[name] = print_table(title, all_rows(bench, 1 if name == "tenfold" else 5))
        print(f"The largest process took {bench.peak_megabytes:.0f} MB of {MAX_MEGABYTES}.")
    if {"stdlib", "tenfold"} <= tables.keys():
        print_table("tenfold against stdlib", scaling(benches, tables))


def measure_agents(scripts, folder):
    return many_agents(Bench(scripts, CORPORA["django"](folder / "tree"), folder / "state"))


SCENARIOS = {
    "tests": overhead_of_tests,
    "stops": stops,
    "lines": cost_of_lines,
    "keys": key_answers,
    "audit": audit_at_a_stop,
    "before": comparison_at_a_stop,
    "files": many_files,
    "agents": measure_agents,
}
"""Each takes the installed scripts and an empty folder, and yields rows."""


def main():
    known = [*CORPORA, *SCENARIOS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(known)}; default: all")
    parser.add_argument("--scripts", type=Path, help="an installation's scripts, to measure it")
    options = parser.parse_args()
    chosen = options.names or known
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        scripts = options.scripts or install(build_wheel(folder), folder / "env", RECENT_PYTHON)
        version = subprocess.check_output([scripts / "python", "-V"], text=True).strip()
        print(f"{version}, {platform.platform()}, {os.cpu_count()} cores")
        measure_corpora(scripts, folder, [name for name in chosen if name not in SCENARIOS])
        for name in filter(SCENARIOS.__contains__, chosen):
            (folder / name).mkdir()
            print_table(name, SCENARIOS[name](scripts, folder / name))


main()
