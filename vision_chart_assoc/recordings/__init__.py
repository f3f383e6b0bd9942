"""Bags, videos, result files and ATON-layout folders."""
