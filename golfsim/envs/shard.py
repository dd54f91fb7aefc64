"""Some of an environment's games: a batch, with autoreset and the learner's changing seat laid over it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from golfsim.engine.batch import BatchState
from golfsim.engine.rows import Ints
from golfsim.engine.simd import Memory
from golfsim.engine.view import Flags
from golfsim.envs import episodes
from golfsim.envs.episodes import ACTION, GAME, ORDERS, REWARDS, Episode, Masks, Terms
from golfsim.envs.observations import Histories, assembled, padded
from golfsim.envs.options import Start, Task


class Report(NamedTuple):
    """Arrays with a row for each of the environment's games."""

    rows: Any  # flat or compact observations
    histories: Histories | None
    masks: Masks
    rewards: NDArray[np.float64]
    flags: Flags  # (flags, games)
    facts: NDArray[np.int32]  # the learner's seat, then everyone's strokes from the learner on

    def observations(self, form: str) -> Any:
        return assembled(form, self.rows, self.masks, self.histories)


class Shard:
    def __init__(self, task: Task, rows: slice) -> None:
        self.task, self.rows = task, rows
        self.batch = BatchState(task.rules, task.players, rows.stop - rows.start, seed=0, whole_games=task.whole_games)
        if task.observation == "history":
            self.batch.keep_history()
        self.episodes = Memory(Episode, self.batch.size)
        self._bind()

    def _bind(self) -> None:
        task, size = self.task, self.batch.size
        self._orders = np.empty((ORDERS, size), np.int64)
        self._terms = Memory(Terms)
        self._actions = self._orders[ACTION]
        self._observe = self.batch.observe_compactly if task.observation == "compact" else self.batch.observe
        self._terms.array[0] = (
            self.episodes.address,
            size,
            self.rows.start,
            task.players,
            REWARDS.index(task.reward),
            task.seat,
            task.max_steps,
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Addresses do not survive a copy."""
        vars(self).update(state)
        self._bind()

    def restart(self, report: Report, start: Start, observe_all: bool) -> int:
        batch = self.batch
        chosen = start.chosen[self.rows]
        starts = episodes.begin(self._terms.address, start.chosen, start.seats, self._orders)
        batch.start(*self._orders[GAME:, :starts])
        if start.deals:
            deals = start.deals[self.rows] if len(start.deals) > 1 else start.deals * batch.size
            laid = {game: deal for game in np.flatnonzero(chosen).tolist() if (deal := deals[game])}
            if laid:
                batch.lay_out(np.array(list(laid)), list(laid.values()))
        self._play(report, stepped=False, only=None if observe_all else chosen)
        return starts

    def step(self, report: Report, actions: Ints) -> int:
        """Counts the illegal actions."""
        starts, illegal = episodes.submit(self._terms.address, actions, report.flags, self._orders)
        if starts:
            self.batch.start(*self._orders[GAME:, :starts])
        self.batch.hand_in(self.batch.everyone, self._actions)
        self._play(report, True)
        return illegal

    def _play(self, report: Report, stepped: bool, only: Flags | None = None) -> None:
        batch = self.batch
        rows, histories, masks, rewards, flags, facts = report
        batch.play()
        self._observe(0, rows[self.rows], only)
        if histories is not None:
            history, _ = batch.history(batch.everyone, np.zeros_like(batch.everyone))
            histories[self.rows] = padded(history, batch.rules, batch.players)
        episodes.conclude(self._terms.address, batch.survey(), stepped, masks, rewards, flags, facts)
