"""Sequences, from a row per event or a row per sequence. Start at `pipeline`.

The miner gets a row for each sequence: its items in order of time, and as their values their times.
"""
