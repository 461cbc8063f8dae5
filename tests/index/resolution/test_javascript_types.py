"""Calls through the types that TypeScript and JavaScript code states."""

import pytest

from tests.index.resolution.marked import check

PROJECTS = {
    "TypeScript": """
--- shop.ts
export interface Priced { price(): number }
export class Item implements Priced { price() { return 1 } static make() { return new Item() } }
export class Box<T> { constructor(public held: T) {} again(): this { return this } }
export class Crate extends Box<Item> { lift() {} }
export type Shelf = Priced & { top?: Item; tidy(): void };
export interface Shape { area(): number }
export const Shape = { unit() {} };
export async function fetch(): Promise<[Crate, Item]> {}
export function same<T>(value: T): T { return value }
export function visit(each: (item: Item) => void) {}
export function pick(): Item;
export function pick(n: number): Crate;
export function pick(n?: number): unknown {}
--- use.ts
import { Item, Crate, Shape, Shelf, Priced, fetch, pick, same, visit } from "./shop";
async function use(p: Priced | null, all: Map<string, Item[]>, { top }: Shelf, shelf: Shelf) {
  p?.price(); #=> price shop.ts:Priced.price
  top!.price(); #=> price shop.ts:Item.price
  shelf.tidy(); #=> tidy shop.ts:Shelf.tidy
  new Crate().again().lift(); #=> lift shop.ts:Crate.lift
  new Crate().held.price(); #=> price shop.ts:Item.price
  Item.make().price(); #=> price shop.ts:Item.price
  const [, item] = await fetch();
  same(item).price(); #=> price shop.ts:Item.price
  for (const [key, items] of all) items[0].price(); #=> price shop.ts:Item.price
  all.get("a").forEach((each) => each.price()); #=> price shop.ts:Item.price
  visit((each) => each.price()); #=> price shop.ts:Item.price
  (p as Item).price(); #=> price shop.ts:Item.price
  if (p instanceof Item) p.price(); #=> price shop.ts:Item.price
  pick().price(); #=> price shop.ts:Item.price
  pick(1).lift(); #=> lift shop.ts:Crate.lift
  all.clear(); #=> clear external
}
function both(shape: Shape, any: any, either: Item | { price(): 2 }) {
  shape.area(); #=> area shop.ts:Shape.area
  Shape.unit(); #=> unit shop.ts:Shape.unit
  any.price(); #=> price name
  either.price(); #=> price name
}
function bounded<Item extends Priced>(x: Item) { x.price() } #=> price shop.ts:Priced.price
""",
    "callbacks of overloaded call signatures": """
--- app.ts
export class Context { send() {} }
type Handler<P> = (c: Context, path: P) => void
export interface Route {
  <P>(handler: Handler<P>): App

  // The grammar needs a semicolon above.
  <
    P extends string
  >(
    path: P,
    ...handlers: [Handler<P>, Handler<P>]
  ): App
}
export class App {
  get!: Route
  use(...handlers: Handler<string>[]) {}
}
export const logger = (): Handler<string> => (c) => c.send() #=> send app.ts:Context.send
--- index.ts
export type * from "./app"
export { App } from "./app"
--- use.ts
import { App, Context } from "./index"
const same =
  <T>(x: T) => x
new App().get((c) => c.send()) #=> send app.ts:Context.send
new App().get("/", same, (c) => c.send()) #=> send app.ts:Context.send
new App().use(same, (c) => c.send()) #=> send app.ts:Context.send
function typed(c: Context) { same(c).send() } #=> send app.ts:Context.send
""",
    "JavaScript": """
--- shop.js
export class Till { ring() {} }
export function make() { function go() {} return { go, till: new Till() }; }
export const { go, till } = make();
export function Old() {}
Old.prototype.creak = function () {};
Old.prototype.run = function () { this.creak() }; #=> creak shop.js:creak
--- use.js
import { Old, Till, go, till } from "./shop.js";
go(); #=> go shop.js:make.go
till.ring(); #=> ring shop.js:Till.ring
new Old().creak(); #=> creak shop.js:creak
let shared;
beforeEach(() => { shared = new Till() });
it("rings", () => shared.ring()); #=> ring shop.js:Till.ring
/** @param {Till[]} tills @param {import("./shop.js").Till} [one] */
function documented(tills, one, other) {
  tills[0].ring(); #=> ring shop.js:Till.ring
  one.ring(); #=> ring shop.js:Till.ring
  other.ring(); #=> ring name
}
class Shop {
  constructor() { this.till = new Till() }
  open() { this.till.ring() } #=> ring shop.js:Till.ring
}
function replaced(extra) {
  const made = { till: new Till(), ...extra };
  made.till.ring(); #=> ring name
}
import("./shop.js").then((shop) => shop.make()); #=> make shop.js:make
""",
    "valid syntax that the grammar rejects": """
--- query.ts
export class Query { as(name: string) {} }
export function sql<T>(text: TemplateStringsArray): Query { return new Query() }
export function inner() {}
export interface Deleting {
  join(using: string): Query
  where(): Query
}
export function use(deleting: Deleting) {
  sql<{ id: Array<number> }>`one`.as("a"); #=> as query.ts:Query.as
  // Gives a `Promise<Query>` or
  sql<Query>`a\\n ${inner()} b`; #=> inner query.ts:inner
  deleting.where(); #=> where query.ts:Deleting.where
  return `Array<${inner()}>`; #=> inner query.ts:inner
}
""",
    "exports of a package": """
--- tea/package.json
{"name": "tea", "exports": {
  ".": {"types": "./dist/index.d.ts", "node": {"import": "./dist/index.mjs"}},
  "./kinds/*": {"import": {"types": "./src/kinds/*.ts"}}}}
--- tea/src/index.ts
export function brew() {}
--- tea/src/kinds/green.ts
export function steep() {}
--- web/Page.vue
<template><p :title="steep()" /></template> #=> steep tea/src/kinds/green.ts:steep
<script setup>
import { brew } from "tea";
import { steep } from "tea/kinds/green";
import { hide } from "tea/hidden";
brew() #=> brew tea/src/index.ts:brew
hide() #=> hide name
</script>
""",
}


@pytest.mark.parametrize("case", PROJECTS)
def test_where_calls_lead(project, workbench, case):
    check(project, workbench, PROJECTS[case])
