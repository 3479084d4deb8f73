"""FP-growth step by step, as text, from the same functions that mine."""
