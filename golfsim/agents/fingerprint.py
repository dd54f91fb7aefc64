"""Telling whether an agent is still the one that a checkpoint was made with."""

import hashlib
import inspect
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import golfsim
from golfsim.agents.catalogue import BUILT_IN, HABITS, SEARCH_VERSION
from golfsim.agents.spec import Spec
from golfsim.loaded_code import CodeDigest
from golfsim.rules.model import Rules

_SETTINGS = {*HABITS, *(name for listing in BUILT_IN.values() for name in listing.parameters)} - {"ply"}  # in its name


class _AgentDigest(CodeDigest):
    """Leaves out golfsim's own code, which may be rewritten without a change of play. Its agents have versions."""

    def __init__(self, source: object) -> None:
        super().__init__()
        self.versions: dict[str, int] = {}
        parts = [] if _is_ours(type(source)) else getattr(source, "__dict__", {}).values()
        for part in (type(source), source, *parts):  # one by one too, in case one of them cannot be read
            self.add(part)

    def persistent_id(self, part: Any) -> Any:
        if _is_ours(type(part)) and hasattr(part, "act"):
            self.versions |= _versions_of(part.name.partition(":")[0], searches="ply=2" in part.name)
            return _chosen_in(part)
        if (inspect.isfunction(part) or inspect.isclass(part)) and _is_ours(part):
            return part.__name__ if part.__name__ in dir(golfsim) else "golfsim"
        if isinstance(part, Rules):
            return part.model_dump_json(exclude_defaults=True)  # which leaves out the keys of later releases
        if hasattr(type(part), "detach") and hasattr(part, "cpu"):  # a tensor's pickle names its address
            return part.detach().cpu().numpy().tobytes()
        return super().persistent_id(part)


def _is_ours(definition: Any) -> bool:
    return str(definition.__module__).partition(".")[0] == "golfsim"


def _chosen_in(agent: Any) -> list[Any]:
    """What the user chose in an agent that `load_agent` gave."""
    held = vars(agent) | getattr(agent, "parameters", {})
    settings = sorted((name, held[name]) for name in _SETTINGS if held.get(name) is not None)
    weights = held.get("weights")
    numbers = [held["card"].numbers.model_dump_json(exclude_defaults=True)] if "card" in held else []
    return [agent.name, settings, weights and weights.digest, held.get("inner"), held.get("_function"), *numbers]


def _versions_of(name: str, searches: bool) -> dict[str, int]:
    """Weights and cards play as they always have, but for the search at ply 2."""
    own = {name: BUILT_IN[name].version} if name in BUILT_IN else {}
    return own | ({"the search of ply=2": SEARCH_VERSION} if searches else {})


def _agents_within(agent: Spec) -> list[Spec]:
    """Those that are its parameters, as `montecarlo` has one for its playouts."""
    given = [part for part in agent.parameters.values() if isinstance(part, Spec)]
    listed = BUILT_IN[agent.source].parameters if agent.built_in else {}
    if "agent" in listed and not given:
        return [Spec(agent.parameters.get("agent", listed["agent"].default))]
    return given


def fingerprint(agent: Spec) -> str:
    """An agent's name, with a digest of its file, or of as much of its object as can be read."""
    if agent.built_in:
        return " ".join([agent.name, *(fingerprint(part) for part in _agents_within(agent) if not part.built_in)])
    if isinstance(agent.source, str):
        return f"{agent.name} {hashlib.sha256(Path(agent.source).read_bytes()).hexdigest()[:16]}"
    return f"{agent.name} {_AgentDigest(agent.source).hexdigest()}"


@dataclass(frozen=True)
class Plays:
    """What an agent's moves depend on, beyond its own file or object."""

    code: str  # a digest of the user's modules and values that it uses, or "" if it has no code of a user's
    versions: dict[str, int]  # of the built-in agents that it is, or uses


def what_plays(agent: Spec) -> Plays:
    """An agent file is run, as only then is it known what it imports and loads."""
    if agent.is_golfsims:
        inner = [what_plays(part) for part in _agents_within(agent)]
        versions = _versions_of(agent.source, searches=agent.parameters.get("ply") == 2)
        versions |= {name: version for part in inner for name, version in part.versions.items()}
        return Plays("".join(part.code for part in inner), versions)

    from golfsim.agents import users  # which loads Numba

    target, local_imports = users.find(agent)
    digest = _AgentDigest(None)
    digest.add(target)
    digest.add(local_imports.modules() if local_imports else [])
    digest.add(list(agent.parameters.values()))
    digest.add_all_that_is_used()
    return Plays(digest.hexdigest(), digest.versions)


def are_alike(first: Spec, second: Spec) -> bool:
    """Whether two specs surely name one agent, as `greedy` and `greedy:take_at=3` do."""
    return _in_full(first) == _in_full(second)


def _in_full(agent: Spec) -> tuple[object, ...]:
    known = HABITS | (BUILT_IN[agent.source].parameters if agent.built_in else {})
    parameters = {name: parameter.default for name, parameter in known.items()} | agent.parameters
    if not isinstance(agent.source, str):
        return id(agent.source), parameters
    return agent.source if agent.built_in else Path(agent.source).resolve(), agent.member, parameters
