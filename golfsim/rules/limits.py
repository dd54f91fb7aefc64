"""The largest game that the engine holds. Validation refuses anything beyond these."""

MIN_PLAYERS = 2
MAX_PLAYERS = 8
MAX_SLOTS = 12
MAX_COLUMNS = 6
MAX_RANKS = 16
MAX_CARDS = 255
MAX_STROKES = 50  # either way, for a value, bonus, penalty or fee
MAX_TURN_CAP = 500
MAX_GAME_HOLES = 1000  # also where a game to a target is cut off
MAX_TARGET = 100_000
