"""Users' functions that run inside the engine's loop.

`game` is what one sees, `jitting` compiles it, and `agent` seats it. This module loads no Numba.
"""

import inspect
from collections.abc import Callable
from typing import TypeVar

from golfsim.errors import GolfError, quoted

F = TypeVar("F", bound=Callable[..., int])

_MARK = "_golfsim_compiled"


def compiled(function: F) -> F:
    """Makes an agent of a plain `function`, which sees one game and returns an action. Numba compiles it.

    The game has the fields of a `View`, without the axis of games. Keyword arguments become the agent's parameters.
    """
    first = next(iter(inspect.signature(function).parameters), None) if inspect.isfunction(function) else None
    if first in (None, "self"):
        raise GolfError(f"@golfsim.compiled goes on a plain function of one game, and not on {quoted(function)}.")
    setattr(function, _MARK, True)
    return function


def is_compiled(target: object) -> bool:
    return inspect.isfunction(target) and _MARK in vars(target)
