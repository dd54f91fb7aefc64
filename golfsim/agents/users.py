"""Users' own agents: finding one in a file or an object, and making it ready to play."""

import functools
import inspect
import types
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np

from golfsim.agents.base import Agent
from golfsim.agents.compiled import is_compiled
from golfsim.agents.local_imports import LocalImports
from golfsim.agents.situation import Situation
from golfsim.agents.spec import Spec
from golfsim.agents.user_errors import blaming
from golfsim.engine.rows import Ints
from golfsim.engine.view import View, checked_actions, snapshot_of
from golfsim.errors import GolfError, quoted, unknown
from golfsim.files import open_text
from golfsim.rules.cards import HIDDEN
from golfsim.rules.moves import parse_move

_METHODS = ("act", "choose")
_AGENT_MODULE = "golfsim_agent"  # the name that an agent file runs under

Scope = Callable[[], AbstractContextManager[None]]
"""What must be entered while a user's code runs."""


class _BatchAgent(Agent):
    default_holes = 200_000
    fixed_batch = 32_768

    def __init__(self, name: str, function: Callable[..., Any], scope: Scope) -> None:
        self.name = name
        self._function = function
        self._scope = scope

    def act(self, view: View) -> Ints:
        snapshot = snapshot_of(view)
        with self._scope(), blaming(self.name, "failed"):
            answer = self._function(view)
        try:
            return checked_actions(snapshot, answer)
        except GolfError as error:
            raise GolfError(f"The agent {self.name} {error}") from None


class _SimpleAgent(_BatchAgent):
    default_holes = 10_000
    fixed_batch = 512

    def act(self, view: View) -> Ints:
        with self._scope(), blaming(self.name, "failed"):
            moves = [self._function(Situation(view, index)) for index in range(view.n)]
        legal = View(snapshot_of(view)).legal
        actions = np.empty(view.n, np.int64)
        for index, move in enumerate(moves):
            try:
                _, actions[index], card = parse_move(move, view.phase, view.rules, legal[index])
                allowed = card == HIDDEN
            except GolfError:
                allowed = False
            if not allowed:
                raise GolfError(f"The agent {self.name} chose the illegal move {quoted(move)}.\n{view.describe(index)}")
        return actions


def find(spec: Spec) -> tuple[Any, LocalImports | None]:
    """The function, class or object that a spec names. A file is run afresh, so seats share no memory."""
    if not isinstance(spec.source, str):
        return spec.source, None
    with open_text(spec.source) as file:
        source = file.read()
    module = types.ModuleType(_AGENT_MODULE)
    module.__file__ = str(Path(spec.source).resolve())
    local_imports = LocalImports(module)
    with local_imports.visible(), blaming(spec.source, "could not be loaded"):
        exec(local_imports.compiled(source, spec.source), vars(module))
    return _agent_in(module, spec), local_imports


def _agent_in(module: types.ModuleType, spec: Spec) -> Any:
    own = {
        name: value
        for name, value in vars(module).items()
        if not name.startswith("_")
        and (_method_of(value) or inspect.isfunction(value))
        and getattr(value, "__module__", None) == module.__name__
    }
    if spec.member:
        if not hasattr(module, spec.member):
            raise unknown(f"name in {spec.source}:", spec.member, own)
        return getattr(module, spec.member)
    candidates = [name for name, value in own.items() if _method_of(value) or name in _METHODS or is_compiled(value)]
    if method := _method_of(module):
        is_imported = inspect.isfunction(getattr(module, method)) and method not in own
        if not (is_imported and candidates):
            return module
        candidates.append(method)
    if len(candidates) == 1:
        return own[candidates[0]]
    advice = f"Pick one, as in {spec.source}:{candidates[0]}" if candidates else "Define act(view) or choose(game)"
    raise GolfError(f"{spec.source} has {' and '.join(candidates) or 'no agent'}. {advice}.")


def _method_of(target: Any) -> str | None:
    return next((method for method in _METHODS if callable(getattr(target, method, None))), None)


def _configurable(target: Any) -> Callable[..., Any]:
    """What takes the agent's parameters: a class, or else the function that moves."""
    method = _method_of(target)
    if not method and (inspect.isclass(target) or not callable(target)):
        raise GolfError(f"{quoted(target)} is no agent: it needs a function act(view) or choose(game).")
    return getattr(target, method) if method and not inspect.isclass(target) else target  # type: ignore[no-any-return]


def parameter_names(target: Any) -> list[str] | None:
    """The parameters that a user's agent takes, or None if it takes any."""
    try:
        parameters = list(inspect.signature(_configurable(target)).parameters.values())
    except ValueError as error:
        if isinstance(error, GolfError):
            raise
        return []
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters):
        return None
    return [parameter.name for parameter in parameters[0 if inspect.isclass(target) else 1 :]]


def _check_switches(target: Any, parameters: dict[str, Any]) -> None:
    """Python takes any word for true, even "no"."""
    for key, value in parameters.items():
        declared = inspect.signature(_configurable(target)).parameters.get(key)
        if declared and isinstance(declared.default, bool) and isinstance(value, str):
            raise GolfError(f"{key} must be true or false, not {quoted(value)}.")


def build(name: str, target: Any, parameters: dict[str, Any], local_imports: LocalImports | None) -> Agent:
    scope: Scope = local_imports.visible if local_imports else nullcontext
    _check_switches(target, parameters)
    if inspect.isclass(target):
        with scope(), blaming(name, "could not be made"):
            target = target(**parameters)
            parameters = {}
    function = _configurable(target)
    if is_compiled(function):
        from golfsim.agents.compiled.agent import CompiledFunction  # its kernels are loaded only for those who use it

        return CompiledFunction(name, functools.partial(function, **parameters))
    simple = (_method_of(target) or getattr(target, "__name__", "")) == "choose"
    agent = (_SimpleAgent if simple else _BatchAgent)(name, functools.partial(function, **parameters), scope)
    asked = getattr(target, "history", None), getattr(function, "__globals__", {}).get("history")
    agent.history = any(answer is True for answer in asked)  # an agent's own memory may well have this name
    return agent
