"""C#: `#if` as in C, and generic names."""

from workbench.languages.c.dialect import PreprocessedDialect


class CSharpDialect(PreprocessedDialect):
    unlabelled = {"generic_name": 0}
