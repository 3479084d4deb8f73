"""Results as people read them: labels, summaries, notebook displays and the report."""
