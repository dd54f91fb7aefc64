"""What an agent's play says about the cards that it alone has seen.

A player replaces the bad cards that they peek at, lays a high card beside one only to pair it, and knocks on a low
total. How much each clue says is found by watching the agent play itself under the rules at hand, so it holds for any
house rules. `engine.evidence` has the clues and the network that weighs them. It is fitted here, by maximum likelihood
with Adam (Kingma and Ba, 2015), in arithmetic that is the same on every machine.
"""

import functools
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from golfsim.engine import rows
from golfsim.engine.batch import BatchState, Decision
from golfsim.engine.evidence import (
    CANDIDATE_CLUES,
    CLUES,
    INPUTS,
    MODELS,
    SHOWING_CLUES,
    UNITS,
    Activity,
    Belief,
    Clues,
    read_clues,
    unit_for,
    weigh_ranks,
)
from golfsim.engine.features.margins import Floats
from golfsim.engine.jit import entry
from golfsim.engine.policy import Player
from golfsim.engine.rows import Ints
from golfsim.engine.rulebook import Rulebook, rulebook
from golfsim.engine.sight import Sight
from golfsim.engine.simd import F32, I8, LANES, U8, Memory, Struct, at, f32, local, sized, where
from golfsim.engine.view import Flags, View
from golfsim.rules.cards import HIDDEN
from golfsim.rules.limits import MAX_RANKS
from golfsim.rules.model import Rules
from golfsim.rules.moves import Phase
from golfsim.search.measured import SEED, Arrays, affordable_holes, measured

_HOLES = 8000, 48_000  # the fewest and the most that are watched
_SECRETS = 500_000  # about as many are noted of closers, and as many again of the others
_WATCHED_TURNS = 40
_CARD_SD = 6  # as a clue
_NOTICE = "Learning to guess the others' private cards. It takes 5 to 10 seconds, once for each table."

_BLOCKS_TO_STANDARDISE = 500
_LEAST_SPREAD = 0.2  # so that a rare clue is not blown up
_STEPS = 10_000
_MOST_PASSES = 12  # over the examples, so that few are not learned by heart
_BLOCKS_IN_A_STEP = 8
_LEARNING_RATE = 0.02  # at first. It falls to 0
_MOMENTUM = 0.9
_SMOOTHING = 0.99  # of the gradient's square

Bytes = NDArray[np.int8]


class _Example(Struct):
    """A secret, as the next player sees it."""

    clues: Clues
    unseen: list[U8] = sized(MAX_RANKS)
    rank: I8  # that it really was


class _Gradient(Struct):
    """Of the log likelihood, for each lane."""

    bias: list[F32] = sized(UNITS)
    hidden: list[list[F32]] = sized(UNITS, INPUTS)
    output: list[F32] = sized(UNITS)


class _Working(Struct):
    activity: Activity
    surprise: list[F32] = sized(MAX_RANKS)  # 1 for the true rank, less each rank's chance


def has_secrets(view: View) -> bool:
    return bool(secrets_in(view).any())


def secrets_in(view: View) -> Flags:
    """(games, players, slots): the cards that an opponent has seen, and the mover has not."""
    return np.asarray(view.peeked & (view.cards == HIDDEN))


@functools.lru_cache(maxsize=32)
def belief_in(model: Player, rules: Rules, players: int, knows_past: bool) -> Memory:
    """The `Belief` of someone who takes every opponent to play as `model` does."""
    belief = _blank_belief(rules, knows_past)
    for field, numbers in measured(_fit, [model] * players, rules, _NOTICE).items():
        belief.array[field] = numbers
    return belief


def _blank_belief(rules: Rules, knows_past: bool = True) -> Memory:
    belief = Memory(Belief)
    belief.array["stroke"] = _CARD_SD / max(rules.card_sd, 1)
    belief.array["knows_past"] = knows_past
    return belief


def _fit(seated: Sequence[Player], rules: Rules) -> Arrays:
    generator = np.random.default_rng(SEED)
    examples = _in_blocks(list(_watch(seated, rules)), generator)
    batches = len(examples.array) // _BLOCKS_IN_A_STEP
    belief = _blank_belief(rules)
    fitted = {name: belief.array[name][0] for name in ("mean", "scale", "bias", "hidden", "output")}
    if not batches:  # too few secrets come up to learn from, so every unseen card stays as likely as another
        return fitted
    fitted["mean"][:], fitted["scale"][:] = _standardisation(examples, len(rules.ranks))
    fitted["hidden"][:, :CLUES] = generator.uniform(-0.2, 0.2, (UNITS, CLUES))
    fitted["hidden"][:, CLUES:] = generator.uniform(-0.5, 0.5, (UNITS, CANDIDATE_CLUES))
    gradient = Memory(_Gradient)
    optimisers = {name: _Adam(fitted[name]) for name in ("bias", "hidden", "output")}
    addresses = rulebook(rules, len(seated)).address, belief.address, examples.address, gradient.address
    steps = min(_STEPS, _MOST_PASSES * batches)
    for step in range(steps):
        gradient.bytes[:] = 0
        _add_gradient(*addresses, step % batches * _BLOCKS_IN_A_STEP)
        rate = _LEARNING_RATE * (1 - step / steps)
        by_model = gradient.array["output"][0].reshape(UNITS, -1, MODELS).sum(axis=1)
        optimisers["output"].climb(np.tile(by_model, LANES // MODELS), rate)
        for name in ("bias", "hidden"):
            optimisers[name].climb(gradient.array[name][0].sum(axis=-1), rate)
    return fitted


def _standardisation(examples: Memory, ranks: int) -> tuple[Floats, Floats]:
    """Each input's mean and scale. One that never varied is given no say."""
    clues = examples.array["clues"][:_BLOCKS_TO_STANDARDISE]
    inputs = [*clues["situation"].swapaxes(0, 1), *clues["candidate"][:, :ranks].transpose(2, 0, 1, 3)]
    means = np.array([each.mean() for each in inputs])
    spreads = np.array([each.std() for each in inputs])
    return means, (spreads > 0) / np.maximum(spreads, _LEAST_SPREAD)


class _Adam:
    def __init__(self, weights: NDArray[np.float32]) -> None:
        self._weights = weights
        self._mean = np.zeros_like(weights)
        self._square = np.zeros_like(weights)

    def climb(self, gradient: NDArray[np.float32], rate: float) -> None:
        self._mean += (1 - _MOMENTUM) * (gradient - self._mean)
        self._square += (1 - _SMOOTHING) * (gradient * gradient - self._square)
        self._weights += rate * self._mean / (np.sqrt(self._square) + 1e-6)


@entry
def _add_gradient(rules_address: int, belief_address: int, examples: int, gradient_address: int, first: int) -> None:
    rules = at(Rulebook, rules_address, 0)
    belief = at(Belief, belief_address, 0)
    gradient = at(_Gradient, gradient_address, 0)
    working = local(_Working)
    activity, surprise = working.activity, working.surprise
    for block in range(first, first + _BLOCKS_IN_A_STEP):
        example = at(_Example, examples, block)
        weigh_ranks(rules, belief, example.clues, activity, surprise)
        total = f32(0)
        for rank in range(rules.ranks):
            surprise[rank] *= f32(example.unseen[rank])
            total += surprise[rank]
        for rank in range(rules.ranks):
            surprise[rank] = f32(example.rank == rank) - surprise[rank] / total

        for unit in range(UNITS):
            over_all_ranks = f32(0)
            for rank in range(rules.ranks):
                level = unit_for(belief, activity, unit, rank)
                gradient.output[unit] += surprise[rank] * level
                slope = where(level > f32(0), surprise[rank] * belief.output[unit], 0)
                over_all_ranks += slope
                for index in range(CANDIDATE_CLUES):
                    gradient.hidden[unit][CLUES + index] += slope * activity.candidate[rank][index]
            gradient.bias[unit] += over_all_ranks
            for index in range(CLUES):
                gradient.hidden[unit][index] += over_all_ranks * activity.clue[index]


def _in_blocks(watched: list[tuple[Bytes, Ints]], generator: np.random.Generator) -> Memory:
    """Shuffled, with each hole's examples in the lanes of one model. Half have their past hidden, as if typed."""
    if not watched:
        return Memory(_Example, 0)
    examples, holes = map(np.concatenate, zip(*watched, strict=True))
    examples[generator.random(len(examples)) < 0.5, SHOWING_CLUES:CLUES] = 0
    shares = [generator.permutation(np.flatnonzero(holes % MODELS == model)) for model in range(MODELS)]
    blocks = min(map(len, shares)) * MODELS // LANES
    order = np.column_stack([share[: blocks * LANES // MODELS] for share in shares]).reshape(blocks, LANES)
    memory = Memory(_Example, blocks)
    memory.bytes.view(np.int8).reshape(blocks, examples.shape[1], LANES)[:] = examples[order].swapaxes(1, 2)
    return memory


def _watch(seated: Sequence[Player], rules: Rules) -> Iterator[tuple[Bytes, Ints]]:
    """Each player's secrets, as the next player sees them: the bytes of some examples, and their holes."""
    players = len(seated)
    holes = affordable_holes(seated, rules, *_HOLES)
    secrets_in_a_hole = players * rules.slots * (rules.slots if rules.placed == "down" else 2)
    batch = BatchState(rules, players, holes, SEED)
    batch.seat(seated, stops=[Phase.DRAW, Phase.KNOCK])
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


def _secrets_of_the_last_mover(batch: BatchState, decision: Decision, noted: Ints) -> Iterator[tuple[Bytes, Ints]]:
    """In the order in which they are guessed, each with the true cards of those before it filled in."""
    rules = batch.rules
    player = batch.players - 1
    snapshot = decision.snapshot.packed(noted)
    view = View(snapshot)
    holes = decision.games[noted]
    true_cards = batch.truth(holes).cards[:, decision.seat - 1]
    is_secret = secrets_in(view)[:, player]
    belief = _blank_belief(rules)
    examples = Memory(_Example, len(snapshot.sights.array))
    addresses = rulebook(rules, batch.players).address, snapshot.sights.address, belief.address, examples.address
    for slot in np.arange(rules.slots).reshape(rules.rows, rules.columns).T.ravel().tolist():
        games = np.flatnonzero(is_secret[:, slot])
        if not len(games):
            continue
        ranks = true_cards[games, slot]
        _read_all_clues(*addresses, len(examples.array), player, slot)
        rows.write(examples, "unseen", games, view.unseen[games])
        rows.write(examples, "rank", games, ranks)
        by_lane = examples.bytes.view(np.int8).reshape(len(examples.array), -1, LANES)
        yield by_lane[games // LANES, :, games % LANES], holes[games]
        view.unseen[games, ranks] -= not rules.endless
        view.cards[games, player, slot] = ranks
        rows.write(snapshot.sights, "cards", snapshot.spots, view.cards)


@entry
def _read_all_clues(
    rules_address: int, sights: int, belief_address: int, examples: int, blocks: int, player: int, slot: int
) -> None:
    rules = at(Rulebook, rules_address, 0)
    for block in range(blocks):
        sight = at(Sight, sights, block)
        clues = at(_Example, examples, block).clues
        read_clues(rules, sight, at(Belief, belief_address, 0), sight.cards[player], player, slot, clues)
