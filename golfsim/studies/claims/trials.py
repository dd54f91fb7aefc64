"""The few kinds of experiment that claims are made of. Each gives an effect that is positive if the claim is right."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from golfsim.engine.view import Flags
from golfsim.errors import GolfError
from golfsim.rules.model import Rules
from golfsim.rules.moves import Phase
from golfsim.stats.estimates import Estimate
from golfsim.stats.jackknife import RARE_STROKES, Batched, estimate_of
from golfsim.studies.changes import Change, unchanged
from golfsim.studies.claims.advice import Condition, Slots, everywhere, keeps_out_of, swaps_into
from golfsim.studies.decision_table import DecisionPoint, Query, Rows
from golfsim.studies.experiments import Experiments, Measurements
from golfsim.studies.ranks import results_by_rank

NO_DIFFERENCE = 0.05
STROKES_A_HOLE = "strokes a hole"


class InapplicableError(Exception):
    """The trial means nothing under these rules. The message says why."""


@dataclass(frozen=True)
class Result:
    effect: Estimate
    samples: int  # holes, or cards where those are what was counted
    agent: str
    unit: str = STROKES_A_HOLE
    close_enough: float | None = None  # set where the claim is that the effect is about 0


class Venue:
    """A game in which claims are tried, with the measurements that several of them share."""

    def __init__(self, experiments: Experiments) -> None:
        self.experiments = experiments
        self.rules = experiments.config.rules
        self._edges: dict[tuple[Rules, str], Measurements] = {}

    def changed(self, changes: dict[str, Any], to_compare: bool = False) -> Experiments:
        """Games `to_compare` need a player who is equally good at each, and weights are not."""
        experiments = self.experiments
        if to_compare:
            experiments = experiments.played_by(experiments.participants.without_weights())
        try:
            return experiments.with_rules(**changes) if changes else experiments
        except GolfError as error:
            raise InapplicableError(f"the rules that it needs contradict these ({error})") from None

    @cached_property
    def margins_by_rank(self) -> Batched:
        return results_by_rank(self.experiments, 6 * self.experiments.holes)["margin"]

    def edge(self, experiments: Experiments) -> Measurements:
        """The agent's duel with a weaker one."""
        who = experiments.participants
        game = experiments.config.rules, who.agent.name
        if game not in self._edges:
            self._edges[game] = experiments.duel(unchanged, experiments.holes, opponent=who.weaker)
        return self._edges[game]


Experiment = Callable[[Venue], Result]


def versus(following: Change, contrary: Change = unchanged, **changes: Any) -> Experiment:
    """One player's margin with the advice, less that without, against the free agent on the same deals."""

    def experiment(venue: Venue) -> Result:
        experiments = venue.changed(changes)
        who = experiments.participants
        # The free agent has exactly no margin over itself, so there it need not be played.
        sides = ((1, following), (-1, contrary))
        played = {sign: change for sign, change in sides if change is not unchanged or who.against}
        margins = [experiments.duel(change, experiments.holes)["margin"] for change in played.values()]
        effect = estimate_of(lambda *means: sum(map(np.multiply, played, means)), *margins)
        return Result(effect, margins[0].size, who.agent.name)

    return experiment


def placing(slots: Slots, games: Condition = everywhere, takes: bool = False) -> Experiment:
    return versus(swaps_into(slots, games, takes), keeps_out_of(slots, games))


def sparing(slots: Slots, games: Condition = everywhere) -> Experiment:
    return versus(keeps_out_of(slots, games), swaps_into(slots, games))


def observed(
    phase: Phase,
    measure: Callable[[DecisionPoint], tuple[Flags, Any]],
    unit: str,
    close_enough: float | None = None,
    of_opponents: bool = False,
    rare_term: float = RARE_STROKES,
) -> Experiment:
    """The mean of something in the free agent's play. `measure` gives (n, k) flags and values."""

    def rows_of(point: DecisionPoint) -> Rows:
        counted, values = measure(point)
        return Rows(
            np.asarray(counted.any(axis=1)), {"sum": (counted * values).sum(axis=1), "count": counted.sum(axis=1)}
        )

    def tally(rows: pd.DataFrame) -> Measurements:
        return {"mean": Batched.of(rows["sum"] / rows["count"], rows["deal"], weights=rows["count"])}

    def experiment(venue: Venue) -> Result:
        experiments = venue.experiments
        mean = experiments.watch(Query([phase], rows_of), tally, experiments.holes / 4, of_opponents).get("mean")
        if mean is None or not mean.size:
            raise InapplicableError("the situation never came up")
        return Result(mean.estimate(rare_term), mean.size, experiments.participants.agent.name, unit, close_enough)

    return experiment


def dealt(better: Callable[[Rules], list[str]], worse: Callable[[Rules], list[str]]) -> Experiment:
    """The margin of players who happen to open one kind of card, less that of those who open another."""

    def experiment(venue: Venue) -> Result:
        rules = venue.rules
        kinds = better(rules), worse(rules)
        if not (rules.opening_cards and all(kind and set(kind) <= set(rules.ranks) for kind in kinds)):
            raise InapplicableError("these cards are never opened")
        first, second = (venue.margins_by_rank[np.isin(rules.ranks, kind)].pooled() for kind in kinds)
        return Result(first.minus(second), first.size + second.size, venue.experiments.participants.agent.name)

    return experiment


def more_skill(skilful: dict[str, Any], lucky: dict[str, Any]) -> Experiment:
    """The difference in the agent's edge over a weaker one, with both games scaled to the first one's spread."""

    def gap(mean: Any, square: Any, other_mean: Any, other_square: Any) -> Any:
        return mean - other_mean * np.sqrt((square - mean**2) / np.maximum(other_square - other_mean**2, 1e-12))

    def experiment(venue: Venue) -> Result:
        games = venue.changed(skilful, to_compare=True), venue.changed(lucky, to_compare=True)
        parts = [venue.edge(game)[name] for game in games for name in ("margin", "margin_squared")]
        return Result(estimate_of(gap, *parts), parts[0].size, games[0].participants.agent.name)

    return experiment


def no_skill(**changes: Any) -> Experiment:
    """The weaker agent's margin, which pure luck would make 0, and skill makes negative."""

    def experiment(venue: Venue) -> Result:
        game = venue.changed(changes)
        edge = venue.edge(game)["margin"]
        return Result(
            estimate_of(np.negative, edge), edge.size, game.participants.agent.name, close_enough=NO_DIFFERENCE
        )

    return experiment


def fewer_strokes(changes: dict[str, Any], than: dict[str, Any]) -> Experiment:
    def experiment(venue: Venue) -> Result:
        games = venue.changed(changes), venue.changed(than)
        if games[0].participants != games[1].participants:
            games = venue.changed(changes, to_compare=True), venue.changed(than, to_compare=True)
        after, before = (game.duel(unchanged, game.holes)["strokes"] for game in games)
        return Result(before.minus(after), after.size, games[0].participants.agent.name)

    return experiment
