"""What an agent's play says about the cards that it alone has seen.

A player replaces the bad cards that they peek at, lays a high card beside one only to pair it, and knocks on a low
total. How much each sign says is found by watching the agent play itself under the rules at hand, so it holds for any
house rules. `engine.evidence` has the signs. Their likelihoods are fitted by iterative proportional scaling.
"""

import functools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.engine import rows
from golfsim.engine.batch import BatchState, Decision
from golfsim.engine.evidence import CELLS, MODELS, SIGNS, Belief, copy_signs
from golfsim.engine.features.margins import Floats
from golfsim.engine.jit import entry
from golfsim.engine.policy import Player
from golfsim.engine.rows import Ints
from golfsim.engine.rulebook import rulebook
from golfsim.engine.simd import Memory
from golfsim.engine.view import Flags, View
from golfsim.rules.cards import HIDDEN
from golfsim.rules.model import Rules
from golfsim.rules.moves import Phase
from golfsim.search.measured import SEED, Arrays, affordable_holes, measured

_HOLES = 2000, 48_000  # the fewest and the most that are watched
_SECRETS = 160_000  # about as many are noted of closers, and as many again of the others
_WATCHED_TURNS = 40
_ROUNDS = 6
# A cell is drawn towards 1, as if it had been met this often and had made no difference. So no rank is ever impossible.
_PRIOR = 1.5
_USUAL_SD = 3.8  # of a card of the usual pack


def has_secrets(view: View) -> bool:
    return bool(secrets_in(view).any())


def secrets_in(view: View) -> Flags:
    """(games, players, slots): the cards that an opponent has seen, and the mover has not."""
    return np.asarray(view.peeked & (view.cards == HIDDEN))


@functools.lru_cache(maxsize=32)
def belief_in(model: Player, rules: Rules, players: int) -> Memory:
    """The `Belief` of someone who takes every opponent to play as `model` does."""
    belief = _blank_belief(rules)
    belief.array["likelihood"] = measured(_fit_likelihoods, [model] * players, rules)["likelihood"]
    return belief


def _blank_belief(rules: Rules) -> Memory:
    belief = Memory(Belief)
    step = max(round(rules.card_sd / _USUAL_SD * rules.slots / 6), 1)
    lowest_card = min(0, *(rules.values[rank] for rank in rules.ranks))
    belief.array["step"] = step
    belief.array["lowest_total"] = max(lowest_card * rules.slots // (2 * step), -15)
    return belief


class _Secrets(NamedTuple):
    cells: NDArray[np.int16]  # (signs, secrets, ranks)
    unseen: NDArray[np.float32]  # (secrets, ranks)
    ranks: Ints  # that they really were
    holes: Ints


def _fit_likelihoods(seated: Sequence[Player], rules: Rules) -> Arrays:
    watched = list(_watch(seated, rules))
    if not watched:
        return {"likelihood": np.ones((MODELS, CELLS), np.float32)}
    cells, unseen, ranks, holes = zip(*watched, strict=True)
    secrets = _Secrets(
        np.concatenate(cells, axis=1), np.concatenate(unseen), np.concatenate(ranks), np.concatenate(holes)
    )
    weights = secrets.unseen.copy()
    overall = _scaled_to_fit(secrets.cells, weights, secrets.ranks, _ROUNDS)
    models = []
    for model in range(MODELS):
        own = np.flatnonzero(secrets.holes % MODELS == model)
        own_cells = np.ascontiguousarray(secrets.cells[:, own])
        models.append(overall * _scaled_to_fit(own_cells, weights[own], secrets.ranks[own], rounds=1))
    return {"likelihood": np.array(models, np.float32)}


def _scaled_to_fit(cells: NDArray[np.int16], weights: NDArray[np.float32], ranks: Ints, rounds: int) -> Floats:
    """Likelihoods under which each cell is expected as often as it was found. They are multiplied into `weights`."""
    found = np.bincount(cells[:, np.arange(len(ranks)), ranks].ravel(), minlength=CELLS)
    likelihood = np.ones(CELLS)
    for sign in [*range(SIGNS)] * rounds:
        expected = np.zeros(CELLS)
        _add_chances(cells[sign], weights, expected)
        ratio = np.where(expected > 0, (found + _PRIOR) / (expected + _PRIOR * likelihood), 1)
        _rescale(cells[sign], weights, ratio)
        likelihood *= ratio
    return likelihood


@entry
def _add_chances(cells: NDArray[np.int16], weights: NDArray[np.float32], expected: Floats) -> None:
    for secret in range(len(weights)):
        total = 0.0
        for rank in range(weights.shape[1]):
            total += weights[secret, rank]
        for rank in range(weights.shape[1]):
            expected[cells[secret, rank]] += weights[secret, rank] / total


@entry
def _rescale(cells: NDArray[np.int16], weights: NDArray[np.float32], ratio: Floats) -> None:
    for secret in range(len(weights)):
        for rank in range(weights.shape[1]):
            weights[secret, rank] *= ratio[cells[secret, rank]]


def _watch(seated: Sequence[Player], rules: Rules) -> Iterator[_Secrets]:
    """Each player's secrets, as the next player sees them at each draw."""
    players = len(seated)
    holes = affordable_holes(seated, rules, *_HOLES)
    secrets_in_a_hole = players * rules.slots * (rules.slots if rules.placed == "down" else 2)
    batch = BatchState(rules, players, holes, SEED)
    batch.seat(seated, stops=[Phase.DRAW])
    batch.start(batch.everyone, batch.everyone)
    for decision in batch.decisions():
        view = decision.view
        if view.turn.min() > _WATCHED_TURNS:
            break
        # A hole has one closer and many other turns, so only some holes are needed for those.
        share = np.where(view.closer == players - 1, _SECRETS / rules.slots, _SECRETS / secrets_in_a_hole)
        noted = np.flatnonzero((decision.games < share) & ~view.reshuffled.any(axis=1))
        if len(noted):
            yield from _secrets_of_the_last_mover(batch, decision, noted)
        batch.move(decision.games, seated[decision.seat].act(view))


def _secrets_of_the_last_mover(batch: BatchState, decision: Decision, noted: Ints) -> Iterator[_Secrets]:
    """In the order in which they are guessed, each with the true cards of those before it filled in."""
    rules = batch.rules
    player = batch.players - 1
    snapshot = decision.snapshot.packed(noted)
    view = View(snapshot)
    holes = decision.games[noted]
    true_cards = batch.truth(holes).cards[:, decision.seat - 1]
    is_secret = secrets_in(view)[:, player]
    belief = _blank_belief(rules)
    addresses = rulebook(rules, batch.players).address, snapshot.sights.address, belief.address
    for slot in np.arange(rules.slots).reshape(rules.rows, rules.columns).T.ravel().tolist():
        games = np.flatnonzero(is_secret[:, slot])
        if not len(games):
            continue
        cells = np.empty((SIGNS, view.n, len(rules.ranks)), np.int16)
        copy_signs(*addresses, player, slot, cells)
        ranks = true_cards[games, slot]
        yield _Secrets(cells[:, games], view.unseen[games].astype(np.float32), ranks, holes[games])
        view.unseen[games, ranks] -= not rules.endless
        view.cards[games, player, slot] = ranks
        rows.write(snapshot.sights, "cards", snapshot.spots, view.cards)
