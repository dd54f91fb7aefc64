"""The vector environment as Stable-Baselines3 wants it."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.vec_env import VecEnv

from golfsim.envs.vector import GolfVectorEnv
from golfsim.errors import GolfError
from golfsim.games.arguments import one_of

_BY_GAME = ("action_masks", "render")  # the methods that answer for each game


class GolfVecEnv(VecEnv):  # type: ignore[misc]
    """The games share one set of attributes, so anything that would change only some of them is refused."""

    def __init__(self, num_envs: int, **options: Any) -> None:
        if "autoreset_mode" in options:
            raise GolfError("Stable-Baselines3 always resets in the same step. Leave autoreset_mode out.")
        self._env = GolfVectorEnv(num_envs, **options, autoreset_mode=AutoresetMode.SAME_STEP)
        self._seat = options.get("seat")
        self._made = time.monotonic()
        self._returns = np.zeros(num_envs)
        self._lengths = np.zeros(num_envs, int)
        super().__init__(num_envs, self._env.single_observation_space, self._env.single_action_space)

    def set_options(self, options: Any = None) -> None:
        if isinstance(options, list) and len(options) != self.num_envs:
            raise GolfError(f"{len(options)} sets of options cannot start {self.num_envs} games.")
        super().set_options(options)

    def reset(self) -> Any:
        given = [options or {} for options in self._options]
        keys = {one_of("reset option", key, ("deal", "seat")) for options in given for key in options}
        chosen = {key: [options.get(key, self._seat if key == "seat" else None) for options in given] for key in keys}
        observations, info = self._env.reset(seed=self._seeds, options=chosen)
        self.reset_infos = _for_each_game(info)
        self._returns[:] = self._lengths[:] = 0
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Any, Any, Any, list[dict[str, Any]]]:
        observations, rewards, terminated, truncated, info = self._env.step(self._actions)
        ended = terminated | truncated
        infos = _for_each_game(info | {"TimeLimit.truncated": np.zeros(self.num_envs, bool)})
        self._returns += rewards
        self._lengths += 1
        for game in np.flatnonzero(ended):
            self.reset_infos[game] = infos[game]
            infos[game] = {key: values[game] for key, values in info["final_info"].items() if key[0] != "_"}
            infos[game] |= {
                "terminal_observation": info["final_obs"][game],
                "TimeLimit.truncated": not terminated[game],
                # As `Monitor` gives it, which is where the library's logs look.
                "episode": {"r": self._returns[game], "l": self._lengths[game], "t": time.monotonic() - self._made},
            }
        self._returns[ended] = self._lengths[ended] = 0
        return observations, rewards.astype(np.float32), ended, infos

    def env_method(self, method_name: str, *arguments: Any, indices: Any = None, **keywords: Any) -> list[Any]:
        if method_name in ("reset", "step"):
            raise GolfError(f"The games {method_name} together. Call {method_name}() on the whole environment.")
        if method_name not in _BY_GAME:
            self._check_all(indices, f"calling {method_name}")
        result = getattr(self._env, method_name)(*arguments, **keywords)
        by_game = method_name in _BY_GAME and result is not None
        return [result[game] if by_game else result for game in self._get_indices(indices)]

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        name = f"single_{attr_name}" if attr_name.endswith("_space") else attr_name
        return [getattr(self._env, name)] * len(self._get_indices(indices))

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        self._check_all(indices, f"setting {attr_name}")
        setattr(self._env, attr_name, value)

    def _check_all(self, indices: Any, doing: str) -> None:
        if set(self._get_indices(indices)) != set(range(self.num_envs)):
            raise GolfError(f"The games share their settings, so {doing} cannot be for only some. Leave indices out.")

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False] * len(self._get_indices(indices))

    def get_images(self) -> Sequence[Any]:
        return self.env_method("render")

    def close(self) -> None:
        self._env.close()


def _for_each_game(info: dict[str, Any]) -> list[dict[str, Any]]:
    keys = [key for key in info if not key.startswith(("_", "final_"))]
    return [dict(zip(keys, values, strict=True)) for values in zip(*(info[key] for key in keys), strict=True)]
