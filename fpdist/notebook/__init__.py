"""What results need in an interactive session: pandas, a display, progress and pickling."""
