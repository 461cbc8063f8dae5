"""What the mirror cannot put back: it has earlier sources, but today's packages and settings."""

import os
import re
from collections.abc import Container

from workbench.checking.change import Change
from workbench.core.text import some
from workbench.proof.mirror.listing import CannotTell
from workbench.proof.mirror.mirror import Mirror

SHAPES_THE_ENVIRONMENT = re.compile(
    r"(^|/)(pyproject\.toml|setup\.(py|cfg)|Pipfile|package\.json|Cargo\.toml|go\.(mod|sum|work)"
    r"|pixi\.toml|environment\.ya?ml|[^/]*(requirements|constraints)[^/]*\.(txt|in)"
    r"|requirements/.*|[^/]*[.-]lock(b|\.json|\.yaml)?|(migrations?|migrate|alembic/versions)/.*)$"
)
_SETTINGS = re.compile(r"\.env.*|.*\.(env|ini|cfg|conf|toml|ya?ml|json|py|[cm]?[jt]s|go|rs|so)")
_REPORT = re.compile(r"(?i)coverage|report|junit|results?\b|tsbuildinfo")
_INSTALLS = re.compile(r"\b(pip3?|uv|poetry|pdm|conda|npm|pnpm|yarn|bun)\b[^|;&]* (un)?install\b")


def refuse_other_environment(change: Change, mirror: Mirror, products: Container[str] = ()) -> None:
    """Raise `CannotTell` if the change reaches beyond the sources. The tests write `products`."""
    paths = (file.path for file in change.files if file.is_changed)
    names = (os.path.relpath(path, mirror.origin) for path in paths)
    if shaping := list(filter(SHAPES_THE_ENVIRONMENT.search, names)):
        raise CannotTell(f"{some(shaping, 3)} changed too")
    if (prompt := change.prompt) is None:
        return
    if unknown := set(change.to_prove) - {file.path for file in change.files}:
        raise CannotTell(f"it is not known what {min(unknown).name} held before")
    has_installed = any(map(_INSTALLS.search, prompt.commands))
    if has_installed or mirror.listing.packages_changed_ns > prompt.started * 1e9:
        raise CannotTell("the installed packages changed too")
    ignored = (path for _, path in mirror.listing.ignored_files() if os.path.exists(path))
    written = (path for path in ignored if os.stat(path).st_ctime > prompt.started)
    for path in (*written, *prompt.lost_ignored_files):
        name = os.path.basename(path)
        if _SETTINGS.fullmatch(name) and not _REPORT.search(name) and path not in products:
            raise CannotTell(f"the ignored file {name} changed too")
