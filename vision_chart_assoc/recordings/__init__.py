"""Bags, videos and navigation logs, and playing them through a pipeline."""
