"""Queries, projection and the models that match them to the picture."""
