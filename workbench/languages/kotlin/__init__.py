"""Kotlin."""

from typing import TYPE_CHECKING

from workbench.languages.java import JUNIT_TEST
from workbench.languages.language import Language

if TYPE_CHECKING:
    from workbench.languages.reading.dialect import Dialect
    from workbench.languages.syntax_rules import SyntaxRules


class Kotlin(Language):
    name = "kotlin"
    extensions = (".kt", ".kts")
    queries = ("kotlin/kotlin.scm",)
    shares_packages = True
    test_attribute = JUNIT_TEST

    def dialect(self) -> "type[Dialect]":
        from workbench.languages.kotlin.dialect import KotlinDialect

        return KotlinDialect

    def syntax_rules(self) -> "SyntaxRules":
        from workbench.languages.kotlin.syntax import KotlinSyntax

        return KotlinSyntax()
