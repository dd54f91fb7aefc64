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

import numpy as np

from golfsim.agents.base import Agent
from golfsim.agents.learned.agent import stroke_unit
from golfsim.engine.batch import BatchState
from golfsim.engine.features.margins import Floats
from golfsim.engine.rows import Ints
from golfsim.engine.simd import LANES
from golfsim.engine.view import View
from golfsim.learning.selfplay import final_margins
from golfsim.runs.chunks import AbandonedError, Pace, run_chunks
from golfsim.runs.config import MAX_COUNT, Progress, RunConfig
from golfsim.stats.estimates import Estimate
from golfsim.stats.sums import Chunk

FEWEST_DEALS = 30  # with fewer, its noise would hide more than it finds
# In units of a card's spread.
_NETWORK_ERROR = 0.1  # roughly, on the gap between two close moves
_IN_REACH = 0.18  # how far behind a move may be, and still be played out
_SAME = 1e-5  # like slots
_MOST_RIVALS = 3
_ROUNDS = (128, 128, 256, 512)  # worlds
_SETTLED = 1.3  # standard errors
_MEASURING_WORLDS = 256
_GRACE = 0.25  # of the time, after which a search too slow to reach `FEWEST_DEALS` is given up


def can_search(opponent: Agent, config: RunConfig) -> bool:
    """Playouts are true only where nobody has a secret, and precise only with an opponent who values cards."""
    policy = opponent.policy(config.rules, config.players)
    return not config.rules.has_secrets and policy is not None and policy.appraises and not policy.leaves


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
    return Estimate(float(np.mean(gains)), float(np.std(gains, ddof=1) / np.sqrt(len(gains))), len(gains))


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
        self._gaps(game, self.response.act(game).repeat(2), LANES, "warm-up")

    def play(self, deal: int) -> float:
        """The mean gain of a hole, over the places in which the response can sit for this deal."""
        rules, players = self.config.rules, self.config.players
        batch = BatchState(rules, players, players, f"search {self.config.seed}")
        batch.seat([None, *[self.opponent] * (players - 1)])
        batch.start(batch.everyone, deal, first_seats=batch.everyone)
        gain, seeds = 0.0, (f"search {self.config.seed} {deal} {count}" for count in itertools.count())
        for decision in batch.decisions():
            view = decision.view
            values, actions = self.response.values(view), self.response.act(view)
            for index, usual in enumerate(actions.tolist()):
                actions[index] = self._choose(view[index], values[index], usual, next(seeds))
                if actions[index] != usual:
                    moves = np.array([usual, actions[index]])
                    gain += float(self._gaps(view[index], moves, _MEASURING_WORLDS, next(seeds)).mean())
            batch.move(decision.games, actions)
        return gain / players

    def _choose(self, game: View, values: Floats, usual: int, seed: str) -> int:
        """The network's gap to each rival move is the prior, which rounds of playouts correct until it is clear."""
        unit = stroke_unit(game.rules)
        rivals = _rivals(values / unit, usual)
        prior, prior_weight = values[rivals] - values[usual], (_NETWORK_ERROR * unit) ** -2
        gaps: list[list[float]] = [[] for _ in rivals]
        belief, unsettled = prior.copy(), np.arange(len(rivals))
        for number, worlds in enumerate(_ROUNDS):
            if not len(unsettled):
                break
            played = self._gaps(game, np.array([usual, *rivals[unsettled]]), worlds, f"{seed} {number}")
            weights = np.zeros(len(unsettled))
            for place, rival in enumerate(unsettled):
                gaps[rival].extend(played[place])
                weight = len(gaps[rival]) / max(float(np.var(gaps[rival])), _SAME)
                weights[place] = prior_weight + weight
                belief[rival] = (prior_weight * prior[rival] + weight * np.mean(gaps[rival])) / weights[place]
            unsettled = unsettled[np.abs(belief[unsettled]) * np.sqrt(weights) < _SETTLED]
        return int(rivals[belief.argmax()]) if belief.max(initial=0) > 0 else usual

    def _gaps(self, game: View, moves: Ints, worlds: int, seed: str) -> Floats:
        """(moves - 1, worlds): the margin after each later move, less that after the first, on the same cards."""
        self.check_time()
        batch = BatchState.from_view(game, worlds, seed, copies=len(moves))
        luck = batch.measure_luck()
        batch.seat([self.response, *[self.opponent] * (game.players - 1)])
        batch.move(batch.everyone, np.repeat(moves, worlds))
        margins = (final_margins(batch)[:, 0] - luck.ravel()).reshape(len(moves), worlds)
        return np.asarray(margins[1:] - margins[0])


def _rivals(values: Floats, usual: int) -> Ints:
    """The other moves within reach, best first, with one standing for like slots."""
    order = np.argsort(-values, kind="stable")
    near = order[values[order] > values[usual] - _IN_REACH]
    return np.asarray(near[1:][-np.diff(values[near]) > _SAME][:_MOST_RIVALS])
