"""Small games that solve in a moment."""

from golfsim import Rules

SMALL = Rules.load("four-card-open", deck={"A": 1, "5": 1, "9": 1, "K": 1})
# Closing always costs, and the cards are hardly worth changing.
STALLED = Rules.load(SMALL, deck={"A": 1, "2": 1}, closer_bonus=20, penalty=20, turn_cap=30)
OPTIONS = ["--set", "deck={A=1,5=1,9=1,K=1}"]
