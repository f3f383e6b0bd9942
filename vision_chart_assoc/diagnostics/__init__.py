"""Every diagnostic code, with its condition and its cure."""
