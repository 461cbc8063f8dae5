"""Calls through the types that Rust code states."""

import pytest

from tests.index.resolution.marked import check

PROJECTS = {
    "types": """
--- lib.rs
mod far;
use std::{collections::HashMap, ops::Deref, sync::{Arc, Mutex}};
pub struct Item;
pub struct Cart { items: Vec<Item>, by_name: HashMap<u8, Item>, price: Box<dyn Priced> }
pub struct Wrapper(Item);
pub enum Line { One(Item), Many { cart: Cart } }
pub trait Priced { fn price(&self); fn twice(&self) {} }
type Outcome<T> = Result<T, ()>;
impl Item { fn weigh(&self) {} }
impl Priced for Item { fn price(&self) {} }
impl Deref for Wrapper { type Target = Item; fn deref(&self) -> &Item { &self.0 } }
impl Cart {
    async fn load() -> Outcome<Self> { todo!() }
    fn weigh(&self) {
        self.price.price(); #=> price lib.rs:Priced::price
        for item in &self.items { item.weigh() } #=> weigh lib.rs:Item::weigh
        self.items.iter().map(|item| item.weigh()); #=> weigh lib.rs:Item::weigh
        if let Some(item) = self.by_name.get(&1) { item.price() } #=> price lib.rs:Item::price
        self.items.len(); #=> len external
    }
}
async fn all<P>(line: Line, wrapper: &Wrapper, shared: Arc<Mutex<Item>>, p: P) where P: Priced {
    let cart = Cart::load().await?;
    cart.weigh(); #=> weigh lib.rs:Cart::weigh
    assert!(cart.items.first().unwrap().weigh()); #=> weigh lib.rs:Item::weigh
    let cart = Item;
    cart.weigh(); #=> weigh lib.rs:Item::weigh
    cart.twice(); #=> twice lib.rs:Priced::twice
    cart.reach(); #=> reach far/deep.rs:Item::reach
    match line {
        Line::One(item) => item.weigh(), #=> weigh lib.rs:Item::weigh
        Line::Many { cart } => cart.weigh(), #=> weigh lib.rs:Cart::weigh
    }
    wrapper.0.weigh(); #=> weigh lib.rs:Item::weigh
    wrapper.weigh(); #=> weigh lib.rs:Item::weigh
    shared.lock().unwrap().weigh(); #=> weigh lib.rs:Item::weigh
    shared.clone(); #=> clone external
    p.price(); #=> price lib.rs:Priced::price
    outside().weigh(); #=> weigh name
}
--- far/mod.rs
mod deep;
--- far/deep.rs
use crate::Item;
impl Item { pub fn reach(&self) {} }
""",
}


@pytest.mark.parametrize("case", PROJECTS)
def test_where_calls_lead(project, workbench, case):
    check(project, workbench, PROJECTS[case])
