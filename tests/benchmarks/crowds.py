"""Many files, and many agents."""

import random
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from statistics import median

from tests.benchmarks.corpora import sample_names
from tests.benchmarks.measuring import Bench, side_by_side
from tests.benchmarks.rows import Row

FILES_PER_FOLDER = 25
FOLDERS_PER_PACKAGE = 40


def write_modules(root, count):
    """Each module defines one function, and calls that of the module before it."""

    def module(number):
        folder = number // FILES_PER_FOLDER
        return f"p{folder // FOLDERS_PER_PACKAGE}.f{folder}.m{number}"

    for number in range(count):
        other = (number - 1) % count
        path = root / (module(number).replace(".", "/") + ".py")
        path.parent.mkdir(parents=True, exist_ok=True)
        header = f"from {module(other)} import step{other}\n\n\n"
        path.write_text(f"{header}def step{number}(value):\n    return step{other}(value) + 1\n")
    return root


def many_files(scripts, folder):
    small, large = (
        Bench(scripts, write_modules(folder / str(count), count), folder / f"state-{count}")
        for count in (10_000, 100_000)
    )
    for bench in (small, large):
        bench.time(bench.workbench, "index")
    names = [f"step{number}" for number in random.Random(0).sample(range(10_000), 121)]
    with small.agent() as ask_small, large.agent() as ask_large:
        sides = ((large, ask_large), (small, ask_small))
        for _, ask in sides:
            ask("callers", name=names[-1])

        def plain(bench, ask, name):
            return ask("callers", name=name)[0]

        def after_new_folder(bench, ask, name):
            (bench.root / "p0" / name).mkdir()
            (bench.root / "p0" / name / "new.py").write_text(f"{name}(1)\n")
            return plain(bench, ask, name)

        for measure, query, sample in (
            ("Warm `callers`", plain, names[:100]),
            ("The same after a new folder", after_new_folder, names[100:120]),
        ):
            ours, baseline = side_by_side(
                lambda name, query=query: query(*sides[0], name),
                lambda name, query=query: query(*sides[1], name),
                sample,
            )
            yield Row(measure, ours, "10,000 files", baseline, 2)
    yield f"The largest process took {large.peak_megabytes:.0f} MB."


def many_agents(bench):
    """Each switch brings a branch on which every third file has content that is new.

    Both sides ask for the same names, since one name can cost a hundred times as much as another.
    """

    def git(*arguments):
        identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
        subprocess.run(["git", *identity, *arguments], cwd=bench.root, check=True)

    git("init", "-q", "-b", "main")
    git("add", "-A")
    git("commit", "-qm", "start")
    for branch in range(6):
        git("switch", "-q", "-c", f"b{branch}", "main")
        for path in sorted(bench.root.rglob("*.py"))[::3]:
            path.write_bytes(path.read_bytes() + b"\n# branch %d\n" % branch)
        git("commit", "-qam", "change")
    git("switch", "-q", "main")
    bench.time(bench.workbench, "index")
    names = sample_names(bench.root, 160)

    def slowest(agents, branch):
        git("switch", "-q", "main")
        with ExitStack() as stack, ThreadPoolExecutor(agents) as threads:
            asks = [stack.enter_context(bench.agent()) for _ in range(agents)]
            for ask in asks:
                ask("callers", name=names[0])
            git("switch", "-q", f"b{branch}")

            def work(number):
                share = names[number::agents]
                return max(asks[number]("callers", name=name)[0] for name in share)

            return max(threads.map(work, range(agents)))

    one, eight = (
        median(slowest(n, b) for b in range(first, 6, 2)) for n, first in ((1, 0), (8, 1))
    )
    yield Row("The slowest `callers` of eight agents", eight, "one agent", one, 3)
