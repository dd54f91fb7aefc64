"""`sweep`: one parameter or rule over a range, on common deals."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from golfsim.agents.spec import AgentLike, Spec, parse_agent
from golfsim.arena.variation import Point, parse_range, points
from golfsim.files import StrPath
from golfsim.frames import frame
from golfsim.rules.model import DEFAULT_PRESET, RulesLike
from golfsim.runs.config import ClusterLike, Progress, RunConfig, check_count
from golfsim.runs.duplicate import Duplicate, deals_for, shifted
from golfsim.runs.folder import check_folder
from golfsim.runs.runner import Runner, runner_for
from golfsim.stats import moments as summing

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_FILES = ("sweep.csv", "sweep.png")
_MOST_DEFAULT_HOLES = 400_000
_MEASURES = {
    "margin": summing.MARGIN,
    "win": summing.WIN,
    "strokes": summing.STROKES,
    "penalised": summing.PENALISED,
    "turns": summing.TABLE_TURNS,
}


@dataclass(frozen=True, repr=False)
class Sweep:
    """The result of `sweep`. Every figure is the first agent's."""

    _config: RunConfig
    agents: list[str]
    key: str
    _rows: list[dict[str, Any]]

    @property
    def seed(self) -> int:
        return self._config.seed

    @cached_property
    def summary(self) -> "pd.DataFrame":
        """A row for each value."""
        return frame(self._rows)

    def plot(self) -> "Figure":
        """The margin against the value or, where both sides play alike, the strokes."""
        from golfsim.arena.plots import plot_sweep

        note = f"{self._rows[0]['holes']:,} holes for each value, on the same deals; {self._config}"
        return plot_sweep(self.summary, self.key, self.agents, note)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        counts = {name: sum(row[name] for row in self._rows) for name in ("holes", "capped")}
        return self._config.to_dict() | {"agents": self.agents, "key": self.key, **counts, "points": self._rows}

    def __repr__(self) -> str:
        return f"<Sweep of {self.key} over {len(self._rows)} values: {self._config}>"


def sweep(
    key: str,
    values: Iterable[Any],
    agent: AgentLike = "greedy",
    opponent: AgentLike | None = None,
    *,
    rules: RulesLike = DEFAULT_PRESET,
    players: int = 2,
    holes: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    cluster: ClusterLike = None,
    out: StrPath | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Sweep:
    """Compares `agent` with `opponent`, by default its unchanged self, for each value of `key`.

    The key is a parameter of the agent, a rule such as `penalty` or `values.X`, or `players`.
    The values may also be written as for the command: `"0..20:2"`. `holes` is for each value.
    """
    if isinstance(values, str):
        values = parse_range(f"{key}={values}")[1]
    first, second = parse_agent(agent), parse_agent(agent if opponent is None else opponent)
    config, count = RunConfig.checked(rules, players, seed, threads), check_count(holes)
    varied = points(config, first, key, values)
    if out is not None:
        check_folder(out, overwrite, _FILES)
    request = {"command": "sweep", "key": key, "values": [point.value for point in varied], "holes": count}
    with runner_for(config, [first, second], request, seed is None, cluster, out, overwrite) as runner:
        result = Sweep(runner.config, [first.name, second.name], key, _play(runner, varied, second, count, progress))
        if out is not None:
            contents: dict[str, Any] = dict(zip(_FILES, (result.summary, result.plot()), strict=True))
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
    rows = []
    for number, (point, table) in enumerate(zip(varied, tables, strict=True)):
        deals = range(deals_for(count, point.config.players))
        score = table.play(runner, deals, shifted(progress, number, len(tables)), showing=number)
        row = {"value": point.value, **score.counts()}
        for name, measure in _MEASURES.items():
            row |= score.holes.estimate(0, measure).columns(name)
        rows.append(row)
    return rows
