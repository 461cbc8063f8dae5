import pytest

from tests.index.resolution.marked import check

PROJECTS = {
    "modules": """
--- lib/a.ts
export function a(x: string): void;
export function a(x: unknown) {}
export interface Shape {}
export const Shape = () => 1;
export default function main() {}
export namespace Space { export function inner() {} }
--- lib/index.ts
function a() {}
export * from "./a";
export * as all from "./a.js";
export { Shape as Form, default as start } from "./a";
--- use.tsx
import run, { a as b, Space } from "./lib/a";
import * as lib from "./lib";
import { Form, start, all } from "./lib";
b(1) #=> a lib/a.ts:a
run() #=> main lib/a.ts:main
start() #=> main lib/a.ts:main
lib.a?.(1) #=> a lib/a.ts:a
all.a(1) #=> a lib/a.ts:a
Space.inner(); #=> inner lib/a.ts:Space.inner
<Form />; #=> Shape lib/a.ts:Shape
""",
    "CommonJS": """
--- a.js
function one() {}
module.exports = { one, two() {} };
--- b.js
exports.three = () => 3;
--- c.js
module.exports = class Till {};
--- use.js
const { one: first } = require("./a");
const a = require("./a"), Register = require("./c");
const three = require("./b").three;
first() #=> one a.js:one
a.two() #=> two a.js:two
three() #=> three b.js:three
new Register() #=> Till c.js:Till
""",
    "packages and aliases": """
--- tsconfig.json
{ // A comment
  "extends": "./base", }
--- base.json
{"compilerOptions": {"paths": {"@/*": ["src/*"]}}}
--- package.json
{"dependencies": {"lodash": "4"}}
--- packages/ui/package.json
{"name": "@acme/ui", "main": "src/index.ts"}
--- packages/ui/src/index.ts
export function draw() {}
--- src/utils/a.ts
export function a() {}
--- src/use.ts
import { a } from "@/utils/a";
import { draw } from "@acme/ui";
import { map } from "lodash";
import fs from "fs";
import { b } from "utils/a";
import { c } from "~/c";
import { d } from "./absent";
a() #=> a src/utils/a.ts:a
draw() #=> draw packages/ui/src/index.ts:draw
map() #=> map external
fs.readFile() #=> readFile external
JSON.parse() #=> parse external
b() #=> b name
c() #=> c name
d() #=> d name
window.e() #=> e name
""",
    "this": """
--- a.js
class Disk { flush() {} sync() {} }
class Cache extends Disk {
  options = { sync() { this.flush() } }; #=> flush name
  flush() {
    this.d.flush() #=> flush name
    super.flush() #=> flush a.js:Disk.flush
    this.sync() #=> sync a.js:Disk.sync
    later(() => this.flush()) #=> flush a.js:Cache.flush
    later(function () { this.flush() }) #=> flush name
    flush() #=> flush name
  }
}
""",
    "shadowing": """
--- a.ts
function f() {}
function parameter({ a: [f] }) { f() } #=> f name
function block() {
  { const f = g(); f() } #=> f name
  f() #=> f a.ts:f
}
function hoisted() { { var f = 1 } f() } #=> f name
function caught() { try {} catch (f) { f() } } #=> f name
function typed(g: (f: number) => void) { f() } #=> f a.ts:f
function nested() { const f = () => 1; f() } #=> f a.ts:nested.f
let swapped = () => 1;
swapped = other;
swapped() #=> swapped name
wrap(() => { function hidden() {} });
hidden() #=> hidden name
""",
}


@pytest.mark.parametrize("case", PROJECTS)
def test_where_calls_lead(project, workbench, case):
    check(project, workbench, PROJECTS[case])
