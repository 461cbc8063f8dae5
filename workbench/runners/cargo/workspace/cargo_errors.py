"""Failures that cargo words itself, before or beside the compiler."""

import os
import re
from itertools import groupby
from pathlib import Path

from workbench.core.diagnostics import Fault
from workbench.proof.findings import Finding, ProofCode
from workbench.runners.cargo.findings import Code

MAX_MESSAGE_CHARACTERS = 1500
DRIFT_REMEDY = "and was left as it is. Run `cargo update --workspace` to bring it up to date."

_KINDS: tuple[tuple[str, str, str], ...] = (
    (
        r"cannot (update|create) the lock file|lock file .* needs to be updated",
        Code.LOCKFILE_DRIFT,
        f"Cargo.lock does not describe the manifests, {DRIFT_REMEDY}",
    ),
    (
        r"failed to parse lock file",
        Code.LOCKFILE_DRIFT,
        "Restore Cargo.lock, or run `cargo generate-lockfile`.",
    ),
    (
        r"requires rustc \d|is not supported by the following package",
        Code.MSRV_UNSATISFIED,
        "Update the toolchain, or lower `rust-version`.",
    ),
    (r"toolchain '.*' is not installed", Code.TOOLCHAIN_NOT_INSTALLED, "Install it with rustup."),
    (r"failed to run custom build command", ProofCode.COMPILE_FAILED, "Mend the build script."),
    (
        r"(?s)failed to load manifest for workspace member(?!.*for dependency).*No such file",
        Code.WORKSPACE_MEMBER_MISSING,
        "Create that package, or correct `members`.",
    ),
    (
        r"failed to (parse|load|read) manifest|--> \S.*Cargo\.toml:|believes it's in a workspace"
        r"|manifest is (virtual|missing)|multiple workspace roots|two packages named"
        r"|failed to read `.*Cargo\.toml`",
        Code.MANIFEST_INVALID,
        "Correct the manifest.",
    ),
    (
        r"unexpected argument|cannot be used (with|multiple)|[Cc]an't mix|a value is required"
        r"|(does not|selected packages) contains? (this|these) feature|does not have the feature"
        r"|no (test|bin|example|bench) target (named|matches)|no library targets found"
        r"|requires the features|profile `.*` is not defined|Unrecognized option",
        Fault.INVALID_ARGUMENT,
        "",
    ),
    (
        r"failed to (download|get|select a version|load source|fetch)|no matching package"
        r"|--offline was specified|offline mode",
        Code.DEPENDENCIES_UNRESOLVED,
        "Check the dependency, and that `cargo fetch` works here.",
    ),
    (r"could not compile", ProofCode.COMPILE_FAILED, ""),
)
REFUSAL_ADVICE = "Correct `features` or `extraArgs`."
_PLACE = re.compile(r"--> (.+?):(\d+):(\d+)|manifest at `(.+?)`|failed to read `(.+?)`")


def explain(output: str, root: Path, cwd: Path) -> Finding:
    """The first error in cargo's text, or the end of the text if it names none."""
    start = re.search(r"^error\b:? ?", output, re.MULTILINE)
    text = (output[start.end() :] if start else output[-MAX_MESSAGE_CHARACTERS:]).strip()
    code, remedy = next(
        ((code, remedy) for pattern, code, remedy in _KINDS if re.search(pattern, text[:20_000])),
        (Code.CARGO_FAILED, ""),
    )
    if code == Code.LOCKFILE_DRIFT and "failed to parse" not in text:
        return Finding(code, "error", remedy, str(root / "Cargo.lock"))
    path = line = column = None
    if code == Code.WORKSPACE_MEMBER_MISSING:
        path = str(root / "Cargo.toml")
    elif place := _PLACE.search(text):
        path = os.path.normpath(cwd / (place[1] or place[4] or place[5]))
        line, column = (int(place[2][:9]), int(place[3][:9])) if place[1] else (None, None)
    text = re.sub(
        r"\n\s*\n", "\n", text.partition("\nstack backtrace:")[0].partition("\nUsage:")[0]
    )
    # cargo repeats a package's complaint for each of its targets.
    text = "\n".join(line for line, _ in groupby(text.split("\n")))
    if len(text) > MAX_MESSAGE_CHARACTERS:
        text = (
            f"{text[: MAX_MESSAGE_CHARACTERS // 3]}\n…\n{text[-MAX_MESSAGE_CHARACTERS * 2 // 3 :]}"
        )
    message = f"{text.strip() or 'cargo failed and printed nothing.'}\n{remedy}".strip()
    return Finding(str(code), "error", message, path, line, column)
