"""Where a command runs, and the plumbing that all commands share there."""
