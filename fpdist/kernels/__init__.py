"""Compiled loops over NumPy arrays. They know items only as numbers, and never allocate."""
