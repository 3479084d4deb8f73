"""What each command says when it is done, as lines of text and grids."""
