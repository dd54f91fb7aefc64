"""From a position to the engine's view of it, and back."""

import numpy as np

from golfsim.advice.position import Card, Position
from golfsim.engine.batch import BatchState
from golfsim.engine.state import LOOKED_AT, NONE, PLACED, PUBLIC, REMEMBERED, SHOWING
from golfsim.engine.view import View, snapshot_of
from golfsim.rules.cards import HIDDEN
from golfsim.rules.moves import Phase

_LANE = np.zeros(1, np.int64)


def view_of(position: Position, seed: int) -> View:
    """The unknown cards are filled in with any that fit, which the view then hides."""
    rules, players, ranks = position.rules, position.players, len(position.rules.ranks)
    cards = np.array([[card.rank for card in grid] for grid in position.grids])
    spare = np.repeat(np.arange(ranks), position.unseen - np.bincount(np.array(position.stock, int), minlength=ranks))
    hidden = int((cards == HIDDEN).sum())
    cards[cards == HIDDEN] = spare[:hidden]
    stock = np.bincount(np.array([*spare[hidden:], *position.stock], int), minlength=ranks)
    last_discard = [NONE] * players
    if position.phase in (Phase.DRAW, Phase.PLACE) and position.turns[-1]:
        last_discard[-1] = position.held if position.taken else position.top
    fields = {
        "card": [cards],
        "status": [[_statuses(position, player) for player in range(players)]],
        "stock": [stock.cumsum()],
        "reshuffled": bool(position.stock),
        "top": position.top,
        "held": position.held,
        "taken": position.taken,
        "closer": position.closer or NONE,
        "turns": [position.turns],
        "fees": [position.fees],
        "last_discard": [last_discard],
        "looks": sum(card.face_up or card.peeked for card in position.grids[0])
        if position.phase == Phase.OPEN
        else position.peeked,
        "phase": position.phase,
        "mover": 0,
    }
    batch = BatchState(rules, players, 1, seed)
    batch.deal(_LANE, 0)
    for field, values in fields.items():
        batch.write(field, _LANE, np.array(values))
    decision = batch.waiting(0, position.phase)
    assert decision is not None
    return decision.view


def _statuses(position: Position, player: int) -> list[int]:
    """Of the cards that a player has looked at, the first that could be are taken for those of the opening."""
    rules, statuses = position.rules, []
    from_opening = rules.opening_cards * (rules.opening == "peek")
    for slot, card in enumerate(position.grids[player]):
        status = SHOWING if card.face_up else LOOKED_AT * card.peeked
        if card.peeked and card.rank != HIDDEN:
            status |= REMEMBERED | (PUBLIC | PLACED if player else 0)
        if card.peeked and rules.placed == "down" and not (slot in rules.openable and from_opening > 0):
            status |= PLACED
        from_opening -= card.peeked and slot in rules.openable
        statuses.append(status)
    return statuses


def position_of(game: View) -> Position:
    """One game of a view, as far as a typed position can give it."""
    rules, ranks, snapshot = game.rules, np.arange(len(game.ranks)), snapshot_of(game)
    shown = np.array([*game.cards[0].ravel(), game.top[0], game.held[0]])
    buried = rules.counts(game.players) - game.unseen[0] - np.bincount(shown[shown >= 0], minlength=len(ranks))
    # If an opponent has hidden one of the reshuffled cards, the stock is no longer known.
    stock = game.reshuffled[0] * (game.reshuffled[0].sum() == game.stock_size[0])
    grids = zip(game.cards[0].tolist(), game.face_up[0].tolist(), game.peeked[0].tolist(), strict=True)
    return Position(
        rules,
        tuple(tuple(map(Card, *grid)) for grid in grids),
        game.phase,
        int(game.top[0]),
        int(game.held[0]),
        bool(game.taken[0]),
        bool(game.phase == Phase.DRAW and snapshot.read("looks")[0]),
        None if game.closer[0] == NONE else int(game.closer[0]),
        tuple(np.repeat(ranks, buried).tolist()),
        tuple(np.repeat(ranks, stock).tolist()),
        tuple(game.fees[0].tolist()),
        int(game.turn[0]) + 1,
    )
