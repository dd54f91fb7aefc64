"""Finding a card by playing it. Each round tries every knob a little each way, on the same new deals.

The full card meets `expert` and itself, which are fast. Against `expert` alone, it would learn to count on that
agent's patience. The short card learns to place its cards against `casual`, but when to knock against the full
card, as against `casual` it pays to wait for a mistake.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from golfsim.agents.base import Agent
from golfsim.agents.card.agent import CardPlayer
from golfsim.agents.card.chart import Chart, Short
from golfsim.agents.card.file import shipped_card
from golfsim.agents.card.numbers import Card, Numbers
from golfsim.agents.loader import load_agent
from golfsim.stats.jackknife import Batched
from golfsim.studies.card.space import Knob, Point, Space
from golfsim.studies.card.stalling import unstalled_chart, unstalled_short
from golfsim.studies.experiments import Experiments
from golfsim.studies.participants import EXPERT, Sizes

SIZES = Sizes(with_expert=240_000, with_learned=64_000)
_SHARES = (0.15, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 1, 1.3, 1.6)  # of the holes, for each card of each round
ROUNDS = len(_SHARES)

_FIRST_DEAL = 2**40  # apart from the deals that anything is measured on
_BROAD_ROUNDS = 3  # which look twice as far
_HOLES_FOR_A_ROUND = 1000  # a small run has fewer rounds
_SHORT_SHARE = 0.2  # of those holes, as its few knobs matter more
# What a knob must gain for each step from its start, in strokes of the usual pack. Where a number hardly matters,
# these keep it alike between seeds.
_PULL_ON_STOPS = 0.004
_PULL_ON_STROKES = 0.001
_FURTHEST_PULLED = 3  # steps. A knob that belongs far from its start is held back no more than this
_DAMPING = 0.7  # as all the knobs are turned at once


def shipped_for(experiments: Experiments) -> Card | None:
    """The card of `basic`, if it was made for this very table and the study has no players of its own."""
    config = experiments.config
    who = experiments.participants
    card = None if who.were_named or who.against else shipped_card(config.rules, config.players)
    return card if card and card.players == config.players else None


class Tuner:
    def __init__(self, experiments: Experiments) -> None:
        self._experiments = experiments
        self._config = experiments.config
        self._against = experiments.participants.against
        self._holes = experiments.holes_with(SIZES, self._against or EXPERT)
        self._next_deal = _FIRST_DEAL
        self.space = Space(self._config.rules, self._config.players)

    def player(self, numbers: Numbers) -> CardPlayer:
        return CardPlayer(Card(self._config.rules, self._config.players, numbers))

    def tune(self) -> Chart:
        def margins(points: Sequence[Point], share: float) -> list[Batched]:
            charts = [self.space.chart_at(point) for point in points]
            return self._margins(charts, [load_agent(EXPERT), self.player(charts[0])], share)

        return unstalled_chart(self.space, self.space.chart_at(self._best_point(self.space.knobs, margins)))

    def tune_short(self, full: Numbers) -> Short:
        casual = load_agent("casual")
        knobs = self.space.short_knobs
        closing = {name: knob for name, knob in knobs.items() if not knob.stops}
        placing = {name: knob for name, knob in knobs.items() if knob.stops}
        point = {name: knob.start for name, knob in knobs.items()}
        point |= self._tune_part_of_short(point, placing, [casual])
        rivals = [self.player(full), *[casual] * (self._config.rules.knock == "never")]
        point |= self._tune_part_of_short(point, closing, rivals)
        return unstalled_short(self.space, self.space.short_at(point))

    def _tune_part_of_short(self, whole: Point, knobs: Mapping[str, Knob], rivals: Sequence[Agent]) -> Point:
        def margins(points: Sequence[Point], share: float) -> list[Batched]:
            shorts = [self.space.short_at({**whole, **point}) for point in points]
            return self._margins(shorts, rivals, share * _SHORT_SHARE)

        return self._best_point(knobs, margins)

    def beats(self, numbers: Numbers, other: Numbers) -> bool:
        """Beyond the 95% interval, on deals that neither was chosen on."""
        theirs, ours = self._margins([other, numbers], [load_agent(EXPERT), self.player(other)], 1)
        return ours.minus(theirs).interval[0] > 0

    def _margins(self, cards: Sequence[Numbers], usual_rivals: Sequence[Agent], share: float) -> list[Batched]:
        """Over that share of the holes, on new deals. Cards that are alike are played once."""
        rivals = [load_agent(self._against)] if self._against else usual_rivals
        count = max(int(share * self._holes / len(rivals) / self._config.players), 2)
        deals = range(self._next_deal, self._next_deal + count)
        self._next_deal = deals.stop
        distinct = list(dict.fromkeys(cards))
        margins = self._experiments.contest([self.player(each) for each in distinct], rivals, deals)
        return [margins[distinct.index(each)] for each in cards]

    def _best_point(
        self, knobs: Mapping[str, Knob], margins_of: Callable[[Sequence[Point], float], list[Batched]]
    ) -> Point:
        point = {name: knob.start for name, knob in knobs.items()}
        bends: dict[str, list[float]] = {name: [] for name in knobs}
        rounds = min(max(self._holes // _HOLES_FOR_A_ROUND, 2), ROUNDS)
        for number, share in enumerate(_SHARES[:rounds]):
            reach = 2 if number < min(_BROAD_ROUNDS, rounds - 1) else 1
            tries = {name: self._either_side(knob, point[name], reach) for name, knob in knobs.items()}
            others = [point | {name: value} for name, values in tries.items() for value in values]
            own, *margins = margins_of([point, *others], share)
            for index, (name, knob) in enumerate(knobs.items()):
                tried = dict(zip(tries[name], margins[2 * index : 2 * index + 2], strict=True))
                if knob.stops:
                    point[name] = self._best_stop(knob, point[name], own, tried)
                else:
                    point[name] = self._towards_peak(knob, point[name], own, tried, bends[name])
        return point

    def _either_side(self, knob: Knob, setting: float, reach: int) -> tuple[float, float]:
        if not knob.stops:
            return setting - 2 * reach * self.space.step, setting + 2 * reach * self.space.step
        place = knob.stops.index(int(setting))
        return knob.stops[max(place - reach, 0)], knob.stops[min(place + reach, len(knob.stops) - 1)]

    def _best_stop(self, knob: Knob, setting: float, own: Batched, tried: Mapping[float, Batched]) -> float:
        """A knob moves only for a gain beyond the noise."""

        def pull(stop: float) -> float:
            steps = abs(knob.stops.index(int(stop)) - knob.stops.index(int(knob.start)))
            return _PULL_ON_STOPS * self.space.card_scale * steps

        gains = {stop: margin.minus(own) for stop, margin in tried.items()}
        worth = {stop: gain.mean - gain.se - pull(stop) for stop, gain in gains.items()}
        worth = {setting: -pull(setting)} | {stop: each for stop, each in worth.items() if stop != setting}
        return max(worth, key=worth.__getitem__)

    def _towards_peak(
        self, knob: Knob, setting: float, own: Batched, tried: Mapping[float, Batched], bends: list[float]
    ) -> float:
        """A step of Newton's method. `bends` gathers each round's curvature, as one round's is too noisy."""
        (lower, below), (_, above) = tried.items()
        reach = setting - lower
        slope = (above.mean - below.mean) / (2 * reach)
        bends.append((2 * own.mean - above.mean - below.mean) / reach**2)
        bend = max(float(np.average(bends, weights=_SHARES[: len(bends)])), 0)
        furthest = _FURTHEST_PULLED * self.space.step
        pull = _PULL_ON_STROKES / self.space.card_scale
        slope -= pull * min(max(setting - knob.start, -furthest), furthest)
        return setting + min(max(_DAMPING * slope / (bend + pull), -reach), reach)
