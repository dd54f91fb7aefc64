"""What opponents' play says about the face-down cards that they have seen.

A player replaces the bad cards that they peek at, lays a high card beside one only to pair it, and
knocks on good ones. How much each sign says is measured for the rules at hand, by watching an
agent play itself, so it holds for any house rules and needs no training.
"""

import functools
import threading

import numpy as np

from golfsim.engine.batch import BatchState
from golfsim.engine.determinization import belief_of_cards
from golfsim.engine.features.margins import Floats
from golfsim.engine.policy import Player
from golfsim.engine.rows import Ints
from golfsim.engine.simd import Memory
from golfsim.engine.snapshot import Snapshot
from golfsim.engine.state import LOOKED_AT, PLACED
from golfsim.engine.view import View, snapshot_of
from golfsim.rules.cards import HIDDEN
from golfsim.rules.limits import MAX_RANKS
from golfsim.rules.model import Rules
from golfsim.rules.moves import Phase

_TURNS = 6  # later turns are counted with the last of these
_SIGNS = (2, 2, _TURNS, MAX_RANKS + 1)  # placed or dealt; closed or not; turns kept; the rank beside it
_HOLES_WATCHED = 32_000  # shared among the seats
_WATCHED_TURNS = 30
_PRIOR_CARDS = 3  # a rare sign leans on the broader rate, as if this many cards had shown it
_SEED = 2**40  # apart from the seeds that people choose

_measuring = threading.Lock()


def _secrets(snapshot: Snapshot) -> tuple[tuple[Ints, ...], Ints]:
    """The game, player and slot of each card that an opponent alone has seen, and the signs about it."""
    rules, shape = snapshot.rules, (snapshot.players, snapshot.rules.slots)
    cards, status = snapshot.read("cards", *shape), snapshot.read("status", *shape)
    secret = (cards == HIDDEN) & (status & LOOKED_AT != 0)
    secret[:, 0] = False
    games, players, slots = places = np.nonzero(secret)
    column = cards[games, players].reshape(-1, rules.rows, rules.columns)[
        np.arange(len(games)), :, slots % rules.columns
    ]
    signs = (
        (status[places] & PLACED != 0).astype(int),
        (snapshot.read("closer")[games] == players).astype(int),
        np.minimum(snapshot.read("turns", snapshot.players)[games, players], _TURNS - 1),
        column.max(axis=1) + 1,
    )
    return places, np.ravel_multi_index(signs, _SIGNS)


@functools.lru_cache(maxsize=32)
def _likelihoods(agent: Player, rules: Rules, players: int) -> Floats:
    """For each sign and rank: how often the card was that rank, over how often chance would have it."""
    holes, ranks, signs = _HOLES_WATCHED // players, len(rules.ranks), int(np.prod(_SIGNS))
    batch = BatchState(rules, players, holes, _SEED)
    batch.seat([agent] * players, stops=[Phase.DRAW])
    batch.start(batch.everyone, batch.everyone)
    found, expected = np.zeros((2, signs, ranks))
    for decision in batch.decisions():
        view = decision.view
        if view.turn.min() > _WATCHED_TURNS:
            break
        (games, others, slots), sign = _secrets(decision.snapshot)
        rank = batch.truth(decision.games).cards[games, (decision.seat + others) % players, slots]
        found += np.bincount(sign * ranks + rank, minlength=signs * ranks).reshape(signs, ranks)
        chance = view.unseen / np.maximum(view.unseen.sum(axis=1, keepdims=True), 1)
        expected += np.column_stack([np.bincount(sign, share[games], signs) for share in chance.T])
        batch.move(decision.games, agent.act(view))
    found, expected = found.reshape(*_SIGNS, ranks), expected.reshape(*_SIGNS, ranks)
    broad = (found.sum(3, keepdims=True) + _PRIOR_CARDS) / (expected.sum(3, keepdims=True) + _PRIOR_CARDS)
    return np.asarray((found + _PRIOR_CARDS * broad) / (expected + _PRIOR_CARDS)).reshape(signs, ranks)


def belief_of(game: View, model: Player | None) -> Memory:
    """The unknown cards of one position. Opponents are taken to play like `model`, if there is one."""
    snapshot = snapshot_of(game)
    rules, shape = snapshot.rules, (snapshot.players, snapshot.rules.slots)
    likelihood = np.ones((*shape, len(rules.ranks)))
    (_, players, slots), signs = _secrets(snapshot)
    if model and len(signs):
        with _measuring:
            likelihood[players, slots] = _likelihoods(model, rules, snapshot.players)[signs]
    players, slots = np.nonzero(snapshot.read("cards", *shape)[0] == HIDDEN)
    # Cards that we have evidence on are sampled first, and the others from what is left.
    order = np.argsort((likelihood[players, slots] == 1).all(axis=1), kind="stable")
    return belief_of_cards(players[order], slots[order], likelihood[players, slots][order])
