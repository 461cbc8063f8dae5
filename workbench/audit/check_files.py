"""Which files set checks. It is apart from their rules, which are slow to load."""

import os
import re

_CONFIG_NAME = re.compile(
    r"pyproject\.toml|setup\.cfg|tox\.ini|\.?(?:pytest|mypy|ruff|clippy|ty)\.(?:ini|toml)"
    r"|\.(?:flake8|coveragerc)|\.?pylintrc|pyrightconfig\.json|noxfile\.py"
    r"|package\.json|[tj]sconfig[\w.-]*\.json|biome\.jsonc?|\.(?:es|ox)lint(?:rc[\w.]*|ignore)"
    r"|(?:vitest|vite|jest|eslint)[\w.-]*\.(?:config|workspace)[\w.]*"
    r"|\.golangci\.\w+|Cargo\.toml|nextest\.toml"
    r"|\.workbench\.toml|edit-hooks\.json|\.pre-commit-config\.yaml|\.gitlab-ci\.yml"
)
_CONFIG_PATH = re.compile(
    r"(?:^|/)(?:\.github/workflows/[^/]+\.ya?ml|\.circleci/config\.yml|\.cargo/config\.toml)$"
)
_SCRIPT = re.compile(
    r"(?i)(?:^|/)(?:(?:gnu)?makefile|\.?justfile|[^/]+\.(?:sh|bash|mk)"
    r"|(?:\.ci|\.husky|scripts?|bin)/[^/.]+)$"
)


def is_config(relative: str) -> bool:
    return bool(_CONFIG_NAME.fullmatch(os.path.basename(relative)) or _CONFIG_PATH.search(relative))


def sets_checks(relative: str) -> bool:
    return is_config(relative) or bool(_SCRIPT.search(relative))
