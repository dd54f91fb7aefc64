"""The Gymnasium environment."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from golfsim.agents.seating import parse_agents
from golfsim.agents.spec import AgentLike
from golfsim.engine.state import SLOT
from golfsim.envs.core import Core
from golfsim.envs.episodes import Masks
from golfsim.envs.observations import DICT_FORMS
from golfsim.envs.options import RENDER_MODES, Task, as_action
from golfsim.envs.rendering import render
from golfsim.envs.shard import Report
from golfsim.envs.shared import SharedByGolfEnvs
from golfsim.games.arguments import one_of
from golfsim.rules.model import DEFAULT_PRESET, RulesLike


class GolfEnv(SharedByGolfEnvs, gymnasium.Env[Any, int]):
    """One learner against any agents, who move inside `step`. docs/environments.md has the details.

    Args:
        rules: A preset's name, a rule file, or `Rules`.
        players: By default, one more than the opponents.
        opponents: An agent for each other seat, in turn order after the learner, or one for all.
        seat: The learner's. By default, a random one in each episode.
        episode: `"hole"`, or `"game"` for a whole game.
        reward: `"margin"`, `"strokes"` or `"win"`.
        observation: `"flat"`; `"dict"`, with the mask; `"history"`, with every move too; or `"compact"`, in bytes.
        strict: Whether an illegal action raises, and is not replaced.
        render_mode: `"ansi"`, `"human"` or `"rgb_array"`.
    """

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
        observation: str = "flat",
        strict: bool = False,
        render_mode: str | None = None,
    ) -> None:
        specs = parse_agents(opponents)
        players = 1 + len(specs) if players is None else players
        task = Task.checked(rules, players, episode, reward, strict, seat, observation=observation)
        self.render_mode = render_mode and one_of("render mode", render_mode, RENDER_MODES)
        self.observation_space = task.observation_space
        self.action_space = spaces.Discrete(SLOT + task.rules.slots)  # type: ignore[assignment]
        self._core = Core(task, 1, specs)
        self._usual_start = task.start(None, 1, ())
        self._action = np.zeros(1, np.int64)
        self._report = self._core.blank_report()  # for every step, as copying its parts is faster than making it
        self._ended = False

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        start = self._core.task.start(options, 1, ("deal", "seat")) if options else self._usual_start
        self._seed(seed, start.chosen)
        report = self._core.reset(start)
        self._ended = False
        return self._observation(report), self._info(report, False, False)

    def step(self, action: int) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self._ended:
            raise gymnasium.error.ResetNeeded("The episode is over. Call reset() to start another.")
        self._action[0] = as_action(action)
        report = self._report
        report.flags.fill(False)
        self._core.step(self._action, report)
        self._ended, _, capped, illegal = report.flags.ravel().tolist()
        return self._observation(report), report.rewards.item(), self._ended, False, self._info(report, capped, illegal)

    def _observation(self, report: Report) -> Any:
        form = self._core.task.observation
        if form in DICT_FORMS:
            return {key: rows[0].copy() for key, rows in report.observations(form).items()}
        return report.rows[0].copy()

    def _info(self, report: Report, capped: bool, illegal: bool) -> dict[str, Any]:
        if self.render_mode == "human":
            self.render()
        return {
            "action_mask": report.masks[0].copy(),
            "capped": capped,
            "illegal_action": illegal,
            "seat": report.facts.item(0),
            "strokes": report.facts[0, 1:].copy(),
        }

    def action_masks(self) -> Masks:
        """1 for each legal action."""
        return np.asarray(self._core.masks[0])

    def render(self) -> Any:
        self._core.check_started()
        return render(self.render_mode, self._core.shards[0].batch, 0, 0)
