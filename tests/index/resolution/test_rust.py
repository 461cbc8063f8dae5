import pytest

from tests.index.resolution.marked import check

PROJECTS = {
    "paths": """
--- Cargo.toml
[package]
name = "my-shop"
[dependencies]
serde-json = "1"
tax = { path = "tax" }
--- tax/Cargo.toml
[package]
name = "tax"
--- tax/src/lib.rs
pub fn rate() {}
--- src/lib.rs
pub mod cart;
mod parse;
pub use parse::parse;
pub use cart::total as grand_total;
fn top() {
    cart::line::price(); #=> price src/cart/line.rs:price
    parse(); #=> parse src/parse.rs:parse
    tax::rate(); #=> rate tax/src/lib.rs:rate
    serde_json::from_str(); #=> from_str external
    std::mem::swap(); #=> swap external
    Vec::<u8>::new(); #=> new external
    undeclared::thing(); #=> thing name
}
--- src/parse.rs
pub fn parse() {}
--- src/cart.rs
pub mod line;
pub fn total() {}
--- src/cart/line.rs
use super::{self as cart, total as sum};
pub fn price() {
    sum(); #=> total src/cart.rs:total
    cart::total(); #=> total src/cart.rs:total
    crate::top(); #=> top src/lib.rs:top
    self::price(); #=> price src/cart/line.rs:price
}
--- tests/it.rs
mod common;
use my_shop::*;
fn t() {
    grand_total(); #=> total src/cart.rs:total
    common::set_up(); #=> set_up tests/common/mod.rs:set_up
    top(); #=> top name
}
--- tests/common/mod.rs
pub fn set_up() {}
""",
    "macros": """
--- lib.rs
macro_rules! twice { () => { total() } } #=> total name
fn total() -> u8 { 1 }
fn twice() {}
mod tests {
    use super::*;
    fn t() {
        total(); #=> total lib.rs:total
        println!("{}", total()); #=> total lib.rs:total
        assert_eq!(super::total(), 1); #=> total lib.rs:total
        assert_eq!(cart.total(), 1); #=> total name
        assert!(all(|total| total())); #=> total name
        assert!(true); #=> assert external
        twice!(); #=> twice lib.rs:twice
    }
}
mod closed {
    fn t() { total(); } #=> total name
    fn u() { use crate::*; total(); } #=> total lib.rs:total
}
""",
    "impl blocks": """
--- lib.rs
mod more;
pub struct Cart;
pub enum Shape { Round(u8) }
trait Priced { fn price(&self); fn twice(&self) { self.price() } } #=> price lib.rs:Priced::price
impl Cart {
    fn new() -> Self { Self::new() } #=> new lib.rs:Cart::new
    fn total(&self) {
        self.total(); #=> total lib.rs:Cart::total
        self.inner.total(); #=> total name
        self.far(); #=> far more.rs:Cart::far
        total(); #=> total name
        Shape::Round(1); #=> Round lib.rs:Shape::Round
        Cart::from(1); #=> from name
    }
    fn pinned(self: Pin<&mut Self>) { self.total() } #=> total name
}
impl From<u8> for Cart { fn from(x: u8) -> Self { Cart } }
impl Priced for Vec<u8> { fn price(&self) { self.price() } } #=> price name
fn generic<Cart: Make>() { Cart::new(); } #=> new name
--- more.rs
impl crate::Cart { pub fn far(&self) {} }
""",
    "shadowing": """
--- lib.rs
fn f() {}
fn parameter((f, _): Pair) { f(); } #=> f name
fn rebound() {
    let f = f(); #=> f lib.rs:f
    f(); #=> f name
}
fn matched() {
    match x { Some(f) => f(), } #=> f name
    if let Some(S { f }) = x { f() } #=> f name
    f(); #=> f lib.rs:f
}
#[cfg(unix)] fn either() {}
#[cfg(windows)] fn either() {}
fn pick() { either() } #=> either name
""",
}


@pytest.mark.parametrize("case", PROJECTS)
def test_where_calls_lead(project, workbench, case):
    check(project, workbench, PROJECTS[case])
