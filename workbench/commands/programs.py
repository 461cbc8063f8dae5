"""The one table of programs: what each is for, when it writes, and which start another."""

from typing import Literal, NamedTuple

Purpose = Literal["look", "shell", "build", "test", "lint", "types", "format", "task"]
"""To `look` makes no file at all. A `shell` word may make one, but changes none. A `task` runs
whatever the project defines."""

NEVER, ALWAYS = r"(?!)", r""
FIXING = r" --?(?:fix|write|apply|update|add-noqa|u\b)| --\S*snapshot"
_UNLESS_CHECKING = r"^(?!.* --(?:check|diff))"


class Program(NamedTuple):
    purpose: Purpose
    writes: str
    """A pattern for the arguments that make it change files. Each has a space before it."""


_ROWS: tuple[tuple[Purpose, str, str], ...] = (
    ("look", NEVER, "grep, egrep, fgrep, cat, head, tail, wc, diff, cmp, ls, nl, cut, tr, jq"),
    ("look", NEVER, "echo, printf, sleep, test, [, true, false, cd, pwd, which, type, date"),
    ("look", NEVER, "stat, file, du, df, ps, whoami, basename, dirname, realpath, readlink"),
    ("look", r" --output", "git status, git diff, git log, git show, git blame, git grep"),
    ("look", NEVER, "git ls-files, git rev-parse"),
    ("look", r" --pre\b", "rg"),
    ("look", r" -(?:delete|exec|ok|fprint|fls)", "find"),
    ("look", r" -\w*o| --output", "sort, tree"),
    ("look", r"^(?! -n [\d,$;p]*p(?: [^-]\S*)*$)", "sed"),
    ("look", r"^(?!(?: -\w+)*$)", "uniq"),
    ("shell", NEVER, "touch, mkdir, exit, fi, done"),
    ("build", FIXING, "py_compile, node --check, go build, cargo build"),
    ("test", FIXING, "pytest, py.test, unittest, manage.py test, vitest, jest, mocha, node --test"),
    ("test", FIXING, "go test, cargo test, cargo nextest, workbench test"),
    ("lint", FIXING, "ruff, flake8, pylint, eslint, oxlint, biome, shellcheck, workbench audit"),
    ("lint", FIXING, "go vet, staticcheck, golangci-lint, cargo check, cargo clippy"),
    ("types", FIXING, "mypy, pyright, basedpyright, ty check, pyrefly, tsc, vue-tsc, svelte-check"),
    ("format", r" -w\b| --write", "prettier, gofmt, goimports"),
    ("format", _UNLESS_CHECKING, "ruff format, black, isort, oxfmt"),
    ("format", _UNLESS_CHECKING, "go fmt, golangci-lint fmt, cargo fmt"),
    ("task", ALWAYS, "tox, nox, workbench check, workbench rust"),
)
PROGRAMS = {
    name: Program(purpose, writes) for purpose, writes, names in _ROWS for name in names.split(", ")
}

TASK_RUNNERS = ("make", "just", "task", "pixi", "poe", "pdm", "hatch", "npm", "pnpm", "yarn", "bun")
CHECKING_TASKS = ("test", "cover", "lint", "check", "typecheck")
"""How the name of a task starts that is taken for a check."""
REMEMBER_A_SUCCESS = ("turbo", "nx", "lage", "wireit", "moon", "bazel", "pants", "doit")
DEFINE_TASKS_IN_CODE = ("tox", "nox", "invoke", "mage", "gulp", "grunt")
ONLY_MENTION = frozenset({"install", "add", "echo", "printf", "which", "command", ".PHONY:"})
"""A program that is named after one of these is not run."""

LAUNCHER = (
    r"(?:!|if|then|elif|else|while|until|do|time|env|exec|timeout \d\S*|\w+=\S*"
    r"|(?:uv|poetry|pdm|hatch|pipenv|pipx|pixi) run|uvx|npx|bunx|(?:npm|pnpm|yarn) exec|pnpm|yarn"
    r"|\S*python[\d.]*(?: -[BIPu])*(?: -m)?)(?: --(?:frozen|locked|no-sync|no-install|yes))* "
)
"""A pattern for the words that only start the program after them."""
