"""The one list of the files that declare a project."""

PROJECT_MANIFESTS = {
    "pyproject.toml": (".py", ".pyi"),
    "package.json": (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts"),
    "Cargo.toml": (".rs",),
    "go.mod": (".go",),
}
"""Each marks the top of a project, and comes with the suffixes of that project's sources."""

PROJECT_MARKS = (*PROJECT_MANIFESTS, ".git")

MANIFESTS = frozenset(
    {*PROJECT_MANIFESTS, "go.work", "setup.cfg", "tsconfig.json", "jsconfig.json"}
)
"""Every file that bears on how imports resolve."""


def is_manifest(path: str) -> bool:
    return path.rpartition("/")[2] in MANIFESTS
