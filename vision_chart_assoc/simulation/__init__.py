"""The renderer and simulated voyages."""
