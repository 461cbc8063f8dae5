"""Getting the watchers into a command's Node processes, and following what they report."""

import json
import re
import shlex
from collections.abc import Mapping, Sequence, Set
from pathlib import Path

from workbench.proof.harness import Event, HarnessRun, TestSelection, Watch
from workbench.proof.results import TestResult
from workbench.runners.node.events import RunEvents
from workbench.runners.node.reading import NodeRunReader
from workbench.runners.node.report import TITLE_SEPARATOR

_PRELOAD = Path(__file__).resolve().parent / "watchers/preload.cjs"
_OPTION = f"--require {json.dumps(str(_PRELOAD), ensure_ascii=False)}"

# A script may overwrite NODE_OPTIONS. Under the permission model, Node may not read the watcher.
_NODE_SHIM = f"""#!/bin/sh
watcher={shlex.quote(_OPTION)}
case $NODE_OPTIONS in *"$watcher"*)
    NODE_OPTIONS=${{NODE_OPTIONS%%"$watcher"*}}${{NODE_OPTIONS#*"$watcher"}}
esac
case " $NODE_OPTIONS $* " in
    *" --permission "* | *" --experimental-permission "*) ;;
    *) export NODE_OPTIONS="$NODE_OPTIONS $watcher"
esac
set -f
IFS=:
for folder in $PATH; do
    case $folder in */workbench-watch-*/bin) continue; esac
    [ -f "$folder/node" ] && [ -x "$folder/node" ] && exec "$folder/node" "$@"
done
echo "sh: node: not found" >&2
exit 127
"""


def escaped(text: str) -> str:
    """For a JavaScript regular expression."""
    return re.sub(r"[\\^$.*+?()\[\]{}|]", r"\\\g<0>", text)


def name_pattern(selection: TestSelection) -> str | None:
    """A regex for the selected names. Vitest 5 joins titles with ` > `, others with a space."""
    names = [each.partition("::")[2].partition("\t")[0] for each in selection.ids]
    titles = (" (> )?".join(map(escaped, name.split(TITLE_SEPARATOR))) for name in names)
    return f"^({'|'.join(titles)})$" if names and all(names) else selection.filter


class NodeWatch(Watch):
    shims = {"node": _NODE_SHIM}

    def __init__(
        self, reader: NodeRunReader, events: RunEvents, orders: Mapping[str, object]
    ) -> None:
        self._reader, self._events, self.orders = reader, events, orders

    def variables(self, current: Mapping[str, str]) -> Mapping[str, str]:
        return {"NODE_OPTIONS": f"{current.get('NODE_OPTIONS', '')} {_OPTION}".strip()}

    def take(self, events: Sequence[Event]) -> Sequence[TestResult]:
        results = [result for event in events for result in self._events.take(event)]
        self.has_reported = bool(self._events.runners)
        self.is_lingering = self._events.is_lingering and not self._events.unended
        return results

    def running(self) -> Mapping[str, str]:
        return self._reader.named(self._events.running)

    def begun(self) -> Set[str]:
        return self._reader.named(self._events.begun).keys()

    def read(self, run: HarnessRun) -> HarnessRun:
        return self._reader.read(run)
