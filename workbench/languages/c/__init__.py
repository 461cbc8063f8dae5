"""C."""

from typing import TYPE_CHECKING

from workbench.languages.language import Language

if TYPE_CHECKING:
    from workbench.languages.reading.dialect import Dialect
    from workbench.languages.syntax_rules import SyntaxRules

CPP_EXTENSIONS = (
    *(".cpp", ".cc", ".cxx", ".c++", ".cu"),
    *(".h", ".hpp", ".hh", ".hxx", ".h++", ".cuh", ".inl", ".ipp", ".tpp"),
)


class C(Language):
    name = "c"
    extensions = (".c",)
    family = "c"
    kin_extensions = (".c", *CPP_EXTENSIONS)
    queries = ("c/c.scm",)
    doc_comments = ("/",)
    test_name = "test_"

    def dialect(self) -> "type[Dialect]":
        from workbench.languages.c.dialect import PreprocessedDialect

        return PreprocessedDialect

    def syntax_rules(self) -> "SyntaxRules":
        from workbench.languages.c.syntax import CSyntax

        return CSyntax()
