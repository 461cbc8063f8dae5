"""What a query cannot say about a language: how its imports bind and its paths are spelt."""
