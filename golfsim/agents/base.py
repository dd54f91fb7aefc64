"""What every agent offers, whether it is compiled or written in Python."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from golfsim.engine.exchange import Ints
from golfsim.engine.policy import Policy
from golfsim.engine.view import View, snapshot_of
from golfsim.rules.model import Rules
from golfsim.rules.moves import Phase


class Agent(ABC):
    """An agent that is ready to play. Get one from `load_agent`."""

    name = ""
    forget = 0.0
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

    def __repr__(self) -> str:
        return f"<agent {self.name}>"


def leaving(agent: Agent, rules: Rules, players: int, phases: Iterable[Phase]) -> Policy | None:
    """The agent's policy, which stops for Python in these phases only."""
    policy = agent.policy(rules, players)
    return policy and replace(policy, leaves=frozenset(phases))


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
