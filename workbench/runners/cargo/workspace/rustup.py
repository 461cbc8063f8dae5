"""Which toolchain would run, read from rustup's files: asking rustup could start a download."""

import os
import re
from pathlib import Path
from typing import Literal

import msgspec

from workbench.core.process import find_program
from workbench.core.untyped_data import table
from workbench.proof.findings import Finding
from workbench.runners.cargo.findings import Code
from workbench.runners.cargo.workspace.manifest import parse_toml, read_text, read_toml, strings

TOOLCHAIN_FILES = ("rust-toolchain", "rust-toolchain.toml")
Source = Literal["environment", "override", "file", "default", "PATH"]

_HOST = re.compile(r"(?:^|-)((?!\d)\w+-(?:unknown|apple|pc|linux)-[\w-]+)$")


class ToolchainFile(msgspec.Struct, frozen=True):
    path: Path
    channel: str | None = None
    """A name, or the absolute path of a folder."""
    components: tuple[str, ...] = ()
    targets: tuple[str, ...] = ()
    valid: bool = True


class ToolchainChoice(msgspec.Struct, frozen=True):
    cargo: str | None
    source: Source
    name: str | None = None
    """What rustup was asked for. None without rustup, or when it has no default."""
    folder: Path | None = None
    """Where that is installed."""
    files: tuple[ToolchainFile, ...] = ()
    """The nearest folder's toolchain files, the one that wins first."""
    default: Path | None = None

    @property
    def from_project(self) -> bool:
        """The project names a folder of programs, so only a run that was asked for may use it."""
        return self.source == "file" and os.path.isabs(self.name or "")

    def identity(self) -> str:
        """Changes when the compiler does, also by `rustup update`."""
        rustc = self.folder / "bin" / "rustc" if self.folder else find_program("rustc")
        try:
            status = os.stat(rustc or "")
        except OSError:
            return ""
        return f"{os.path.realpath(rustc or '')} {status.st_size} {int(status.st_mtime)}"


def rustup_home() -> Path:
    return Path(os.path.abspath(os.environ.get("RUSTUP_HOME") or os.path.expanduser("~/.rustup")))


def installed_toolchains() -> list[str]:
    try:
        return sorted(os.listdir(rustup_home() / "toolchains"))
    except OSError:
        return []


def choose(folder: Path) -> ToolchainChoice:
    cargo = find_program("cargo")
    chain = (folder, *folder.parents)
    files = next(filter(None, map(_files_in, chain)), ())
    if not (cargo and _is_proxy(cargo)):
        return ToolchainChoice(cargo, "PATH", files=files)
    settings = read_toml(rustup_home() / "settings.toml")
    default = str(settings.get("default_toolchain", "")) or None
    source: Source = "environment"
    name = os.environ.get("RUSTUP_TOOLCHAIN")
    if not name:
        source, name = "default", default
        for each in chain:
            if override := table(settings, "overrides").get(str(each)):
                source, name = "override", str(override)
                break
            if files and files[0].path.parent == each:
                source, name = ("file", files[0].channel) if files[0].channel else (source, name)
                break
    return ToolchainChoice(cargo, source, name, _installed(name), files, _installed(default))


def _is_proxy(cargo: str) -> bool:
    """Proxies are links to rustup, copies of it, or in Homebrew's case scripts beside it."""
    real = os.path.realpath(cargo)
    if os.path.basename(real).startswith("rustup"):
        return True
    try:
        size, rustup_size = os.path.getsize(real), os.path.getsize(Path(real).with_name("rustup"))
    except OSError:
        return False
    return size == rustup_size or size < 4096


def _files_in(folder: Path) -> tuple[ToolchainFile, ...]:
    paths = [folder / name for name in TOOLCHAIN_FILES]
    return tuple(_read_file(path) for path in paths if os.path.isfile(path))


def _read_file(path: Path) -> ToolchainFile:
    text = read_text(path).strip()
    declared = table(parse_toml(text), "toolchain")
    if not path.suffix and re.fullmatch(r"[^\s\[=]+", text):
        declared = {"channel": text}
    channel = declared.get("path") or declared.get("channel")
    if not declared or not isinstance(channel, str | None) or "\0" in (channel or ""):
        return ToolchainFile(path, valid=False)
    if channel and ("path" in declared or "/" in channel or channel.startswith(".")):
        channel = os.path.normpath(path.parent / channel)
    components, targets = (tuple(strings(declared, key)) for key in ("components", "targets"))
    return ToolchainFile(path, channel, components, targets)


def _installed(name: str | None) -> Path | None:
    """Names are compared, as rustup does: `1.95.0` is absent even when `stable` is 1.95.0."""
    if not name:
        return None
    if os.path.isabs(name):
        return Path(name) if os.path.isdir(os.path.join(name, "bin")) else None
    settings = read_toml(rustup_home() / "settings.toml")
    usual = _HOST.search(
        str(settings.get("default_host_triple") or settings.get("default_toolchain"))
    )
    fitting = [each for each in installed_toolchains() if name in (each, _HOST.sub("", each))]
    fitting.sort(key=lambda each: not (usual and each.endswith(usual[1])))
    return rustup_home() / "toolchains" / fitting[0] if fitting else None


def problems(choice: ToolchainChoice) -> list[Finding]:
    """What keeps cargo from starting, or a toolchain file from having its effect."""
    found = []
    declared = choice.files[0] if choice.files else None
    if declared and not declared.valid and choice.source == "default":
        message = 'rustup cannot read this file. Write [toolchain] and channel = "stable" in it.'
        found.append(Finding(Code.TOOLCHAIN_FILE_INVALID, "error", message, str(declared.path)))
    if choice.source != "PATH" and choice.folder is None:
        path = str(declared.path) if declared and choice.source == "file" else None
        found.append(Finding(Code.TOOLCHAIN_NOT_INSTALLED, "error", _absence(choice), path))
    for file in choice.files:
        if cause := _why_ineffective(choice, file):
            message = f"The channel {file.channel} has no effect: {cause}"
            found.append(Finding(Code.TOOLCHAIN_FILE_MISMATCH, "warning", message, str(file.path)))
    return found


def _absence(choice: ToolchainChoice) -> str:
    if choice.name is None:
        return "rustup has no default toolchain. Run `rustup default stable`."
    if os.path.isabs(choice.name):
        return f"The toolchain folder {choice.name} has no bin folder. Correct the path."
    return (
        f"The toolchain {choice.name} is not installed, so cargo would download it. "
        f"Run `rustup toolchain install {choice.name}`."
    )


def _why_ineffective(choice: ToolchainChoice, file: ToolchainFile) -> str | None:
    if not file.channel or file.channel == choice.name:
        return None
    if choice.source == "PATH":
        return f"{choice.cargo} is not rustup's proxy. Put rustup's cargo first on PATH."
    if choice.folder and _installed(file.channel) == choice.folder:
        return None
    if choice.source == "environment":
        return f"RUSTUP_TOOLCHAIN selects {choice.name}. Unset it."
    if choice.source == "override":
        return f"a directory override selects {choice.name}. Run `rustup override unset`."
    return f"{choice.files[0].path.name} beside it selects {choice.name}. Remove one of the two."
