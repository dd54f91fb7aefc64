"""From effects to verdicts, with allowance for testing many claims at once."""

import math
from collections.abc import Sequence

from scipy.special import stdtrit

from golfsim.rules.wording import listed
from golfsim.studies.claims.trials import NO_DIFFERENCE, Result

HOLDS, NONE, WRONG, UNSURE, INAPPLICABLE = "holds", "makes no difference", "wrong", "unsure", "does not apply"
_FEWEST_SAMPLES = 1000  # under this, a rare situation may never have been met


def joint_interval(result: Result, trials: int) -> tuple[float, float]:
    """Wide enough for all the trials' intervals to hold together 95 times in 100, by Bonferroni's bound."""
    effect = result.effect
    alone, together = (float(stdtrit(effect.samples - 1, 1 - 0.025 / count)) for count in (1, trials))
    reach = max(together * effect.se, effect.unmet * (together / alone) ** 2)
    return effect.mean - reach, effect.mean + reach


def judge(result: Result, trials: int) -> str:
    """Each verdict needs the whole interval in its own zone, so two seeds can differ only by one being unsure."""
    (low, high), zone = joint_interval(result, trials), result.close_enough or NO_DIFFERENCE
    if math.isnan(low) or result.samples < _FEWEST_SAMPLES:
        return UNSURE
    if -zone <= low and high <= zone:
        return NONE if result.close_enough is None else HOLDS
    if low > zone:
        return HOLDS if result.close_enough is None else WRONG
    return WRONG if high < -zone else UNSURE


def combine(parts: Sequence[tuple[str, str, str]]) -> str:
    """A claim's verdict, from the game, the case and the verdict of each of its trials."""
    verdicts = {verdict for _, _, verdict in parts}
    if UNSURE in verdicts:
        return UNSURE
    if len(verdicts) <= 1:
        return verdicts.pop() if verdicts else INAPPLICABLE
    if HOLDS not in verdicts:
        return WRONG
    games, cases = {game for game, _, _ in parts}, []
    for case in dict.fromkeys(case for _, case, _ in parts):
        holding = [game for game, other, verdict in parts if (other, verdict) == (case, HOLDS)]
        if holding:
            cases.append(f"{case} in {listed(holding)}".strip() if set(holding) != games else case)
    return f"holds only {listed(cases)}"
