"""Parallel FP-growth (Li et al., 2008), a file for each step. Start at `pipeline`."""
