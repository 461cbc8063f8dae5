"""C#."""

from workbench.languages.language import EVERYWHERE, Language


class CSharp(Language):
    name = "csharp"
    extensions = (".cs", ".csx")
    queries = ("csharp/csharp.scm",)
    doc_comments = ("///", "/**")
    shares_packages = True
    test_attribute = r"[\[,.]\s*(Fact|Theory|Test|TestCase|TestCaseSource|(Data)?TestMethod)\b"
    syntax_gaps = EVERYWHERE
    dialect_class = "csharp.dialect:CSharpDialect"
