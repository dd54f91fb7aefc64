"""`sweep`: one parameter or rule over a range, on common deals."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from golfsim.agents.fingerprint import are_alike
from golfsim.agents.loader import load_agent
from golfsim.agents.spec import Spec
from golfsim.arena import outputs
from golfsim.arena.simulation import run_simulation
from golfsim.arena.variation import Point
from golfsim.frames import frame
from golfsim.runs.config import Progress, RunConfig
from golfsim.runs.duplicate import Duplicate, deals_for, shifted
from golfsim.runs.match import Match
from golfsim.runs.runner import Runner, runner_for
from golfsim.stats.moments import Measure

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_MOST_DEFAULT_HOLES = 400_000
_MEASURES = {
    "margin": Measure.MARGIN,
    "win": Measure.WIN,
    "strokes": Measure.STROKES,
    "penalised": Measure.PENALISED,
    "turns": Measure.TABLE_TURNS,
}


@dataclass(frozen=True, repr=False)
class Sweep:
    """The result of `sweep`. Every figure is the first agent's."""

    config: RunConfig
    agents: list[str]
    key: str
    _rows: list[dict[str, Any]]

    @property
    def seed(self) -> int:
        return self.config.seed

    @cached_property
    def summary(self) -> "pd.DataFrame":
        """A row for each value."""
        return frame(self._rows)

    def plot(self) -> "Figure":
        """The margin against the value or, with one agent on both sides, what the value does to the game."""
        from golfsim.arena.plots import plot_sweep

        note = f"{self._rows[0]['holes']:,} holes for each value, on the same deals; {self.config}"
        return plot_sweep(self.summary, self.key, self.agents, note)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        counts = {name: sum(row[name] for row in self._rows) for name in ("holes", "capped")}
        return self.config.to_dict() | {"agents": self.agents, "key": self.key, **counts, "points": self._rows}

    def __repr__(self) -> str:
        return f"<Sweep of {self.key} over {len(self._rows)} values: {self.config}>"


def run(
    config: RunConfig,
    specs: Sequence[Spec],
    key: str,
    varied: list[Point],
    count: int | None,
    progress: Progress | None,
) -> Sweep:
    request = {"command": "sweep", "key": key, "values": [point.value for point in varied], "holes": count}

    with runner_for(config, specs, request) as runner:
        rows = _play(runner, varied, specs[1], count, progress)
        result = Sweep(runner.config, [spec.name for spec in specs], key, rows)
        if config.out is not None:
            contents: dict[str, Any] = dict(zip(outputs.SWEEP, (result.summary, result.plot()), strict=True))
            runner.save({"command": "sweep", **result.to_dict()}, contents)
    return result


def _play(
    runner: Runner, varied: list[Point], opponent: Spec, count: int | None, progress: Progress | None
) -> list[dict[str, Any]]:
    settings = [replace(point.config, seed=runner.config.seed) for point in varied]
    tables = [
        Duplicate(config, [point.agent, opponent], [0] + [1] * (config.players - 1))
        for point, config in zip(varied, settings, strict=True)
    ]
    count = count or min(_MOST_DEFAULT_HOLES, *(table.default_holes for table in tables))
    mirrored = all(are_alike(point.agent, opponent) for point in varied)
    parts = len(tables) * (2 if mirrored else 1)
    rows = []
    for number, (point, table) in enumerate(zip(varied, tables, strict=True)):
        deals = range(deals_for(count, point.config.players))
        score = table.play(runner, deals, shifted(progress, number, parts), showing=number)
        tally = score.holes.knowing(point.config.rules, are_alike(point.agent, opponent))
        row = {"value": point.value, **score.counts()}
        for name, measure in _MEASURES.items():
            row |= tally.estimate(0, measure).columns(name)
        rows.append(row)
    for number, (row, config) in enumerate(zip(rows, settings, strict=True) if mirrored else (), start=len(rows)):
        match = Match(config, [load_agent(opponent) for _ in range(config.players)], rows=False, showing=number)
        row |= _first_seat(runner, match, deals_for(count, config.players), shifted(progress, number, parts))
    return rows


def _first_seat(runner: Runner, match: Match, deals: int, progress: Progress | None) -> dict[str, float]:
    """Its margin, which rotating the seats cancels."""
    played = run_simulation(runner, match, deals, progress)
    if played.interrupted:
        raise KeyboardInterrupt
    return played.estimate(Measure.MARGIN).columns("first_seat")
