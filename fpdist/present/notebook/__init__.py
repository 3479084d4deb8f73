"""What results need in an interactive session: pandas frames, a display and progress."""
