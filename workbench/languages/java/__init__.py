"""Java."""

from typing import TYPE_CHECKING

from workbench.languages.language import Language

if TYPE_CHECKING:
    from workbench.languages.syntax_rules import SyntaxRules


JUNIT_TEST = r"@(\w+\.)*(Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate)\b"


class Java(Language):
    name = "java"
    extensions = (".java",)
    queries = ("java/java.scm",)
    test_attribute = JUNIT_TEST

    def syntax_rules(self) -> "SyntaxRules":
        from workbench.languages.syntax_rules import SyntaxRules

        return SyntaxRules(
            gaps=r"\bcase\b|\binstanceof\b|\bimport\s+module\b|\b(?:super|this)\(|@\w+\s*\.\.\."
        )
