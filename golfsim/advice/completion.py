"""From a typed position to the views that its asker could have at a real table.

Nobody types the buried discards, who started, or what the others passed up. So a typed position becomes a view of many
games, which agree in all that was typed, and in which the rest is as it tends to be.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from golfsim.advice.position import Position
from golfsim.advice.precedents import NEAREST, Precedents, bury, could_be_matched, precedents_for, secrets_among
from golfsim.engine.policy import Player
from golfsim.engine.rows import Ints
from golfsim.engine.snapshot import Snapshot
from golfsim.engine.state import LOOKED_AT, NONE, PLACED, PUBLIC, REMEMBERED, SHOWING
from golfsim.engine.view import Flags, View
from golfsim.rules.cards import HIDDEN
from golfsim.rules.moves import Phase
from golfsim.search.beliefs import has_secrets
from golfsim.search.worlds import sample_worlds

_COMPLETIONS = 4 * NEAREST
_REBURIALS = 8
_BURIED_BY_A_TURN = 0.75  # about how often a turn adds to the pile. It is used beyond the turns that were watched


def completed(position: Position, seated: Sequence[Player], seed: int) -> View:
    """One game, if nothing that matters was left out. `seated` are taken to have played the hole so far."""
    fields = _as_typed(position)
    as_typed = _view_of(position, fields)
    if position.phase == Phase.OPEN or (position.lists_the_whole_pile and not position.rules.has_secrets):
        return as_typed
    least_pile = len(position.seen) + (position.top != HIDDEN) - position.removed
    precedents = precedents_for(
        as_typed, seated, position.turn is not None, np.array(position.fewest_turns), least_pile
    )
    if precedents is None:
        return as_typed

    generator = np.random.default_rng(seed)
    which = np.arange(_COMPLETIONS) % NEAREST
    turns = _turns(position, precedents)[which]
    starter = np.where(turns[:, -1] > turns[:, 0], (turns > turns[:, :1]).argmax(axis=1), 0)
    fields |= {"turns": turns, "starter": starter, "first_seat": starter}
    fields |= {"best_declined": precedents.best_declined[which], "best_thrown": precedents.best_thrown[which]}
    if position.rules.placed == "down":
        fields["status"] = _with_origins(as_typed, fields["status"], precedents, which, generator)
    if not position.lists_the_whole_pile:
        extra_turns = (turns - precedents.turns[which]).sum(axis=1)
        pile = precedents.pile[which] + np.round(_BURIED_BY_A_TURN * extra_turns).astype(np.int64)
        most = np.minimum(position.most_buried(0) + turns.sum(axis=1) - len(position.seen), as_typed.stock_size - 1)
        unlisted = np.maximum(np.minimum(pile - least_pile, most), 0)
        fields["stock_size"] = as_typed.stock_size - unlisted
        odds = precedents.burial_odds[could_be_matched(as_typed), np.arange(len(as_typed.ranks))]
        pool = as_typed.unseen.repeat(_COMPLETIONS, 0)
        fields["unseen"] = pool - bury(pool, odds, unlisted, generator)
        # A card that an opponent is likely to have kept is unlikely to be buried. So the secrets are guessed from the
        # cards that are left, and the pile is made again from the others, several times over (Gibbs sampling).
        for _ in range(_REBURIALS if has_secrets(as_typed) else 0):
            secrets = _guessed_secrets(_view_of(position, fields), seated[1], generator)
            fields["unseen"] = pool - bury(pool - secrets, odds, unlisted, generator)
    return _view_of(position, fields)


def _guessed_secrets(view: View, opponent: Player, generator: np.random.Generator) -> Ints:
    """(games, ranks): from one world of each game."""
    worlds = sample_worlds(view, opponent, int(generator.integers(2**32)))[: view.n]
    return secrets_among(view, next(worlds.forks(1)).truth().cards)


def _view_of(position: Position, fields: dict[str, Any]) -> View:
    return View(Snapshot.of_positions(position.rules, position.players, position.phase, fields))


def _as_typed(position: Position) -> dict[str, Any]:
    """The fields of a `Sight`, each with one row."""
    rules = position.rules
    players = position.players
    turns = position.turns
    cards = np.array([[card.rank for card in grid] for grid in position.grids])
    opened = [sum(card.face_up or card.peeked for card in grid) for grid in position.grids]
    # Those who are ahead of the asker sit just before them, and the first of them started.
    is_ahead = opened if position.phase == Phase.OPEN else [count > turns[0] for count in turns]
    starter = next((player for player in range(1, players) if is_ahead[player]), 0)
    last_discard = [NONE] * players
    if position.phase in (Phase.DRAW, Phase.PLACE) and turns[-1]:
        last_discard[-1] = position.held if position.taken else position.top
    fields = {
        "cards": cards,
        "status": [_statuses(position, player) for player in range(players)],
        "unseen": position.unseen,
        "stock_size": sum(position.unseen) - (0 if rules.endless else (cards == HIDDEN).sum()),
        "reshuffled": np.bincount(np.array(position.stock, int), minlength=len(rules.ranks)),
        "top": position.top,
        "under": NONE,
        "held": position.held,
        "taken": position.taken,
        "first_seat": starter,
        "starter": starter if position.starter is None else position.starter,
        "closer": position.closer or NONE,
        "turns": turns,
        "fees": position.fees,
        "last_take": [position.held if position.taken else NONE] + [NONE] * (players - 1),
        "last_discard": last_discard,
        "looks": opened[0] if position.phase == Phase.OPEN else position.peeked,
    }
    return {name: np.array([value]) for name, value in fields.items()}


def _statuses(position: Position, player: int) -> list[int]:
    """Of the cards that a player has looked at, the first that could be are taken for those of the opening."""
    rules = position.rules
    from_opening = rules.opening_cards * (rules.opening == "peek")
    statuses = []
    for slot, card in enumerate(position.grids[player]):
        status = SHOWING if card.face_up else LOOKED_AT * card.peeked
        if card.peeked and card.rank != HIDDEN:
            status |= PUBLIC | PLACED if player else REMEMBERED
        if card.peeked and rules.placed == "down" and not (slot in rules.openable and from_opening > 0):
            status |= PLACED
        from_opening -= card.peeked and slot in rules.openable
        statuses.append(status & ~REMEMBERED if player else status)
    return statuses


def _turns(position: Position, precedents: Precedents) -> Ints:
    """(precedents, players): as in each precedent, but for what the position says or shows."""
    fewest = np.array(position.fewest_turns)
    mine = precedents.turns[:, :1].clip(max(fewest[0], fewest.max() - 1), position.rules.turn_cap - 1)
    if position.turn is not None:
        mine = np.full_like(mine, position.turns[0])
    if position.starter is not None:
        return np.asarray(mine + np.array(position.turns) - position.turns[0])
    is_ahead = (precedents.turns > precedents.turns[:, :1]) | (fewest > mine)
    if position.closer:
        is_ahead[:, position.closer] |= mine[:, 0] == 0
    is_ahead[:, 0] = False
    return np.asarray(mine + np.logical_or.accumulate(is_ahead, axis=1))


def _with_origins(
    view: View, status: Ints, precedents: Precedents, which: Ints, generator: np.random.Generator
) -> Ints:
    """Of cards that lie face down, a typed grid does not say which were dealt, drawn, or taken in plain sight."""

    def some_of(slots: Flags, counts: Ints) -> Flags:
        keys = np.where(slots, generator.random((len(which), *view.cards.shape[1:])), np.inf)
        return np.asarray(slots & (keys.argsort(axis=2).argsort(axis=2) < counts[..., None]))

    could_be_dealt = view.peeked & ~view.placed
    is_placed = view.peeked & ~some_of(could_be_dealt, precedents.kept[which])
    is_mine = np.arange(view.players)[:, None] == 0
    is_public = some_of(is_placed & is_mine, precedents.public[which])
    return np.asarray(status | PLACED * is_placed | PUBLIC * is_public)
