"""A fast agent: `act` answers thousands of games at once, with NumPy.

It follows the "improved heuristic" that the project vgainullin/golf describes. That project reports
11.73 strokes for four copies of it, under these rules:

    golfsim simulate agents/improved_heuristic.py --players 4 --set opening_cards=0 \
        --set flip_on_discard=forced --set put_back=true --set last_lap=true
"""

import numpy as np

from golfsim import Action, Phase, View

LOW = 4


def act(view: View) -> np.ndarray:
    # All the games in one call are in the same phase. Player 0 is always the mover.
    if view.phase not in (Phase.DRAW, Phase.PLACE):
        return view.legal.argmax(axis=1) if view.phase == Phase.OPEN else _first_slot_or_pass(view)
    showing = np.where(view.face_up[:, 0], view.cards[:, 0], -1)
    if view.phase == Phase.DRAW:
        wanted = (view.values[view.top] < LOW) | (showing == view.top[:, None]).any(axis=1)
        return np.where(wanted, Action.TAKE, Action.STOCK)

    # The change in the visible score from putting the card in each slot. Each is compared with the
    # slot a row away, which in a grid of two rows is the rest of its column.
    values = np.append(view.values, [0, 0])  # so that -1 and -2, which are no card, count 0
    held, beside = view.held[:, None], np.roll(showing, view.rules.columns, axis=1)
    before = np.where(showing == beside, 0, values[showing] + values[beside])
    change = np.where(held == beside, 0, values[held] + values[beside]) - before
    change[~view.legal[:, Action.SLOT :]] = 1000

    best, first_face_down = change.min(axis=1), view.face_up[:, 0].argmin(axis=1)
    swap = Action.SLOT + np.where(best <= -LOW, change.argmin(axis=1), first_face_down)
    return np.where((best >= LOW) & view.legal[:, Action.DISCARD], Action.DISCARD, swap)


def _first_slot_or_pass(view: View) -> np.ndarray:
    slots = view.legal[:, Action.SLOT :]
    return np.where(slots.any(axis=1), Action.SLOT + slots.argmax(axis=1), Action.PASS)
