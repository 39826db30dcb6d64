"""Records the arithmetic of plain Python functions, by calling them with symbols for numbers."""
