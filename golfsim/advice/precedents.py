"""Real positions, which say what a typed one leaves out: how deep the pile is, and how the hole went so far.

They come from watching the agents that are to play on. A typed position borrows from those most like it, as a survey
fills a blank from a similar respondent (hot-deck imputation).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from golfsim.engine.batch import BatchState
from golfsim.engine.features.grids import grid_figures
from golfsim.engine.features.margins import Floats
from golfsim.engine.policy import Player
from golfsim.engine.rows import Ints
from golfsim.engine.view import View, snapshot_of
from golfsim.rules.cards import HIDDEN, REMOVED
from golfsim.rules.model import Rules
from golfsim.rules.moves import Phase
from golfsim.search.measured import SEED, Arrays, affordable_holes, measured

NEAREST = 256
_HOLES = 400, 8000  # the fewest and the most that are watched, over all the seats
_WATCHED_TURNS = 40
_PILES_FITTED = 4000
_ROUNDS = 5
_MISMATCH = 1e6


@dataclass(frozen=True)
class Precedents:
    """Each array has a row for each position, and then a column for each player from the mover on, if it has any."""

    turns: Ints  # finished
    pile: Ints  # its cards, with the top one and without those of removed columns
    best_declined: Ints
    best_thrown: Ints
    kept: Ints  # how many face-down cards were looked at, and are still the ones dealt
    public: Ints  # how many face-down cards came from the pile
    burial_odds: Floats  # (2, ranks): the odds that a card which is no secret is buried, by `could_be_matched`


def precedents_for(
    view: View, seated: Sequence[Player], knows_turn: bool, least: Ints, least_pile: int
) -> Precedents | None:
    """Those most like a position, the likest first. None if the agents never come to its phase.

    Args:
        view: Of the position as it was typed.
        seated: Who plays, from the mover on.
        knows_turn: Whether the view's turn was given, and not guessed.
        least: The fewest turns that each player can have finished.
        least_pile: The fewest cards that the pile can have.
    """
    watched = measured(_watch, seated, view.rules)
    candidates = np.flatnonzero(watched["phase"] == view.phase)
    if not len(candidates):
        return None
    own = _looks_of(view)

    def gap(name: str) -> Floats:
        return np.asarray(watched[name][candidates] - own[name].astype(float))

    distance = _MISMATCH * ((gap("closer") != 0) * 1.0 + (gap("taken") != 0))
    distance += 30 * gap("turns")[:, 0] ** 2 * knows_turn
    distance += 2 * (gap("touched") ** 2).sum(axis=1)
    distance += ((gap("strokes") / max(view.rules.card_sd, 1)) ** 2).sum(axis=1)
    distance += 10 * np.maximum(least - watched["turns"][candidates], 0).sum(axis=1)
    distance += 10 * np.maximum(least_pile - watched["pile"][candidates], 0)
    nearest = np.resize(candidates[np.argsort(distance, kind="stable")[:NEAREST]], NEAREST)
    names = ("turns", "pile", "best_declined", "best_thrown", "kept", "public")
    columns = {name: watched[name][nearest].astype(np.int64) for name in names}
    return Precedents(**columns, burial_odds=watched["burial_odds"])


def _looks_of(view: View) -> dict[str, Ints]:
    """What a typed position shows too."""
    return {
        "phase": np.full(view.n, int(view.phase)),
        "closer": view.closer,
        "taken": view.taken.astype(np.int64),
        "turns": snapshot_of(view).read("turns", view.players),
        "touched": (view.face_up | view.peeked).sum(axis=2),
        "strokes": grid_figures(view, np.zeros(view.n, np.int64)).known,
    }


def _watch(seated: Sequence[Player], rules: Rules) -> Arrays:
    players = len(seated)
    holes = affordable_holes(seated, rules, *_HOLES) // players
    batch = BatchState(rules, players, holes, SEED + 2)
    batch.seat(seated, stops=[phase for phase in Phase if phase != Phase.OPEN])
    batch.start(batch.everyone, batch.everyone, first_seats=batch.everyone % players)
    noted = []
    piles = []
    for decision in batch.decisions():
        view = decision.view
        if view.turn.min() > _WATCHED_TURNS:
            break
        if seated[decision.seat] is seated[0]:
            is_fresh = ~view.reshuffled.any(axis=1)
            fresh = view[is_fresh]
            buried = _buried_in(fresh)
            noted.append(_looks_of(fresh) | _past_of(fresh, buried))
            if view.phase == Phase.DRAW:
                cards = np.roll(batch.truth(decision.games[is_fresh]).cards, -decision.seat, axis=1)
                piles.append((buried, fresh.unseen + buried - secrets_among(fresh, cards), could_be_matched(fresh)))
        batch.move(decision.games, seated[decision.seat].act(view))
    arrays = {name: np.concatenate([part[name] for part in noted]).astype(np.int16) for name in noted[0]}
    return arrays | {"burial_odds": _fit_burial_odds(*map(np.concatenate, zip(*piles, strict=True)))}


def _buried_in(view: View) -> Ints:
    """(games, ranks)."""
    in_sight = np.column_stack([view.cards.reshape(view.n, view.players * view.rules.slots), view.top, view.held])
    counts = (in_sight[..., None] == np.arange(len(view.ranks))).sum(axis=1)
    return np.asarray((view.rules.counts(view.players) - view.unseen - counts) * (not view.rules.endless))


def _past_of(view: View, buried: Ints) -> dict[str, Ints]:
    snapshot = snapshot_of(view)
    return {
        "pile": buried.sum(axis=1) + (view.top != HIDDEN) - (view.cards == REMOVED).sum(axis=(1, 2)),
        "best_declined": snapshot.read("best_declined", view.players) * view.rules.has_secrets,
        "best_thrown": snapshot.read("best_thrown", view.players) * view.rules.has_secrets,
        "kept": (view.peeked & ~view.placed).sum(axis=2),
        "public": (view.public & ~view.face_up).sum(axis=2),
    }


def secrets_among(view: View, cards: Ints) -> Ints:
    """(games, ranks): how many of each rank the opponents have seen in private, if the grids hold these cards."""
    is_secret = view.peeked & (view.cards == HIDDEN)
    return np.asarray((np.where(is_secret, cards, HIDDEN)[..., None] == np.arange(len(view.ranks))).sum(axis=(1, 2)))


def could_be_matched(view: View) -> Ints:
    """(games, ranks): 1 where some grid has a card of the rank that is one short of a column. Few such are buried."""
    counts = (view.cards[..., None] == np.arange(len(view.ranks))).sum(axis=2)
    return np.asarray((counts % view.rules.rows == view.rules.rows - 1).any(axis=1), np.int64)


def bury(pool: Ints, odds: Floats, counts: Ints, generator: np.random.Generator) -> Ints:
    """(games, ranks): `counts` cards from each game's pool, drawn one by one in proportion to their odds."""
    is_there = np.arange(pool.max(initial=1)) < pool[..., None]
    arrival = np.where(is_there, generator.standard_exponential(is_there.shape) / odds[..., None], np.inf)
    in_order = np.sort(arrival.reshape(len(pool), -1), axis=1)
    cut_off = np.column_stack([np.zeros(len(pool)), in_order])[np.arange(len(pool)), counts]
    return np.asarray((arrival <= cut_off[:, None, None]).sum(axis=2))


def _fit_burial_odds(buried: Ints, pool: Ints, matchable: Ints) -> Floats:
    """Scales each until its cards are buried as often as they really were."""
    generator = np.random.default_rng(SEED)
    some = generator.permutation(len(buried))[:_PILES_FITTED]
    buried = buried[some]
    pool = pool[some]
    matchable = matchable[some]
    cells = matchable * pool.shape[1] + np.arange(pool.shape[1])
    odds = np.ones(2 * pool.shape[1])
    found = np.bincount(cells.ravel(), buried.ravel(), len(odds))
    for _ in range(_ROUNDS):
        drawn = bury(pool, odds[cells], buried.sum(axis=1), generator)
        odds *= (found + 1) / (np.bincount(cells.ravel(), drawn.ravel(), len(odds)) + 1)
    return odds.reshape(2, -1)
