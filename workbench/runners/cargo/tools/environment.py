"""`rust_environment`: which toolchain would run, without making rustup fetch one."""

import os
from collections.abc import Iterator
from pathlib import Path

from workbench.core.diagnostics import Fault, ToolError
from workbench.core.rendering import Line, Span
from workbench.core.response import Record, Response
from workbench.core.text import some
from workbench.core.tool import Context
from workbench.proof.findings import Finding, has_error
from workbench.runners.cargo.findings import Code
from workbench.runners.cargo.running.request import WorkspaceParams
from workbench.runners.cargo.tools.shared import cargo_tool
from workbench.runners.cargo.workspace import rustup
from workbench.runners.cargo.workspace.discovery import locate, workspace_of
from workbench.runners.cargo.workspace.manifest import read_text
from workbench.runners.cargo.workspace.programs import Programs


class Environment(Record):
    workspace: str
    toolchain: str | None
    selected_by: rustup.Source
    toolchain_file: str | None
    declared_channel: str | None
    installed_toolchains: list[str]
    would_download: bool
    rustc: str | None = None
    cargo: str | None = None
    host: str | None = None


def _environment(context: Context, params: WorkspaceParams) -> Response[Environment]:
    folder = _folder(context, params.path)
    choice = rustup.choose(folder)
    findings = [*rustup.problems(choice), *_absent_parts(choice)]
    declared = choice.files[0] if choice.files else None
    fetchable = choice.name is not None and not os.path.isabs(choice.name)
    result = Environment(
        workspace=str(folder),
        toolchain=choice.name,
        selected_by=choice.source,
        toolchain_file=str(declared.path) if declared else None,
        declared_channel=declared.channel if declared else None,
        installed_toolchains=rustup.installed_toolchains(),
        would_download=fetchable and any(f.code == Code.TOOLCHAIN_NOT_INSTALLED for f in findings),
    )
    if has_error(findings):
        return Response(result, "cargo cannot run here", list(findings))
    if choice.from_project:
        message = f"The project names the toolchain folder {choice.name}. Only a build runs it."
        findings.append(Finding(Code.TOOLCHAIN_NOT_PROBED, "info", message, result.toolchain_file))
        return Response(result, f"The project's own toolchain at {choice.name}", list(findings))
    programs = Programs(context, folder, trusted=False)
    result.rustc, result.host = programs.compiler["version"], programs.compiler.get("host")
    result.cargo = programs.probe("cargo", "-V").stdout.decode(errors="replace").strip()
    return Response(result, result.rustc, list(findings), commands=["rustc -vV", "cargo -V"])


def _folder(context: Context, path: str | None) -> Path:
    """The workspace at a path, or else the folder, since the question has an answer there too."""
    scope = context.roots.resolve(path, own_only=True)
    try:
        return workspace_of(locate(context, path))
    except ToolError as error:
        if error.diagnostic.code != Fault.PATH_NOT_FOUND:
            raise
        return scope.path if scope.is_folder else scope.path.parent


def _absent_parts(choice: rustup.ToolchainChoice) -> Iterator[Finding]:
    """Warn of a toolchain file's components and targets that rustup would fetch."""
    if not (choice.files and choice.folder and choice.source in ("file", "default")):
        return
    file, present = choice.files[0], read_text(choice.folder / "lib/rustlib/components").split()
    wanted = [*file.components, *(f"rust-std-{target}" for target in file.targets)]
    absent = [
        name
        for name in wanted
        if not any(f"{each}-".startswith(f"{name.removesuffix('-preview')}-") for each in present)
    ]
    if present and absent:
        message = (
            f"{choice.name} lacks {some(absent)}, which rustup would download. "
            "Run `rustup toolchain install` in the workspace."
        )
        yield Finding(Code.TOOLCHAIN_NOT_INSTALLED, "warning", message, str(file.path))


def _render(result: Environment) -> Iterator[Line]:
    rows = {
        "toolchain": f"{result.toolchain or 'not managed by rustup'} (from: {result.selected_by})",
        "declared": result.declared_channel,
        "rustc": result.rustc,
        "cargo": result.cargo,
        "host": result.host,
        "installed": ", ".join(result.installed_toolchains),
    }
    for name, value in rows.items():
        if value:
            yield [Span(f"{name:<10}", "name"), value]


ENVIRONMENT = cargo_tool(
    "rust_environment",
    "Which Rust toolchain would run, and whether cargo would download one.",
    WorkspaceParams,
    Environment,
    _environment,
    _render,
)
