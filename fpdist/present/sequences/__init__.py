"""Sequential patterns and rules for people to read: the summary, the display and the report."""
