"""C#: `#if` as in C, and generic names."""

from collections.abc import Mapping
from typing import ClassVar

from workbench.languages.c.dialect import PreprocessedDialect


class CSharpDialect(PreprocessedDialect):
    unlabelled: ClassVar[Mapping[str, int]] = {"generic_name": 0}
