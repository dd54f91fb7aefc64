"""The agent that looks ahead by playing the hole out many times."""

import numpy as np

from golfsim.agents.base import Agent, check_plays_out
from golfsim.engine.features.margins import Floats
from golfsim.engine.rows import Ints
from golfsim.engine.view import View
from golfsim.rules.model import Rules
from golfsim.rules.moves import Phase
from golfsim.search.equity import Standing, match_equity
from golfsim.search.evaluation import evaluate
from golfsim.search.race import Budget, Evaluator
from golfsim.search.results import MARGIN
from golfsim.search.values import Evaluation
from golfsim.search.worlds import sample_worlds

_BENEFIT_OF_DOUBT = 0.8  # standard errors by which another move must beat the playout agent's own


class MonteCarlo(Agent):
    """Samples the cards that it cannot see, and plays each legal move out on the same samples.

    On the hole's last turn, with few cards unknown, it goes through every case instead. It opens
    as its playout agent does, and keeps to that agent's move when the playouts cannot tell.
    """

    def __init__(self, rollouts: int, agent: Agent, aim: str, reads: int) -> None:
        self.agent = agent
        self._budget = Budget(playouts=rollouts)
        self._aim = aim
        self._model = agent if reads else None
        self.default_holes = min(200, agent.default_holes // 1000)

    def policy(self, rules: Rules, players: int) -> None:
        check_plays_out(self.agent, rules, players)

    def has_values(self, rules: Rules, players: int) -> bool:
        return True

    def act(self, view: View) -> Ints:
        check_plays_out(self.agent, view.rules, view.players)
        actions = self.agent.act(view)
        for index in np.flatnonzero(view.legal.sum(axis=1) > 1) if view.phase != Phase.OPEN else ():
            evaluation = self._evaluate(view[index])
            actions[index] = evaluation.best_unless_close(actions[index], _BENEFIT_OF_DOUBT)
        return actions

    def values(self, view: View) -> Floats:
        check_plays_out(self.agent, view.rules, view.players)
        margins = np.full(view.legal.shape, -np.inf)
        for index in range(view.n):
            for move in self._evaluate(view[index]).moves:
                margins[index, move.action] = move.results[MARGIN]
        return margins

    def _evaluate(self, game: View) -> Evaluation:
        seated = (self.agent,) * game.players
        standing = Standing.in_view(game)
        if self._aim == "game" and not standing.is_a_single_hole:
            evaluator = Evaluator(seated, "game", match_equity(standing, seated, game.rules))
            return evaluate(sample_worlds(game, self._model, standing=standing), evaluator, self._budget)
        evaluator = Evaluator(seated, "margin" if self._aim == "game" else self._aim)
        return evaluate(sample_worlds(game, self._model), evaluator, self._budget)
