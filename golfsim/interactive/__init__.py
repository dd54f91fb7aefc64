"""A whole game at the terminal."""
