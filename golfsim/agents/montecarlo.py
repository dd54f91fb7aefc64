"""The agent that looks ahead by playing the hole out many times."""

import numpy as np

from golfsim.agents.base import Agent
from golfsim.agents.search.beliefs import doubts_of
from golfsim.agents.search.exact import can_enumerate, enumerate_moves
from golfsim.agents.search.playouts import race
from golfsim.agents.search.values import MoveValue, by_aim
from golfsim.engine.exchange import Ints
from golfsim.engine.view import View, snapshot_of
from golfsim.rules.moves import Phase

_BENEFIT_OF_DOUBT = 0.8  # standard errors by which another move must beat the playout agent's own


class MonteCarlo(Agent):
    """Samples the cards that it cannot see, and plays each legal move out on the same samples.

    On the hole's last turn, with few cards unknown, it goes through every case instead. It opens
    as its playout agent does, and keeps to that agent's move when the playouts cannot tell.
    """

    default_holes = 200

    def __init__(self, rollouts: int, agent: Agent, aim: str, reads: int) -> None:
        self.rollouts, self.agent, self.aim, self.reads = rollouts, agent, aim, reads

    def act(self, view: View) -> Ints:
        actions = self.agent.act(view)
        for index in np.flatnonzero(view.legal.sum(axis=1) > 1) if view.phase != Phase.OPEN else ():
            values = self.evaluate(view[index])
            best = float(by_aim(values[0].results, self.aim))
            close = [
                move for move in values if best - by_aim(move.results, self.aim) <= _BENEFIT_OF_DOUBT * move.gap_se
            ]
            if actions[index] not in [move.action for move in close]:
                actions[index] = values[0].action
        return actions

    def evaluate(self, game: View) -> list[MoveValue]:
        """The moves of one game that are still in the running, best first."""
        position = snapshot_of(game)
        doubts = doubts_of(position, self.agent if self.reads else None)
        if can_enumerate(position, doubts):
            return enumerate_moves(position, doubts, self.aim)
        return race(position, doubts, np.flatnonzero(game.legal[0]).tolist(), self.agent, self.aim, self.rollouts)
