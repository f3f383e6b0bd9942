"""The published system: QueryMLP and a DETR whose queries are chart marks."""
