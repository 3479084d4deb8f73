"""From files and tables to baskets. Start at `pipeline.py`."""
