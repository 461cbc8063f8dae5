"""What a change did to the tests and the checks, told by syntax. Nothing is run."""
