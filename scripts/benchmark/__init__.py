"""fpdist beside its peers, in one run. See docs/benchmark.md."""
