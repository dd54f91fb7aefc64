"""Any number of games with a learner in each: what the single and the vector environments share."""

import secrets
import warnings
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from golfsim.agents.loader import load_agent
from golfsim.agents.spec import AgentLike
from golfsim.engine.exchange import Ints
from golfsim.engine.state import NONE, SLOT
from golfsim.envs import episodes
from golfsim.envs.episodes import FLAGS, Flags, Masks
from golfsim.envs.lanes import Lanes
from golfsim.envs.observation import Observations, encoding_of
from golfsim.envs.options import Task
from golfsim.errors import GolfError

_SHARD = 4096  # games that are stepped together, few enough to stay in cache


class Report(NamedTuple):
    """Fresh arrays, with a row for each game."""

    observations: Observations
    masks: Masks
    rewards: NDArray[np.float64]
    flags: Flags  # (flags, games)
    facts: NDArray[np.int32]  # the learner's seat, then everyone's strokes from the learner on


def object_illegal(action: int, mask: Masks, strict: bool, place: str = "") -> None:
    """Raises or warns about an illegal action."""
    found = f"Action {action} is illegal{place}, where the legal ones are {np.flatnonzero(mask).tolist()}."
    if strict:
        raise GolfError(f"{found} Choose among those of the action mask.")
    warnings.warn(
        f"{found} A pass, or else the first legal action, is played in its place and flagged in "
        "info['illegal_action']. This is said once. Use the action mask, or strict=True to raise.",
        stacklevel=4,
    )


class Core:
    def __init__(self, task: Task, games: int, opponents: AgentLike | Sequence[AgentLike], threads: int = 1) -> None:
        self.task, self.games, self._threads = task, games, threads
        self.shards = {first: Lanes(task, min(_SHARD, games - first)) for first in range(0, games, _SHARD)}
        self._size, self._actions = encoding_of(task.rules, task.players)[1], SLOT + task.rules.slots
        self._masks: Masks | None = None
        self._warned = False
        self.set_opponents(opponents)

    def set_opponents(self, opponents: AgentLike | Sequence[AgentLike]) -> None:
        specs = self.task.opponents(opponents)
        agents = [load_agent(spec) for spec in specs]
        self._specs, self._in_parallel = specs, not any(agent.fixed_batch for agent in agents)
        for shard in self.shards.values():
            shard.seat_opponents(agents)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.set_opponents(self._specs)

    @property
    def masks(self) -> Masks:
        if self._masks is None:
            raise ResetNeeded("Call reset() first.")
        return self._masks

    def reset(self, seeds: Ints | None, options: Mapping[str, Any] | None) -> Report:
        """Without seeds, each game goes on to the next episode of its own stream."""
        seat, deals = self.task.reset_options(options, self.games)
        if seeds is None and self._masks is None:
            seeds = secrets.randbits(62) + np.arange(self.games)
        report = self._blank_report()

        def reset_shard(first: int, shard: Lanes, report: Report) -> int:
            if seeds is not None:
                episodes.seed_episodes(shard.address, seeds[first:])
            shard.reset(seat, deals[first : first + shard.games] if len(deals) > 1 else deals)
            return episodes.conclude(shard.address, *report, first, False)

        self._each_shard(reset_shard, report)
        return report

    def step(self, actions: Ints) -> Report:
        """A game whose episode ended in the last step starts a new one, and its action is ignored."""
        before, report = self.masks, self._blank_report()
        for first, shard in self.shards.items() if self.task.strict else ():
            if (game := episodes.first_refused(shard.address, actions[first:])) != NONE:
                self._object(actions, before, first + game)

        if self._each_shard(_step_shard, report, actions) and not self._warned:
            self._warned = True
            self._object(actions, before, int(report.flags[episodes.ILLEGAL].argmax()))
        return report

    def restart_ended(self, report: Report) -> None:
        """Starts the episodes that have just ended again, and puts their first observations in the report."""
        self._each_shard(_restart_shard, report)

    def _object(self, actions: Ints, masks: Masks, game: int) -> None:
        object_illegal(actions[game], masks[game], self.task.strict, f" in game {game}" if self.games > 1 else "")

    def _blank_report(self) -> Report:
        games = self.games
        return Report(
            np.empty((games, self._size), np.float32),
            np.empty((games, self._actions), np.int8),
            np.zeros(games),
            np.zeros((FLAGS, games), bool),
            np.zeros((games, 1 + self.task.players), np.int32),
        )

    def _each_shard(self, work: Callable[..., int], report: Report, *arguments: Any) -> int:
        total = 0
        if len(self.shards) > 1 and self._threads > 1 and self._in_parallel:
            with ThreadPoolExecutor(self._threads) as pool:
                total = sum(pool.map(lambda first: work(first, self.shards[first], report, *arguments), self.shards))
        else:
            for first, shard in self.shards.items():
                total += work(first, shard, report, *arguments)
        self._masks = report.masks.copy()
        return total


def _step_shard(first: int, shard: Lanes, report: Report, actions: Ints) -> int:
    illegal = episodes.submit(shard.address, actions, report.flags, first)
    shard.play()
    episodes.conclude(shard.address, *report, first, False)
    return illegal


def _restart_shard(first: int, shard: Lanes, report: Report) -> int:
    episodes.begin(shard.address, False, NONE if shard.task.seat is None else shard.task.seat)
    shard.play()
    return episodes.conclude(shard.address, *report, first, True)
