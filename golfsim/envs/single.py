"""The Gymnasium environment."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from golfsim.agents.seating import parse_agents
from golfsim.agents.spec import AgentLike
from golfsim.engine.state import SLOT
from golfsim.envs.core import Core, Report
from golfsim.envs.episodes import Masks
from golfsim.envs.observation import Observations, observation_space
from golfsim.envs.options import RENDER_MODES, Task, as_action, as_seeds, one_of
from golfsim.envs.rendering import render
from golfsim.rules.model import DEFAULT_PRESET, RulesLike


class GolfEnv(gymnasium.Env[Observations, int]):
    """One learner against any agents, who move inside `step`. docs/environments.md has the details."""

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": 2}  # noqa: RUF012

    def __init__(
        self,
        rules: RulesLike = DEFAULT_PRESET,
        players: int | None = None,
        opponents: AgentLike | Sequence[AgentLike] = "greedy",
        *,
        seat: int | None = None,
        episode: str = "hole",
        reward: str = "margin",
        strict: bool = False,
        render_mode: str | None = None,
    ) -> None:
        specs = parse_agents(opponents)
        task = Task.checked(rules, 1 + len(specs) if players is None else players, episode, reward, strict, seat)
        self.rules, self.players = task.rules, task.players
        self.render_mode = render_mode and one_of("render mode", render_mode, RENDER_MODES)
        self.observation_space = observation_space(task.rules, task.players)
        self.action_space = spaces.Discrete(SLOT + task.rules.slots)  # type: ignore[assignment]
        self._core, self._action, self._ended = Core(task, 1, specs), np.zeros(1, np.int64), False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        super().reset(seed=seed)
        report = self._core.reset(None if seed is None else as_seeds([seed]), options)
        self._ended = False
        return report.observations[0], self._info(report, False, False)

    def step(self, action: int) -> tuple[Observations, float, bool, bool, dict[str, Any]]:
        if self._ended:
            raise gymnasium.error.ResetNeeded("The episode is over. Call reset() to start another.")
        self._action[0] = as_action(action)
        report = self._core.step(self._action)
        self._ended, _, capped, illegal = report.flags.ravel().tolist()
        return report.observations[0], report.rewards.item(), self._ended, False, self._info(report, capped, illegal)

    def _info(self, report: Report, capped: bool, illegal: bool) -> dict[str, Any]:
        if self.render_mode == "human":
            self.render()
        return {
            "action_mask": report.masks[0],
            "capped": capped,
            "illegal_action": illegal,
            "seat": report.facts.item(0),
            "strokes": report.facts[0, 1:],
        }

    def action_masks(self) -> Masks:
        """1 for each legal action."""
        return np.array(self._core.masks[0])

    def set_opponents(self, opponents: AgentLike | Sequence[AgentLike]) -> None:
        """Replaces the opponents, from their next move on."""
        self._core.set_opponents(opponents)

    def render(self) -> Any:
        self.action_masks()  # refuses before a reset
        return render(self.render_mode, self._core.shards[0].batch, 0, 0)
