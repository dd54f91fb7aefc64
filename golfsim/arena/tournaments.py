"""`tournament`: many agents, in every pairing or at mixed tables."""

import itertools
import math
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from golfsim.agents.loader import load_agent
from golfsim.agents.spec import Spec
from golfsim.arena import outputs
from golfsim.engine.batch import BatchState
from golfsim.frames import frame
from golfsim.rules.moves import Phase
from golfsim.runs.config import Progress, RunConfig
from golfsim.runs.duplicate import Duplicate, deals_for, shifted
from golfsim.runs.runner import Runner, runner_for
from golfsim.stats.estimates import Estimate
from golfsim.stats.moments import Measure
from golfsim.stats.tally import Tally

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_MOST_ORDERS = 24
_MOST_DEFAULT_HOLES = 200_000
_MOST_TIMED_HOLES = 2048
_MEASURES = {
    "margin": Measure.MARGIN,
    "win": Measure.WIN,
    "strokes": Measure.STROKES,
    "takes": Measure.TAKES,
    "closes": Measure.CLOSES,
    "penalised": Measure.PENALISED,
}

Results = list[tuple[tuple[int, ...], Tally]]  # each table's entrants, in the order of its tally


@dataclass(frozen=True, repr=False)
class Tournament:
    """The result of `tournament`."""

    config: RunConfig
    _agents: list[dict[str, Any]]
    _pairs: list[dict[str, Any]]
    holes: int
    capped: int

    @property
    def seed(self) -> int:
        return self.config.seed

    @cached_property
    def agents(self) -> "pd.DataFrame":
        """A row for each agent, best first, with its results and its style."""
        return frame(self._agents)

    @cached_property
    def pairs(self) -> "pd.DataFrame":
        """A row for each pair: the strokes a hole by which the higher ranked beat the other."""
        return frame(self._pairs)

    def plot(self) -> "Figure":
        """The heat map of every pairing."""
        from golfsim.arena.plots import plot_pairs

        return plot_pairs(self.agents, self.pairs, f"{self.holes:,} holes; {self.config}")

    def plot_ranking(self) -> "Figure":
        from golfsim.arena.plots import plot_ranking

        return plot_ranking(self.agents, f"{self.holes:,} holes; {self.config}")

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        counts = {"holes": self.holes, "capped": self.capped}
        return self.config.to_dict() | counts | {"agents": self._agents, "pairs": self._pairs}

    def __repr__(self) -> str:
        return f"<Tournament won by {self._agents[0]['agent']}: {self.holes:,} holes; {self.config}>"


def run(config: RunConfig, specs: Sequence[Spec], count: int | None, progress: Progress | None) -> Tournament:
    with runner_for(config, specs, {"command": "tournament", "holes": count}) as runner:
        result = _play(runner, specs, count, progress)
        if config.out is not None:
            contents: dict[str, Any] = dict(
                zip(
                    outputs.TOURNAMENT, (result.agents, result.pairs, result.plot_ranking(), result.plot()), strict=True
                )
            )
            runner.save({"command": "tournament", **result.to_dict()}, contents)
    return result


def _play(runner: Runner, specs: Sequence[Spec], count: int | None, progress: Progress | None) -> Tournament:
    config = runner.config
    everyone = tuple(range(len(specs))) * (config.players // len(specs))
    groups = [everyone + extra for extra in itertools.combinations(range(len(specs)), config.players % len(specs))]
    tables = [(order, len(orders)) for group in groups for orders in [_orders(group, config.seed)] for order in orders]
    speeds = [_seconds_per_move(spec, config) for spec in specs]

    results: Results = []
    next_deal = 0  # no two tables share a deal, so their errors are independent
    for number, (order, orders) in enumerate(tables):
        entrants = tuple(sorted(set(order)))
        table = Duplicate(config, [specs[entrant] for entrant in entrants], [entrants.index(who) for who in order])
        deals = max(deals_for(count or min(table.default_holes, _MOST_DEFAULT_HOLES), config.players * orders), 2)
        score = table.play(runner, range(next_deal, next_deal + deals), shifted(progress, number, len(tables)))
        results.append((entrants, score.holes))
        next_deal += deals
    return _ranked(config, _distinct_names(specs), results, speeds)


def _orders(group: tuple[int, ...], seed: int) -> list[tuple[int, ...]]:
    """The ways round the table, as it matters whose discards one gets. A large table gets a sample."""
    ways = {
        min(order[turn:] + order[:turn] for turn in range(len(order)))
        for order in {(group[0], *rest) for rest in itertools.permutations(group[1:])}
    }
    if len(ways) <= _MOST_ORDERS:
        return sorted(ways)
    sample = random.Random(f"{seed} {group}").sample(sorted(ways), _MOST_ORDERS // 2)
    return sample + [order[::-1] for order in sample]


def _distinct_names(specs: Sequence[Spec]) -> list[str]:
    names = [spec.name for spec in specs]
    return [
        f"{name} #{names[:index].count(name) + 1}" if name in names[:index] else name
        for index, name in enumerate(names)
    ]


def _seconds_per_move(spec: Spec, config: RunConfig) -> float:
    """Times the agent's answers alone, on one thread, with a batch of holes against `greedy`."""
    agent = load_agent(spec)
    rules = config.rules
    players = config.players
    holes = min(max(agent.default_holes // 100, 4), _MOST_TIMED_HOLES)
    seated = [agent, *[load_agent("greedy")] * (players - 1)]
    batch = BatchState(rules, players, holes, config.seed, salt=players)
    batch.seat(seated, stops=list(Phase))
    for first_deal in (-2 * holes, -holes):  # only the second batch counts, as the first may compile or calibrate
        batch.queue(range(first_deal, first_deal + holes))
        seconds, moves = 0.0, 0
        for decision in batch.decisions():
            started = time.perf_counter()
            actions = seated[decision.seat].act(decision.view)
            if not decision.seat and 4 * len(actions) >= holes:  # the last few calls are for a handful of stragglers
                seconds += time.perf_counter() - started
                moves += len(actions)
            batch.move(decision.games, actions)
    return seconds / moves if moves else math.nan


def _ranked(config: RunConfig, names: list[str], results: Results, speeds: list[float]) -> Tournament:
    rows: list[dict[str, Any]] = []
    for entrant, name in enumerate(names):
        played = [(sums, entrants.index(entrant)) for entrants, sums in results if entrant in entrants]
        row = {"agent": name, "holes": sum(sums.holes for sums, _ in played)}
        for column, measure in _MEASURES.items():
            row |= Estimate.average([sums.estimate(place, measure) for sums, place in played]).columns(column)
        rows.append(row | {"seconds_per_move": speeds[entrant]})
    order = sorted(range(len(names)), key=lambda entrant: -rows[entrant]["margin"])

    pairs = []
    for one, other in itertools.combinations(order, 2):
        met = [(sums, both.index(one), both.index(other)) for both, sums in results if {one, other} <= set(both)]
        pair = {"agent": names[one], "opponent": names[other], "holes": sum(sums.holes for sums, _, _ in met)}
        pair |= Estimate.average([sums.gap(mine, theirs) for sums, mine, theirs in met]).columns("margin")
        pairs.append(
            pair | Estimate.average([sums.estimate(mine, Measure.WIN) for sums, mine, _ in met]).columns("win")
        )
    ranked = [{"rank": rank} | rows[entrant] for rank, entrant in enumerate(order, start=1)]
    holes = sum(sums.holes for _, sums in results)
    capped = sum(sums.capped for _, sums in results)
    return Tournament(config, ranked, pairs, holes, capped)
