"""One file for each chart format."""
