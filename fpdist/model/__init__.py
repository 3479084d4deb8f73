"""A mined model on either engine, and the questions that it answers."""
