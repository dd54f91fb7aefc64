"""The PettingZoo environment, with a learner in every seat."""

import secrets
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv
from pettingzoo.utils import OrderEnforcingWrapper

from golfsim.engine import exchange
from golfsim.engine.batch import BatchState
from golfsim.engine.state import PASS, SCORED, SLOT
from golfsim.envs.core import complain_of_illegal
from golfsim.envs.episodes import REWARDS, earned, number_episodes
from golfsim.envs.options import RENDER_MODES, Task, as_action, as_seeds
from golfsim.envs.rendering import render
from golfsim.games.arguments import one_of
from golfsim.rules.limits import MAX_GAME_HOLES
from golfsim.rules.model import DEFAULT_PRESET, Rules, RulesLike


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
        mask_in_info: bool = True,
    ) -> None:
        task = self._task = Task.checked(rules, players, episode, reward, strict, seat=0)
        self._actions = SLOT + task.rules.slots
        self._mask_in_info = mask_in_info
        self.render_mode = render_mode and one_of("render mode", render_mode, RENDER_MODES)
        self.possible_agents = [f"player_{seat}" for seat in range(task.players)]
        self.action_spaces = {agent: spaces.Discrete(self._actions) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=task.observation_space,
                action_mask=spaces.Box(0, 1, (self._actions,), np.int8),
            )
            for agent in self.possible_agents
        }
        self._batch = BatchState(task.rules, task.players, 1, seed=0, whole_games=task.whole_games)
        self._warned = False
        self._seed(secrets.randbits(62))

    @property
    def rules(self) -> Rules:
        return self._task.rules

    def _seed(self, seed: int) -> None:
        self._episode = as_seeds([seed])
        number_episodes(self._episode)

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        # PettingZoo's own tests pass {"options": 1}.
        given = {key: value for key, value in (options or {}).items() if key != "options"}
        batch = self._batch
        deals = self._task.start(given, 1, ["deal"]).deals
        if seed is not None:
            self._seed(seed)
        batch.start(batch.everyone, self._episode * MAX_GAME_HOLES)
        self._episode += 1
        if deals and deals[0]:
            batch.lay_out(batch.everyone, [deals[0]])
        self._survey = batch.survey().copy()
        self.agents = list(self.possible_agents)
        self.rewards, self._cumulative_rewards, self._paid = (dict.fromkeys(self.agents, 0.0) for _ in range(3))
        self.terminations, self.truncations = (dict.fromkeys(self.agents, False) for _ in range(2))
        self._skip_agent_selection = None
        self._pass_the_turn(illegal=None)

    def observe(self, agent: str) -> dict[str, Any]:
        observation = np.empty((1, *(self.observation_spaces[agent]["observation"].shape or ())), np.float32)
        self._batch.observe(self.possible_agents.index(agent), observation)
        return {"observation": observation[0], "action_mask": self._mask(agent)}

    def _mask(self, agent: str) -> Any:
        moves = self._survey[exchange.MOVER, 0] == self.possible_agents.index(agent)
        return (self._survey[exchange.LEGAL, 0] * moves >> np.arange(self._actions) & 1).astype(np.int8)

    def action_masks(self) -> Any:
        """1 for each legal action of the agent that is to move."""
        return self._mask(self.agent_selection)

    def step(self, action: Any) -> None:
        mover = self.agent_selection
        if self.terminations[mover]:
            self._was_dead_step(action)
            return
        action = as_action(action)
        mask = self.action_masks()
        task = self._task
        if illegal := not (0 <= action < self._actions and mask[action]):
            if task.strict or not self._warned:
                complain_of_illegal(action, self._survey[exchange.LEGAL, 0], task.strict)
            action = PASS if mask[PASS] else int(mask.argmax())
            self._warned = True
        self._batch.move(self._batch.everyone, np.array([action]))
        self._survey = self._batch.survey().copy()
        self._cumulative_rewards[mover] = 0.0
        for seat, agent in enumerate(self.agents):
            total = earned(self._survey, 0, seat, REWARDS.index(task.reward))
            self.rewards[agent] = total - self._paid[agent]
            self._paid[agent] = total
        self._accumulate_rewards()
        self._pass_the_turn(illegal=mover if illegal else None)

    def _pass_the_turn(self, illegal: str | None) -> None:
        over = bool(self._survey[exchange.PHASE, 0] == SCORED)
        capped = over and bool(self._survey[exchange.CAPPED, 0])
        self.agent_selection: str = self.agents[self._survey[exchange.MOVER, 0]]
        self.terminations = dict.fromkeys(self.agents, over)
        self.infos = {agent: {"capped": capped, "illegal_action": agent == illegal} for agent in self.agents}
        for agent in self.agents if self._mask_in_info else ():
            self.infos[agent]["action_mask"] = self._mask(agent)
        if self.render_mode == "human":
            self.render()

    def render(self) -> Any:
        return render(self.render_mode, self._batch, 0, self.possible_agents.index(self.agent_selection))

    def close(self) -> None:
        pass
