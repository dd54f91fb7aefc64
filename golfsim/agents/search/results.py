"""Seat 0's results in a scored hole, with its chance in the whole game if that is asked for."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from golfsim.agents.base import Agent
from golfsim.agents.search.values import GAME, MARGIN, PENALISED, STROKES, WIN
from golfsim.engine.chance import mix64
from golfsim.engine.jit import kernel
from golfsim.engine.queue import Outcome
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.simd import F64, LANES, Memory, Struct, at, f64, lane_of, local, sized, u8
from golfsim.engine.state import Table
from golfsim.engine.tables import Tables
from golfsim.rules.limits import MAX_GAME_HOLES, MAX_PLAYERS
from golfsim.rules.model import Rules

_SAMPLED_HOLES = 2**14
_MOST_STEPS = 32  # a longer future is drawn in strides of several holes


class Game(Struct):
    """How the game stands, and a sample of real holes to draw its future from."""

    futures: int  # to draw for each lane. With none, the game is not looked at
    totals: list[int] = sized(MAX_PLAYERS)
    target: int
    steps: int
    stride: float
    mean: float  # a player's strokes in a hole
    holes: int  # the address of `Outcome` rows


class _Scratch(Struct):
    total: list[float] = sized(MAX_PLAYERS)
    share: F64


@dataclass(frozen=True)
class Standing:
    """The totals before this hole, from the mover on, and the holes after it: None when playing to a target."""

    totals: Sequence[int]
    holes_left: int | None

    def game(self, rules: Rules, agent: Agent) -> tuple[Memory, object]:
        """A `Game` whose later holes go as they do when `agent` plays itself, and the memory that it points into."""
        players, memory = len(self.totals), Memory(Game)
        tables = Tables(rules, players, LANES, seed=0)
        for seat in range(players):
            tables.seat(seat, agent.policy(rules, players))
        holes = tables.queue(_SAMPLED_HOLES if self.holes_left != 0 else 1)
        tables.advance()
        game, mean = memory.array[0], float(holes["strokes"][:, :players].mean())
        length = self.holes_left
        if length is None:
            length = min(math.ceil(4 + 2 * (rules.target - max(self.totals)) / max(mean, 0.01)), MAX_GAME_HOLES)
        stride = max(length / _MOST_STEPS, 1)
        game["totals"][:players], game["target"] = self.totals, rules.target if self.holes_left is None else 0
        game["steps"] = _MOST_STEPS if game["target"] else min(length, _MOST_STEPS)
        game["futures"], game["stride"], game["mean"], game["holes"] = 1, stride, mean, holes.ctypes.data
        return memory, holes


@kernel
def add_results(rules: Rulebook, table: Table, game: Game, first_world: int, weight: F64, total: list[F64]) -> None:
    lead, winners = table.strokes[0] * -rules.players, u8(0)
    for seat in range(rules.players):
        lead, winners = lead + table.strokes[seat], winners + ((table.winners >> seat) & 1)
    total[MARGIN] += weight * f64(lead) * (1 / (rules.players - 1))
    total[STROKES] += weight * f64(table.strokes[0])
    total[WIN] += weight * f64(table.winners & 1) / f64(winners)
    if rules.doubles or rules.penalty:
        total[PENALISED] += weight * f64(table.penalised & (table.closer == 0))
    if game.futures:
        scratch = local(_Scratch)
        scratch.share = 0
        for lane in range(LANES):
            for future in range(game.futures):
                number = (first_world + lane) * game.futures + future
                lane_of(scratch, lane).share += _game_share(rules, game, lane_of(table, lane), number, scratch.total)
        total[GAME] += weight * scratch.share * (1 / game.futures)


@kernel
def _game_share(rules: Rulebook, game: Game, hole: Table, future: int, total: list[float]) -> float:
    """Seat 0's share of the game's win in one future. Seats are turned at random, so no one is favoured there."""
    highest, spread, key = -math.inf, math.sqrt(game.stride), mix64(future)
    for seat in range(rules.players):
        total[seat] = game.totals[seat] + hole.strokes[seat]
        highest = max(highest, total[seat])
    for step in range(game.steps):
        if game.target and highest >= game.target:
            break
        bits, highest = mix64(key + step), -math.inf
        later, source = at(Outcome, game.holes, bits & (_SAMPLED_HOLES - 1)), ((bits >> 32) & 0xFFFF) % rules.players
        for seat in range(rules.players):
            total[seat] += later.strokes[source] * spread + game.mean * (game.stride - spread)
            highest, source = max(highest, total[seat]), source + 1 if source + 1 < rules.players else 0
    level = 1
    for seat in range(1, rules.players):
        if total[seat] < total[0]:
            return 0
        level += total[seat] == total[0]
    return 1 / level
