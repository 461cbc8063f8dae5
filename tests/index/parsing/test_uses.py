import pytest

from workbench.index.parsing.extract import find_uses
from workbench.languages.table import language_named

# Each line ends with a comment that lists the roles of `x` or `X` in it.
SAMPLES = {
    "python": """
from a import x  # import
x = 1  # definition
x = x + xx  # write read
def f(x: int, y=x) -> a.x:  # write read type
    self.x, z = x.y, f"{x} x"  # write read read
    self.x += x()  # write call
    for x in z: pass  # write
    y: list[x] = 1  # type
""",
    "typescript": """
import { x, y as z } from "x"; // import
const { x } = require("a"); // import
class A { x = 1; #x = 2 } // write write
function f(x: x) { a.x = x.b; x++; } // write type write read write
let v = { x, y: `x ${x}` }; // read read
export function x() { new x(); } // definition call
export { x }; // import
""",
    "rust": """
use a::{b, x}; // import
struct S { x: u8 } // write
fn x(x: &x) -> Vec<x> { // definition write type type
    let x = s.x; // write read
    s.x += x(); // write call
    println!("x {}", x, x()); // read call
}
""",
    "go": """
package p
type S struct { x int } // write
func x(x x) { // definition write type
    s.x, y = x, x() // write read call
    x++ // write
}
""",
    "java": """
import a.x; // import
class A extends x { int x; // type write
  x f(int x) { this.x = x; x(); } // type write write read call
}
""",
    "c": """
#define M (x + x(1)) // read call
int x = 1; // definition
void f(struct x *x) { s->x = x; } // type write write read
""",
    "csharp": """
using a.x; // import
class A { x F(int x) { this.x = x; } } // type write write read
""",
    "ruby": """
def f(x) # write
  @x = x # write read
  a.x # call
end
""",
    "php": """<?php
use A\\x; // import
function f(x $x) { $this->x = $x; x(); } // type write write read call
""",
    "kotlin": """
import a.x // import
fun f(x: x) { // write type
    a.x = x // write read
    x() // call
}
""",
}


@pytest.mark.parametrize("language", SAMPLES)
def test_roles(language):
    source = SAMPLES[language]
    marker = " # " if language in ("python", "ruby") else " // "
    expected = [
        (number, role)
        for number, line in enumerate(source.split("\n"), 1)
        for role in line.partition(marker)[2].split()
    ]
    uses = find_uses(language_named(language), source.encode(), "x")
    assert [(use.line, use.role) for use in uses] == expected


def test_columns_count_characters():
    source = "# →→→ é\nprint('→', é, éé)\n".encode()
    uses = find_uses(language_named("python"), source, "é")
    assert [(use.line, use.column) for use in uses] == [(2, 12)]
