"""Telling whether an agent is still the one that a checkpoint was made with. Nothing here loads Numba."""

import hashlib
import inspect
import io
import pickle
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import golfsim
from golfsim.agents.catalogue import BUILT_IN, HABITS
from golfsim.agents.spec import Spec
from golfsim.rules.model import Rules

if TYPE_CHECKING:
    from golfsim.agents.base import Agent

# An agent's name has its ply, which 0.2.0 did not describe.
_SETTINGS = {*HABITS, *(name for listing in BUILT_IN.values() for name in listing.parameters)} - {"ply"}


def _held_by(agent: "Agent") -> list[Any]:
    """What the user chose in an agent that `load_agent` gave. How golfsim plays it is a matter of editions."""
    held = vars(agent) | getattr(agent, "parameters", {})
    settings = sorted((name, held[name]) for name in _SETTINGS if held.get(name) is not None)
    weights = held.get("weights")
    numbers = [held["card"].numbers.model_dump_json(exclude_defaults=True)] if "card" in held else []
    return [agent.name, settings, weights and weights.digest, held.get("inner"), held.get("_function"), *numbers]


def _is_ours(definition: Any) -> bool:
    return str(definition.__module__).partition(".")[0] == "golfsim"


class _Describer(pickle.Pickler):
    """Writes what an object holds and does, and nothing that differs between processes or releases.

    It is never read back.
    """

    def __init__(self, file: io.BytesIO, agents: list["Agent"]) -> None:
        super().__init__(file)
        self._agents = agents  # gains those of golfsim's that are met
        self.fast = True  # with no memo, equal objects give equal bytes

    def persistent_id(self, part: Any) -> Any:
        if _is_ours(type(part)) and hasattr(part, "act"):
            self._agents.append(part)
            return _held_by(part)
        if (inspect.isfunction(part) or inspect.isclass(part)) and _is_ours(part):
            return part.__name__ if part.__name__ in dir(golfsim) else "golfsim"
        if inspect.isfunction(part):
            return part.__code__, part.__defaults__, [cell.cell_contents for cell in part.__closure__ or ()]
        if inspect.iscode(part):
            return part.co_code, part.co_consts, part.co_names
        if inspect.isclass(part):
            return part.__name__, [method.__code__ for method in vars(part).values() if inspect.isfunction(method)]
        if isinstance(part, set | frozenset):
            return sorted(map(repr, part))
        if isinstance(part, Rules):
            return part.model_dump_json(exclude_defaults=True)  # which leaves out the keys of later releases
        if hasattr(type(part), "detach") and hasattr(part, "cpu"):  # a tensor's pickle names its address
            return part.detach().cpu().numpy().tobytes()
        return part.__name__ if inspect.ismodule(part) else None


def _describe(source: object) -> tuple[bytes, list["Agent"]]:
    content = io.BytesIO()
    agents: list[Agent] = []
    parts = [] if _is_ours(type(source)) else getattr(source, "__dict__", {}).values()
    for part in (type(source), source, *parts):
        with suppress(Exception):  # pickling runs users' code, which may raise anything
            _Describer(content, agents).dump(part)
    return content.getvalue(), agents


def fingerprint(agent: Spec) -> str:
    """An agent's name, with a digest of its file, or of as much of its object as can be read."""
    if agent.built_in:
        return " ".join(
            [agent.name, *(fingerprint(part) for part in agent.parameters.values() if isinstance(part, Spec))]
        )
    content = Path(agent.source).read_bytes() if isinstance(agent.source, str) else _describe(agent.source)[0]
    return f"{agent.name} {hashlib.sha256(content).hexdigest()[:16]}"


def are_alike(first: Spec, second: Spec) -> bool:
    """Whether two specs surely name one agent, as `greedy` and `greedy:take_at=3` do."""
    return _in_full(first) == _in_full(second)


def _in_full(agent: Spec) -> tuple[object, ...]:
    known = HABITS | (BUILT_IN[agent.source].parameters if agent.built_in else {})
    parameters = {name: parameter.default for name, parameter in known.items()} | agent.parameters
    if not isinstance(agent.source, str):
        return id(agent.source), parameters
    return agent.source if agent.built_in else Path(agent.source).resolve(), agent.member, parameters


def agents_within(agent: object) -> list["Agent"]:
    """Those of golfsim's agents that an object is, wraps or holds."""
    return _describe(agent)[1]
