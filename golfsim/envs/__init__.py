"""Environments for reinforcement learning. Importing this registers `Golf-v0` with Gymnasium."""

import importlib
from types import ModuleType
from typing import Any

import gymnasium

from golfsim.envs.observations import encode, observation_layout
from golfsim.envs.single import GolfEnv
from golfsim.envs.vector import GolfVectorEnv
from golfsim.rules.model import DEFAULT_PRESET, RulesLike

__all__ = ["GolfEnv", "GolfVectorEnv", "aec_env", "encode", "observation_layout", "openspiel_game", "sb3_vec_env"]

gymnasium.register("Golf-v0", entry_point="golfsim.envs:GolfEnv", vector_entry_point="golfsim.envs:GolfVectorEnv")


def aec_env(**options: Any) -> Any:
    """A PettingZoo AEC environment, with a learner in every seat. It needs the `pettingzoo` extra.

    The `options` are `GolfEnv`'s `rules`, `players`, `episode`, `reward`, `strict` and `render_mode`; and
    `mask_in_info`, which may be False to keep the action mask out of `infos`.
    """
    return _extra("aec", "pettingzoo", "pettingzoo").make(**options)


def sb3_vec_env(num_envs: int = 1, **options: Any) -> Any:
    """A `GolfVectorEnv` of `num_envs` games and these `options`, for Stable-Baselines3. It needs the `sb3` extra."""
    return _extra("sb3", "sb3", "stable-baselines3 sb3-contrib").GolfVecEnv(num_envs, **options)


def openspiel_game(rules: RulesLike = DEFAULT_PRESET, players: int = 2) -> Any:
    """One hole under these `rules`, for this many `players`, as a `pyspiel.Game`. It needs the `openspiel` extra."""
    return _extra("openspiel", "openspiel", "open_spiel").make(rules, players)


def _extra(module: str, extra: str, packages: str) -> ModuleType:
    try:
        return importlib.import_module(f"golfsim.envs.{module}")
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"This needs golfsim's {extra} extra, as {error.name} is not installed. "
            f'Run: pip install {packages} (or, in a clone of golfsim: pip install ".[{extra}]")',
            name=error.name,
        ) from error
