"""What the mirror cannot put back: it has earlier sources, but today's packages and settings."""

import os
import re
from collections.abc import Sequence
from itertools import filterfalse

from workbench.audit.check_files import sets_checks
from workbench.checking.change import Change
from workbench.core.text import some
from workbench.proof.history import ProjectHistory
from workbench.proof.inert import is_inert
from workbench.proof.mirror.listing import CannotTell
from workbench.proof.mirror.mirror import Mirror

SHAPES_THE_ENVIRONMENT = re.compile(
    r"(^|/)(pyproject\.toml|setup\.(py|cfg)|Pipfile|package\.json|Cargo\.toml|go\.(mod|sum|work)"
    r"|pixi\.toml|environment\.ya?ml|[^/]*(requirements|constraints)[^/]*\.(txt|in)"
    r"|requirements/.*|[^/]*[.-]lock(b|\.json|\.yaml)?|(migrations?|migrate|alembic/versions)/.*)$"
)
_SETTINGS = re.compile(r"\.env.*|.*\.(env|ini|cfg|conf|toml|ya?ml|json|py|[cm]?[jt]s|go|rs|so)")
_REPORT = re.compile(r"(?i)coverage|report|junit|results?\b|tsbuildinfo")
_BY_PRODUCT = re.compile(r"cache|\.(log|out|pid|pyc|bak|orig|tmp)$")
_INSTALLS = re.compile(r"\b(pip3?|uv|poetry|pdm|conda|npm|pnpm|yarn|bun)\b[^|;&]* (un)?install\b")


def refuse_other_environment(
    change: Change, mirror: Mirror, histories: Sequence[ProjectHistory] = ()
) -> None:
    """Raise `CannotTell` if the change reaches beyond the sources, and not by the tests' doing."""
    names = [os.path.relpath(f.path, mirror.origin) for f in change.files if f.is_changed]
    if shaping := list(filter(SHAPES_THE_ENVIRONMENT.search, names)):
        raise CannotTell(f"{some(shaping, 3)} changed too")
    if (prompt := change.prompt) is None:
        return
    if unknown := set(change.to_prove) - {file.path for file in change.files}:
        raise CannotTell(f"it is not known what {min(unknown).name} held before")
    # What an edited test command installs or writes is part of the change.
    runs = [] if any(map(sets_checks, names)) else [r for each in histories for r in each.runs]

    def is_prompts(time: float) -> bool:
        return time > prompt.started and not any(r.started <= time <= r.record.ended for r in runs)

    has_installed = any(map(_INSTALLS.search, prompt.commands))
    if has_installed or any(map(is_prompts, mirror.listing.package_times)):
        raise CannotTell("the installed packages changed too")
    latest = [(each, record) for each in histories for record in each.records[:1]]
    products = {each.absolute(path) for each, record in latest for path in record.products}
    ignored = {path for _, path in mirror.listing.ignored_files()}
    for each, record in latest:  # The tests may read from an ignored folder.
        ignored.update(filterfalse(each.harness.tree.lists, map(each.absolute, record.inputs)))
    times = {path: os.stat(path).st_ctime for path in filter(os.path.isfile, ignored)}
    written = [path for path, time in times.items() if time > prompt.started]
    for path in sorted({*written, *prompt.lost_ignored_files} - products):
        name = os.path.basename(path)
        is_by_product = is_inert(name) or _BY_PRODUCT.search(name) or os.access(path, os.X_OK)
        is_data = histories and not is_by_product and is_prompts(times.get(path, 0))
        if (is_data or _SETTINGS.fullmatch(name)) and not _REPORT.search(name):
            raise CannotTell(f"the ignored file {name} changed too")
