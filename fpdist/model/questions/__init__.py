"""What can be asked of a model. Each interface asks through these functions."""
