"""Java."""

from typing import TYPE_CHECKING

from workbench.languages.language import Language

if TYPE_CHECKING:
    from workbench.languages.catalog import Catalog
    from workbench.languages.reading.dialect import Dialect
    from workbench.languages.renaming import RenameRules
    from workbench.languages.syntax_rules import SyntaxRules
    from workbench.languages.walking.walker import Walker


JUNIT_TEST = r"@(\w+\.)*(Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate)\b"


class Java(Language):
    name = "java"
    extensions = (".java",)
    queries = ("java/java.scm",)
    test_attribute = JUNIT_TEST
    builds_own_class = rb"\b(this)\s*\("
    builds_base = rb"\b(super)\s*\("

    def rename_rules(self) -> "RenameRules":
        from workbench.languages.java.renaming import JavaRenaming

        return JavaRenaming()

    def dialect(self) -> "type[Dialect]":
        from workbench.languages.java.dialect import JavaDialect

        return JavaDialect

    def walker(self, catalog: "Catalog") -> "Walker":
        from workbench.languages.java.resolver import JavaWalker

        return JavaWalker(catalog)

    def syntax_rules(self) -> "SyntaxRules":
        from workbench.languages.syntax_rules import SyntaxRules

        return SyntaxRules(
            gaps=r"\bcase\b|\binstanceof\b|\bimport\s+module\b|\b(?:super|this)\(|@\w+\s*\.\.\."
        )
