"""Calls through the types that Go code states, and the layouts of its modules."""

import pytest

from tests.index.resolution.marked import check

PROJECTS = {
    "types": """
--- go.mod
module example.test/shop
--- a.go
package shop
import "net/http"
type Item struct{}
func (i *Item) Get() {}
type Getter interface{ Get() }
type Items []*Item
type Alias = Item
type Unrelated Item
type Stack[T any] struct{ all []T }
func (s *Stack[T]) Pop() T { return s.all[0] }
type Cart struct {
    *Item
    byName map[string]Items
    request *http.Request
}
func Load() (*Cart, error) { return nil, nil }
func use(g Getter, s Stack[Item], a Alias, u Unrelated, c chan Item) {
    cart, err := Load()
    cart.Get() #=> Get a.go:Item.Get
    cart.Item.Get() #=> Get a.go:Item.Get
    g.Get() #=> Get a.go:Getter.Get
    s.Pop().Get() #=> Get a.go:Item.Get
    a.Get() #=> Get a.go:Item.Get
    u.Get() #=> Get name
    (<-c).Get() #=> Get a.go:Item.Get
    new(Item).Get() #=> Get a.go:Item.Get
    for _, each := range cart.byName["a"] { each.Get() } #=> Get a.go:Item.Get
    for _, row := range []struct{ g Getter }{} { row.g.Get() } #=> Get a.go:Getter.Get
    if item, ok := g.(*Item); ok { item.Get() } #=> Get a.go:Item.Get
    switch v := g.(type) {
    case *Item: v.Get() #=> Get a.go:Item.Get
    default: v.Get() #=> Get a.go:Getter.Get
    }
    cart.request.Header.Get("a") #=> Get external
    err.Error() #=> Error external
}
""",
    "modules": """
--- go.work
use (
    ./app // the program
    ./lib
)
--- app/go.mod
module (
    example.test/app
)
--- app/testdata/go.mod
module example.test/app
--- app/testdata/api/v1/a.go
package v1
func Serve() {}
--- app/api/v1/a.go
package v1
func Serve() {}
--- app/go-things/a.go
package stuff
func Make() {}
--- lib/go.mod
module example.test/lib
--- lib/a.go
package lib
func Help() {}
--- old/go.mod
module example.test/lib
--- old/a.go
package lib
func Help() {}
--- app/main.go
package main
import (
    "example.test/app/api/v1"
    "example.test/app/go-things"
    "example.test/lib"
)
func main() {
    v1.Serve() #=> Serve app/api/v1/a.go:Serve
    stuff.Make() #=> Make app/go-things/a.go:Make
    lib.Help() #=> Help lib/a.go:Help
}
""",
}


@pytest.mark.parametrize("case", PROJECTS)
def test_where_calls_lead(project, workbench, case):
    check(project, workbench, PROJECTS[case])
