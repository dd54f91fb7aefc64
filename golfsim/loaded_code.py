"""Digests of code as it is loaded now, with every value that it uses.

They tell whether machine code, or half of a run, was made by the same code as is about to play. Source files cannot:
a file may be edited after it was imported, and a constant may be changed with no edit at all.
"""

import hashlib
import inspect
import io
import pickle
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

PLAIN_TYPES = frozenset({str, int, bool, float, bytes, tuple, list, dict, type(None)})
_INSTALLED = {"site-packages", "dist-packages"}


def is_library(module: str) -> bool:
    """Whether a module came with Python or was installed, so that its user does not edit it."""
    package = module.partition(".")[0]
    if package == "__main__":
        return False
    file = Path(getattr(sys.modules.get(package), "__file__", None) or "")
    return package in sys.stdlib_module_names or not _INSTALLED.isdisjoint(file.parts)


def names_in(code: CodeType) -> list[str]:
    """The globals and attributes that some code names, with those of the functions that it defines."""
    inner = [name for constant in code.co_consts if inspect.iscode(constant) for name in names_in(constant)]
    return [*code.co_names, *inner]


class CodeDigest(pickle.Pickler):
    """Hashes objects by pickling them, with each function written as its bytecode and not as its name.

    `add` takes in what an object holds. `add_all_that_is_used` goes on to the globals that its functions read, to
    what those read, and so on, and stops at libraries. Nothing that differs between processes is written.
    """

    def __init__(self) -> None:
        self._written = io.BytesIO()
        super().__init__(self._written, protocol=4)
        self.fast = True  # with no memo, equal objects give equal bytes
        self.is_complete = True  # until something is met that cannot be pickled
        self._met: set[Any] = set()
        self._to_follow: list[Any] = []

    def hexdigest(self) -> str:
        return hashlib.sha256(self._written.getvalue()).hexdigest()[:16]

    def add(self, value: object) -> None:
        try:
            self.dump(value)
        except Exception:  # pickling runs users' code, which may raise anything
            self.is_complete = False

    def add_all_that_is_used(self) -> None:
        while self._to_follow:
            for name, value in _used_by(self._to_follow.pop(), self):
                self.add((name, value))

    def follows(self, module: str) -> bool:
        """Whether the globals of this module's code are taken in."""
        return module.partition(".")[0] != "golfsim" and not is_library(module)

    def persistent_id(self, part: Any) -> Any:
        """What is written in place of `part`, or None to pickle it in the usual way."""
        if type(part) in PLAIN_TYPES:
            return None
        if isinstance(part, FunctionType):
            self._meet(part, part.__module__)
            return part.__code__, part.__defaults__, [cell.cell_contents for cell in part.__closure__ or ()]
        if isinstance(part, CodeType):
            return part.co_code, part.co_consts, part.co_names
        if isinstance(part, type):
            self._meet(part, part.__module__)
            return part.__name__, [method.__code__ for method in vars(part).values() if inspect.isfunction(method)]
        if isinstance(part, ModuleType):
            self._meet(part, part.__name__)
            return part.__name__
        if isinstance(part, set | frozenset):
            return sorted(map(repr, part))
        if isinstance(part, property):
            return part.fget
        if isinstance(part, staticmethod | classmethod):
            return part.__func__
        if callable(part) and "__wrapped__" in getattr(part, "__dict__", ()):  # as by numba.njit or functools.cache
            return part.__wrapped__, getattr(part, "targetoptions", None)
        return None

    def _meet(self, definition: Any, module: object) -> None:
        if definition not in self._met:
            self._met.add(definition)
            if self.follows(str(module)):
                self._to_follow.append(definition)


def _used_by(definition: Any, digest: CodeDigest) -> Iterator[tuple[str, Any]]:
    """The values that a function reads, or that a class or a module holds, each with its name."""
    if isinstance(definition, FunctionType):
        yield "arguments", (definition.__code__.co_varnames, definition.__kwdefaults__)
        names = list(dict.fromkeys(names_in(definition.__code__)))
        yield from _named_in(definition.__globals__, names, digest)
        return
    yield "bases", getattr(definition, "__bases__", ())
    for name, value in vars(definition).items():
        if not name.startswith("__") or inspect.isfunction(value):
            yield name, _without_random_state(value)


def _named_in(namespace: dict[str, Any], names: list[str], digest: CodeDigest) -> Iterator[tuple[str, Any]]:
    """Of a module that is named, as in `settings.LOW`, only the attributes that are named too."""
    for name in names:
        if name not in namespace:
            continue
        value = namespace[name]
        if isinstance(value, ModuleType) and digest.follows(value.__name__):
            yield from _named_in(vars(value), [other for other in names if other != name], digest)
        else:
            yield name, _without_random_state(value)


def _without_random_state(value: object) -> object:
    """A generator of random numbers is in another state at every start, and the code is still the same."""
    is_generator = isinstance(value, np.random.Generator | np.random.RandomState | random.Random)
    return type(value).__name__ if is_generator else value
