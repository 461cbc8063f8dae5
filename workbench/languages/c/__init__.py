"""C."""

from collections.abc import Sequence

from workbench.languages.language import EVERYWHERE, Language

CPP_EXTENSIONS = (
    *(".cpp", ".cc", ".cxx", ".c++", ".cu"),
    *(".h", ".hpp", ".hh", ".hxx", ".h++", ".cuh", ".inl", ".ipp", ".tpp"),
)


class C(Language):
    name = "c"
    extensions: Sequence[str] = (".c",)
    family = "c"
    kin_extensions = (".c", *CPP_EXTENSIONS)
    queries: Sequence[str] = ("c/c.scm",)
    doc_comments = ("/",)
    test_name = "test_"
    syntax_gaps = EVERYWHERE
    dialect_class = "c.dialect:PreprocessedDialect"
    syntax_class = "c.syntax:CSyntax"
