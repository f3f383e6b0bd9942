"""Fitting a lens, a mount and a clock, from a voyage or from labels. Only the QueryMLP needs torch."""
