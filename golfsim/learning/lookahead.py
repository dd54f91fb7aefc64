"""Search on top of a best response's values, and what it gains.

A response that starts from its opponent's weights shares their blind spots. So where its network
finds moves close, they are played out against the opponent itself, and a better one is made instead.
By the performance difference lemma, the margin that this adds to a hole is the sum of those moves'
advantages. Each is measured on fresh playouts, as the ones that chose it would flatter it.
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
from golfsim.search.close_calls import CloseCalls
from golfsim.search.rollout import Counting, rollout
from golfsim.search.worlds import sample_worlds
from golfsim.stats.estimates import Estimate
from golfsim.stats.sums import Chunk

FEWEST_DEALS = 30  # with fewer, its noise would hide more than it finds
_ERROR, _REACH = 0.06, 0.12  # in units of a card's spread
_ROUNDS = (128, 128, 256, 512)  # worlds
_MEASURING_WORLDS = 256
_COUNTING = Counting(redeals=24, without_luck=True)
_GRACE = 0.25  # of the time, after which a search too slow to reach `FEWEST_DEALS` is given up


def can_search(opponent: Agent, config: RunConfig) -> bool:
    """Playouts are true only where nobody has a secret, and precise only with an opponent who values cards."""
    policy = opponent.policy(config.rules, config.players)
    return not config.rules.has_secrets and policy is not None and policy.has_values and not policy.python_phases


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
        batch.start(batch.everyone, 0)
        game = next(batch.decisions()).view
        self._gaps(game[0], "warm-up", self.response.act(game).repeat(2), slice(LANES))

    def play(self, deal: int) -> float:
        """The mean gain of a hole, over the places in which the response can sit for this deal."""
        rules, players = self.config.rules, self.config.players
        batch = BatchState(rules, players, players, f"search {self.config.seed}")
        batch.seat([None, *[self.opponent] * (players - 1)])
        batch.start(batch.everyone, deal, first_seats=batch.everyone)
        gain = 0.0
        seeds = (f"search {self.config.seed} {deal} {count}" for count in itertools.count())
        calls = CloseCalls(_ERROR * rank_sd(rules), _REACH * rank_sd(rules), _ROUNDS)
        for decision in batch.decisions():
            view = decision.view
            values = self.response.values(view)
            actions = self.response.act(view)
            for index in calls.exist(values):
                game, usual = view[index], actions[index]
                actions[index] = calls.settle(values[index], partial(self._gaps, game, next(seeds))).argmax()
                if actions[index] != usual:
                    moves = np.array([usual, actions[index]])
                    gain += float(self._gaps(game, next(seeds), moves, slice(_MEASURING_WORLDS)).mean())
            batch.move(decision.games, actions)
        return gain / players

    def _gaps(self, game: View, seed: str, moves: Ints, which: slice) -> Floats:
        self.check_time()
        seated = [self.response, *[self.opponent] * (game.players - 1)]
        return rollout(sample_worlds(game, None, seed)[which], moves, seated, _COUNTING).gaps
