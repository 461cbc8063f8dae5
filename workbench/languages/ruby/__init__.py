"""Ruby."""

from workbench.languages.language import Language


class Ruby(Language):
    name = "ruby"
    extensions = (".rb", ".rake", ".gemspec", ".ru")
    interpreters = ("ruby",)
    queries = ("ruby/ruby.scm",)
    doc_comments = ("#",)
    constructor_names = ("initialize",)
    test_name = "test_"
    syntax_gaps = r"\bdef\s.*\s=\s"
    syntax_checkers = (["ruby", "-c"],)
    dialect_class = "ruby.dialect:RubyDialect"
    name_walker_class = "ruby.resolver:RubyWalker"
