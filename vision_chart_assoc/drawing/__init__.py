"""The overlay and the top view."""
