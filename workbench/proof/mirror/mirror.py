"""Lending out a project's mirror with some files in another state."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path

from msgspec.structs import replace

from workbench.core import trust
from workbench.core.folders import make_private
from workbench.core.process import if_killed
from workbench.core.project_cache import make_cache_of
from workbench.core.roots import Roots
from workbench.core.tool import Context
from workbench.files.file_state import FileState
from workbench.proof.mirror.copying import Copier
from workbench.proof.mirror.listing import CannotTell, Environments, MirrorListing
from workbench.proof.mirror.origin_check import OriginCheck
from workbench.proof.run_lock import one_run_at_a_time
from workbench.proof.source_tree import SourceTree

_LEADS_TO_A_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
_WIPE = "mkdir gone.$$; mv files builds/python gone.$$; rm -rf gone.*"
"""No copy of a secret outlives us. The move is at once, so that the next run can begin."""


class Mirror:
    """Nothing is copied until a run needs it."""

    def __init__(
        self, context: Context, tree: SourceTree, since: float, environments: Environments = ()
    ) -> None:
        """`since` is when the change began, or 0 if that is not known."""
        self._context, self._tree, self.origin = context, tree, tree.root
        self._list = partial(MirrorListing, tree, since, environments, context.cancel)
        self._has_packages = False

    @cached_property
    def listing(self) -> MirrorListing:
        return self._list()

    @cached_property
    def _folder(self) -> Path:
        folder = make_private(make_cache_of(self.origin) / "mirror").resolve()
        # git stops here with an error, and so finds no repository further up.
        (folder / ".git").write_text("A mirror has no repository.\n")
        return folder

    @property
    def top(self) -> Path:
        return self._folder / "files" / (self.origin.name or "project")

    def place(self, path: Path | str) -> Path:
        if not Path(path).is_relative_to(self.origin):
            raise CannotTell(f"{path} lies outside the project")
        return self.top / Path(path).relative_to(self.origin)

    def as_the_users(self, text: str) -> str:
        return text.replace(str(self.top), str(self.origin))

    @contextmanager
    def holding(self, other: Mapping[Path, FileState]) -> Iterator[Context]:
        """The project with these files in another state, and a context that works in it.

        Raises `CannotTell` where that cannot be had, or where a run loaded the user's own files.
        """
        for path, state in other.items():
            if state.is_symlink or not (state.is_absent or state.content is not None):
                raise CannotTell(f"it is not known what {path.name} held before")
        states = {str(self.place(path).relative_to(self.top)): each for path, each in other.items()}
        private = {*states, *self._tree.files.keys() & map(self._tree.key, self._tree.uncommitted)}
        try:
            with one_run_at_a_time(self._context, [self._folder]), if_killed(_WIPE, self._folder):
                copier = Copier(self.top, self._folder / "written", self.listing)
                try:
                    if not self._has_packages:
                        copier.copy_packages()
                        self._has_packages = True
                    copier.copy_sources(states)
                    copies = (self.top / name for name in self.listing.package_folders)
                    check = OriginCheck(self._folder, self.origin, copies)
                    yield self._context_inside(copier, check)
                finally:
                    copier.finish(private, self._folder / "builds" / "python")
                if leaked := check.leaked():
                    raise CannotTell(f"a run on a copy of the project still loaded {leaked}")
        except OSError as error:
            raise CannotTell(f"the project could not be copied ({error})") from error

    def _context_inside(self, copier: Copier, check: OriginCheck) -> Context:
        moved = {name: os.fsdecode(copier.moved(os.fsencode(v))) for name, v in os.environ.items()}
        variables = {name: value for name, value in moved.items() if value != os.environ[name]}
        builds = self._folder / "builds"
        variables |= {
            name: str(self._folder / ".git")
            for name in _LEADS_TO_A_REPOSITORY
            if name in os.environ
        }
        variables |= {
            "NODE_OPTIONS": f"{moved.get('NODE_OPTIONS', '')} {check.node_options}".strip(),
            "PYTHONPYCACHEPREFIX": str(builds / "python"),
            "PYTHONDONTWRITEBYTECODE": "",
            "CARGO_TARGET_DIR": str(builds / "cargo"),
            "CARGO_BUILD_BUILD_DIR": str(builds / "cargo"),
            "GOCACHE": str(builds / "go"),
            # A test command may install first, which must not replace what the user has installed.
            "GOBIN": str(builds / "bin"),
            "CARGO_INSTALL_ROOT": str(builds),
            "PATH": f"{builds / 'bin'}{os.pathsep}{moved.get('PATH', os.defpath)}",
            "PIP_REQUIRE_VIRTUALENV": "1",
            "UV_NO_SYNC": "1",
            "UV_CACHE_DIR": str(builds / "uv"),
            "npm_config_verify_deps_before_run": "false",
        }
        roots = Roots((self.top,), self.place(self._context.roots.cwd))
        is_trusted = self._context.trust_all or trust.is_trusted(self.origin)
        return replace(
            self._context,
            roots=roots,
            trust_all=is_trusted,
            progress=lambda _: None,
            variables=variables,
        )
