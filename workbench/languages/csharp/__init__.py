"""C#."""

from typing import TYPE_CHECKING

from workbench.languages.language import Language

if TYPE_CHECKING:
    from workbench.languages.syntax_rules import SyntaxRules


class CSharp(Language):
    name = "csharp"
    extensions = (".cs", ".csx")
    queries = ("csharp/csharp.scm",)
    doc_comments = ("///", "/**")
    shares_packages = True
    test_attribute = r"[\[,.]\s*(Fact|Theory|Test|TestCase|TestCaseSource|(Data)?TestMethod)\b"
    dialect_class = "csharp.dialect:CSharpDialect"

    def syntax_rules(self) -> "SyntaxRules":
        from workbench.languages.syntax_rules import SyntaxRules

        return SyntaxRules(gaps=SyntaxRules.EVERYWHERE)
