"""Runs `go test` with `-json`, notes its events, and prints what it would have printed.

Usage: shim.py SCRATCH GO ARGUMENT... It starts often, so it imports nothing of workbench.
"""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from typing import Any, BinaryIO, NamedTuple

_TAKES_VALUE = re.compile(
    r"--?(test\.)?(C|o|p|tags|run|skip|list|bench(time)?|fuzz(time|minimizetime)?|count|cpu|vet"
    r"|parallel|timeout|shuffle|exec|toolexec|mod|modfile|overlay|pgo|pkgdir|outputdir|trace"
    r"|\w+profile(rate|fraction)?|cover(mode|pkg)|\w+flags|buildmode|compiler|installsuffix)"
)
_NO_RUN = {"c", "n", "list", "fuzz", "h", "help"}
_BLOCK = re.compile(r"(.+):(\d+)\.\d+,(\d+)\.\d+ \d+ (\d+)$")
_ABOUT_COVERAGE = re.compile(
    r"^warning: no packages being tested depend on .*\n"
    r'|(\\t)*coverage: ([\d.]+% of statements[^"\\]*|\[no statements\])'
)


class Call(NamedTuple):
    before: list[str]
    """The words as far as `test`, with `-C`, which must stay first."""
    flags: list[str]
    packages: list[str]
    after: list[str]
    """From the first flag after the packages, which may be the test binary's."""
    values: dict[str, str]


def parse(words: list[str]) -> Call:
    call, rest = Call([], [], [], [], {}), iter(words)
    for word in rest:
        name, equals, value = word.lstrip("-").partition("=")
        if word in ("-args", "--args"):
            call.after.extend([word, *rest])
        elif word.startswith("-"):
            pair = [word, next(rest, "")] if _TAKES_VALUE.fullmatch(word) else [word]
            call.values[name.removeprefix("test.")] = value if equals else pair[-1]
            place = call.after if call.packages else call.flags
            (call.before if name == "C" else place).extend(pair)
        elif "test" not in call.before:
            call.before.append(word)
        else:
            (call.after if call.after else call.packages).append(word)
    return call


class Project(NamedTuple):
    root: str
    folder: str
    """Where its orders are, and its events go."""
    orders: dict[str, Any]

    def holds(self, folder: str) -> bool:
        return f"{folder}/".startswith(f"{self.root}/")


def watched_projects(scratch: str) -> list[Project]:
    def load(path: str) -> Any:
        with open(path, encoding="utf-8") as file:
            return json.load(file)

    return [
        Project(each["root"], each["folder"], load(f"{each['folder']}/orders.json"))
        for each in load(f"{scratch}/projects.json")
        if each["family"] == "go"
    ]


def project_at(projects: list[Project], folder: str) -> Project | None:
    """The one whose orders hold, as `proof/watching.py` tells."""
    around = [each for each in projects if each.holds(folder)]
    below = [each for each in projects if each.root.startswith(f"{folder}/")]
    return next(iter(sorted(around, key=lambda each: -len(each.root)) or below), None)


class Events:
    """Hands each event to its package's module. In a go.work, one call may test several."""

    def __init__(self, projects: list[Project], usual: Project) -> None:
        self._projects = sorted(projects, key=lambda each: -len(each.orders["module"]))
        self._usual = usual
        self._for_all: list[bytes] = []
        self.files: dict[str, BinaryIO] = {}

    def file_of(self, project: Project) -> BinaryIO:
        """A project has reported once its file is there."""
        if project.folder not in self.files:
            path = f"{project.folder}/{os.getpid()}.jsonl"
            self.files[project.folder] = open(path, "ab", buffering=0)  # noqa: SIM115
            self.files[project.folder].writelines(self._for_all)
        return self.files[project.folder]

    def write(self, event: dict[str, Any]) -> None:
        line = json.dumps(event).encode() + b"\n"
        if package := event.get("Package"):
            self.file_of(self._owner(package)).write(line)
        else:
            self._for_all.append(line)
            for file in self.files.values():
                file.write(line)

    def _owner(self, package: str) -> Project:
        owners = (p for p in self._projects if f"{package}/".startswith(f"{p.orders['module']}/"))
        owner = next(owners, self._usual)
        # Two folders may give their modules one name.
        return self._usual if owner.orders["module"] == self._usual.orders["module"] else owner


def without(skipped: list[str], go: str, call: Call, tags: list[str]) -> list[str]:
    """The call's packages that are not in these folders. What go cannot list stays as it is."""
    start = [word if word != "test" else "list" for word in call.before]
    arguments = ["-e", f"-tags={','.join(tags)}", "-f", "{{.ImportPath}} {{.Dir}}", *call.packages]
    listed = subprocess.run([go, *start, *arguments], capture_output=True, text=True)
    if listed.returncode or any(each.endswith(".go") for each in call.packages):
        return call.packages or ["."]
    pairs = (line.partition(" ") for line in listed.stdout.splitlines())
    return [name for name, _, folder in pairs if os.path.realpath(folder) not in skipped]


class Printer:
    """Without `-v`, go shows the output of failed tests alone."""

    def __init__(self, call: Call) -> None:
        self._is_verbose = call.values.get("v", "false") != "false"
        self._is_brief = bool(call.packages) and not (self._is_verbose or "bench" in call.values)
        """Given a list of packages, go prints one line for each that passed."""
        self._held: dict[tuple[str, str], list[str]] = {}

    def text(self, event: dict[str, Any]) -> str:
        output: str = event.get("Output", "")
        key = event.get("Package", ""), event.get("Test", "")
        if self._is_verbose or not key[1] or key[1].startswith("Benchmark"):
            is_left_out = self._is_brief and output.startswith(("PASS\n", "coverage: "))
            return "" if is_left_out else output
        if output and not output.startswith("=== "):
            self._held.setdefault(key, []).append(output)
        lines = self._held.pop(key, []) if event["Action"] in ("pass", "fail", "skip") else []
        lines.sort(key=lambda line: not line.lstrip().startswith("--- FAIL"))
        return "".join(lines) if event["Action"] == "fail" else ""


class Coverage:
    """Notes the changed files' lines that ran, as `proof/lines.py` tells, from go's profile."""

    def __init__(self, scratch: str, projects: list[Project], call: Call) -> None:
        self._folder, self._positions = f"{scratch}/lines", {}
        with suppress(OSError), open(f"{self._folder}/wanted.json", encoding="utf-8") as file:
            for position, path in enumerate(json.load(file)):
                if path.endswith(".go") and (at := project_at(projects, os.path.dirname(path))):
                    self._positions[at.orders["module"] + path.removeprefix(at.root)] = position
        own = dict(re.findall(r"-(cover\w*)=?(\S*)", os.environ.get("GOFLAGS", ""))) | call.values
        self.is_ours = not any(name.startswith("cover") for name in own)
        # Without a list of packages, go counts only what a package's own tests run.
        self._unseen = [] if self.is_ours or "coverpkg" in own else [0]
        profile = own.get("coverprofile") or f"{self._folder}/{os.getpid()}.out"
        self._profile = os.path.join(own.get("C", ""), own.get("outputdir", ""), profile)
        packages = ",".join(sorted(set(map(os.path.dirname, self._positions))))
        self.flags = [f"-coverprofile={profile}"] if packages and "coverprofile" not in own else []
        self.flags += [f"-coverpkg={packages}"] if packages and self.is_ours else []

    def note(self) -> None:
        ran: dict[int, set[int]] = {}
        with suppress(OSError), open(self._profile, encoding="utf-8", errors="replace") as file:
            for block in filter(None, map(_BLOCK.match, file)):
                if block[1] in self._positions:
                    lines = ran.setdefault(self._positions[block[1]], set(self._unseen))
                    lines.update(range(int(block[2]), int(block[3]) + 1) if int(block[4]) else ())
        for position, lines in ran.items():
            with open(f"{self._folder}/ran", "ab", buffering=0) as noted:
                noted.write(" ".join(map(str, [position, *lines])).encode() + b"\n")


def main(scratch: str, go: str, *words: str) -> int:
    call = parse(list(words))
    projects, here = watched_projects(scratch), os.path.realpath(call.values.get("C", "."))
    project = project_at(projects, here)
    is_test = "test" in call.before and len(call.before) - ("C" in call.values) <= 2
    if not (project and is_test and _NO_RUN.isdisjoint(call.values)):
        os.execv(go, [go, *words])
    orders = project.orders
    inherited = re.findall(r"-tags=(\S+)", os.environ.get("GOFLAGS", ""))
    tags = [
        *re.findall(r"[\w.]+", call.values.get("tags", "".join(inherited[-1:]))),
        *orders["tags"],
    ]
    # A cached result may be stale. A later flag replaces an earlier one.
    added = ["-json", *([] if "count" in call.values else ["-count=1"])]
    added += [f"-tags={','.join(tags)}"] if orders["tags"] else []
    added += [f"-run={orders['run']}"] if orders["run"] and "run" not in call.values else []
    packages = without(orders["skipped"], go, call, tags) if orders["skipped"] else call.packages
    events = Events(projects, project)
    events.write({"tags": tags})
    if project.holds(here) or orders["skipped"]:
        events.file_of(project)
    code = 0
    if packages or not orders["skipped"]:
        coverage = Coverage(scratch, projects, call)
        command = [go, *call.before, *call.flags, *added, *coverage.flags, *packages, *call.after]
        code = relay(command, call, events, hides_coverage=coverage.is_ours and any(coverage.flags))
        coverage.note()
    if not events.files:
        events.file_of(project)
    events.write({"exit": code})
    return code if code >= 0 else 128 - code


def relay(command: list[str], call: Call, events: Events, *, hides_coverage: bool) -> int:
    # The tests must not take this run's watchers for theirs.
    env = {name: value for name, value in os.environ.items() if name != "WORKBENCH_WATCH"}
    printer, wants_json = Printer(call), call.values.get("json", "false") != "false"
    errors = None if wants_json else subprocess.STDOUT
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, env=env) as child:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # go gets it too, and reports what it ends.
        for line in child.stdout or ():
            text = line.decode(errors="replace")
            if hides_coverage and not (text := _ABOUT_COVERAGE.sub("", text)):
                continue
            try:
                event = json.loads(text)
                shown = text if wants_json else printer.text(event)
            except (ValueError, KeyError, AttributeError):
                event, shown = {"text": text.rstrip("\n")}, text
            events.write(event)
            sys.stdout.buffer.write(shown.encode(errors="replace"))
            sys.stdout.buffer.flush()
    return child.returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
