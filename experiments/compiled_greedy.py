"""`greedy` as a user's compiled function, for benchmark.py to time. Like the C baseline, it plays only `six-card`."""

import numpy as np

import golfsim
from golfsim import Action, Phase

RULES = golfsim.Rules.load("six-card")
VALUES = [RULES.values[rank] for rank in RULES.ranks]
# In thirteenths, so that the mean is whole. An unknown card is -1, and so has the last entry.
WORTH = np.array([13 * value for value in VALUES] + [sum(VALUES)])
COLUMN = WORTH[:, None] + WORTH  # by its two cards
np.fill_diagonal(COLUMN[:-1, :-1], 0)
TAKE_AT, PATIENCE = 13 * 3, 30


@golfsim.compiled
def choose(game):
    if game.phase == Phase.OPEN:
        return Action.SLOT + game.face_up[0, 0]
    drawing = game.phase == Phase.DRAW
    if game.turn >= PATIENCE:
        return Action.STOCK if drawing else Action.SLOT + game.face_up[0].argmin()
    card, best = game.top if drawing else game.held, -9999
    for column in range(3):
        upper, lower = game.cards[0, column], game.cards[0, column + 3]
        before = COLUMN[upper, lower]
        # The slot is kept in the low bits, so that of equal gains the first wins.
        best = max(best, 8 * (before - COLUMN[card, lower]) + 7 - column)
        best = max(best, 8 * (before - COLUMN[card, upper]) + 4 - column)
    gain, slot = best >> 3, 7 - (best & 7)
    if drawing:
        return Action.TAKE if gain >= TAKE_AT else Action.STOCK
    return Action.SLOT + slot if (gain > 0) | game.taken else Action.DISCARD
