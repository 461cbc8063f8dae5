"""PHP."""

from typing import TYPE_CHECKING

from workbench.languages.language import Language

if TYPE_CHECKING:
    from workbench.languages.syntax_rules import SyntaxRules


class Php(Language):
    name = "php"
    extensions = (".php", ".phtml")
    interpreters = ("php",)
    queries = ("php/php.scm",)
    shares_packages = True
    constructor_names = ("__construct",)
    test_attribute = r"[\[,\\]\s*Test\b"
    test_name = "test[A-Z_]"

    def syntax_rules(self) -> "SyntaxRules":
        from workbench.languages.syntax_rules import SyntaxRules

        return SyntaxRules(
            gaps=r"\bclone\s*\(|\((?:void|set)\)|\bfinal\s.*\$", checkers=(["php", "-n", "-l"],)
        )
