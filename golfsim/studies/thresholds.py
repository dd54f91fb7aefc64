"""Closing on one's own total alone, at a threshold that is chosen on some deals and measured on others."""

from dataclasses import dataclass

from scipy.special import ndtri

from golfsim.agents.habits import WithHabits
from golfsim.rules.model import Rules
from golfsim.stats.estimates import Estimate
from golfsim.studies.closing import closes_when
from golfsim.studies.lab import Change, Lab, Ledger, unchanged

CURVE_POINTS = 25


def score_step(lab: Lab) -> int:
    """The strokes between neighbouring thresholds: 1 in the six-card games."""
    rules = lab.config.rules
    values = [rules.values[rank] for rank in rules.ranks]
    return max(round(rules.slots * (max(values) - min(values)) / 72), 1)


def at_most(rules: Rules, strokes: int) -> Change:
    """Closes exactly when its estimate is at most this."""
    if rules.knock != "never":
        return lambda agent: WithHabits(agent, knock_at=strokes)
    return closes_when(rules, lambda chance: chance.own <= strokes)


@dataclass(frozen=True)
class Curve:
    points: dict[int, Ledger]
    best: int
    alike: list[int]  # the thresholds that cannot be told from the best
    at_stake: float  # the most that one of those could fall short of it, in strokes a hole
    fresh: Estimate  # the best one's margin, on other deals


def threshold_curve(lab: Lab, holes: float) -> Curve:
    rules, step = lab.config.rules, score_step(lab)
    # The range is centred on the strokes that the agent usually ends on.
    lowest = step * (round(lab.duel(unchanged, holes / 10)["strokes"].mean / step) - CURVE_POINTS // 2)
    thresholds = range(lowest, lowest + step * CURVE_POINTS, step)
    points = {strokes: lab.duel(at_most(rules, strokes), holes) for strokes in thresholds}
    best = max(points, key=lambda strokes: points[strokes]["margin"].mean)
    # The best was picked from many, so each comparison with it gets a share of the 5%.
    errors = ndtri(1 - 0.05 / (CURVE_POINTS - 1))
    gaps = {strokes: points[best]["margin"].minus(point["margin"]) for strokes, point in points.items()}
    alike = [strokes for strokes, gap in gaps.items() if not gap.mean > errors * gap.se]
    at_stake = max(gaps[strokes].interval[1] for strokes in alike)
    return Curve(points, best, alike, at_stake, lab.duel(at_most(rules, best), holes, fresh=True)["margin"].estimate())
