"""Seat 0's results in a scored hole, with its chance in the whole game if that is asked for."""

import math
from collections.abc import Sequence

from golfsim.engine.batch import BatchState
from golfsim.engine.chance import mix64
from golfsim.engine.features.margins import scaled_margin
from golfsim.engine.jit import kernel
from golfsim.engine.policy import Player
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.simd import F64, LANES, Int32, Memory, Struct, f64, i32, lane_of, local, sized, u8
from golfsim.engine.state import Scores
from golfsim.rules.limits import MAX_GAME_HOLES, MAX_PLAYERS
from golfsim.rules.model import Rules
from golfsim.search.values import GAME, MARGIN, PENALISED, STROKES, WIN

_SAMPLED_HOLES = 2**14
_MOST_STEPS = 32  # a longer future is drawn in strides of several holes


class Scoreboard(Struct):
    """How the game stands, and a sample of real holes to draw its future from."""

    futures: int  # to draw for each lane. With none, the game is not looked at
    totals: list[int] = sized(MAX_PLAYERS)
    target: int
    steps: int
    stride: float
    mean: float  # a player's strokes in a hole
    holes: list[list[Int32]] = sized(_SAMPLED_HOLES, MAX_PLAYERS)


NO_GAME = Memory(Scoreboard)


class _Scratch(Struct):
    total: list[float] = sized(MAX_PLAYERS)
    share: F64


def scoreboard_for(rules: Rules, totals: Sequence[int], holes_left: int | None, player: Player) -> Memory:
    """Later holes go as they do when `player` plays itself. With no `holes_left`, play is to the rules' target."""
    players, memory = len(totals), Memory(Scoreboard)
    batch = BatchState(rules, players, LANES, seed=0)
    holes = range(_SAMPLED_HOLES if holes_left != 0 else 1)
    batch.seat([player] * players)
    batch.collect(len(holes))
    batch.queue(holes)
    batch.play()
    strokes = batch.outcomes["strokes"]
    game, mean = memory.array[0], float(strokes[:, :players].mean())
    game["totals"][:players], game["holes"][: len(strokes)], game["mean"], game["futures"] = totals, strokes, mean, 1
    if holes_left is None:
        longest = min(4 + 2 * (rules.target - max(totals)) / max(mean, 0.01), MAX_GAME_HOLES)
        game["target"], game["steps"], game["stride"] = rules.target, _MOST_STEPS, max(longest / _MOST_STEPS, 1)
    else:
        game["steps"], game["stride"] = min(holes_left, _MOST_STEPS), max(holes_left / _MOST_STEPS, 1)
    return memory


@kernel
def add_results(
    rules: Rulebook, scores: Scores, game: Scoreboard, first_world: int, weight: F64, total: list[F64]
) -> None:
    strokes, winners = i32(0), u8(0)
    for seat in range(rules.players):
        strokes += scores.strokes[seat]
        winners += (scores.winners >> seat) & 1
    lead = scaled_margin(scores.strokes[0], strokes, rules.players)
    total[MARGIN] += weight * f64(lead) * (1 / (rules.players - 1))
    total[STROKES] += weight * f64(scores.strokes[0])
    total[WIN] += weight * f64(scores.winners & 1) / f64(winners)
    if rules.penalises:
        total[PENALISED] += weight * f64(scores.penalised & (scores.closer == 0))
    if game.futures:
        scratch = local(_Scratch)
        scratch.share = 0
        for lane in range(LANES):
            for future in range(game.futures):
                number = (first_world + lane) * game.futures + future
                lane_of(scratch, lane).share += _game_share(rules, game, lane_of(scores, lane), number, scratch.total)
        total[GAME] += weight * scratch.share * (1 / game.futures)


@kernel
def _game_share(rules: Rulebook, game: Scoreboard, hole: Scores, future: int, total: list[float]) -> float:
    """Seat 0's share of the game's win in one future. Seats are turned at random, so no one is favoured there."""
    highest, spread, key = -math.inf, math.sqrt(game.stride), mix64(future)
    for seat in range(rules.players):
        total[seat] = game.totals[seat] + hole.strokes[seat]
        highest = max(highest, total[seat])
    for step in range(game.steps):
        if game.target and highest >= game.target:
            break
        bits, highest = mix64(key + step), -math.inf
        later, source = game.holes[bits & (_SAMPLED_HOLES - 1)], ((bits >> 32) & 0xFFFF) % rules.players
        for seat in range(rules.players):
            total[seat] += later[source] * spread + game.mean * (game.stride - spread)
            highest, source = max(highest, total[seat]), source + 1 if source + 1 < rules.players else 0
    level = 1
    for seat in range(1, rules.players):
        if total[seat] < total[0]:
            return 0
        level += total[seat] == total[0]
    return 1 / level
