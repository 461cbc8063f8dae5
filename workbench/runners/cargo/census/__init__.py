"""The tests in the sources, held against those that ran."""
