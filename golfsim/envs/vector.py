"""The natively batched Gymnasium environment."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv

from golfsim.agents.seating import parse_agents
from golfsim.agents.spec import AgentLike
from golfsim.engine.state import SLOT
from golfsim.engine.view import Flags
from golfsim.envs.core import Core
from golfsim.envs.episodes import CAPPED, ILLEGAL, TERMINATED, TRUNCATED, Masks
from golfsim.envs.observations import of_game
from golfsim.envs.options import RENDER_MODES, Task, as_seeds
from golfsim.envs.rendering import render
from golfsim.envs.shard import Report
from golfsim.envs.shared import SharedByGolfEnvs
from golfsim.errors import GolfError, whole_number
from golfsim.games.arguments import MAX_GAMES, one_of
from golfsim.rules.model import DEFAULT_PRESET, RulesLike
from golfsim.runs.config import checked_threads

_MOST_RENDERED = 256
_MODES = {mode.value.lower(): mode for mode in AutoresetMode}


class GolfVectorEnv(SharedByGolfEnvs, VectorEnv[Any, Any, Any]):
    """`num_envs` games of `GolfEnv` at once. Game `i` with seed `s` is the single one with seed `s + i`.

    Its other arguments are as there.

    Args:
        autoreset_mode: Any of Gymnasium's three.
        max_episode_steps: Truncates episodes at this many steps.
        threads: For more than 4,096 games. By default, every core.
    """

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": 2, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int = 1,
        rules: RulesLike = DEFAULT_PRESET,
        players: int | None = None,
        opponents: AgentLike | Sequence[AgentLike] = "greedy",
        *,
        seat: int | None = None,
        episode: str = "hole",
        reward: str = "margin",
        observation: str = "flat",
        strict: bool = False,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        threads: int | None = None,
    ) -> None:
        specs = parse_agents(opponents)
        players = 1 + len(specs) if players is None else players
        task = Task.checked(rules, players, episode, reward, strict, seat, max_episode_steps, observation)
        self.num_envs = whole_number("num_envs", num_envs, 1, MAX_GAMES)
        self.render_mode = render_mode and one_of("render mode", render_mode, RENDER_MODES)
        if render_mode and self.num_envs > _MOST_RENDERED:
            raise GolfError(
                f"At most {_MOST_RENDERED} games can be rendered. Lower num_envs, or leave render_mode out."
            )
        mode = str(getattr(autoreset_mode, "value", autoreset_mode)).lower().replace("_", "").replace("-", "")
        self.metadata = self.metadata | {"autoreset_mode": _MODES[one_of("autoreset mode", mode, list(_MODES))]}
        self._core = Core(task, self.num_envs, specs, checked_threads(threads))
        self.single_observation_space = task.observation_space
        self.single_action_space = spaces.Discrete(SLOT + task.rules.slots)
        self.observation_space = _repeated(self.single_observation_space, self.num_envs)
        self.action_space = spaces.MultiDiscrete(np.full(self.num_envs, SLOT + task.rules.slots))

    @property
    def autoreset_mode(self) -> AutoresetMode:
        return AutoresetMode(self.metadata["autoreset_mode"])

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        start = self._core.task.start(options, self.num_envs, ("deal", "seat", "reset_mask"))
        if isinstance(seed, Sequence | np.ndarray):
            self._seed_each(seed, start.chosen)
        else:
            self._seed(seed, start.chosen)
        report = self._core.reset(start)
        return report.observations(self._core.task.observation), self._finish(report, start.chosen)

    def _seed_each(self, seeds: Any, chosen: Flags) -> None:
        if len(seeds) != self.num_envs:
            raise GolfError(f"{len(seeds)} seeds cannot start {self.num_envs} games. Give one for each, or one int.")
        given = np.array([seed is not None for seed in seeds])
        numbers = as_seeds([seed or 0 for seed in seeds])
        self._seed(None, chosen)
        self._core.seed(numbers, given & chosen)
        if given.any():
            self._np_random_seed = tuple(seeds) if (given & chosen).all() else -1

    def step(self, actions: Any) -> tuple[Any, Any, Flags, Flags, dict[str, Any]]:
        actions = np.asarray(actions)
        if actions.dtype.kind not in "iu" or actions.shape != (self.num_envs,):
            raise GolfError(
                f"Actions are integers of shape ({self.num_envs},), not {actions.dtype} of shape {actions.shape}."
            )
        if self.metadata["autoreset_mode"] is AutoresetMode.DISABLED and (done := self._core.done).any():
            raise ResetNeeded(
                f'Game {done.argmax()} is over. Call reset(options={{"reset_mask": ended}}) before stepping.'
            )
        report = self._core.blank_report()
        self._core.step(np.require(actions, np.int64, ["C", "W"]), report)
        terminated = report.flags[TERMINATED]
        truncated = report.flags[TRUNCATED]
        final = {}
        form = self._core.task.observation
        if self.metadata["autoreset_mode"] is AutoresetMode.SAME_STEP and (ended := terminated | truncated).any():
            last = np.empty(self.num_envs, object)
            last[ended] = np.fromiter(_one_by_one(of_game(report.observations(form), ended)), object)
            last_info = _with_marks({key: value.copy() for key, value in _facts(report).items()}, ended)
            final = _with_marks({"final_obs": last, "final_info": last_info}, ended)
            self._core.restart(report, ended)
            report.flags[CAPPED], report.facts[ended, 1:] = False, 0
        return (
            report.observations(form),
            report.rewards,
            terminated,
            truncated,
            self._finish(report, np.ones(self.num_envs, bool)) | final,
        )

    def _finish(self, report: Report, present: Flags) -> dict[str, Any]:
        if self.render_mode == "human":
            self.render()
        return _with_marks(_facts(report), present)

    def action_masks(self) -> Masks:
        """(num_envs, actions): 1 for each legal action."""
        return self._core.masks

    def render(self) -> Any:
        if self.render_mode is None:
            return None
        self._core.check_started()
        return tuple(render(self.render_mode, self._core.shards[0].batch, game, 0) for game in range(self.num_envs))


def _one_by_one(observations: Any) -> Any:
    if isinstance(observations, dict):
        return (of_game(observations, game) for game in range(len(observations["obs"])))
    return iter(observations)


def _facts(report: Report) -> dict[str, Any]:
    flags = {"capped": report.flags[CAPPED], "illegal_action": report.flags[ILLEGAL]}
    return {"action_mask": report.masks, **flags, "seat": report.facts[:, 0], "strokes": report.facts[:, 1:]}


def _with_marks(info: dict[str, Any], present: Flags) -> dict[str, Any]:
    """Gymnasium pairs each key with one that says which games have it."""
    return info | {f"_{key}": present.copy() for key in info}


def _repeated(single: Any, count: int) -> Any:
    if isinstance(single, spaces.Dict):
        return spaces.Dict({key: _RepeatedBox(part, count) for key, part in single.items()})  # type: ignore[arg-type]
    return _RepeatedBox(single, count)


class _RepeatedBox(spaces.Box):
    """A batch of one box, whose bounds are views. Copies would take gigabytes for a million games."""

    def __init__(self, single: spaces.Box, count: int) -> None:
        super().__init__(single.low, single.high, dtype=single.dtype)
        self._single = single
        self._shape = (count, *single.shape)
        for name in ("low", "high", "bounded_below", "bounded_above"):
            setattr(self, name, np.broadcast_to(getattr(single, name), self._shape))

    def __reduce__(self) -> tuple[Any, ...]:
        return _RepeatedBox, (self._single, self.shape[0])

    def __repr__(self) -> str:
        return f"Box({self._single.low.min()}, {self._single.high.max()}, {self.shape}, {self.dtype})"
