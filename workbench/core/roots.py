"""The roots that tools may reach, and the one resolver that confines paths to them."""

import errno
import os
import stat
from collections.abc import Sequence
from pathlib import Path

import msgspec

from workbench.core.diagnostics import Fault, ToolError
from workbench.core.spelling import stored_spelling


class Scope(msgspec.Struct, frozen=True):
    """A canonical path and the root that holds it."""

    root: Path
    path: Path
    is_folder: bool


def git_work_tree(folder: Path) -> Path | None:
    return next((top for top in (folder, *folder.parents) if os.path.exists(top / ".git")), None)


def project_work_tree(folder: Path) -> Path | None:
    """The work tree that holds a folder. A repository of dotfiles at home does not count."""
    top = git_work_tree(folder)
    return None if top is None or (is_home(top) and folder != top) else top


def is_home(folder: Path) -> bool:
    return str(folder) == os.path.realpath(os.path.expanduser("~"))


def canonical(path: str | Path, base: Path) -> Path:
    """Resolve symlinks and `..`, whether or not the path exists."""
    try:
        return stored_spelling(Path(os.path.realpath(base / path)))
    except ValueError:
        message = (
            f"The path {str(path)[:200]!r} holds a character that no file name can. Remove it."
        )
        raise ToolError(Fault.INVALID_ARGUMENT, message) from None


class Roots(msgspec.Struct, frozen=True):
    own: tuple[Path, ...]
    """The projects being worked on. Hooks and cargo run only here."""
    cwd: Path
    """What relative paths start from."""
    extra: tuple[Path, ...] = ()
    """What the user's config opens to the read-only tools as well."""

    @classmethod
    def choose(cls, given: Sequence[str | Path], cwd: Path) -> "Roots":
        """The given roots, else the enclosing git work tree, else the current folder."""
        cwd = canonical(cwd, Path())
        own = tuple(dict.fromkeys(canonical(each, cwd) for each in given))
        for root in own:
            if not os.path.isdir(root):
                message = f"The root {root} is not a folder. Name an existing folder."
                raise ToolError(Fault.PATH_NOT_FOUND, message, path=str(root))
        own = own or (project_work_tree(cwd) or cwd,)
        return cls(own, cwd if any(cwd.is_relative_to(root) for root in own) else own[0])

    @property
    def project(self) -> Path:
        """The root that holds the current folder."""
        return next(root for root in self.own if self.cwd.is_relative_to(root))

    def resolve(
        self, path: str | Path | None, *, own_only: bool = False, must_exist: bool = True
    ) -> Scope:
        """Confine a path to the roots. None is the current folder."""
        resolved = canonical(path or ".", self.cwd)
        allowed = self.own if own_only else self.own + self.extra
        root = next((root for root in allowed if resolved.is_relative_to(root)), None)
        if root is None:
            remedy = "start workbench there" if own_only else "add to `roots` in your config.toml"
            raise ToolError(
                Fault.PATH_OUTSIDE_ROOTS,
                f"{resolved} is outside the roots ({', '.join(map(str, allowed))}). "
                f"Use a path below one of them, or {remedy}.",
                path=str(resolved),
            )
        try:
            mode = os.stat(resolved).st_mode
        except OSError as error:
            if must_exist:
                raise self._not_found(resolved, error) from None
            return Scope(root, resolved, is_folder=False)
        if not (stat.S_ISDIR(mode) or stat.S_ISREG(mode)):
            message = f"{resolved} is neither a regular file nor a folder. Name one of those."
            raise ToolError(Fault.INVALID_ARGUMENT, message, path=str(resolved))
        return Scope(root, resolved, stat.S_ISDIR(mode))

    def _not_found(self, path: Path, error: OSError) -> ToolError:
        cause = "does not exist" if error.errno == errno.ENOENT else f"({error.strerror})"
        message = (
            f"{str(path)[:1000]} {cause}. Check the path; a relative one starts at {self.cwd}."
        )
        return ToolError(Fault.PATH_NOT_FOUND, message, path=str(path)[:4096])
