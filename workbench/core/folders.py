"""Where state lives: the platform's user folders, or wholly under WORKBENCH_HOME."""

import os
from pathlib import Path
from typing import Literal


def _folder(kind: Literal["config", "data", "cache"]) -> Path:
    if home := os.environ.get("WORKBENCH_HOME"):
        base = Path(home).expanduser().absolute()
        return base / "cache" if kind == "cache" else base
    import platformdirs

    return Path(getattr(platformdirs, f"user_{kind}_dir")("workbench"))


def config_folder() -> Path:
    return _folder("config")


def data_folder() -> Path:
    """What the user would miss: the journal and the trust list."""
    return _folder("data")


def cache_folder() -> Path:
    """What rebuilds itself: the index and full-output files."""
    return _folder("cache")


def state_prefixes() -> list[str]:
    """How the paths of our own files start, for a walk that must not take them for the user's."""
    return [os.path.join(os.path.realpath(each), "") for each in (data_folder(), cache_folder())]


def pi_folder() -> Path:
    """Pi's user folder, which holds the global edit-hooks.json and trace.json."""
    return Path(os.environ.get("PI_CODING_AGENT_DIR") or "~/.pi/agent").expanduser()


def make_private(folder: Path) -> Path:
    """Create a state folder. It holds pieces of the user's code, so only they may enter."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
