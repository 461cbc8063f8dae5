import pytest

from tests.index.resolution.marked import check

PROJECTS = {
    "packages": """
--- go.mod
module example.test/shop
--- cart/cart.go
package cart
type Cart struct{ hook func() }
func Total() {}
func (c *Cart) Add() {
    c.Remove() #=> Remove cart/more.go:Cart.Remove
    c.hook() #=> hook name
    c.next.Add() #=> Add name
    helper() #=> helper cart/more.go:helper
    Add() #=> Add name
    either() #=> either name
}
--- cart/more.go
package cart
func (c Cart) Remove() {}
func helper() {}
--- cart/a_linux.go
package cart
func either() {}
--- cart/a_windows.go
package cart
func either() {}
--- main.go
package main
import (
    "fmt"
    "example.test/shop/cart"
    basket "example.test/shop/cart"
    "other.test/yaml/v3"
)
func main() {
    basket.Total() #=> Total cart/cart.go:Total
    fmt.Println() #=> Println external
    yaml.Marshal() #=> Marshal external
    _ = len(x) #=> len external
    cart := cart.Total() #=> Total cart/cart.go:Total
    cart.Total() #=> Total name
}
func parameter(a, main func()) { main() } #=> main name
""",
}


@pytest.mark.parametrize("case", PROJECTS)
def test_where_calls_lead(project, workbench, case):
    check(project, workbench, PROJECTS[case])
