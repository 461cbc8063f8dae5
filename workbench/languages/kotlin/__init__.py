"""Kotlin."""

from workbench.languages.java import JUNIT_TEST
from workbench.languages.language import EVERYWHERE, Language


class Kotlin(Language):
    name = "kotlin"
    extensions = (".kt", ".kts")
    queries = ("kotlin/kotlin.scm",)
    shares_packages = True
    test_attribute = JUNIT_TEST
    syntax_gaps = EVERYWHERE
    dialect_class = "kotlin.dialect:KotlinDialect"
    syntax_class = "kotlin.syntax:KotlinSyntax"
