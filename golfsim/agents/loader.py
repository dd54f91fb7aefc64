"""From a name, a file or an object to an agent that is ready to play."""

import copy
import functools
import pkgutil
from typing import Any

from golfsim.agents import users
from golfsim.agents.base import Agent
from golfsim.agents.card.file import read_card
from golfsim.agents.catalogue import BUILT_IN, HABITS
from golfsim.agents.habits import WithHabits
from golfsim.agents.spec import AgentLike, Spec, parse_agent, read_parameters
from golfsim.errors import unknown


def load_agent(agent: AgentLike, /, **parameters: Any) -> Agent:
    """An agent whose `act(view)` can be called, from anything that `simulate` accepts as one.

    Args:
        agent: A built-in agent's name, a file (an agent, weights or a card), or a function or class of a `View`.
        parameters: The agent's own. `load_agent("greedy", knock_at=6)` is `load_agent("greedy:knock_at=6")`.
    """
    spec = parse_agent(agent).with_parameters(**parameters)
    from_file = _from_weights if spec.is_weights else _from_card if spec.is_card else _from_user
    loaded, others = (_built_in if spec.built_in else from_file)(spec)
    habits = read_parameters(spec.name, others, HABITS)
    forget = habits.pop("forget", loaded.forget)
    if habits:
        loaded = WithHabits(loaded, **habits)
    loaded.name = spec.name
    loaded.forget = forget
    loaded.cache_name = f"{spec.name}, version {BUILT_IN[spec.source].version}" if spec.built_in else ""
    return loaded


def _built_in(spec: Spec) -> tuple[Agent, dict[str, Any]]:
    listed = BUILT_IN[spec.source].parameters
    own = {name: spec.parameters.get(name, parameter.default) for name, parameter in listed.items()}
    if "agent" in own:
        own["agent"] = (load_agent if isinstance(own["agent"], Spec) else shared_agent)(own["agent"])
    agent: Agent = _maker_of(spec.source)(**own)
    agent.name = spec.source
    return agent, {name: value for name, value in spec.parameters.items() if name not in listed}


def _maker_of(name: str) -> Any:
    """Each built-in agent is imported only for those who use it."""
    return pkgutil.resolve_name(f"golfsim.agents.{BUILT_IN[name].maker}")


@functools.cache
def shared_agent(name: object) -> Agent:
    """One copy of a built-in agent, so that what is learnt by watching it is learnt once."""
    return load_agent(name)


def _from_weights(spec: Spec) -> tuple[Agent, dict[str, Any]]:
    from golfsim.agents.learned.weights import load_weights

    habits = dict(spec.parameters)
    agent = _maker_of("learned")(habits.pop("ply", 1), habits.pop("aim", "margin"), load_weights(spec.source))
    agent.name = spec.source
    return agent, habits


def _from_card(spec: Spec) -> tuple[Agent, dict[str, Any]]:
    from golfsim.agents.card.agent import CardPlayer

    habits = dict(spec.parameters)
    card = read_card(spec.source)
    agent = CardPlayer(card.shortened() if habits.pop("short", False) else card)
    agent.name = spec.source
    return agent, habits


def _from_user(spec: Spec) -> tuple[Agent, dict[str, Any]]:
    if isinstance(spec.source, Agent):
        return copy.copy(spec.source), spec.parameters
    target, local_imports = users.find(spec)
    names = users.parameter_names(target)
    habits = {key: value for key, value in spec.parameters.items() if key in HABITS and key not in (names or ())}
    own = {key: value for key, value in spec.parameters.items() if key not in habits}
    for key in own:
        if names is not None and key not in names:
            raise unknown(f"parameter of {Spec(spec.source, spec.member).name}:", key, dict.fromkeys([*names, *HABITS]))
    return users.build(spec.name, target, own, local_imports), habits
