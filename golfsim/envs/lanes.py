"""Some of an environment's games: their tables, their episodes, and the opponents' moves."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from golfsim.agents.base import Agent
from golfsim.engine import rows
from golfsim.engine.batch import BatchState
from golfsim.engine.exchange import Ints
from golfsim.engine.games import continue_games
from golfsim.engine.rulebook import rulebook
from golfsim.engine.simd import Memory
from golfsim.engine.state import NONE, SCORED
from golfsim.envs import episodes
from golfsim.envs.observation import encoding_of
from golfsim.envs.options import Cards, Task


class Lanes:
    """Seats before the opponents' are left waiting for their moves: the learner's, or in AEC everyone's."""

    def __init__(self, task: Task, games: int) -> None:
        self.task, self.games = task, games
        self.batch = BatchState(task.rules, task.players, games, seed=0)
        self._episodes = Memory(episodes.Episodes, self.batch.blocks)
        self._stocks: Ints | None = None  # the chosen cards that each game has yet to draw, padded with NONE
        self._chosen_deals = np.zeros(0, np.int64)  # the holes that they are for
        self._bind()

    def _bind(self) -> None:
        task, rules = self.task, self.task.rules
        self._shard, self._kept = (
            Memory(episodes.Shard),
            (rulebook(rules, task.players), encoding_of(rules, task.players)[0]),
        )
        self._shard.array[0] = (
            *(memory.address for memory in (*self._kept, self.batch.memory, self._episodes)),
            self.games,
            episodes.REWARDS.index(task.reward),
            NONE if task.seat is None else task.seat,
            task.whole_games and rules.starter == "closer",
            0 if not task.whole_games else NONE if rules.target else rules.game_holes - 1,
            task.max_steps,
        )
        self.address = self._shard.address
        self.seat_opponents([])

    def __getstate__(self) -> dict[str, Any]:
        """Addresses do not survive a copy. The owner seats the opponents again."""
        return {
            name: getattr(self, name) for name in ("task", "games", "batch", "_episodes", "_stocks", "_chosen_deals")
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._bind()

    def seat_opponents(self, opponents: Sequence[Agent]) -> None:
        """While chosen cards are still to be drawn, every move passes through Python to force them."""
        self._opponents, self._first_opponent = opponents, self.task.players - len(opponents)
        policies = [
            agent.policy(self.task.rules, self.task.players) if self._stocks is None else None for agent in opponents
        ]
        for seat, (agent, policy) in enumerate(zip(opponents, policies, strict=True), start=self._first_opponent):
            self.batch.seat(seat, policy, agent.forget)
        self._simple = all(policies) and not self.task.whole_games and self._stocks is None

    def reset(self, seat: int | None, deals: Sequence[Cards]) -> None:
        episodes.begin(self.address, True, NONE if seat is None else seat)
        if deals or self._stocks is not None:
            self._lay_out(deals)
        self.play()

    def _lay_out(self, deals: Sequence[Cards]) -> None:
        batch, lanes, self._stocks = self.batch, np.arange(self.games), None
        if deals:
            starters = batch.read("starter", lanes)
            for seat in range(batch.players):
                batch.seat(seat, None)
            batch.advance()
            grids, tops, stocks = zip(*deals, strict=True)
            which, first = lanes % len(deals), batch.read("first_seat", lanes)
            seats = (np.arange(batch.players) - first[:, None]) % batch.players
            batch.lay_out(lanes, np.array(grids)[which[:, None], seats], np.array(tops)[which], starters)
            if longest := max(map(len, stocks)):
                self._stocks = np.array([stock + [NONE] * (longest + 1 - len(stock)) for stock in stocks])[which]
                self._chosen_deals = batch.read("deal", lanes)
                self._force_next_cards()
        self.seat_opponents(self._opponents)

    def _force_next_cards(self) -> None:
        """A draw clears its forced card, so the next chosen one takes its place."""
        if self._stocks is None:
            return
        lanes = np.arange(self.games)
        self._stocks[self.batch.read("deal", lanes) != self._chosen_deals] = NONE
        drew = lanes[self.batch.read("forced", lanes) == NONE]
        self.batch.write("forced", drew, self._stocks[drew, 0])
        self._stocks[drew, :-1] = self._stocks[drew, 1:]

    def play(self) -> None:
        """Plays what was handed in, and on until each game waits for a learner or is over."""
        self.batch.advance()
        if self._simple:
            return
        self._play_opponents()
        while self.task.whole_games and self._deal_next_holes():
            self._play_opponents()
        if self._stocks is not None and (self._stocks == NONE).all():
            self._stocks = None
            self.seat_opponents(self._opponents)

    def _play_opponents(self) -> None:
        self._force_next_cards()
        for decision in self.batch.decisions(self._first_opponent):
            agent = self._opponents[decision.seat - self._first_opponent]
            self.batch.move(decision.lanes, agent.act(decision.view))
            self._force_next_cards()

    def _deal_next_holes(self) -> bool:
        scored = np.flatnonzero(self.batch.state["phase"].ravel()[: self.games] == SCORED)
        if not len(scored):
            return False
        rows.write(self._episodes, "capped", scored[self.batch.read("closer", scored) == NONE], True)
        return len(continue_games(self.batch, scored)) > 0

    def had_capped_hole(self, game: int) -> bool:
        """Whether any finished hole of a whole game was capped."""
        return bool(rows.read(self._episodes, "capped", np.array([game]))[0])
