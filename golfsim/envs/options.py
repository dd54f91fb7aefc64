"""The arguments that every environment takes, checked."""

import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from golfsim.engine.batch import Cards
from golfsim.engine.rows import Ints
from golfsim.engine.state import NONE
from golfsim.engine.view import Flags
from golfsim.envs.episodes import REWARDS
from golfsim.envs.observations import checked_form, space_of
from golfsim.errors import GolfError, checked_flag, quoted, whole_number
from golfsim.games.arguments import chosen_cards, is_whole_game, one_for_each, one_of
from golfsim.rules.model import Rules, RulesLike, checked_table

RENDER_MODES = ("ansi", "human", "rgb_array")
_LARGEST_SEED = 2**256 - 1  # Gymnasium draws seeds of 128 bits
_MIXER = 0x9E3779B97F4A7C15


class Start(NamedTuple):
    """What a reset asks for."""

    chosen: Flags  # the games to reset
    seats: Ints  # the learner's in each game, or NONE for a random one
    deals: list[Cards | None]  # none, one for all the games, or one for each


@dataclass(frozen=True)
class Task:
    rules: Rules
    players: int
    whole_games: bool
    reward: str
    strict: bool
    seat: int  # or NONE for a random one
    max_steps: int  # or 0
    observation: str = "flat"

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
        observation: str = "flat",
    ) -> "Task":
        rules, players = checked_table(rules, players)
        whole_games = is_whole_game(episode)
        steps = 0 if max_steps is None else whole_number("max_episode_steps", max_steps, 1, 2**31 - 1)
        reward = one_of("reward", reward, REWARDS)
        return cls(
            rules,
            players,
            whole_games,
            reward,
            checked_flag("strict", strict),
            _seat(seat, players),
            steps,
            checked_form(observation),
        )

    @property
    def observation_space(self) -> "spaces.Space[Any]":
        return space_of(self.observation, self.rules, self.players)

    def start(self, options: Mapping[str, Any] | None, games: int, known: Sequence[str]) -> Start:
        """Reads a reset's options, of which this environment has the `known` ones."""
        options = options or {}
        for key in options:
            one_of("reset option", key, known)
        chosen = np.ones(games, bool) if options.get("reset_mask") is None else np.array(options["reset_mask"])
        if "reset_mask" in options and (chosen.dtype != bool or chosen.shape != (games,) or not chosen.any()):
            raise GolfError(f"reset_mask is a boolean array of shape ({games},), which is true for at least one game.")
        seats = np.full(games, self.seat)
        if "seat" in options:
            seats[:] = [_seat(seat, self.players) for seat in one_for_each("seats", options["seat"], games)]
        deals = [] if options.get("deal") is None else one_for_each("deals", options["deal"], games)
        return Start(
            chosen, seats, [None if deal is None else chosen_cards(deal, self.rules, self.players) for deal in deals]
        )


def _seat(seat: object, players: int) -> int:
    return NONE if seat is None or seat == "random" else whole_number("seat", seat, 0, players - 1)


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
    """64 bits of each. Any higher bits are mixed in, so that neighbouring seeds stay neighbours."""
    checked = [whole_number("seed", seed, 0, _LARGEST_SEED) for seed in seeds]
    return np.array([(seed + (seed >> 64) * _MIXER) % 2**64 for seed in checked], np.uint64).view(np.int64)
