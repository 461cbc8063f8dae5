import pytest

from tests.cargo.crates import PASSING, crate, only, run_tests
from workbench.cargo.census.cfg import Setting, obstacle
from workbench.cargo.census.scan import scan

needs_cargo = pytest.mark.needs("cargo")

MANY_KINDS = """\
macro_rules! keep { ($($item:item)*) => { $($item)* } }
macro_rules! only_windows { ($($item:item)*) => { $(#[cfg(windows)] $item)* } }
keep! { mod by_macro; #[test] fn in_macro() {} }
only_windows! { mod by_macro_elsewhere; }
mod outer;
#[cfg_attr(unix, path = "sys_unix.rs")]
#[cfg_attr(not(unix), path = "sys_other.rs")]
mod sys;
#[test] fn r#match() {}
#[cfg(from_script)] #[test] fn script_cfg() {}
#[test] #[ignore] fn slow() {}
#[cfg(target_os = "plan9")] #[test] fn elsewhere() {}
#[cfg(feature = "extra")] #[test] fn gated() {}
#[cfg(feature = "extar")] #[test] fn misspelt() {}
#[cfg(tset)] mod typo { #[test] fn inside() {} }
#[cfg(any())] #[test] fn never() {}
pub fn holder() { #[test] fn nested() {} }
// #[test] fn in_comment() {}
pub const TEXT: &str = "#[test] fn in_string() {}";
"""


@needs_cargo
def test_each_test_that_did_not_run_has_its_reason(project, workbench):
    crate(project, source=MANY_KINDS, manifest="[features]\nextra = []\n")
    project.write("build.rs", 'fn main() { println!("cargo:rustc-cfg=from_script"); }')
    project.write("src/outer.rs", "mod inline { mod deep; }")
    for name in ("by_macro", "by_macro_elsewhere", "outer/inline/deep", "sys_unix", "sys_other"):
        project.write(f"src/{name}.rs", PASSING)
    project.write("src/with space é.rs", b"\xef\xbb\xbf// \xe9\r\n#[test]\r\nfn lost() {}\r\n")
    report = run_tests(workbench).data
    assert report.passed == 6
    assert {gap.name: (gap.reason, gap.severity) for gap in report.not_run} == {
        "slow": ("ignored", "info"),
        "elsewhere": ("platform", "info"),
        "sys::passes": ("platform", "info"),
        "by_macro_elsewhere::passes": ("platform", "info"),
        "gated": ("feature", "warning"),
        "misspelt": ("cfg", "warning"),
        "typo::inside": ("cfg", "warning"),
        "never": ("cfg", "warning"),
        "nested": ("nested", "warning"),
        "lost": ("never-compiled", "warning"),
    }
    assert next(gap.line for gap in report.not_run if gap.name == "lost") == 3


@needs_cargo
def test_test_data_and_shared_helpers_are_no_gaps(project, workbench):
    crate(project)
    for name in ("ui/case", "fixtures/sample", "compile-fail/case", "odd/case", "inner/src/lib"):
        project.write(f"tests/{name}.rs", PASSING)
    project.write("tests/odd/case.stderr", "")
    crate(project, "tests/inner")
    project.write("tests/common/mod.rs", PASSING)
    project.write("tests/one.rs", "mod common;")
    project.write("tests/two.rs", "#[cfg(any())] mod common;")
    assert run_tests(workbench).diagnostics == []


@needs_cargo
def test_many_gaps_stay_readable_and_can_be_acknowledged(project, workbench):
    crate(project)
    for number in range(300):
        project.write(f"src/old/file{number}.rs", PASSING)
    response = run_tests(workbench)
    assert len(only(response, "TESTS_NOT_RUN").message) < 400
    assert (response.data.not_run_total, response.truncated) == (300, True)

    project.write(".workbench.toml", '[cargo]\nacknowledged_gaps = ["src/old"]\n')
    assert only(run_tests(workbench), "TESTS_NOT_RUN").severity == "info"


@pytest.mark.parametrize(
    ("condition", "reason"),
    [
        ("all(test, unix)", None),
        ('any(windows, feature = "on")', None),
        ('not(feature = "on")', "feature"),
        ('all(unix, feature = "off")', "feature"),
        ('all(windows, feature = "off")', "platform"),
        ("miri", "platform"),
        ("loom", "platform"),
        ("not(test)", "cfg"),
        ("all(unix, not(unix))", "cfg"),
        ("false", "cfg"),
    ],
)
def test_what_stands_in_a_conditions_way(condition, reason):
    active = frozenset({"test", "unix", 'feature="on"'})
    found = obstacle([condition], Setting(active, {"on", "off"}, "check-cfg = ['cfg(loom)']"))
    assert (found and found[0]) == reason


def test_attributes_of_test_frameworks_mark_tests():
    source = b"""
        #[tokio::test(flavor = "multi_thread")] async fn a() {}
        #[rstest] #[case(1)] fn b(#[case] n: u8) {}
        #[cfg_attr(feature = "x", test)] fn c() {}
        #[test] /* why */ #[should_panic] fn d() {}
        #[tested] fn no() {}
        #[test_helpers::setup] fn neither() {}
    """
    tests = scan(source).tests
    assert [(t.name, t.plain) for t in tests] == [
        ("a", False),
        ("b", False),
        ("c", True),
        ("d", True),
    ]
    assert tests[2].conditions == ('any(feature = "x")',)
