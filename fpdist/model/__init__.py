"""The model of either engine, and the result folder in which it is saved."""
