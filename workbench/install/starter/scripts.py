"""A project's own lint, type and format scripts, each in the form that only checks."""

import re

from workbench.runners.commands.tasks import Tasks

_PURPOSES = {
    "lint": {"lint", "eslint", "clippy", "vet", "flake8"},
    "types": {"typecheck", "type", "types", "typing", "tsc", "mypy", "pyright"},
    "format": {"format", "fmt", "prettier"},
}
_PLAIN_WORDS = {"check", "ci", "test", "all"}
_TYPE_CHECKER = re.compile(r"\b(tsc|mypy|(based)?pyright|ty check|pyrefly|svelte-check)\b")
_NO_CHECK = re.compile(r"\b(pytest|vitest|jest|mocha|unittest|(go|cargo|\.py) test)\b|--watch")
_WRITES = re.compile(
    r"--(fix|write|apply)\b|\b(gofmt|goimports|prettier)\b.* -w\b|\bgo fmt\b"
    r"|\b(ruff format|black|isort|cargo fmt|oxfmt)\b(?!.*--(check|diff))"
)


def checking_scripts(tasks: Tasks) -> list[str]:
    """The names of at most one for each purpose, without those that another of them runs."""
    texts = {
        name: "\n".join(tasks.reached_from(name).values())
        for name in tasks.definitions
        if name == "check" or _purpose(name, "")
    }
    best: dict[str, str] = {}
    for name in sorted(texts, key=lambda n: (bool(_WRITES.search(texts[n])), len(n))):
        purpose = _purpose(name, texts[name])
        only_rewrites = purpose == "format" and not re.search(r"check|diff| -l\b", texts[name])
        runs_tests = "test" in tasks.reached_from(name)
        if not (only_rewrites or runs_tests or _NO_CHECK.search(texts[name])):
            best.setdefault(purpose, name)
    names = [best[purpose] for purpose in _PURPOSES if purpose in best]
    inner = {each for name in names for each in tasks.reached_from(name) if each != name}
    return [name for name in names if name not in inner] or names


def _purpose(name: str, text: str) -> str:
    if name == "check":
        return "types" if _TYPE_CHECKER.search(text) else "lint"
    words = set(re.split(r"[:_-]", name)) - _PLAIN_WORDS
    return next((purpose for purpose, own in _PURPOSES.items() if words and words <= own), "")
