"""The vector environment as Stable-Baselines3 wants it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.vec_env import VecEnv

from golfsim.envs.observation import Observations
from golfsim.envs.vector import GolfVectorEnv


class GolfVecEnv(VecEnv):  # type: ignore[misc]
    """All the games share one set of attributes, so setting one or calling a method affects them all."""

    def __init__(self, num_envs: int, **options: Any) -> None:
        self._env = GolfVectorEnv(num_envs, **options, autoreset_mode=AutoresetMode.SAME_STEP)
        super().__init__(num_envs, self._env.single_observation_space, self._env.single_action_space)

    def reset(self) -> Observations:
        chosen = dict(self._options[0])
        if "deal" in chosen:
            chosen["deal"] = [options["deal"] for options in self._options]
        observations, info = self._env.reset(seed=None if None in self._seeds else self._seeds, options=chosen)
        self.reset_infos = _for_each_game(info)
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Observations, Any, Any, list[dict[str, Any]]]:
        observations, rewards, terminated, truncated, info = self._env.step(self._actions)
        ended, infos = terminated | truncated, _for_each_game(info)
        for game in np.flatnonzero(ended):
            self.reset_infos[game] = infos[game]
            infos[game] = {key: values[game] for key, values in info["final_info"].items() if key[0] != "_"}
            infos[game] |= {
                "terminal_observation": info["final_obs"][game],
                "TimeLimit.truncated": bool(truncated[game]),
            }
        return observations, rewards.astype(np.float32), ended, infos

    def env_method(self, method_name: str, *arguments: Any, indices: Any = None, **keywords: Any) -> list[Any]:
        result = getattr(self._env, method_name)(*arguments, **keywords)
        by_game = method_name in ("action_masks", "render") and result is not None
        return [result[game] if by_game else result for game in self._get_indices(indices)]

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self._env, attr_name)] * len(self._get_indices(indices))

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self._env, attr_name, value)

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False] * len(self._get_indices(indices))

    def get_images(self) -> Sequence[Any]:
        return self.env_method("render")

    def close(self) -> None:
        self._env.close()


def _for_each_game(info: dict[str, Any]) -> list[dict[str, Any]]:
    keys = [key for key in info if not key.startswith(("_", "final_"))]
    return [dict(zip(keys, values, strict=True)) for values in zip(*(info[key] for key in keys), strict=True)]
