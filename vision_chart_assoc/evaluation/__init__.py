"""Scores, reports and the benchmark."""
