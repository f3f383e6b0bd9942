"""Labelling photographs with large pretrained networks, so that our small ones can learn from them."""
