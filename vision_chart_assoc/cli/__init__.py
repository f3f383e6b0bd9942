"""The `vca` command."""
