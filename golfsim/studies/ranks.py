"""What it is worth to hold each rank. The deal is random, so players are compared by the cards that they open."""

from contextlib import suppress

import numpy as np
import pandas as pd

from golfsim.errors import GolfError
from golfsim.rules.cards import JOKER
from golfsim.rules.moves import Phase
from golfsim.stats.jackknife import Axis, Batched
from golfsim.studies.decision_table import DecisionPoint, Query, Rows
from golfsim.studies.experiments import ENOUGH, Experiments, Measurements
from golfsim.studies.findings import Row


def results_by_rank(experiments: Experiments, holes: float) -> Measurements:
    """A player's margin and win, once for each card that they open, in the cell of its rank."""
    return experiments.watch(Query([Phase.DRAW], _first_draws), _tally, holes)


def _first_draws(point: DecisionPoint) -> Rows:
    opened = {f"opened {rank}": (point.mine == index).sum(axis=1) for index, rank in enumerate(point.view.ranks)}
    return Rows(point.view.turn == 0, opened)


def _tally(rows: pd.DataFrame) -> Measurements:
    opened = rows.filter(like="opened ").to_numpy()
    holders, ranks = np.nonzero(opened)
    some = rows.iloc[holders]
    by_rank = Axis(ranks, opened.shape[1])
    copies = opened[holders, ranks]
    return {name: Batched.of(some[name], some["deal"], by_rank, weights=copies) for name in ("margin", "win")}


def rank_table(experiments: Experiments) -> list[Row]:
    """Best first, after a joker if one could be added. It is empty unless every rank was opened often enough."""
    rules = experiments.config.rules
    rows = sorted(_worths(experiments), key=lambda row: -row["worth"]) if rules.opening_cards else []
    if len(rows) < len(rules.ranks):
        return []
    if JOKER not in rules.ranks and "K" in rules.ranks:
        with suppress(GolfError):  # the pack has no room for jokers, or an agent does not play with them
            return [row for row in _worths(experiments.with_rules(jokers=2)) if row["rank"] == JOKER] + rows
    return rows


def _worths(experiments: Experiments) -> list[Row]:
    rules = experiments.config.rules
    results = results_by_rank(experiments, experiments.holes / 2)
    margins = results["margin"]
    return [
        {"rank": rank, "value": rules.values[rank], "agent": experiments.participants.agent.name}
        | {"jokers": rules.jokers, "cards": margins[index].size}
        | margins[index].minus(margins.pooled()).columns("worth")
        | results["win"][index].share().columns("win")
        for index, rank in enumerate(rules.ranks)
        if margins[index].size >= ENOUGH
    ]
