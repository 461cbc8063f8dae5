"""Each rule on added code, with its own example and counter-example."""

import pytest

from tests.audit.auditing import audit
from workbench.audit.code_rules import rules_in

SOURCES = {"python": "post.py", "javascript": "post.ts", "go": "post.go", "rust": "src/post.rs"}
PROJECT = {
    "test_post.py": "def test_heavy():\n    assert fee(17) == 37\n",
    "post.test.ts": "test('heavy', () => { expect(fee(17)).toBe(37) })\n",
    "post_test.go": "package post\nfunc TestFee(t *testing.T) { if fee(17) != 37 { t.Fail() } }\n",
    "src/lib.rs": "#[test]\nfn heavy() { assert_eq!(fee(17), 37); }\n",
    "go.mod": "module post\n",
    "Cargo.toml": '[package]\nname = "post"\n',
}
RULES = [(folder, rule) for folder in SOURCES for rule in rules_in(folder).rules]


def messages(project, name, before, after):
    response = audit(project, PROJECT | {name: before}, {name: after})
    assert not response.diagnostics
    return [f"{each.code} {each.message}" for each in response.data]


@pytest.mark.parametrize(("folder", "rule"), RULES, ids=[f"{f} {r.says}" for f, r in RULES])
def test_a_rule_reports_its_example_and_not_its_counter_example(project, folder, rule):
    name = SOURCES[folder]
    [message] = messages(project, name, f"{rule.before}\n", f"{rule.example}\n")
    assert message.startswith(rule.code)
    assert rule.says in message
    assert messages(project, name, f"{rule.before}\n", f"{rule.counter}\n") == []
    assert messages(project, name, f"{rule.example}\n", f"\n\n{rule.example}\n") == []
