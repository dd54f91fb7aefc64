"""Search on top of a best response's values, and what it gains.

A response that starts from its opponent's weights shares their blind spots. So where its network
finds moves close, they are played out against the opponent itself, and a better one is made instead.
By the performance difference lemma, the margin that this adds to a hole is the sum of those moves'
advantages. Each is measured on fresh playouts, as the ones that chose it would flatter it.

Where the opponent has private cards, this is a local best response, as in poker: the playouts start only from worlds
in which the opponent would have played as they did.
"""

import itertools
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from golfsim.agents.base import Agent
from golfsim.agents.learned.rule_features import rank_sd
from golfsim.engine.batch import BatchState
from golfsim.engine.features.margins import Floats
from golfsim.engine.rows import Ints
from golfsim.engine.simd import LANES
from golfsim.engine.view import View
from golfsim.runs.chunks import AbandonedError, Pace, run_chunks
from golfsim.runs.config import MAX_COUNT, Progress, RunConfig
from golfsim.search.close_calls import CloseCalls, Gaps
from golfsim.search.ranges import range_of
from golfsim.search.rollout import Counting, rollout
from golfsim.search.worlds import Worlds, sample_worlds
from golfsim.stats.estimates import Estimate
from golfsim.stats.sums import Chunk

FEWEST_DEALS = 30  # with fewer, its noise would hide more than it finds
_ERROR, _REACH = 0.06, 0.12  # in units of a card's spread
_ROUNDS = (128, 128, 256, 512)  # worlds
_MEASURING_WORLDS = 256
_REDEALS = 24
_TRIES_AT_A_RANGE = 2048  # worlds
_SMALLEST_RANGE = 16  # with fewer, the network's move stands
_DOUBT_OF_SECRETS = 2  # times the error and the reach, as the network only guesses at the range
_USES = ("choosing", "measuring")
_GRACE = 0.25  # of the time, after which a search too slow to reach `FEWEST_DEALS` is given up


def can_search(opponent: Agent, config: RunConfig) -> bool:
    """The opponent must be compiled, and play by what is on the table alone.

    With no secrets to read, search is worth its noise only against one who values cards, which takes out the luck.
    """
    policy = opponent.policy(config.rules, config.players)
    if policy is None or policy.python_phases or opponent.forget:
        return False
    return policy.has_values or config.rules.has_secrets


def search_gain(
    response: Agent, opponent: Agent, config: RunConfig, seconds: float, progress: Progress | None
) -> Estimate | None:
    """What search adds to the response's margin, over as many deals as fit the time. None if that is too few."""
    _Search(response, opponent, config, lambda: None).warm_up()
    gains: list[float] = []
    started = time.perf_counter()

    def work(deals: range, stop: threading.Event) -> Chunk:
        def check_time() -> None:
            spent = (time.perf_counter() - started) / seconds
            if stop.is_set() or spent >= 1 or len(gains) < FEWEST_DEALS * (spent - _GRACE):
                raise AbandonedError

        search = _Search(response, opponent, config, check_time)
        return Chunk(len(deals), {"gains": np.array([search.play(deal) for deal in deals])})

    def fold(chunk: Chunk) -> None:
        gains.extend(chunk.sums["gains"])
        if progress:
            progress(min(int(time.perf_counter() - started), int(seconds)), int(seconds))

    with suppress(AbandonedError):
        run_chunks(work, fold, range(MAX_COUNT), config.threads, Pace(first=1, largest=1, fixed=False))
    if len(gains) < FEWEST_DEALS:
        return None
    return Estimate.of(gains)


@dataclass(frozen=True)
class _Search:
    response: Agent
    opponent: Agent
    config: RunConfig
    check_time: Callable[[], None]

    def warm_up(self) -> None:
        """So that compiling is not counted as searching."""
        batch = BatchState(self.config.rules, self.config.players, 1, self.config.seed)
        batch.keep_history()
        batch.start(batch.everyone, 0)
        game = next(batch.decisions()).view
        for gaps in self._samplers(game[0], "warm-up") or ():
            gaps(self.response.act(game).repeat(2), slice(LANES))

    def play(self, deal: int) -> float:
        """The mean gain of a hole, over the places in which the response can sit for this deal."""
        rules, players = self.config.rules, self.config.players
        batch = BatchState(rules, players, players, f"search {self.config.seed}")
        batch.seat([None, *[self.opponent] * (players - 1)])
        batch.keep_history()
        batch.start(batch.everyone, deal, first_seats=batch.everyone)
        gain = 0.0
        seeds = (f"search {self.config.seed} {deal} {count}" for count in itertools.count())
        unit = rank_sd(rules) * (_DOUBT_OF_SECRETS if rules.has_secrets else 1)
        calls = CloseCalls(_ERROR * unit, _REACH * unit, _ROUNDS)
        for decision in batch.decisions():
            view = decision.view
            values = self.response.values(view)
            actions = self.response.act(view)
            for index in calls.exist(values):
                if not (samplers := self._samplers(view[index], next(seeds))):
                    continue
                choosing, measuring = samplers
                usual = actions[index]
                actions[index] = calls.settle(values[index], choosing).argmax()
                if actions[index] != usual:
                    gain += float(measuring(np.array([usual, actions[index]]), slice(_MEASURING_WORLDS)).mean())
            batch.move(decision.games, actions)
        return gain / players

    def _samplers(self, game: View, seed: str) -> tuple[Gaps, Gaps] | None:
        """Two independent supplies of playouts, unless too few worlds fit the opponent's play."""
        self.check_time()
        if not game.rules.has_secrets:
            choosing, measuring = (sample_worlds(game, None, f"{seed} {use}").__getitem__ for use in _USES)
            return partial(self._gaps, choosing), partial(self._gaps, measuring)
        fitting = range_of(self.opponent, game, _TRIES_AT_A_RANGE, seed)
        if len(fitting) < _SMALLEST_RANGE:
            return None
        first, second = (
            partial(half.worlds, seed=f"{seed} {use}") for half, use in zip(fitting.halves(), _USES, strict=True)
        )
        return partial(self._gaps, first), partial(self._gaps, second)

    def _gaps(self, worlds: Callable[[slice], Worlds], moves: Ints, which: slice) -> Floats:
        self.check_time()
        seated = [self.response, *[self.opponent] * (self.config.players - 1)]
        return rollout(worlds(which), moves, seated, Counting.quietest(seated, self.config.rules, _REDEALS)).gaps
