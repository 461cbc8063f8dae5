"""Finding what an agent changed during a turn, and keeping it in the journal."""
