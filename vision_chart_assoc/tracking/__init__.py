"""Tracks, sensor bias, mark status and the position check.

Azimuths here run clockwise from north, and a place relative to the camera is the complex number north + 1j * east, so
that its angle is its azimuth.
"""
