"""The agent that looks ahead by playing the hole out many times."""

import numpy as np

from golfsim.agents.base import Agent
from golfsim.engine.exchange import Ints
from golfsim.engine.view import View, snapshot_of
from golfsim.rules.moves import Phase
from golfsim.search.beliefs import belief_of
from golfsim.search.exact import can_enumerate, enumerate_moves
from golfsim.search.playouts import Playouts
from golfsim.search.race import race
from golfsim.search.values import MoveValue

_BENEFIT_OF_DOUBT = 0.8  # standard errors by which another move must beat the playout agent's own


class MonteCarlo(Agent):
    """Samples the cards that it cannot see, and plays each legal move out on the same samples.

    On the hole's last turn, with few cards unknown, it goes through every case instead. It opens
    as its playout agent does, and keeps to that agent's move when the playouts cannot tell.
    """

    def __init__(self, rollouts: int, agent: Agent, aim: str, reads: int) -> None:
        self.rollouts, self.agent, self.aim, self.reads = rollouts, agent, aim, reads
        self.default_holes = min(200, agent.default_holes // 1000)

    def act(self, view: View) -> Ints:
        actions = self.agent.act(view)
        for index in np.flatnonzero(view.legal.sum(axis=1) > 1) if view.phase != Phase.OPEN else ():
            actions[index] = best_unless_close(self.evaluate(view[index]), actions[index])
        return actions

    def evaluate(self, game: View) -> list[MoveValue]:
        """The moves of one game, best first."""
        position = snapshot_of(game)
        belief = belief_of(position, self.agent if self.reads else None)
        if can_enumerate(position, belief):
            return enumerate_moves(position, belief, self.aim)
        legal = np.flatnonzero(game.legal[0]).tolist()
        return race(
            Playouts(position, belief, self.agent), legal, self.aim, lambda so_far: so_far.played / self.rollouts
        )


def best_unless_close(values: list[MoveValue], usual: int, doubt: float = _BENEFIT_OF_DOUBT) -> int:
    close = any(move.action == usual and move.gap <= doubt * move.gap_se for move in values)
    return usual if close else values[0].action
