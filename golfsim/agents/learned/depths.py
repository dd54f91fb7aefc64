"""`learned` at each depth, and the search behind `ply=2`."""

from functools import partial

import numpy as np

from golfsim.agents.base import Agent
from golfsim.agents.learned.agent import Learned
from golfsim.agents.learned.rule_features import rank_sd
from golfsim.agents.learned.weights import Weights
from golfsim.agents.learned.workspace import PATIENCE
from golfsim.agents.loader import shared_agent
from golfsim.engine.features.margins import Floats
from golfsim.engine.rows import Ints
from golfsim.engine.view import View
from golfsim.rules.model import Rules
from golfsim.rules.moves import Phase
from golfsim.search.close_calls import CloseCalls
from golfsim.search.rollout import Counting, rollout
from golfsim.search.worlds import SampledWorlds, sample_worlds

_ERROR, _REACH = 0.05, 0.11  # in units of a card's spread
_ROUNDS = (512, 1024, 1024)  # worlds. Larger tables, whose rounds take longer, have a half or a quarter as many
_COUNTING = Counting(redeals=8, without_luck=True)


def at_depth(ply: int, aim: str, weights: Weights | None = None) -> Agent:
    return Searching(weights, aim) if ply == 2 else Learned(weights, ply, aim=aim)


class Searching(Agent):
    """Tries every card of a draw. It plays other close moves on to its own next draw, and values them there."""

    default_holes = 400

    def __init__(self, weights: Weights | None, aim: str) -> None:
        self.inner = Learned(weights, aim=aim)
        self._for_the_game = Learned(weights, thorough=True, aim=aim)
        self._thorough = Learned(weights, thorough=True)
        self._model = self.inner if weights else shared_agent("learned")  # of how the opponents play

    def policy(self, rules: Rules, players: int) -> None:
        self.inner.name = self.name
        self.inner.policy(rules, players)  # which refuses weights for another game

    def has_values(self, rules: Rules, players: int) -> bool:
        return True

    def act(self, view: View) -> Ints:
        """The search is for the margin, so it gives way wherever the totals call for another move."""
        searched = self.values(view).argmax(axis=-1)
        if self.inner.aim != "game" or not (view.holes_left.any() or view.totals.any()):
            return np.asarray(searched)
        for_the_game = self._for_the_game.act(view)
        return np.where(for_the_game == self._thorough.act(view), searched, for_the_game)

    def values(self, view: View) -> Floats:
        self.policy(view.rules, view.players)
        values = self._thorough.values(view)
        card_sd = rank_sd(view.rules)
        if view.phase in (Phase.OPEN, Phase.DRAW):
            return values
        calls = CloseCalls(_ERROR * card_sd, _REACH * card_sd, tuple(worlds >> view.players // 3 for worlds in _ROUNDS))
        for index in calls.exist(values):
            game = view[index]
            if game.turn[0] <= PATIENCE:  # after that the values are bent, so as to end the hole
                values[index] = calls.settle(values[index], partial(self._gaps, sample_worlds(game, self._model)))
        return values

    def _gaps(self, worlds: SampledWorlds, moves: Ints, which: slice) -> Floats:
        seated = [self.inner] * worlds.view.players
        return rollout(worlds[which], moves, seated, _COUNTING, leaf=self._best_value).gaps

    def _best_value(self, view: View) -> Floats:
        return np.asarray(self.inner.values(view).max(axis=1))
