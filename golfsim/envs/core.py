"""Any number of games with a learner in each: what the single and the vector environments share."""

import secrets
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded

from golfsim.agents.loader import load_agent
from golfsim.agents.seating import filling, parse_agents
from golfsim.agents.spec import AgentLike
from golfsim.engine.history import WENT
from golfsim.engine.rows import Ints
from golfsim.engine.rulebook import most_moves
from golfsim.engine.state import SLOT
from golfsim.engine.view import Flags
from golfsim.envs.episodes import DONE, FLAGS, ILLEGAL, Masks, number_episodes
from golfsim.envs.observations import row_space
from golfsim.envs.options import Start, Task
from golfsim.envs.shard import Report, Shard
from golfsim.errors import GolfError
from golfsim.games.arguments import check_room

_SHARD = 4096  # games that are stepped together, few enough to stay in cache


def complain_of_illegal(action: int, legal: int, strict: bool, place: str = "") -> None:
    """Raises or warns about an illegal action. `legal` has a bit for each that is not."""
    choices = [choice for choice in range(int(legal).bit_length()) if legal >> choice & 1]
    found = f"Action {action} is illegal{place}, where the legal ones are {choices}."
    if strict:
        raise GolfError(f"{found} Choose among those of the action mask.")
    warnings.warn(
        f"{found} A pass, or else the first legal action, is played in its place and flagged in "
        "info['illegal_action']. This is said once. Use the action mask, or strict=True to raise.",
        stacklevel=4,
    )


class Core:
    def __init__(self, task: Task, games: int, opponents: AgentLike | Sequence[AgentLike], threads: int = 1) -> None:
        self.task = task
        self.games = games
        self._threads = threads
        rows = row_space(task.observation, task.rules, task.players)
        has_history = task.observation == "history"
        self._rows = (games, *rows.shape), rows.dtype
        self._histories = (games, most_moves(task.rules, task.players), WENT + 1) if has_history else None
        self._actions = SLOT + task.rules.slots
        check_room(games, task.rules, task.players, has_history)
        self.shards = [Shard(task, slice(first, min(first + _SHARD, games))) for first in range(0, games, _SHARD)]
        self.started = self._warned = False
        self.seed(secrets.randbits(62) + np.arange(games), np.ones(games, bool))
        self.set_opponents(opponents)

    def set_opponents(self, opponents: AgentLike | Sequence[AgentLike]) -> None:
        specs = filling(parse_agents(opponents), self.task.players - 1, "opponents")
        agents = [load_agent(spec) for spec in specs]
        if self.started and any(agent.history for agent in agents) and not self.shards[0].batch.keeps_history:
            raise GolfError("An opponent that reads history cannot join in mid-play. Make the environment with one.")
        for shard in self.shards:
            shard.batch.seat([None, *agents])
        self._specs = specs
        self._in_parallel = (
            len(self.shards) > 1 and self._threads > 1 and not any(agent.fixed_batch for agent in agents)
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.set_opponents(self._specs)

    def _of_episodes(self, field: str) -> Any:
        self.check_started()
        return np.concatenate([shard.episodes.array[field] for shard in self.shards])

    def check_started(self) -> None:
        if not self.started:
            raise ResetNeeded("Call reset() first.")

    @property
    def masks(self) -> Masks:
        return np.asarray(self._of_episodes("legal")[:, None] >> np.arange(self._actions, dtype=np.int32) & 1, np.int8)

    @property
    def done(self) -> Flags:
        return np.asarray(self._of_episodes("stage") == DONE)

    def seed(self, seeds: Ints, chosen: Flags) -> None:
        """Gives each chosen game a new stream of episodes."""
        numbers = seeds.copy()
        number_episodes(numbers)
        for shard in self.shards:
            np.copyto(shard.episodes.array["number"], numbers[shard.rows], where=chosen[shard.rows])

    def reset(self, start: Start) -> Report:
        """Each chosen game goes on to the next episode of its own stream."""
        if not (self.started or start.chosen.all()):
            raise ResetNeeded("Reset all the games before you reset some.")
        report = self.blank_report()
        self._each_shard(Shard.restart, report, start, True)
        self.started = True
        return report

    def step(self, actions: Ints, report: Report) -> None:
        """Fills in a report with no flag set. A game that ended in the last step starts anew, whatever its action."""
        self.check_started()
        if self.task.strict:
            allowed = (self.masks & (actions[:, None] == np.arange(self._actions))).any(axis=1) | self.done
            if not allowed.all():
                self._complain(actions, "legal", int(allowed.argmin()))
        if self._each_shard(Shard.step, report, actions) and not self._warned:
            self._warned = True
            self._complain(actions, "was_legal", int(report.flags[ILLEGAL].argmax()))

    def restart(self, report: Report, ended: Flags) -> None:
        """Starts new episodes in some games, and puts their first observations in the report."""
        self._each_shard(Shard.restart, report, Start(ended, np.full(self.games, self.task.seat), []), False)

    def _complain(self, actions: Ints, field: str, game: int) -> None:
        place = f" in game {game}" if self.games > 1 else ""
        complain_of_illegal(actions[game], self._of_episodes(field)[game], self.task.strict, place)

    def blank_report(self) -> Report:
        games = self.games
        return Report(
            np.empty(*self._rows),
            np.empty(self._histories, np.int8) if self._histories else None,
            np.empty((games, self._actions), np.int8),
            np.zeros(games),
            np.zeros((FLAGS, games), bool),
            np.zeros((games, 1 + self.task.players), np.int32),
        )

    def _each_shard(self, work: Callable[..., int], *arguments: Any) -> int:
        if self._in_parallel:
            with ThreadPoolExecutor(self._threads) as pool:
                return sum(pool.map(lambda shard: work(shard, *arguments), self.shards))
        total = 0
        for shard in self.shards:
            total += work(shard, *arguments)
        return total
