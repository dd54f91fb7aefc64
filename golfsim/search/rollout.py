"""The one way to fork a position and play it out.

Every move meets the same worlds (common random numbers), so the gap between two moves is far less noisy than the
value of either. Advice, `montecarlo`, `learned:ply=2`, training and the studies all call `rollout`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from golfsim.engine.batch import BatchState
from golfsim.engine.features.margins import Floats
from golfsim.engine.jit import entry
from golfsim.engine.policy import Player, Policy
from golfsim.engine.rows import Ints
from golfsim.engine.rulebook import Rulebook, rulebook
from golfsim.engine.simd import F64, LANES, Memory, Struct, at, f64, sized
from golfsim.engine.state import NONE, TAKE, Scores
from golfsim.engine.view import View
from golfsim.rules.model import Rules
from golfsim.rules.moves import Phase
from golfsim.search.equity import NO_GAME, Equity, MatchEquity
from golfsim.search.results import MARGIN, RESULTS, WIN, add_results
from golfsim.search.worlds import Worlds

Leaf = Callable[[View], Floats]
"""The mover's expected margin in each game of a view."""


@dataclass(frozen=True)
class Counting:
    """How a rollout's holes are scored. `redeals` and `without_luck` lower the noise, and change no expected value."""

    redeals: int = 0  # each hole is scored as the mean over so many new deals of the cards that nobody saw
    without_luck: bool = False  # takes out of the margin what each card was worth. Every player must have values
    equity: MatchEquity = NO_GAME  # if the chance of winning the whole game is wanted

    @classmethod
    def quietest(
        cls, seated: Sequence[Player], rules: Rules, redeals: int, equity: MatchEquity = NO_GAME
    ) -> "Counting":
        """Players without values are so quick that more playouts are a better buy than redeals."""
        have_values = all((policy := player.policy(rules, len(seated))) and policy.has_values for player in seated)
        return cls(redeals * have_values, have_values, equity)


@dataclass(frozen=True)
class Rollout:
    """How each world ended for the mover, after each first move."""

    results: Floats  # (moves, worlds, results), in the order of `search.results`
    turns: int  # that all the holes took together, from their deals on

    @property
    def margins(self) -> Floats:
        """(moves, worlds): the others' mean strokes, less the mover's."""
        return self.results[..., MARGIN]

    @property
    def wins(self) -> Floats:
        """(moves, worlds): the mover's share of the hole's win."""
        return self.results[..., WIN]

    @property
    def gaps(self) -> Floats:
        """(moves - 1, worlds): the margin after each later move, less that after the first."""
        return self.margins[1:] - self.margins[:1]


_AS_PLAYED = Counting()


def rollout(
    worlds: Worlds,
    moves: Sequence[int | Ints] | Ints,
    seated: Sequence[Player],
    counting: Counting = _AS_PLAYED,
    leaf: Leaf | None = None,
    plan: Ints | None = None,
) -> Rollout:
    """Makes each first move in a copy of every world, and lets some players play on.

    Args:
        worlds: Sampled from what the mover knows, or true ones.
        moves: Each is a legal action, or an array with one for each world.
        seated: Who plays on in each seat of the worlds.
        counting: How the holes are scored.
        leaf: Stops each hole at the mover's next draw, and values it there. Only the margin is then known, and the
            players must be compiled. With none, holes are played to the end.
        plan: (2, ranks): where to put the card that a first move draws, and one that it takes. By default the
            mover's player chooses.
    """
    if not len(worlds):
        return Rollout(np.empty((len(moves), 0, RESULTS)), 0)
    if leaf:
        seated = [_UntilItsDraw(player) if seat == worlds.seat else player for seat, player in enumerate(seated)]
    waiting = np.concatenate([np.broadcast_to(move, len(worlds)) for move in moves], dtype=np.int64)
    parts = []
    turns = 0
    for batch in worlds.forks(len(moves)):
        first_moves = waiting[: batch.size]
        waiting = waiting[batch.size :]
        luck = batch.measure_luck(worlds.seat) if counting.without_luck else None
        if plan is not None:
            first_moves = _draw_by_plan(batch, first_moves, seated, plan)
        batch.hand_in(batch.everyone, first_moves)
        parts.append(_play_on(batch, seated, worlds.seat, counting, leaf))
        if luck is not None:
            parts[-1][MARGIN] -= luck.ravel()[: batch.size]
        turns += int(batch.truth().turns.sum())
    results = parts[0] if len(parts) == 1 else np.hstack(parts)
    return Rollout(results.reshape(RESULTS, len(moves), len(worlds)).transpose(1, 2, 0), turns)


def _draw_by_plan(batch: BatchState, draws: Ints, seated: Sequence[Player], plan: Ints) -> Ints:
    """Makes the moves, and gives the placing that is to follow each draw."""
    batch.seat(seated, stops=[Phase.PLACE])
    batch.move(batch.everyone, draws)
    return np.where(draws <= TAKE, plan[np.minimum(draws, TAKE), batch.truth().held], NONE)


def _play_on(batch: BatchState, seated: Sequence[Player], seat: int, counting: Counting, leaf: Leaf | None) -> Floats:
    """(results, games)."""
    if leaf is None:
        batch.finish(seated)
        return _score(batch, seat, counting)
    batch.seat(seated)
    batch.advance()
    stopped = batch.waiting(seat, Phase.DRAW)
    results = _score(batch, seat, counting)
    if stopped:
        results[:, stopped.games] = np.nan
        results[MARGIN, stopped.games] = leaf(stopped.view)
    return results


class _UntilItsDraw:
    """A compiled player that the engine's loop leaves waiting at its next draw."""

    cache_name = ""

    def __init__(self, player: Player) -> None:
        self._player = player
        self.forget = player.forget
        self.history = player.history

    def policy(self, rules: Rules, players: int) -> Policy | None:
        policy = self._player.policy(rules, players)
        return policy and replace(policy, python_phases=frozenset([Phase.DRAW]))

    def act(self, view: View) -> Ints:
        return self._player.act(view)


class _Totals(Struct):
    total: list[F64] = sized(RESULTS)


def _score(batch: BatchState, seat: int, counting: Counting) -> Floats:
    """(results, games)."""
    blocks = -(-batch.size // LANES)
    scores = batch.final_scores(counting.redeals)
    totals = Memory(_Totals, blocks)
    book = rulebook(batch.rules, batch.players)
    _count(
        book.address,
        counting.equity.memory.address,
        scores.address,
        totals.address,
        blocks,
        max(counting.redeals, 1),
        seat,
    )
    return np.asarray(totals.array["total"].swapaxes(0, 1).reshape(RESULTS, -1)[:, : batch.size])


@entry
def _count(rules_address: int, equity: int, scores: int, totals: int, blocks: int, scorings: int, seat: int) -> None:
    """Writes the mean results of each block's `scorings`."""
    rules = at(Rulebook, rules_address, 0)
    for index in range(blocks * scorings):
        total = at(_Totals, totals, index // scorings).total
        add_results(rules, at(Scores, scores, index), seat, at(Equity, equity, 0), f64(1 / scorings), total)
