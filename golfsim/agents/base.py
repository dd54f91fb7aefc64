"""What every agent offers, whether it is compiled or written in Python."""

import functools
from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from golfsim.engine.features.margins import Floats
from golfsim.engine.policy import Policy
from golfsim.engine.rows import Ints
from golfsim.engine.view import View, snapshot_of
from golfsim.errors import GolfError
from golfsim.rules.model import Rules


class Agent(ABC):
    """An agent that is ready to play. Get one from `load_agent`."""

    name = ""
    cache_name = ""
    forget = 0.0
    history = False
    default_holes = 10_000_000  # a few seconds' worth
    # A user's agent may keep memory or its own generator. It then needs one thread, and batches
    # that do not depend on timing, of at most this many holes.
    fixed_batch: int | None = None

    @abstractmethod
    def act(self, view: View) -> Ints:
        """A legal action for each game of the view."""

    def policy(self, rules: Rules, players: int) -> Policy | None:
        """The agent as a kernel that the loop calls without Python, if it has that form."""
        return None

    def has_values(self, rules: Rules, players: int) -> bool:
        policy = self.policy(rules, players)
        return policy is not None and policy.has_values

    def values(self, view: View) -> Floats:
        """(n, actions): the expected margin after each action, and -inf where it is illegal."""
        snapshot = snapshot_of(view)
        policy = self.policy(snapshot.rules, snapshot.players)
        if not (policy and policy.has_values):
            raise GolfError(f"{self.name} does not value its moves. Ask one that does, such as learned or montecarlo.")
        return np.where(View(snapshot).legal, snapshot.action_values(policy).action, -np.inf)

    def __repr__(self) -> str:
        return f"<agent {self.name}>"


def check_plays_out(agent: Agent, rules: Rules, players: int) -> None:
    """Playouts never leave the engine's loop."""
    policy = agent.policy(rules, players)
    if policy is None or policy.python_phases:
        raise GolfError(
            f"{agent.name} is too slow for playouts. Choose learned, expert, greedy, a weights file, or a function "
            "with @golfsim.compiled."
        )


class CompiledAgent(Agent):
    def __init__(self, **parameters: Any) -> None:
        self.parameters = parameters

    @abstractmethod
    def compile(self, rules: Rules, players: int) -> Policy: ...

    def policy(self, rules: Rules, players: int) -> Policy:
        return _policy_of(self, rules, players)

    def act(self, view: View) -> Ints:
        snapshot = snapshot_of(view)
        return snapshot.ask(self.policy(snapshot.rules, snapshot.players))


@functools.lru_cache(maxsize=256)
def _policy_of(agent: CompiledAgent, rules: Rules, players: int) -> Policy:
    return agent.compile(rules, players)
