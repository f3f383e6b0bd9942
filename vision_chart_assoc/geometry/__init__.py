"""Geodesy, the camera model and attitude conventions."""
