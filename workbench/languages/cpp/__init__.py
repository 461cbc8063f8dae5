"""C++ and CUDA. A header may be C or C++, and this grammar reads both."""

from workbench.languages.c import CPP_EXTENSIONS, C


class Cpp(C):
    name = "cpp"
    extensions = CPP_EXTENSIONS
    queries = ("cpp/cpp.scm", "c/c.scm")
    separator = "::"
    dialect_class = "cpp.dialect:CppDialect"

    def spellings(self, name: str) -> list[str]:
        return [name.replace(" ", "")] if name.startswith("operator ") else []
