import pytest

from tests.runners.cargo.crates import PASSING, chain, crate, evidence, only, run_tests
from workbench.languages.rust.suites import scan
from workbench.runners.cargo.census.cfg import BuildSetting, obstacle

needs_cargo = pytest.mark.needs("cargo")

MANY_KINDS = """\
macro_rules! keep { ($($item:item)*) => { $($item)* } }
macro_rules! only_windows { ($($item:item)*) => { $(#[cfg(windows)] $item)* } }
keep! { mod by_macro; #[test] fn in_macro() {} }
only_windows! { mod by_macro_elsewhere; }
keep! { #[cfg(feature = "extra")] mod off { #[test] fn inline() {} } }
keep! { #[cfg(feature = "extra")] pub(crate) mod gated_file; mod on { #[test] fn inline() {} } }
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
pub struct S;
impl S { pub fn method() { mod inner { #[test] fn deeply_nested() {} } } }
macro_rules! case { ($name:ident) => { #[test] fn $name() {} } }
case!(made);
#[cfg(feature = "extra")] case!(not_made);
#[cfg(feature = "extra")] keep!(struct NoTest;);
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
    project.write("src/gated_file.rs", PASSING)
    project.write("src/with space é.rs", b"\xef\xbb\xbf// \xe9\r\n#[test]\r\nfn lost() {}\r\n")
    report = run_tests(workbench).data
    assert report.passed == 8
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
        "deeply_nested": ("nested", "warning"),
        "not_made": ("feature", "warning"),
        "off::inline": ("feature", "warning"),
        "gated_file::passes": ("feature", "warning"),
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
def test_tests_in_places_where_cargo_does_not_look(project, workbench):
    chain(project)
    misplaced = ["tests/root.rs", "base/test/it.rs", "base/loose.rs", "base/build.rs"]
    misplaced.append("base/tests/cases/mod.rs")
    for name in (*misplaced, "tests/fixtures/case.rs", "tests/shared.rs", "base/notes/sample.rs"):
        project.write(name, PASSING + "fn main() {}")
    project.write("other/src/lib.rs", '#[path = "../../tests/shared.rs"] mod shared;')
    report = run_tests(workbench, targets=["base", "app"]).data
    assert {gap.path for gap in report.not_run} == {str(project.root / n) for n in misplaced}
    run_tests(workbench)
    blockers = [
        d for d in evidence(workbench, "tests/root.rs").diagnostics if d.severity == "error"
    ]
    assert [(d.code, d.message[:6]) for d in blockers] == [("TESTS_NOT_RUN", "1 test")]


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
        ("all(unix, windows)", "cfg"),
        ('all(target_os = "linux", target_os = "freebsd")', "cfg"),
        ('all(unix, target_os = "macos")', "platform"),
        ('target_os = "linxu"', "cfg"),
        ('target_os = "darwin"', "cfg"),
        ('target_os = "watchos"', "platform"),
    ],
)
def test_what_stands_in_a_conditions_way(condition, reason):
    active = frozenset({"test", "unix", 'feature="on"'})
    found = obstacle([condition], BuildSetting(active, {"on", "off"}, "check-cfg = ['cfg(loom)']"))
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


def test_each_branch_of_cfg_if_has_its_conditions():
    source = b"""cfg_if::cfg_if! {
        if #[cfg(unix)] { mod a; } else if #[cfg(feature = "x")] { #[path = "x.rs"] mod b; }
        else { inner! { mod c; } }
    }"""
    assert [(link.name, link.path, link.conditions) for link in scan(source).links] == [
        ("a", None, ("unix",)),
        ("b", "x.rs", ("not(unix)", 'feature = "x"')),
        ("c", None, ("not(unix)", 'not(feature = "x")')),
    ]


@needs_cargo
def test_a_packages_features_make_one_warning(project, workbench):
    conditions = ('feature = "a"', 'feature = "b"', 'feature = "b"', 'not(feature = "c")')
    gated = "".join(f"#[cfg({c})] #[test] fn t{n}() {{}}\n" for n, c in enumerate(conditions))
    features = '[features]\ndefault = ["c"]\na = []\nb = []\nc = []\n'
    crate(project, source=PASSING + gated, manifest=features)
    message = only(run_tests(workbench), "TESTS_NOT_RUN").message
    assert "4 tests of solo did not run (features off: `b`, `a`; features on: `c`)" in message
