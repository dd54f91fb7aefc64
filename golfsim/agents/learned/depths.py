"""`learned` at each depth, and the search behind `ply=2`."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from golfsim.agents.base import Agent
from golfsim.agents.learned.agent import Learned
from golfsim.agents.learned.thought import PATIENCE
from golfsim.agents.learned.traits import stroke_unit
from golfsim.agents.learned.weights import Weights
from golfsim.engine.batch import BatchState
from golfsim.engine.features.margins import Floats
from golfsim.engine.policy import Policy
from golfsim.engine.rows import Ints
from golfsim.engine.simd import Memory
from golfsim.engine.view import View
from golfsim.rules.model import Rules
from golfsim.rules.moves import Phase
from golfsim.search.beliefs import belief_of
from golfsim.search.close_calls import CloseCalls, final_margins
from golfsim.search.playouts import first_world

_ERROR, _REACH = 0.05, 0.11  # in units of a card's spread
_ROUNDS = (512, 1024, 1024)  # worlds. Larger tables, whose rounds take longer, have a half or a quarter as many
_REDEALS = 8


def at_depth(ply: int, weights: Weights | None = None) -> Agent:
    return Searching(weights) if ply == 2 else Learned(weights, ply)


class Searching(Agent):
    """Tries every card of a draw. It plays other close moves on to its own next draw, and values them there."""

    default_holes = 400

    def __init__(self, weights: Weights | None) -> None:
        self.inner, self._thorough = Learned(weights), Learned(weights, thorough=True)

    def policy(self, rules: Rules, players: int) -> None:
        self.inner.name = self.name
        self.inner.policy(rules, players)  # which refuses weights for another game

    def has_values(self, rules: Rules, players: int) -> bool:
        return True

    def act(self, view: View) -> Ints:
        return np.asarray(self.values(view).argmax(axis=-1))

    def values(self, view: View) -> Floats:
        self.policy(view.rules, view.players)
        values, unit = self._thorough.values(view), stroke_unit(view.rules)
        if view.phase in (Phase.OPEN, Phase.DRAW):
            return values
        calls = CloseCalls(_ERROR * unit, _REACH * unit, tuple(worlds >> view.players // 3 for worlds in _ROUNDS))
        for index in calls.exist(values):
            game = view[index]
            if game.turn[0] <= PATIENCE:  # after that the values are bent, so as to end the hole
                values[index] = calls.settle(values[index], partial(self._gaps, game, belief_of(game, self.inner)))
        return values

    def _gaps(self, game: View, belief: Memory, moves: Ints, worlds: range) -> Floats:
        batch = BatchState.from_view(game, len(worlds), None, belief, first_world(game) + worlds.start, len(moves))
        luck = batch.measure_luck()
        batch.seat([_UntilItsDraw(self.inner), *[self.inner] * (game.players - 1)])
        batch.move(batch.everyone, np.repeat(moves, len(worlds)))
        next_draw = batch.waiting(0, Phase.DRAW)
        margins = final_margins(batch, _REDEALS)[:, 0]
        if next_draw:
            margins[next_draw.games] = self.inner.values(next_draw.view).max(axis=1)
        margins = (margins - luck.ravel()).reshape(len(moves), len(worlds))
        return np.asarray(margins[1:] - margins[0])


@dataclass(frozen=True)
class _UntilItsDraw(Agent):
    inner: Learned

    def policy(self, rules: Rules, players: int) -> Policy:
        return replace(self.inner.policy(rules, players), python_phases=frozenset([Phase.DRAW]))

    def act(self, view: View) -> Ints:
        return self.inner.act(view)
