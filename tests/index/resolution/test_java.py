import pytest

from tests.index.asking import answer
from tests.index.resolution.marked import check

PROJECT = """
--- src/shop/Item.java
package shop;
public class Item {
  public static Item make() { return null; }
  public void price() {}
  public static class Tag { public void read() {} }
}
class Hidden { void peek() {} }
--- src/shop/Box.java
package shop;
public class Box<T> {
  protected T held;
  public T get() { return held; }
  public static <U> U of(Class<U> type) { return null; }
}
--- src/other/Item.java
package other;
public class Item { public void price() {} }
--- test/shop/Use.java
package shop;
import static shop.Item.make;
import java.text.DateFormat;
import java.util.*;
class Use extends Box<Item> {
  record Line(Item item) {}
  enum Size { SMALL; void grow() {} }
  void own() {}
  void all(Map<String, List<Item>> map, other.Item far, Line line, DateFormat format, Object any) {
    make().price(); #=> price src/shop/Item.java:Item.price
    far.price(); #=> price src/other/Item.java:Item.price
    held.price(); #=> price src/shop/Item.java:Item.price
    super.get().price(); #=> price src/shop/Item.java:Item.price
    Box.of(Item.class).price(); #=> price src/shop/Item.java:Item.price
    line.item().price(); #=> price src/shop/Item.java:Item.price
    for (var each : map.get("a")) each.price(); #=> price src/shop/Item.java:Item.price
    map.get("a").forEach(each -> each.price()); #=> price src/shop/Item.java:Item.price
    map.get("a").forEach(Item::price); #=> price src/shop/Item.java:Item.price
    if (any instanceof Item.Tag tag) tag.read(); #=> read src/shop/Item.java:Item.Tag.read
    new Hidden().peek(); #=> peek src/shop/Item.java:Hidden.peek
    Size.SMALL.grow(); #=> grow test/shop/Use.java:Use.Size.grow
    new Runnable() { public void run() { own(); } }; #=> own test/shop/Use.java:Use.own
    format.parse("a"); #=> parse external
    Objects.requireNonNull(any).price(); #=> price name
  }
  Object field = new Object() { void own() {} };
}
"""

PARAMETERS = ["", "int a", "long a", "Object a", "String a", "Base a", "Sub a", "int[] a"]
PARAMETERS += ["Integer a, Integer b", "int a, String... rest"]


def test_where_calls_lead(project, workbench):
    check(project, workbench, PROJECT)


@pytest.mark.parametrize(
    ("arguments", "chosen"),
    [
        ("", ""),
        ("'c'", "int a"),
        ("1 + 2L", "long a"),
        ("1.5", "Object a"),
        ('"a" + 1', "String a"),
        ("new Sub()", "Sub a"),
        ("new Sibling()", "Base a"),
        ("new int[1]", "int[] a"),
        ("1, 2", "Integer a, Integer b"),
        ('1, "a", "b"', "int a, String... rest"),
        ("Outside.make()", None),
    ],
)
def test_arguments_choose_the_overload(project, workbench, arguments, chosen):
    overloads = "".join(f"void f({each}) {{}}\n" for each in PARAMETERS)
    others = "class Base {} class Sub extends Base {} class Sibling extends Base {}"
    project.write("A.java", f"class A {{ {overloads} void g() {{ f({arguments}); }} }} {others}")
    (call,) = answer(workbench, "callers", name="f").calls
    assert (PARAMETERS[call.target.line - 1] if call.target else None) == chosen
