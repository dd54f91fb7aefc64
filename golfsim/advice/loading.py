"""From a typed position to the view that its asker would have."""

import numpy as np

from golfsim.advice.position import Position
from golfsim.engine.snapshot import Snapshot
from golfsim.engine.state import LOOKED_AT, NONE, PLACED, PUBLIC, REMEMBERED, SHOWING
from golfsim.engine.view import View
from golfsim.rules.cards import HIDDEN
from golfsim.rules.moves import Phase


def view_of(position: Position) -> View:
    rules, players = position.rules, position.players
    cards = np.array([[card.rank for card in grid] for grid in position.grids])
    opened = [sum(card.face_up or card.peeked for card in grid) for grid in position.grids]
    # Those who have opened already sit just before the asker, and the first of them starts.
    first_seat = next((player for player in range(1, players) if opened[player]), 0)
    last_take, last_discard = [position.held if position.taken else NONE] + [NONE] * (players - 1), [NONE] * players
    if position.phase in (Phase.DRAW, Phase.PLACE) and position.turns[-1]:
        last_discard[-1] = position.held if position.taken else position.top
    known = {
        "cards": cards,
        "status": [_statuses(position, player) for player in range(players)],
        "unseen": position.unseen,
        "stock_size": sum(position.unseen) - (0 if rules.endless else (cards == HIDDEN).sum()),
        "reshuffled": np.bincount(np.array(position.stock, int), minlength=len(rules.ranks)),
        "top": position.top,
        "under": NONE,
        "held": position.held,
        "taken": position.taken,
        "first_seat": first_seat,
        "starter": first_seat,
        "closer": position.closer or NONE,
        "turns": position.turns,
        "fees": position.fees,
        "last_take": last_take,
        "last_discard": last_discard,
        "looks": opened[0] if position.phase == Phase.OPEN else position.peeked,
    }
    return View(Snapshot.of_position(rules, players, position.phase, known))


def _statuses(position: Position, player: int) -> list[int]:
    """Of the cards that a player has looked at, the first that could be are taken for those of the opening."""
    rules, statuses = position.rules, []
    from_opening = rules.opening_cards * (rules.opening == "peek")
    for slot, card in enumerate(position.grids[player]):
        status = SHOWING if card.face_up else LOOKED_AT * card.peeked
        if card.peeked and card.rank != HIDDEN:
            status |= PUBLIC | PLACED if player else REMEMBERED
        if card.peeked and rules.placed == "down" and not (slot in rules.openable and from_opening > 0):
            status |= PLACED
        from_opening -= card.peeked and slot in rules.openable
        statuses.append(status & ~REMEMBERED if player else status)
    return statuses
