"""C++ and CUDA. A header may be C or C++, and this grammar reads both."""

from workbench.languages.c import CPP_EXTENSIONS
from workbench.languages.language import EVERYWHERE, Language


class Cpp(Language):
    name = "cpp"
    extensions = CPP_EXTENSIONS
    family = "c"
    kin_extensions = (".c", *CPP_EXTENSIONS)
    queries = ("cpp/cpp.scm", "c/c.scm")
    separator = "::"
    doc_comments = ("/",)
    test_name = "test_"
    syntax_gaps = EVERYWHERE
    dialect_class = "cpp.dialect:CppDialect"
    syntax_class = "c.syntax:CSyntax"

    def spellings(self, name: str) -> list[str]:
        return [name.replace(" ", "")] if name.startswith("operator ") else []
