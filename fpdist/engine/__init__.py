"""Partitioned data and files: one interface, on threads and on Spark."""
