ASCII_LOCALE = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def test_a_setting_that_the_locale_cannot_spell_is_refused_with_its_cause(project):
    suite = '[[tests.suites]]\nname = "own"\ncommand = "echo é"\nreport = "report.xml"\n'
    project.write(".workbench.toml", suite)
    project.cli("trust")
    refusal = project.cli("test", env=ASCII_LOCALE).stderr
    assert "INVALID_ARGUMENT" in refusal
    assert "ascii" in refusal
