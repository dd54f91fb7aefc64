"""The arguments that every environment takes, checked."""

import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from golfsim.agents.seating import parse_agents
from golfsim.agents.spec import AgentLike, Spec
from golfsim.engine.exchange import Ints
from golfsim.envs.episodes import REWARDS
from golfsim.errors import MAX_SEED, GolfError, quoted, unknown, whole_number
from golfsim.rules.deal import Deal
from golfsim.rules.model import Rules, RulesLike
from golfsim.runs.config import RunConfig

RENDER_MODES = ("ansi", "human", "rgb_array")
Cards = tuple[list[list[int]], int, list[int]]  # a deal's grids, discard and stock


@dataclass(frozen=True)
class Task:
    rules: Rules
    players: int
    whole_games: bool
    reward: str
    strict: bool
    seat: int | None = None
    max_steps: int = 0

    @classmethod
    def checked(
        cls,
        rules: RulesLike,
        players: int,
        episode: str,
        reward: str,
        strict: bool,
        seat: object = None,
        max_steps: object = None,
    ) -> "Task":
        config = RunConfig.checked(rules, players, seed=0)
        whole_games = one_of("episode", episode, ("hole", "game")) == "game"
        steps = 0 if max_steps is None else whole_number("max_episode_steps", max_steps, 1, 2**31 - 1)
        place = _seat(seat, config.players)
        return cls(
            config.rules, config.players, whole_games, one_of("reward", reward, REWARDS), bool(strict), place, steps
        )

    def opponents(self, agents: AgentLike | Sequence[AgentLike]) -> list[Spec]:
        specs, needed = parse_agents(agents), self.players - 1
        if len(specs) not in (1, needed):
            raise GolfError(f"{len(specs)} opponents cannot fill {needed} seats. Give one for each, or one for all.")
        return specs * (needed // len(specs))

    def reset_options(self, options: Mapping[str, Any] | None, games: int) -> tuple[int | None, list[Cards]]:
        """The learner's seat, and no deal, one deal for all the games, or one for each."""
        if not options:
            return self.seat, []
        for key in options:
            one_of("reset option", key, ("deal", "seat"))
        chosen = options.get("deal")
        deals = [] if chosen is None else list(chosen) if isinstance(chosen, list | tuple) else [chosen]
        if deals and len(deals) not in (1, games):
            raise GolfError(f"{len(deals)} deals cannot start {games} games. Give one for each, or one for all.")
        seat = _seat(options["seat"], self.players) if "seat" in options else self.seat
        return seat, [self._cards(deal) for deal in deals]

    def _cards(self, chosen: Any) -> Cards:
        deal = Deal.of(chosen)
        cards = deal.cards(self.rules)
        if len(deal.grids) != self.players:
            raise GolfError(f"The deal has {len(deal.grids)} grids, but there are {self.players} players.")
        return cards


def _seat(seat: object, players: int) -> int | None:
    return None if seat is None or seat == "random" else whole_number("seat", seat, 0, players - 1)


def one_of(kind: str, value: object, choices: Sequence[str]) -> str:
    if value not in choices:
        raise unknown(kind, value, choices)
    return str(value)


def as_action(action: Any) -> int:
    """A whole number as an int. One too large for any action is as illegal as -1."""
    try:
        number = operator.index(action)
    except TypeError:
        if np.size(action) != 1 or np.asarray(action).dtype.kind not in "iu":
            raise GolfError(f"An action is one integer, not {quoted(action)}.") from None
        number = int(np.asarray(action).item())
    return number if abs(number) < 2**63 else -1


def as_seeds(seeds: Sequence[int]) -> Ints:
    return np.array([whole_number("seed", seed, 0, MAX_SEED) for seed in seeds], np.uint64).view(np.int64)
