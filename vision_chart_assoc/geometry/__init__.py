"""Geodesy, the camera model, rotations and boxes."""
