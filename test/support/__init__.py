"""What the tests share. `conftest.py` puts this package's parent on the path."""

FAIR_SEED = "14"
"""Of a simulated voyage in daylight and clear weather."""
