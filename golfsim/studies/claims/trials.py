"""The few kinds of experiment that claims are made of. Each gives an effect that is positive if the claim is right."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from golfsim.engine.view import Flags
from golfsim.errors import GolfError
from golfsim.rules.model import Rules
from golfsim.rules.moves import Phase
from golfsim.runs.config import RunConfig
from golfsim.stats.estimates import Estimate
from golfsim.stats.jackknife import estimate_of
from golfsim.studies.lab import Change, Lab, Ledger, Moment, unchanged, weaker_than
from golfsim.studies.ranks import margins_by_rank

NO_DIFFERENCE = 0.05


class InapplicableError(Exception):
    """The trial means nothing under these rules. The message says why."""


@dataclass(frozen=True)
class Result:
    effect: Estimate
    samples: int  # holes, or cards where those are what was counted
    unit: str = "strokes a hole"
    close_enough: float | None = None  # set where the claim is that the effect is about 0
    stand_in: bool = False  # whether it was played in the lab for other rules


Experiment = Callable[[Lab, RunConfig], Result]


def versus(following: Change, contrary: Change = unchanged, **changes: Any) -> Experiment:
    """One player's margin with the advice, less that without, against the free agent on the same deals."""

    def experiment(lab: Lab, config: RunConfig) -> Result:
        lab = lab.for_other_rules if changes else lab
        config = _under(lab, config, changes)
        # The free agent has exactly no margin over itself, so there it need not be played.
        margins = [
            (sign, lab.duel(change, lab.holes, config)["margin"])
            for sign, change in ((1, following), (-1, contrary))
            if change is not unchanged or lab.against
        ]
        signs, parts = zip(*margins, strict=True)
        effect = estimate_of(lambda *means: sum(map(np.multiply, signs, means)), *parts)
        return Result(effect, parts[0].size, stand_in=bool(changes))

    return experiment


def observed(
    phase: Phase,
    measure: Callable[[Moment], tuple[Flags, Any]],
    unit: str,
    close_enough: float | None = None,
    of_opponents: bool = False,
) -> Experiment:
    """The mean of something in the free agent's play. `measure` gives (n, k) flags and values."""

    def observe(moment: Moment) -> None:
        counted, values = measure(moment)
        moment.note("it", np.nonzero(counted)[0], np.broadcast_to(values, counted.shape)[counted])

    def experiment(lab: Lab, config: RunConfig) -> Result:
        noted = lab.watch(observe, [phase], lab.holes / 4, config, of_opponents).get("it")
        if noted is None or not noted.size:
            raise InapplicableError("the situation never came up")
        return Result(noted.estimate(), noted.size, unit, close_enough)

    return experiment


def dealt(better: Callable[[Rules], list[str]], worse: Callable[[Rules], list[str]]) -> Experiment:
    """The margin of players who happen to open one kind of card, less that of those who open another."""

    def experiment(lab: Lab, config: RunConfig) -> Result:
        rules = config.rules
        if not (
            rules.opening_cards and better(rules) and worse(rules) and {*better(rules), *worse(rules)} <= {*rules.ranks}
        ):
            raise InapplicableError("these cards are never opened")
        by_rank = lab.remembered("dealt", config, lambda: {"it": margins_by_rank(lab, 2 * lab.holes, config)})["it"]
        first, second = (by_rank[np.isin(rules.ranks, kind(rules))].pooled() for kind in (better, worse))
        return Result(first.minus(second), first.size + second.size)

    return experiment


def _under(lab: Lab, config: RunConfig, changes: dict[str, Any]) -> RunConfig:
    try:
        return lab.under(Rules.load(config.rules, **changes), config.players)
    except GolfError as error:
        raise InapplicableError(f"the rules that it needs contradict these ({error})") from None


def _edge(lab: Lab, config: RunConfig, changes: dict[str, Any]) -> Ledger:
    lab = lab.for_other_rules
    config = _under(lab, config, changes)
    weaker = lab.against or weaker_than(lab.spec)
    return lab.remembered("edge", config, lambda: lab.duel(unchanged, lab.holes, config, opponent=weaker))


def more_skill(skilful: dict[str, Any], lucky: dict[str, Any]) -> Experiment:
    """The difference in the agent's edge over a weaker one, with both games scaled to the first one's spread."""

    def gap(mean: Any, square: Any, other_mean: Any, other_square: Any) -> Any:
        return mean - other_mean * np.sqrt((square - mean**2) / np.maximum(other_square - other_mean**2, 1e-12))

    def experiment(lab: Lab, config: RunConfig) -> Result:
        parts = [
            _edge(lab, config, changes)[name] for changes in (skilful, lucky) for name in ("margin", "margin_squared")
        ]
        return Result(estimate_of(gap, *parts), parts[0].size, stand_in=True)

    return experiment


def no_skill(**changes: Any) -> Experiment:
    def experiment(lab: Lab, config: RunConfig) -> Result:
        edge = _edge(lab, config, changes)["margin"]
        return Result(edge.estimate(), edge.size, close_enough=NO_DIFFERENCE, stand_in=True)

    return experiment


def fewer_strokes(changes: dict[str, Any], than: dict[str, Any]) -> Experiment:
    def experiment(lab: Lab, config: RunConfig) -> Result:
        lab = lab.for_other_rules
        after, before = (
            lab.duel(unchanged, lab.holes, _under(lab, config, rules))["strokes"] for rules in (changes, than)
        )
        return Result(before.minus(after), after.size, stand_in=True)

    return experiment
