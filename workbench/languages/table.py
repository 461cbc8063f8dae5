"""The table of languages. A new one takes a row here, a query file and a fixture."""

from typing import NamedTuple


class Language(NamedTuple):
    name: str
    """Also the name of its grammar."""
    extensions: tuple[str, ...]
    queries: tuple[str, ...] = ()
    """Files in queries/, where it takes more than the one with its own name."""
    family: str | None = None
    """Names its dialect and its resolver. Without one, every call is known by name only."""
    separator: str = "."
    doc_comments: tuple[str, ...] = ("/**",)
    """How the comments start that belong to the definition below them."""
    keywords: tuple[str, ...] = ()
    """Words that open a definition, though the grammar puts them outside its node."""
    test_attribute: str | None = None
    test_name: str | None = None
    """A function is a test when one of its attributes, or its name, matches."""
    is_preprocessed: bool = False
    """Whether it has `#if`."""


_SCRIPT_KEYWORDS = ("export", "default", "declare", "const", "let", "var")
_ANY_COMMENT = ("/",)
_JUNIT = r"@(\w+\.)*(Test|ParameterizedTest|RepeatedTest|TestFactory|TestTemplate)\b"


def _script(name: str, extensions: tuple[str, ...], queries: tuple[str, ...]) -> Language:
    return Language(name, extensions, (*queries, "common"), "javascript", keywords=_SCRIPT_KEYWORDS)


LANGUAGES = (
    Language("python", (".py", ".pyi", ".pyw"), family="python", test_name="test"),
    _script("javascript", (".js", ".jsx", ".mjs", ".cjs"), ("javascript", "jsx")),
    _script("typescript", (".ts", ".mts", ".cts"), ("typescript",)),
    _script("tsx", (".tsx",), ("typescript", "jsx")),
    Language(
        "rust",
        (".rs",),
        family="rust",
        separator="::",
        doc_comments=("///", "/**"),
        test_attribute=r"#\[\s*(\w+::)*(\w+_test|test|rstest|test_case|quickcheck|proptest)\b",
    ),
    Language(
        "go",
        (".go",),
        family="go",
        doc_comments=_ANY_COMMENT,
        keywords=("type", "const", "var"),
        test_name=r"(Test|Benchmark|Fuzz|Example)(?![a-z])",
    ),
    Language("java", (".java",), test_attribute=_JUNIT),
    Language("c", (".c",), doc_comments=_ANY_COMMENT, test_name="test_", is_preprocessed=True),
    # A header may be either language, and the C++ grammar reads both.
    Language(
        "cpp",
        (".cpp", ".cc", ".cxx", ".c++", ".h", ".hpp", ".hh", ".hxx", ".h++", ".ipp", ".tpp"),
        ("cpp", "c"),
        separator="::",
        doc_comments=_ANY_COMMENT,
        test_name="test_",
        is_preprocessed=True,
    ),
    Language(
        "csharp",
        (".cs", ".csx"),
        doc_comments=("///", "/**"),
        test_attribute=r"[\[,.]\s*(Fact|Theory|Test|TestCase|TestCaseSource|(Data)?TestMethod)\b",
        is_preprocessed=True,
    ),
    Language("ruby", (".rb", ".rake", ".gemspec", ".ru"), doc_comments=("#",), test_name="test_"),
    Language("php", (".php", ".phtml"), test_attribute=r"[\[,\\]\s*Test\b", test_name="test[A-Z_]"),
    Language("kotlin", (".kt", ".kts"), test_attribute=_JUNIT),
)

_BY_EXTENSION = {extension: each for each in LANGUAGES for extension in each.extensions}
_BY_NAME = {each.name: each for each in LANGUAGES}


def language_of(path: str) -> Language | None:
    return _BY_EXTENSION.get(path[path.rfind(".") :].lower())


def language_named(name: str) -> Language | None:
    return _BY_NAME.get(name)
