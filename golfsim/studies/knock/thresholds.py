"""Closing on one's own total alone, at a threshold that is chosen on some deals and measured on others."""

from scipy.special import ndtri

from golfsim.agents.habits import WithHabits
from golfsim.rules.model import Rules
from golfsim.studies.changes import Change, unchanged
from golfsim.studies.closing import closes_when
from golfsim.studies.experiments import Experiments, beaten, score_step
from golfsim.studies.findings import Row, Tables

POINTS = 25


def at_most(rules: Rules, strokes: int) -> Change:
    """Closes exactly when its estimate is at most this."""
    if rules.knock != "never":
        return lambda agent: WithHabits(agent, knock_at=strokes)
    return closes_when(rules, lambda chance: chance.own <= strokes)


def threshold_tables(experiments: Experiments) -> Tables:
    rules = experiments.config.rules
    holes = experiments.holes
    step = score_step(rules)
    usual_strokes = experiments.duel(unchanged, holes / 10)["strokes"].mean
    lowest = step * (round(usual_strokes / step) - POINTS // 2)
    tried = range(lowest, lowest + step * POINTS, step)
    duels = {strokes: experiments.duel(at_most(rules, strokes), holes) for strokes in tried}

    best = max(duels, key=lambda strokes: duels[strokes]["margin"].mean)
    # The best was picked from many, so each comparison with it gets a share of the 5%.
    errors = ndtri(1 - 0.05 / (POINTS - 1))
    gaps = {strokes: duels[best]["margin"].minus(duel["margin"]) for strokes, duel in duels.items()}
    alike = [strokes for strokes, gap in gaps.items() if not gap.mean > errors * gap.se]
    curve = []
    for strokes, duel in duels.items():
        row: Row = {"knock_at": strokes, "holes": duel["margin"].size}
        row |= {"best": strokes == best, "like_best": strokes in alike}
        row |= duel["margin"].estimate().columns("margin")
        for name in ("win", "penalised", "closes"):
            row |= duel[name].share().columns(name)
        curve.append(row | beaten(duel).columns("beaten"))

    fresh = experiments.duel(at_most(rules, best), holes, fresh=True)["margin"]
    at_stake = max(gaps[strokes].interval[1] for strokes in alike)
    chosen = {"knock_at": best, "at_stake": at_stake, "holes": fresh.size} | fresh.estimate().columns("margin")
    return {"thresholds": curve, "best_threshold": [chosen]}
