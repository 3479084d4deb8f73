"""A result's tables for other programs: as CSV, as JSON Lines, and in the catalog."""
