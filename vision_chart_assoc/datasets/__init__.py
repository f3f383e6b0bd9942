"""Folders of labelled frames: the ATON layout, COCO, and extraction from a recording."""
