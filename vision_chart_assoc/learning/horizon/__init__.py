"""The networks of the `horizon` model, their data and their training."""
