"""From effects to verdicts, with allowance for testing many claims at once."""

import math
from collections.abc import Sequence

from scipy.special import stdtrit

from golfsim.rules.wording import listed
from golfsim.studies.claims.trials import NO_DIFFERENCE, Result

HOLDS = "holds"
NONE = "makes no difference"
WRONG = "wrong"
UNSURE = "unsure"
INAPPLICABLE = "does not apply"
IN_PART = "holds in part"
_PLAINLY = {HOLDS: "True", WRONG: "Not true", NONE: "It makes no difference", UNSURE: "Too close to call"}
_FEWEST_SAMPLES = 1000  # under this, a rare situation may never have been met


def joint_interval(result: Result, trials: int) -> tuple[float, float]:
    """Wide enough for all the trials' intervals to hold together 95 times in 100, by Bonferroni's bound."""
    effect = result.effect
    alone, together = (float(stdtrit(effect.samples - 1, 1 - 0.025 / count)) for count in (1, trials))
    reach = max(together * effect.se, effect.unmet * (together / alone) ** 2)
    return effect.mean - reach, effect.mean + reach


def judge(result: Result, trials: int) -> str:
    """Each verdict needs the whole interval in its own zone, so two seeds can differ only by one being unsure."""
    (low, high) = joint_interval(result, trials)
    zone = result.close_enough or NO_DIFFERENCE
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
    return IN_PART if HOLDS in verdicts else WRONG


def in_plain_words(parts: Sequence[tuple[str, str, str]]) -> str:
    """A sentence for each verdict that the same trials gave, with the cases that it is for."""
    games = {game for game, _, _ in parts}
    sentences = []
    for verdict, words in _PLAINLY.items():
        cases = []
        for case in dict.fromkeys(case for _, case, _ in parts):
            if found := [game for game, other, given in parts if (other, given) == (case, verdict)]:
                cases.append(case if set(found) == games else f"{case} in {listed(found)}".strip())
        if cases:
            is_whole = all(given == verdict for _, _, given in parts)
            sentences.append(f"{words}." if is_whole else f"{words} {listed(cases)}.")
    return " ".join(sentences)
