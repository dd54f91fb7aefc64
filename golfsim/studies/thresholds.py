"""Simple rules for closing, each chosen on some deals and measured on others."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import ndtri

from golfsim.agents.habits import WithHabits
from golfsim.agents.loader import load_agent
from golfsim.engine.features.estimate import deck_mean
from golfsim.engine.view import Flags
from golfsim.rules.model import Rules
from golfsim.rules.wording import listed
from golfsim.stats.estimates import Estimate
from golfsim.studies.closing import Chance, closes_when, verb
from golfsim.studies.lab import Change, Lab, Ledger, unchanged

CURVE_POINTS = 25
_WORTH_A_CLAUSE = 0.02  # strokes a hole
FITTING_DUELS = 90  # about
_SHARES = {0: "", 0.5: "half of ", 0.75: "three quarters of ", 1: ""}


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
    return Curve(points, best, alike, lab.duel(at_most(rules, best), holes, fresh=True)["margin"].estimate())


@dataclass(frozen=True)
class Thumb:
    """Close when one's own total is at most a share of the best opponent's, plus an offset."""

    own_card: int  # what one's own unknown card counts
    unknown_card: int  # an opponent's
    peeked_card: int  # an opponent's that they have looked at
    spots_pairs: bool
    share: float
    offset: int
    per_turn: int  # added to one's own total for each turn played
    per_face_down: int = 0  # and for each face-down card, beyond one, of the opponent who has fewest

    def ready(self, chance: Chance) -> Flags:
        mine = chance.own_tally(self.own_card) + self.per_turn * (chance.position.view.turn + 1)
        mine += self.per_face_down * (chance.position.rival_face_down - 1)
        return np.asarray(
            mine <= self.share * chance.their_tally(self.unknown_card, self.peeked_card, self.spots_pairs) + self.offset
        )

    def words(self, rules: Rules) -> str:
        own = [f"each unknown card as {self.own_card}"] * (rules.knock != "never")
        turns = (
            f", and {'add' if self.per_turn > 0 else 'take off'} {abs(self.per_turn)} for each turn that you have had"
        )
        counting = f"Score your grid{''.join(f', with {part}' for part in own)}{turns * bool(self.per_turn)}"
        if self.per_face_down:
            counting += (
                f". Add {self.per_face_down} for each face-down card, beyond one, of the opponent who has fewest"
            )
        if self.share:
            counts = [f"each hidden card as {self.unknown_card}"]
            counts += [f"one that they have looked at as {self.peeked_card}"] * (self.peeked_card != self.unknown_card)
            counts += [
                f"a card over {self.unknown_card} as a pair if they have looked at the other in its column"
            ] * self.spots_pairs
            counting += f". Score each opponent's, counting {listed(counts)}"
        total = "your total" if rules.knock != "never" else "your total, with that last card placed,"
        theirs = f"{_SHARES[self.share]}the best opponent's"
        if not self.share:
            test = f"is {self.offset} or less"
        elif self.offset < 0:
            test = f"is at least {-self.offset} under {theirs}"
        else:
            test = f"is at most {f'{self.offset} over ' if self.offset else ''}{theirs}"
        return f"{counting}. {verb(rules).capitalize()} when {total} {test}."


@dataclass(frozen=True)
class Fitted:
    thumb: Thumb
    rival: str  # the best way of closing that we have, of those tried
    margin: Estimate
    rival_margin: Estimate
    cost: Estimate
    holes: int
    matters: bool  # whether any two of the rules tried gave different results


def fit_thumb(lab: Lab, holes: float, threshold: int) -> Fitted:
    """Improves the rule one part at a time, by playing it, and then plays it on fresh deals."""
    rules, step = lab.config.rules, score_step(lab)
    unknown = math.floor(deck_mean(rules, lab.config.players) + 0.5)
    hides = rules.opening == "peek" or rules.placed == "down"
    margins: dict[Thumb, float] = {}

    def margin(thumb: Thumb) -> float:
        if thumb not in margins:
            margins[thumb] = lab.duel(closes_when(rules, thumb.ready), holes)["margin"].mean
        return margins[thumb]

    def improved(thumb: Thumb, name: str, values: Iterable[Any]) -> Thumb:
        """The best of some values for one part, each with the offset that suits it."""
        tried = [
            _climb(replace(thumb, **{name: value}), margin, step) for value in values if value != getattr(thumb, name)
        ]
        # A longer rule has to earn its words.
        return max([thumb, *tried], key=lambda other: margin(other) + _WORTH_A_CLAUSE * step * (other is thumb))

    starts = [
        Thumb(unknown, unknown, unknown, False, share, threshold - round(share * (threshold + 12 * step)), 0)
        for share in _SHARES
    ]
    thumb = max((_climb(start, margin, step) for start in starts), key=margin)
    if hides:
        thumb = improved(thumb, "peeked_card", [unknown * 2 // 3, unknown // 3])
        thumb = improved(thumb, "spots_pairs", [True] * (rules.rows == 2 and "column" in rules.matches))
    # Going out is a race, in which there is no need to hurry while the others are far from out.
    thumb = improved(thumb, "per_face_down", [5 * step, 10 * step] * (rules.knock == "never"))
    thumb = improved(thumb, "per_turn", [-1, 1])
    thumb = improved(thumb, "own_card", [unknown + 2, unknown - 2] * (rules.knock != "never"))
    thumb = improved(thumb, "share", _SHARES)

    expert = load_agent("expert")
    rivals: dict[str, Change] = {
        f"the way that {lab.spec.name} decides it": unchanged,
        f"a threshold of {threshold}": at_most(rules, threshold),
    }
    if lab.spec.name != "expert":
        rivals["the way that expert decides it"] = closes_when(rules, lambda c: expert.act(c.position.view) == c.close)
    rival = max(rivals, key=lambda name: lab.duel(rivals[name], holes)["margin"].mean)
    ours, theirs = (
        lab.duel(change, 8 * holes, fresh=True)["margin"] for change in (closes_when(rules, thumb.ready), rivals[rival])
    )
    rival_margin = theirs.estimate().as_exact() if rivals[rival] is unchanged else theirs.estimate()
    matters = len(set(margins.values())) > 1
    return Fitted(thumb, rival, ours.estimate(), rival_margin, theirs.minus(ours), ours.size, matters)


def _climb(thumb: Thumb, margin: Callable[[Thumb], float], step: int) -> Thumb:
    for stride in (3 * step, step):
        while True:
            neighbours = [thumb, *(replace(thumb, offset=thumb.offset + move) for move in (-stride, stride))]
            if (best := max(neighbours, key=margin)) == thumb:
                break
            thumb = best
    return thumb
