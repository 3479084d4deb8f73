"""From the command line and a --config file to a checked request."""
