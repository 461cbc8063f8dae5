"""C."""

from typing import TYPE_CHECKING

from workbench.languages.language import Language

if TYPE_CHECKING:
    from workbench.languages.reading.dialect import Dialect
    from workbench.languages.syntax_rules import SyntaxRules


class C(Language):
    name = "c"
    extensions = (".c",)
    queries = ("c/c.scm",)
    doc_comments = ("/",)
    test_name = "test_"

    def dialect(self) -> "type[Dialect]":
        from workbench.languages.c.dialect import PreprocessedDialect

        return PreprocessedDialect

    def syntax_rules(self) -> "SyntaxRules":
        from workbench.languages.c.syntax import CSyntax

        return CSyntax()
