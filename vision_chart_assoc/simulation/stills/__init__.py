"""Random single pictures, for training."""
