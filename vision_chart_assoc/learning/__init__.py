"""Networks, training and export: the only importer of torch."""
