"""Lists of agents, and who sits where. Nothing here loads Numba, so mistakes are told at once."""

import itertools
from collections.abc import Iterable

from golfsim.agents.spec import AgentLike, Spec, parse_agent
from golfsim.errors import GolfError, whole_number
from golfsim.rules.limits import MAX_PLAYERS, MIN_PLAYERS

MAX_AGENTS = 40


def parse_agents(agents: AgentLike | Iterable[AgentLike]) -> list[Spec]:
    several = isinstance(agents, Iterable) and not isinstance(agents, str) and not hasattr(agents, "act")
    return [parse_agent(agent) for agent in (itertools.islice(agents, MAX_AGENTS + 1) if several else [agents])]


def seating(agents: AgentLike | Iterable[AgentLike], players: int | None) -> list[Spec]:
    """An agent for each seat. One agent fills them all."""
    specs = parse_agents(agents)
    if not specs:
        raise GolfError("The list of agents is empty.", "Name one for each seat, or one for all.")
    if players is None:
        players = max(len(specs), MIN_PLAYERS)
    return filling(specs, whole_number("players", players, MIN_PLAYERS, MAX_PLAYERS))


def filling(specs: list[Spec], seats: int, called: str = "agents") -> list[Spec]:
    if len(specs) not in (1, seats):
        raise GolfError(f"{len(specs)} {called} cannot fill {seats} seats. Name one for each seat, or one for all.")
    return specs * (seats // len(specs))
