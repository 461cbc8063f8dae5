"""The languages built into ast-grep, under its own names. A test holds this to the binary."""

from workbench.core.diagnostics import Fault, ToolError, nearest, unknown_name

# The file extensions, then what else ast-grep takes for the name.
_TABLE = {
    "bash": ("bash bats cgi command env fcgi ksh sh tmux tool zsh", ""),
    "c": ("c h", ""),
    "cpp": ("cc hpp cpp c++ hh cxx cu ino", "cc c++ cxx"),
    "csharp": ("cs", "cs"),
    "css": ("css scss", ""),
    "dart": ("dart", ""),
    "elixir": ("ex exs", "ex"),
    "go": ("go", "golang"),
    "haskell": ("hs", "hs"),
    "hcl": ("hcl nomad tf tfvars workflow", ""),
    "html": ("html htm xhtml", ""),
    "java": ("java", ""),
    "javascript": ("cjs js mjs jsx", "js jsx"),
    "json": ("json", ""),
    "kotlin": ("kt ktm kts", "kt"),
    "lua": ("lua", ""),
    "markdown": ("markdown md", "md"),
    "nix": ("nix", ""),
    "php": ("php", ""),
    "python": ("py py3 pyi bzl bazel", "py"),
    "ruby": ("rb rbw gemspec", "rb"),
    "rust": ("rs", "rs"),
    "scala": ("scala sc sbt", ""),
    "solidity": ("sol", "sol"),
    "swift": ("swift", ""),
    "tsx": ("tsx", ""),
    "typescript": ("ts cts mts", "ts"),
    "yaml": ("yaml yml", "yml"),
    "zig": ("zig", ""),
}

LANGUAGES = tuple(_TABLE)
BY_EXTENSION = {ext: name for name, (listed, _) in _TABLE.items() for ext in listed.split()}
BY_ALIAS = {alias: name for name, (_, more) in _TABLE.items() for alias in (name, *more.split())}

IN_HTML = ("javascript", "typescript", "tsx", "css")

LENIENT = frozenset({"bash", "css", "hcl", "html", "json", "markdown", "yaml"})
"""Found beside the code in most projects. How a pattern parses in them says little about it."""

PROSE = "markdown"
"""ast-grep sees only the punctuation of a paragraph, so patterns for code match some by chance."""


def language_named(name: str) -> str:
    """Find a language by its name, an alias or an extension, in any case."""
    spelled = name.strip().lower().removeprefix(".")
    if language := BY_ALIAS.get(spelled) or BY_EXTENSION.get(spelled):
        return language
    message = unknown_name("language", name, LANGUAGES)
    raise ToolError(Fault.INVALID_ARGUMENT, message, suggestions=nearest(spelled, LANGUAGES))


def language_of(path: str) -> str | None:
    stem, _, extension = path.rpartition("/")[2].rpartition(".")
    return BY_EXTENSION.get(extension) if stem else None
