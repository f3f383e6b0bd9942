"""The vessel config: what it can say, and reading it."""
