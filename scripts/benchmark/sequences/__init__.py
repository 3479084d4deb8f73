"""Sequential patterns: beside other miners, under each option, and at scale."""
