"""Drawings of marks, craft and shores."""
