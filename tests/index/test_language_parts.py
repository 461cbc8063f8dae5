"""A language names its parts, so no type checker sees that they exist."""

import pytest

from workbench.languages import suites
from workbench.languages.language import _part
from workbench.languages.reading.dialect import Dialect
from workbench.languages.renaming import RenameRules
from workbench.languages.syntax_rules import SyntaxRules
from workbench.languages.table import LANGUAGES
from workbench.languages.walking.walker import Walker


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda language: language.name)
def test_each_part_is_of_its_kind(language):
    assert issubclass(language.dialect(), Dialect)
    assert isinstance(language.syntax_rules(), SyntaxRules)
    assert isinstance(language.test_reader(), suites.TestReader | None)
    assert isinstance(language.rename_rules(), RenameRules | None)
    assert not language.walker_class or issubclass(_part(language.walker_class), Walker)
