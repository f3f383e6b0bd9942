"""The estimator: navigation, integrity, tracks, identity and mark status. `tracker.Tracker` runs the parts in turn.

Azimuths here run clockwise from north, and a place on the water is the complex number north + 1j * east, so that its
angle is its azimuth. docs/estimator.md gives the equations.
"""
