"""What is counted of a finished hole, for one seat."""

from golfsim.engine.features.margins import Floats, scaled_margin
from golfsim.engine.games import next_starter
from golfsim.engine.jit import kernel
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.simd import F64, I8, LANES, Struct, f64, i8, i32, lane_of, local, u8
from golfsim.engine.state import Scores
from golfsim.search.equity import Equity, chance_after, game_goes_on

# The places of the results in an array.
MARGIN = 0
STROKES = 1
WIN = 2  # the seat's share of the hole's win
BEATEN = 3  # it closed the hole, and someone beat it
GAME = 4  # its chance of winning the whole game
GOES_ON = 5  # the game has more holes, so that chance came from a table
RESULTS = 6

AIMED_AT = {"margin": MARGIN, "strokes": STROKES, "win": WIN, "game": GAME}


def by_aim(results: Floats, aim: str, per_stroke: float = 0) -> Floats:
    """From results along the last axis, the one that is aimed at, turned so that higher is better.

    A chance gains `per_stroke` for each stroke of the margin, so that moves that are level for it go by strokes.
    """
    if aim in ("win", "game"):
        return results[..., AIMED_AT[aim]] + per_stroke * results[..., MARGIN]
    return -results[..., STROKES] if aim == "strokes" else results[..., MARGIN]


class _Game(Struct):
    chance: F64
    goes_on: F64
    starter: I8  # of the next hole


@kernel
def add_results(rules: Rulebook, scores: Scores, seat: int, equity: Equity, weight: F64, total: list[F64]) -> None:
    """An equity that is in use is always seat 0's."""
    strokes = i32(0)
    winners = u8(0)
    for player in range(rules.players):
        strokes += scores.strokes[player]
        winners += (scores.winners >> player) & 1
    wins = (scores.winners >> seat) & 1
    beaten = scores.penalised if rules.penalises else wins == 0
    total[MARGIN] += weight * f64(scaled_margin(scores.strokes[seat], strokes, rules.players)) / f64(rules.players - 1)
    total[STROKES] += weight * f64(scores.strokes[seat])
    total[WIN] += weight * f64(wins) / f64(winners)
    total[BEATEN] += weight * f64(beaten & (scores.closer == seat))
    if equity.in_use:
        game = local(_Game)
        game.starter = next_starter(rules, scores, i8(equity.starter), i8(0))
        for lane in range(LANES):
            one, hole = lane_of(game, lane), lane_of(scores, lane)
            one.chance = chance_after(rules, equity, hole, one.starter)
            one.goes_on = game_goes_on(rules, equity, hole)
        total[GAME] += weight * game.chance
        total[GOES_ON] += weight * game.goes_on
