"""C++ and CUDA. A header may be C or C++, and this grammar reads both."""

from typing import TYPE_CHECKING

from workbench.languages.c import CPP_EXTENSIONS
from workbench.languages.language import Language

if TYPE_CHECKING:
    from workbench.languages.reading.dialect import Dialect
    from workbench.languages.syntax_rules import SyntaxRules


class Cpp(Language):
    name = "cpp"
    extensions = CPP_EXTENSIONS
    family = "c"
    kin_extensions = (".c", *CPP_EXTENSIONS)
    queries = ("cpp/cpp.scm", "c/c.scm")
    separator = "::"
    doc_comments = ("/",)
    test_name = "test_"

    def dialect(self) -> "type[Dialect]":
        from workbench.languages.cpp.dialect import CppDialect

        return CppDialect

    def spellings(self, name: str) -> list[str]:
        return [name.replace(" ", "")] if name.startswith("operator ") else []

    def syntax_rules(self) -> "SyntaxRules":
        from workbench.languages.c.syntax import CSyntax

        return CSyntax()
