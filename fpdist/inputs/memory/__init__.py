"""Data that is already in this process: lists, arrays and tables."""
