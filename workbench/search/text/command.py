"""The rg command line for a request."""

import re
from collections.abc import Iterator, Sequence

from workbench.core.roots import Scope
from workbench.search.text.model import TextParams

MAX_MATCHES_PER_FILE = 200_000
MAX_PREVIEW_BYTES = 1024
"""rg prints at least this much of a line, and cuts a longer one."""

# Not --json: it is several times the work, and it prints a line of any length whole.
_OUTPUT_FLAGS = (
    "--no-config",
    "--color=never",
    "--heading",
    "--with-filename",
    "--null",
    "--line-number",
    "--column",
    "--byte-offset",
    "--no-context-separator",
    f"--max-columns={MAX_PREVIEW_BYTES}",
    "--max-columns-preview",
)


def output_flags(params: TextParams) -> list[str]:
    return [*_OUTPUT_FLAGS, f"--max-count={1 if params.files_only else MAX_MATCHES_PER_FILE}"]


def search_arguments(params: TextParams, scope: Scope) -> list[str]:
    """Build rg's arguments, with no path, so that it says when it found no file to search."""
    arguments = list(_file_filters(params.file_types))
    if params.context and not params.files_only:
        arguments.append(f"--context={params.context}")
    arguments += pattern_arguments(params)
    return arguments if scope.is_folder else [*arguments, "--text", "--", f"./{scope.path.name}"]


def pattern_arguments(params: TextParams) -> list[str]:
    arguments = [] if params.case_sensitive else ["--ignore-case"]
    if params.literal:
        arguments.append("--fixed-strings")
    elif "$" in params.pattern and "\\r" not in params.pattern:
        arguments.append("--crlf")
    # As two arguments, since rg 13 drops the `=` that starts the value in `--regexp==x`.
    return [*arguments, "--regexp", params.pattern]


def _file_filters(file_types: str | Sequence[str] | None) -> Iterator[str]:
    given = [file_types] if isinstance(file_types, str) else file_types or ()
    parts = (part for entry in given for part in ([entry] if "{" in entry else entry.split(",")))
    entries = [part.strip() for part in parts if part.strip()]
    wanted = [entry for entry in entries if not entry.startswith("!")]
    # A type respects the ignore files and a glob overrides them, but a type sees only the name.
    by_name = not any(re.search("[/:]", entry) for entry in wanted)
    for entry in wanted:
        # A bare word also brings in rg's own type of that name, such as `python`.
        name = entry if re.fullmatch("(?!all$)[a-z0-9]+", entry) else "chosen"
        for glob in _globs(entry):
            yield f"--type-add={name}:{glob}" if by_name else f"--glob={glob}"
        if by_name:
            yield f"--type={name}"
    for entry in entries:
        if entry.startswith("!"):
            yield from (f"--glob=!{glob}" for glob in _globs(entry[1:]))


def _globs(entry: str) -> list[str]:
    if re.search(r"[*?\[{/]", entry):
        return [entry.removeprefix("./")]
    return [f"*{entry}"] if entry.startswith(".") else [entry, f"*.{entry}"]
