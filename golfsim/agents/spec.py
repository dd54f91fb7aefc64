"""Agents as they are written: `SOURCE[:Name][:key=value,...]`."""

import ast
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from golfsim.agents.card.file import read_card
from golfsim.agents.catalogue import BUILT_IN, HABITS, Parameter
from golfsim.errors import GolfError, quoted, unknown
from golfsim.files import note_input

AgentLike = Any
"""A built-in name or a file, with parameters; or a function, class or object with `act` or `choose`."""

_FILE = re.compile(r"(?P<source>.+?\.(?:py|safetensors|toml))\s*(?::(?P<rest>.*))?", re.IGNORECASE | re.DOTALL)
_NAME_AND_SETTING = re.compile(r"[\w\s-]+:[\w\s-]+=")  # whose value may be a file
_BETWEEN_SETTINGS = re.compile(r"[,:](?=\s*(?:[\w-]+\s*=|$))")
_AGENT_AND_SETTING = re.compile(r"\bagent\s*=[^,:]*:\s*[\w-]+\s*=", re.IGNORECASE)


@dataclass(frozen=True)
class Spec:
    """An agent that has been checked as far as it can be without running anything."""

    source: Any  # a built-in name, a path, or a user's object
    member: str = ""
    parameters: dict[str, Any] = field(default_factory=dict)

    @property
    def built_in(self) -> bool:
        return isinstance(self.source, str) and self.source in BUILT_IN

    @property
    def is_weights(self) -> bool:
        return isinstance(self.source, str) and self.source.lower().endswith(".safetensors")

    @property
    def is_card(self) -> bool:
        return isinstance(self.source, str) and self.source.lower().endswith(".toml")

    @property
    def is_golfsims(self) -> bool:
        """Whether golfsim's own code plays it, so that loading it runs nothing of a user's."""
        return self.built_in or self.is_weights or self.is_card

    @property
    def name(self) -> str:
        source = self.source
        if not isinstance(source, str):
            source = getattr(source, "name", None) or getattr(source, "__name__", type(source).__name__)
        settings = ",".join(f"{key}={value}" for key, value in self.parameters.items())
        return ":".join(filter(None, [str(source), self.member, settings]))

    def __str__(self) -> str:
        return self.name

    def with_parameters(self, **changes: Any) -> "Spec":
        parameters = self.parameters | changes
        if self.built_in:
            known = HABITS | BUILT_IN[self.source].parameters
            if "agent" in known and _is_users(parameters.get("agent")):
                theirs = parse_agent(parameters.pop("agent"))
                parameters = read_parameters(self.source, parameters, known) | {"agent": theirs}
            else:
                parameters = read_parameters(self.source, parameters, known)
        elif self.is_weights:
            parameters = read_parameters(self.source, parameters, HABITS | BUILT_IN["learned"].parameters)
        elif self.is_card:
            parameters = read_parameters(self.source, parameters, HABITS | BUILT_IN["basic"].parameters)
        return replace(self, parameters=parameters)


def _is_users(agent: object) -> bool:
    """Whether it is a file or an object, and not a built-in name or a stray number."""
    if isinstance(agent, str):
        return bool(_FILE.fullmatch(agent.strip()))
    return isinstance(agent, Spec | os.PathLike) or callable(agent) or hasattr(agent, "act")


def read_parameters(owner: str, given: Mapping[str, Any], known: Mapping[str, Parameter]) -> dict[str, Any]:
    parameters = {}
    for key, value in given.items():
        if (name := key.lower()) not in known:
            raise unknown(f"parameter of {owner}:", key, known)
        if name in parameters:
            raise GolfError(f"The parameter {name} is given twice. Keep one.")
        parameters[name] = known[name].read(name, value)
    return parameters


def parse_agent(agent: AgentLike) -> Spec:
    if isinstance(agent, Spec):
        return agent
    if not isinstance(agent, str | os.PathLike):
        return Spec(agent)
    text = str(os.fspath(agent)).strip()
    file = _FILE.fullmatch(text)
    if file and (os.path.isfile(file["source"]) or not _NAME_AND_SETTING.match(text)):
        source = file["source"]
        rest = file["rest"] or ""
        if not os.path.isfile(source):
            raise GolfError(f"There is no agent file {quoted(source)}. Check the path.")
        note_input(source)
        if source.lower().endswith(".toml"):
            read_card(source)  # so that a slip in it is told at once
    else:
        typed, _, rest = text.partition(":")
        if (source := typed.strip().lower()) not in BUILT_IN:
            raise GolfError(
                f"{unknown('agent', typed, BUILT_IN)} Or give the path of a .py, .safetensors or .toml file."
            )
        if _AGENT_AND_SETTING.search(rest):
            raise GolfError(f"In {quoted(text)}, agent takes no parameters. For those of {source}, write a comma.")
    member, _, settings = rest.partition(":")
    if "=" in member or not source.lower().endswith(".py"):
        member = ""
        settings = rest
    return Spec(source, member.strip()).with_parameters(**_parse_settings(settings))


def _parse_settings(text: str) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for setting in filter(str.strip, _BETWEEN_SETTINGS.split(text)):
        key, equals, value = setting.partition("=")
        key = key.strip().replace("-", "_")
        if not equals or not key.isidentifier():
            raise GolfError(f"Write an agent's parameters as key=value, such as epsilon=0.1, not {quoted(setting)}.")
        if key in settings:
            raise GolfError(f"The parameter {key} is given twice. Keep one.")
        settings[key] = parse_value(value)
    return settings


def parse_value(text: str) -> Any:
    """A number, a truth value or, failing those, the text itself."""
    text = text.strip()
    try:
        return ast.literal_eval(text.capitalize() if text.lower() in ("true", "false") else text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return text
