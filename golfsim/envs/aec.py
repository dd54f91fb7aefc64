"""The PettingZoo environment, with a learner in every seat."""

import secrets
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv
from pettingzoo.utils import OrderEnforcingWrapper

from golfsim.engine.state import NONE, PASS, SCORED, SLOT
from golfsim.envs import episodes
from golfsim.envs.core import object_illegal
from golfsim.envs.lanes import Lanes
from golfsim.envs.observation import observation_space
from golfsim.envs.options import RENDER_MODES, Task, as_action, as_seeds, one_of
from golfsim.envs.rendering import render
from golfsim.rules.model import DEFAULT_PRESET, RulesLike


def make(**options: Any) -> Any:
    return OrderEnforcingWrapper(GolfAECEnv(**options))


class GolfAECEnv(AECEnv):  # type: ignore[misc]
    metadata = {"name": "golf_v0", "render_modes": list(RENDER_MODES), "render_fps": 2, "is_parallelizable": False}  # noqa: RUF012

    def __init__(
        self,
        rules: RulesLike = DEFAULT_PRESET,
        players: int = 2,
        episode: str = "hole",
        reward: str = "margin",
        strict: bool = False,
        render_mode: str | None = None,
    ) -> None:
        task = Task.checked(rules, players, episode, reward, strict, seat=0)
        self.rules, self._actions = task.rules, SLOT + task.rules.slots
        self.render_mode = render_mode and one_of("render mode", render_mode, RENDER_MODES)
        self.possible_agents = [f"player_{seat}" for seat in range(task.players)]
        self.action_spaces = {agent: spaces.Discrete(self._actions) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=observation_space(task.rules, task.players),
                action_mask=spaces.Box(0, 1, (self._actions,), np.int8),
            )
            for agent in self.possible_agents
        }
        self._lanes, self._warned = Lanes(task, 1), False
        episodes.seed_episodes(self._lanes.address, as_seeds([secrets.randbits(62)]))

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        # PettingZoo's own tests pass options that mean nothing, so only the deal is read.
        _, deals = self._lanes.task.reset_options({"deal": (options or {}).get("deal")}, 1)
        if seed is not None:
            episodes.seed_episodes(self._lanes.address, as_seeds([seed]))
        self._lanes.reset(0, deals)
        self.agents = list(self.possible_agents)
        self.rewards, self._cumulative_rewards, self._paid = (dict.fromkeys(self.agents, 0.0) for _ in range(3))
        self.terminations, self.truncations = (dict.fromkeys(self.agents, False) for _ in range(2))
        self._skip_agent_selection = None
        self._pass_the_turn(illegal=None)

    def observe(self, agent: str) -> dict[str, Any]:
        observation = np.empty(self.observation_spaces[agent]["observation"].shape or (), np.float32)
        legal = episodes.observe_seat(self._lanes.address, self.possible_agents.index(agent), observation)
        return {"observation": observation, "action_mask": ((legal >> np.arange(self._actions)) & 1).astype(np.int8)}

    def action_masks(self) -> Any:
        """1 for each legal action of the agent that is to move."""
        return self.observe(self.agent_selection)["action_mask"]

    def step(self, action: Any) -> None:
        mover = self.agent_selection
        if self.terminations[mover]:
            self._was_dead_step(action)
            return
        action, mask, task = as_action(action), self.action_masks(), self._lanes.task
        if illegal := not (0 <= action < self._actions and mask[action]):
            if task.strict or not self._warned:
                object_illegal(action, mask, task.strict)
            action, self._warned = PASS if mask[PASS] else int(mask.argmax()), True
        self._lanes.batch.state["action"][0, 0] = action
        self._lanes.play()
        self._cumulative_rewards[mover] = 0.0
        for seat, agent in enumerate(self.agents):
            earned = episodes.earned_by(self._lanes.address, seat)
            self.rewards[agent], self._paid[agent] = earned - self._paid[agent], earned
        self._accumulate_rewards()
        self._pass_the_turn(illegal=mover if illegal else None)

    def _pass_the_turn(self, illegal: str | None) -> None:
        state = self._lanes.batch.state[0]
        over = bool(state["phase"][0] == SCORED)
        self.agent_selection: str = self.agents[state["mover"][0]]
        self.terminations = dict.fromkeys(self.agents, over)
        capped = over and (bool(state["closer"][0] == NONE) or self._lanes.had_capped_hole(0))
        self.infos = {
            agent: {
                "action_mask": self.observe(agent)["action_mask"],
                "capped": capped,
                "illegal_action": agent == illegal,
            }
            for agent in self.agents
        }
        if self.render_mode == "human":
            self.render()

    def render(self) -> Any:
        return render(self.render_mode, self._lanes.batch, 0, self.possible_agents.index(self.agent_selection))

    def close(self) -> None:
        pass
