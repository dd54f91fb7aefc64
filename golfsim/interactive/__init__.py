"""One person's game, a move at a time, and the terminal at which it can be played."""
