"""The fastest kind of agent: improved_heuristic.py again, as a function of one game that runs inside the engine.

    golfsim compare agents/compiled_heuristic.py greedy

The game has the fields of a view, without the axis of games. Write plain loops: Numba compiles them.
"""

import golfsim
from golfsim import Action, Phase


@golfsim.compiled
def choose(game, low=4):
    slots = game.rules.slots
    if game.phase == Phase.DRAW:
        for slot in range(slots):
            if showing(game, slot) == game.top:
                return Action.TAKE
        return Action.TAKE if game.values[game.top] < low else Action.STOCK

    if game.phase == Phase.PLACE:
        best, best_slot = 1000, 0
        for slot in range(slots):
            beside = showing(game, (slot - game.rules.columns) % slots)
            change = strokes(game, game.held, beside) - strokes(game, showing(game, slot), beside)
            if change < best and game.legal[Action.SLOT + slot]:
                best, best_slot = change, slot
        if best >= low and game.legal[Action.DISCARD]:
            return Action.DISCARD
        return Action.SLOT + (best_slot if best <= -low else game.face_up[0].argmin())

    for slot in range(slots):  # to open or flip, any card will do
        if game.legal[Action.SLOT + slot]:
            return Action.SLOT + slot
    return Action.PASS


# Helpers in the same file are compiled with it.
def showing(game, slot):
    """The rank of one of its own cards, or a negative number if none shows."""
    return game.cards[0, slot] if game.face_up[0, slot] else -1


def strokes(game, first, second):
    """What two cards of a column show."""
    if first == second:
        return 0
    return (game.values[first] if first >= 0 else 0) + (game.values[second] if second >= 0 else 0)
