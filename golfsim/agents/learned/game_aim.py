"""Playing to win the whole game: from a move's expected margin to its chance of winning.

Someone who is far behind needs luck, and someone who is far ahead wants none. So the margin's mean is not enough. A
small network, which serves for all weights and rules, tells how the margin is spread about that mean, as a mixture of
two normal curves (Bishop, 1994). The totals, and the luck of the holes to come, then give the chance. The network sees
the totals too, as they change how the mover will play on.
"""

import functools

import numpy as np
import safetensors.numpy

from golfsim.agents.learned import inputs
from golfsim.agents.learned.rule_features import rank_sd, rule_traits
from golfsim.agents.learned.weights import SHIPPED, Tensors
from golfsim.engine.features.estimate import deck_mean
from golfsim.engine.jit import inline, kernel
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.sight import Sight
from golfsim.engine.simd import (
    F32,
    I8,
    Mask,
    Single,
    Struct,
    any_lane,
    f32,
    local,
    maximum,
    minimum,
    sized,
    square_root,
    where,
)
from golfsim.engine.state import NONE
from golfsim.rules.model import Rules

SPREAD_FILES = {False: SHIPPED / "spread.safetensors", True: SHIPPED / "spread-at-stake.safetensors"}  # by `has_stakes`
UNITS = 48
STANDING_INPUTS = 2  # how near the game's end is, and that times the lead
OUTPUTS = 5  # the first curve's share, the gap between the two, the width of each, and a shift of both
LEAST_VARIANCE = 0.01  # squared card sds
RIVALS_LUCK = 0.1  # of a hole's variance: what it adds that the best of several rivals is not their mean

_PER_STROKE = 0.02  # of the margin stays in a move's value, so that a game that is decided is still played well
_LEAST_SLOPE = 0.1  # of the chance, for each standard deviation of the lead
_BEST_OF_TWO = 0.4  # standard deviations of their gap, by which the better of two level rivals beats their mean
# In a game to a target, how long it lasts is itself luck. These were tuned by play.
_LUCK_TO_A_TARGET = 2, 3  # holes' worth: for each hole that it should take to reach, and besides
_SURENESS_OF_THE_END = 0.6


class GameAim(Struct):
    """The spread network, with the rules folded in. Each matrix has a row for each unit."""

    is_on: bool
    first_number: int  # those before it are not set under these rules
    card_sd: float
    hole_variance: float  # of a whole hole's margin
    hole_strokes: float  # a player's usual score
    bias: list[Single] = sized(UNITS)
    numbers: list[list[Single]] = sized(UNITS, inputs.SURPLUS)
    correction: list[Single] = sized(UNITS)  # for the margin less the afterstate's lead
    stage: list[list[Single]] = sized(UNITS, inputs.STAGES)
    standing: list[list[Single]] = sized(UNITS, STANDING_INPUTS)
    output: list[list[Single]] = sized(OUTPUTS, UNITS + 1)  # the last is its bias


class Standing(Struct):
    """What no move of this turn changes."""

    matters: bool  # in any lane
    in_a_game: Mask
    lead: F32  # that the hole's margin adds to: the mover wins if their sum, and the luck to come, is above 0
    luck_to_come: F32  # its variance
    has_target: Mask
    their_excess: F32  # over the target, of the one opponent as the cards lie
    my_excess: F32  # the same for the mover, if level in this hole
    nearness: F32  # this hole's share of the variance that is left in the game
    chance: F32  # roughly
    strokes_per_chance: F32
    unit: list[F32] = sized(UNITS)  # each one's input from the table


class _Outputs(Struct):
    unit: list[F32] = sized(UNITS)
    value: list[F32] = sized(OUTPUTS)
    stage: list[int] = sized(inputs.STAGES)  # those that some lane is at
    is_at: list[F32] = sized(inputs.STAGES)


@functools.cache
def _spread_network(has_stakes: bool) -> Tensors:
    return safetensors.numpy.load_file(SPREAD_FILES[has_stakes])


def hole_variance(rules: Rules) -> float:
    """Of a whole hole's margin, roughly. The factors are those of the presets with the standard pack."""
    return rank_sd(rules) ** 2 * rules.slots * (2.3 if rules.has_stakes else 1.5)


def pack_game_aim(rules: Rules, players: int, first_number: int, aim: np.void) -> None:
    """Fills in a `GameAim` record."""
    network = _spread_network(rules.has_stakes)
    edges = np.cumsum([inputs.SURPLUS, 1, inputs.STAGES, STANDING_INPUTS])
    numbers, correction, stage, standing, by_rules = np.split(network["hidden.weight"], edges, axis=1)
    # A move also decides how soon a target is reached. With stakes, or more rivals, the model of that loses games.
    aim["is_on"] = not rules.target or (players == 2 and not rules.has_stakes)
    aim["first_number"] = first_number
    aim["card_sd"] = rank_sd(rules)
    aim["hole_variance"] = hole_variance(rules)
    aim["hole_strokes"] = max(float(deck_mean(rules, players)) * rules.slots * 0.35, 1)
    aim["bias"] = network["hidden.bias"] + (by_rules.astype(float) * rule_traits(rules, players)).sum(axis=1)
    aim["numbers"] = numbers
    aim["correction"] = correction[:, 0]
    aim["stage"] = stage
    aim["standing"] = standing
    aim["output"] = np.column_stack([network["output.weight"], network["output.bias"]])


@inline
def _stretched(deviations: F32) -> F32:
    return deviations * (0.79 + 0.18 * deviations * deviations)


@inline
def _chance_within(deviations: F32) -> F32:
    """The normal distribution, to 0.007, by operations that every processor rounds alike."""
    stretched = _stretched(deviations)
    return 0.5 + 0.5 * stretched / square_root(1 + stretched * stretched)


@inline
def _density_at(deviations: F32) -> F32:
    width = 1 + _stretched(deviations) * _stretched(deviations)
    return 0.5 * (0.79 + 0.54 * deviations * deviations) / (width * square_root(width))


@kernel
def read_standing(
    rules: Rulebook, sight: Sight, aim: GameAim, expected: list[F32], numbers: list[F32], standing: Standing
) -> None:
    """`expected` has each opponent's strokes in this hole, and `numbers` has the table's."""
    standing.matters = False
    if not aim.is_on or sight.wants_values:
        return
    in_a_game = sight.holes_left != 0
    highest = sight.totals[0]
    for player in range(rules.players):
        in_a_game |= sight.totals[player] != 0
        highest = maximum(highest, sight.totals[player])
    standing.in_a_game = in_a_game
    standing.matters = any_lane(in_a_game & sight.asked)
    if not standing.matters:
        return

    standing.has_target = sight.holes_left == NONE
    holes_to_target = f32(rules.target - highest) * (_LUCK_TO_A_TARGET[0] / aim.hole_strokes) + _LUCK_TO_A_TARGET[1]
    later = where(standing.has_target, holes_to_target, f32(sight.holes_left)) * aim.hole_variance
    # The margin is over the others' mean, but the game is against whoever will be best of them.
    gap_variance = later + 0.5 * aim.hole_variance
    mean = expected[1]
    best = f32(sight.totals[1]) + expected[1]
    for player in range(2, rules.players):
        rival = f32(sight.totals[player]) + expected[player]
        best = (best + rival) * 0.5 - square_root(
            (best - rival) * (best - rival) * 0.25 + gap_variance * (_BEST_OF_TWO * _BEST_OF_TWO)
        )
        mean += expected[player]
    mean *= 1 / (rules.players - 1)
    standing.lead = best - mean - f32(sight.totals[0])
    standing.their_excess = best - rules.target
    standing.my_excess = f32(sight.totals[0] - rules.target) + mean
    standing.luck_to_come = later + aim.hole_variance * RIVALS_LUCK * min(rules.players - 2, 1)

    spread = square_root(gap_variance)
    standing.chance = _chance_within(standing.lead / spread)
    standing.strokes_per_chance = spread / maximum(_density_at(standing.lead / spread), _LEAST_SLOPE)
    variance = standing.luck_to_come + aim.hole_variance
    standing.nearness = aim.hole_variance / variance
    deviations = minimum(maximum(standing.lead / square_root(variance), -3), 3)
    for unit in range(UNITS):
        total = aim.bias[unit] + standing.nearness * (aim.standing[unit][0] + deviations * aim.standing[unit][1])
        for index in range(inputs.MOVE_NUMBERS, inputs.SURPLUS):
            total += numbers[index] * aim.numbers[unit][index]
        standing.unit[unit] = total


@kernel
def for_the_game(aim: GameAim, standing: Standing, numbers: list[F32], stage: I8, lead: F32, margin: F32) -> F32:
    """A move's chance of winning the game, on a scale like that of strokes. In a single hole, it is the margin."""
    outputs = local(_Outputs)
    stages = 0
    for index in range(inputs.STAGES):
        outputs.is_at[stages] = f32(stage == index)
        outputs.stage[stages] = index
        stages += any_lane(stage == index)
    correction = (margin - lead) * (1 / aim.card_sd)
    for unit in range(UNITS):
        total = standing.unit[unit] + correction * aim.correction[unit]
        for index in range(aim.first_number, inputs.MOVE_NUMBERS):
            total += numbers[index] * aim.numbers[unit][index]
        for index in range(stages):
            total += outputs.is_at[index] * aim.stage[unit][outputs.stage[index]]
        outputs.unit[unit] = maximum(total, 0)
    for index in range(OUTPUTS):
        total = f32(aim.output[index][UNITS])
        for unit in range(UNITS):
            total += outputs.unit[unit] * aim.output[index][unit]
        outputs.value[index] = total

    mean = standing.lead + margin + outputs.value[4] * standing.nearness * aim.card_sd
    chance = _chance_of_winning(aim, outputs, mean, standing.luck_to_come)
    may_end_it = standing.has_target & (stage == inputs.CLOSED)
    if any_lane(may_end_it):
        excess = maximum(standing.their_excess + margin, standing.my_excess) - lead
        ends = where(may_end_it, _chance_within(excess * (1 / aim.card_sd) - 1) * _SURENESS_OF_THE_END, 0)
        chance += ends * (_chance_of_winning(aim, outputs, mean, f32(0)) - chance)
    gain = (chance - standing.chance) * standing.strokes_per_chance
    return where(standing.in_a_game, gain + margin * _PER_STROKE, margin)


@inline
def _chance_of_winning(aim: GameAim, outputs: _Outputs, mean: F32, luck: F32) -> F32:
    """Given the mean of the lead after this hole, and the variance that later holes add."""
    share = _chance_within(outputs.value[0])
    gap = outputs.value[1] * aim.card_sd
    first = _chance_within((mean + (1 - share) * gap) / _width(aim, outputs.value[2], luck))
    second = _chance_within((mean - share * gap) / _width(aim, outputs.value[3], luck))
    return share * first + (1 - share) * second


@inline
def _width(aim: GameAim, output: F32, luck: F32) -> F32:
    return square_root((output * output + LEAST_VARIANCE) * (aim.card_sd * aim.card_sd) + luck)
