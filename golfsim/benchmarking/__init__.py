"""`benchmark`: an agent's score in a fixed suite of matches."""
