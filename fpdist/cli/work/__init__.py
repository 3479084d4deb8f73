"""What each command does, once its job has started."""
