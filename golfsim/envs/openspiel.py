"""The OpenSpiel game: one hole, played for the margin."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
import pyspiel

from golfsim.engine.features.bounds import strokes_bound
from golfsim.engine.features.margins import margins
from golfsim.engine.features.observation import encoding_of
from golfsim.engine.history import WENT
from golfsim.engine.rulebook import most_moves
from golfsim.engine.state import NONE, SLOT
from golfsim.envs.observations import padded
from golfsim.envs.rendering import render
from golfsim.envs.tree import Node
from golfsim.errors import GolfError, quoted, whole_number
from golfsim.games.transcript import information_state
from golfsim.rules.limits import MAX_PLAYERS, MIN_PLAYERS
from golfsim.rules.model import DEFAULT_PRESET, PRESETS, Rules, RulesLike, checked_table, from_keys, preset
from golfsim.rules.moves import Phase, move_name

_IN_HEX = "hex-"  # OpenSpiel's parameters cannot hold the commas and brackets of a rule set
_KIND = pyspiel.GameType
GAME_TYPE = _KIND(
    short_name="golfsim",
    long_name="Golf",
    dynamics=_KIND.Dynamics.SEQUENTIAL,
    chance_mode=_KIND.ChanceMode.EXPLICIT_STOCHASTIC,
    information=_KIND.Information.IMPERFECT_INFORMATION,
    utility=_KIND.Utility.ZERO_SUM,
    reward_model=_KIND.RewardModel.TERMINAL,
    max_num_players=MAX_PLAYERS,
    min_num_players=MIN_PLAYERS,
    provides_information_state_string=True,
    provides_information_state_tensor=True,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification={"rules": DEFAULT_PRESET, "players": MIN_PLAYERS},
)


def make(source: RulesLike, players: int) -> "GolfGame":
    rules, players = checked_table(source, players)
    named = next((name for name in PRESETS if preset(name) == rules), None)
    return GolfGame({"rules": named or _IN_HEX + rules.model_dump_json().encode().hex(), "players": players})


class GolfGame(pyspiel.Game):  # type: ignore[misc]
    def __init__(self, params: dict[str, Any] | None = None) -> None:
        params = GAME_TYPE.parameter_specification | (params or {})
        source = params["rules"]
        if source.startswith(_IN_HEX):
            source = from_keys(json.loads(bytes.fromhex(source.removeprefix(_IN_HEX))))
        rules, players = checked_table(source, params["players"])
        widest = 2.0 * max(strokes_bound(rules), 1)
        info = pyspiel.GameInfo(
            num_distinct_actions=SLOT + rules.slots,
            max_chance_outcomes=len(rules.ranks),
            num_players=players,
            min_utility=-widest,
            max_utility=widest,
            utility_sum=0.0,
            max_game_length=most_moves(rules, players) + players * rules.slots + 1,  # it bounds chance's moves too
        )
        super().__init__(GAME_TYPE, info, params)
        self.rules: Rules = rules

    def __reduce__(self) -> tuple[Any, ...]:
        return GolfGame, (self.get_parameters(),)

    def new_initial_state(self) -> "GolfState":
        return GolfState(self)

    def max_chance_nodes_in_history(self) -> int:
        return int(self.max_game_length())

    def make_py_observer(self, kind: Any = None, params: Any = None) -> "_Observer | None":
        """None, as OpenSpiel expects, for any but one player's view."""
        if params:
            raise GolfError("golfsim's observers take no parameters.")
        if kind and not (kind.public_info and kind.private_info == pyspiel.PrivateInfoType.SINGLE_PLAYER):
            return None
        return _Observer(self.rules, self.num_players(), recalls=bool(kind and kind.perfect_recall))


class GolfState(pyspiel.State):  # type: ignore[misc]
    def __init__(self, game: GolfGame) -> None:
        super().__init__(game)
        self.node = Node(game.rules, game.num_players())

    def current_player(self) -> Any:
        if self.node.is_chance:
            return pyspiel.PlayerId.CHANCE
        return pyspiel.PlayerId.TERMINAL if self.is_terminal() else self.node.mover

    def is_terminal(self) -> bool:
        return not self.node.is_chance and self.node.mover == NONE

    def _legal_actions(self, player: int) -> list[int]:
        return self.node.legal

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return self.node.chances

    def _apply_action(self, action: int) -> None:
        allowed = [rank for rank, _ in self.node.chances] if self.node.is_chance else self.node.legal
        if action not in allowed:
            raise GolfError(f"Action {quoted(action)} is illegal, where the legal ones are {allowed}.")
        self.node = self.node.after(action)

    def _action_to_string(self, player: int, action: int) -> str:
        batch, rules = self.node.batch, self.node.rules
        if player == pyspiel.PlayerId.CHANCE:
            return f"card {rules.ranks[action]}"
        phase = Phase(batch.truth().phase[0]) if batch and not self.is_terminal() else Phase.PLACE
        return move_name(action, phase, rules)

    def returns(self) -> list[float]:
        batch = self.node.batch
        return (
            list(map(float, margins(batch.truth().strokes)[0]))
            if batch and self.is_terminal()
            else [0.0] * self.node.players
        )

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "GolfState":
        """A state that the player cannot tell from this one, with every way to deal the hidden cards as likely."""
        seat = whole_number("player", player, 0, self.node.players - 1)
        cards = iter(self.node.resampled_cards(seat, np.random.default_rng(int(sampler() * 2**53))))
        state = GolfState(self.get_game())
        for action in self.history():
            state.apply_action(next(cards) if state.node.is_chance else action)
        return state

    def __str__(self) -> str:
        """Each card that chance gave, and each action as `player:action`."""
        ranks = self.node.rules.ranks
        moves = self.full_history()
        return " ".join(ranks[move.action] if move.player < 0 else f"{move.player}:{move.action}" for move in moves)


class _Observer:
    """The flat observation of `Golf-v0`. With perfect recall it is followed by the history, each number plus 1."""

    def __init__(self, rules: Rules, players: int, recalls: bool) -> None:
        size = encoding_of(rules, players)[1]
        moves = most_moves(rules, players) * recalls
        self.tensor = np.zeros(size + moves * (WENT + 1), np.float32)
        self.dict = {"observation": self.tensor[:size]}
        if recalls:
            self.dict["history"] = self.tensor[size:].reshape(moves, WENT + 1)

    def set_from(self, state: GolfState, player: int) -> None:
        self.tensor[:] = 0
        if batch := state.node.batch:
            batch.observe(whole_number("player", player, 0, batch.players - 1), self.dict["observation"][None])
            if "history" in self.dict:
                history, _ = batch.history(batch.everyone, np.array([player]))
                self.dict["history"][:] = padded(history, batch.rules, batch.players)[0] + 1

    def string_from(self, state: GolfState, player: int) -> str:
        node = state.node
        seat = whole_number("player", player, 0, node.players - 1)
        if node.batch is None:
            return f"seat {seat}; {len(node.cards)} cards dealt"
        seen = information_state(node.batch, seat) if "history" in self.dict else render("ansi", node.batch, 0, seat)
        return str(seen) + f"\n{node.mover}: stock" * node.is_drawing


pyspiel.register_game(GAME_TYPE, GolfGame)
