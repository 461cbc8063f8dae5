"""Running cargo's builds and tests, and judging what came of them."""
