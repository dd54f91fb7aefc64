"""Changing one habit of an agent, to see what the habit is worth."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from golfsim.agents.base import Agent
from golfsim.engine.policy import Policy
from golfsim.engine.rows import Ints
from golfsim.engine.view import View
from golfsim.rules.model import Rules
from golfsim.rules.moves import Phase
from golfsim.studies.facts import GridFacts

Change = Callable[[Agent], Agent]
Habit = Callable[[GridFacts], Ints]


class Overruled(Agent):
    """An agent whose moves a habit may change."""

    def __init__(self, inner: Agent, habit: Habit, phases: Sequence[Phase]) -> None:
        self.inner = inner
        self.habit = habit
        self.phases = phases
        self.default_holes = inner.default_holes
        self.fixed_batch = inner.fixed_batch
        self.forget = inner.forget
        self.history = inner.history

    def policy(self, rules: Rules, players: int) -> Policy | None:
        policy = self.inner.policy(rules, players)
        return policy and replace(policy, python_phases=frozenset(self.phases))

    def act(self, view: View) -> Ints:
        usual = self.inner.act(view)
        return np.array(self.habit(GridFacts(view, usual)), np.int64) if view.phase in self.phases else usual


def overruled(habit: Habit, *phases: Phase) -> Change:
    return lambda agent: Overruled(agent, habit, phases)


def unchanged(agent: Agent) -> Agent:
    return agent
