"""From effects to verdicts, with allowance for testing many claims at once."""

import math

from scipy.special import stdtrit

from golfsim.studies.claims.trials import NO_DIFFERENCE, STROKES_A_HOLE, Result
from golfsim.studies.request import USUAL_GAME

HOLDS = "holds"
NONE = "makes no difference"
WRONG = "wrong"
UNSURE = "unsure"
INAPPLICABLE = "does not apply"
IN_PART = "holds in part"
# A trial's outcome, for a player, is one of these or WRONG.
RIGHT = "right"
SLIGHT = "hardly matters"
UNSETTLED = "not settled"
SLIGHT_IN_A_GAME = 3  # strokes
_FEWEST_SAMPLES = 1000  # under this, a rare situation may never have been met


def joint_interval(result: Result, trials: int) -> tuple[float, float]:
    """Wide enough for all the trials' intervals to hold together 95 times in 100, by Bonferroni's bound."""
    effect = result.effect
    alone, together = (float(stdtrit(effect.samples - 1, 1 - 0.025 / count)) for count in (1, trials))
    reach = max(together * effect.se, effect.unmet * (together / alone) ** 2)
    return effect.mean - reach, effect.mean + reach


def judge(result: Result, trials: int) -> str:
    """Each verdict needs the whole interval in its own zone, so two seeds can differ only by one being unsure."""
    low, high = joint_interval(result, trials)
    zone = result.close_enough or NO_DIFFERENCE
    if math.isnan(low) or result.samples < _FEWEST_SAMPLES:
        return UNSURE
    if -zone <= low and high <= zone:
        return NONE if result.close_enough is None else HOLDS
    if low > zone:
        return HOLDS if result.close_enough is None else WRONG
    return WRONG if high < -zone else UNSURE


def outcome(result: Result, trials: int) -> str:
    """What a player should make of it. An unsure trial may still show which way it goes, or that little hangs on it."""
    verdict = judge(result, trials)
    if verdict != UNSURE:
        return {HOLDS: RIGHT, WRONG: WRONG, NONE: SLIGHT}[verdict]
    if result.samples < _FEWEST_SAMPLES or result.close_enough is not None:
        return UNSETTLED
    low, high = joint_interval(result, trials)
    if low > 0:
        return RIGHT
    if high < 0:
        return WRONG
    is_slight = result.unit == STROKES_A_HOLE and USUAL_GAME * max(-low, high) < SLIGHT_IN_A_GAME
    return SLIGHT if is_slight else UNSETTLED


def combine(verdicts: set[str]) -> str:
    """A claim's verdict, from those of its trials."""
    if UNSURE in verdicts:
        return UNSURE
    if len(verdicts) <= 1:
        return next(iter(verdicts), INAPPLICABLE)
    return IN_PART if HOLDS in verdicts else WRONG
