"""Starts the nodes as processes, for the demo, the benchmark and the tests."""
