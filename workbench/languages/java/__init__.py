"""Java."""

from workbench.languages.language import Language

JUNIT_TEST = r"@(\w+\.)*(Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate)\b"


class Java(Language):
    name = "java"
    extensions = (".java",)
    queries = ("java/java.scm",)
    test_attribute = JUNIT_TEST
    builds_own_class = rb"\b(this)\s*\("
    builds_base = rb"\b(super)\s*\("
    syntax_gaps = r"\bcase\b|\binstanceof\b|\bimport\s+module\b|\b(?:super|this)\(|@\w+\s*\.\.\."
    rename_class = "java.renaming:JavaRenaming"
    dialect_class = "java.dialect:JavaDialect"
    walker_class = "java.resolver:JavaWalker"
