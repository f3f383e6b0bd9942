"""Charted marks: their readers and the spatial index."""
