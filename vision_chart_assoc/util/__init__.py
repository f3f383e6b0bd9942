"""Plumbing that knows nothing of marks."""
