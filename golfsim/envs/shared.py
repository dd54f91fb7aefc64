"""What the single and the vector environments do alike."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from gymnasium.utils import seeding

from golfsim.agents.spec import AgentLike
from golfsim.engine.view import Flags
from golfsim.envs.core import Core
from golfsim.envs.options import as_seeds
from golfsim.rules.model import Rules


class SharedByGolfEnvs:
    _core: Core
    _spec: Any = None
    _np_random: np.random.Generator | None = None
    _np_random_seed: Any = None
    _is_seeded = False  # whether the games' streams follow from the present generator

    @property
    def rules(self) -> Rules:
        return self._core.task.rules

    @property
    def players(self) -> int:
        return self._core.task.players

    def set_opponents(self, opponents: AgentLike | Sequence[AgentLike]) -> None:
        """Replaces the `opponents` in every game, from their next move on."""
        self._core.set_opponents(opponents)

    @property
    def spec(self) -> Any:
        return self._spec

    @spec.setter
    def spec(self, spec: Any) -> None:
        """Rules and paths become plain data, so that the spec can be stored as JSON."""
        self._spec = spec and replace(spec, kwargs={key: _plain(value) for key, value in spec.kwargs.items()})

    @property
    def np_random(self) -> np.random.Generator:
        """The deals follow from it. Set it, and the next reset starts from a number that it draws."""
        if self._np_random is None:
            self._np_random, self._np_random_seed = seeding.np_random()
        return self._np_random

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        self._np_random = generator
        self._np_random_seed = -1
        self._is_seeded = False

    def _seed(self, seed: int | None, chosen: Flags) -> None:
        """Game `i` gets `seed + i`. With no seed, the games carry on, unless the generator is new."""
        if seed is None and self._is_seeded:
            return
        if seed is None:
            generator = self.np_random
            first = as_seeds([int(generator.integers(2**63)) if self._np_random_seed == -1 else self._np_random_seed])
        else:
            first = as_seeds([seed])
            self._np_random, self._np_random_seed = seeding.np_random(int(seed))
        self._core.seed(first + np.arange(len(chosen)), chosen)
        self._is_seeded = True


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return (
        value.model_dump()
        if isinstance(value, Rules)
        else os.fspath(value)
        if isinstance(value, os.PathLike)
        else value
    )
