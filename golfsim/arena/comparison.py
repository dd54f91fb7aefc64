"""`compare`: one agent against another, on duplicate deals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from golfsim.agents.spec import AgentLike, Spec, parse_agent
from golfsim.errors import Interrupted
from golfsim.files import StrPath
from golfsim.frames import frame
from golfsim.rules.model import DEFAULT_PRESET, RulesLike
from golfsim.runs.config import MAX_COUNT, ClusterLike, Progress, RunConfig, check_count, check_precision
from golfsim.runs.duplicate import Duplicate, deals_for
from golfsim.runs.folder import check_folder
from golfsim.runs.match import Score
from golfsim.runs.runner import Runner, runner_for
from golfsim.stats import moments as summing
from golfsim.stats.estimates import Estimate, with_interval

if TYPE_CHECKING:
    import pandas as pd

_SUMMARY_FILE = "summary.csv"
_MOST_DEFAULT_HOLES = 2_000_000
_PILOT_DEALS = 2000  # enough for a fair first guess at the spread, unless an agent is slow
_FEWEST_FOR_A_VERDICT = 10


@dataclass(frozen=True, repr=False)
class Comparison:
    """The result of `compare`. Every figure is the first agent's."""

    _config: RunConfig
    agents: list[str]
    _score: Score
    precision: float | None
    interrupted: bool

    def _estimate(self, measure: int, agent: int = 0) -> Estimate:
        # Over whole games, it is games that are won.
        games = self._score.games
        return (games if games and measure == summing.WIN else self._score.holes).estimate(agent, measure)

    @property
    def holes(self) -> int:
        return self._score.holes.holes

    @property
    def games(self) -> int | None:
        return self._score.counts().get("games")

    @property
    def seed(self) -> int:
        return self._config.seed

    @property
    def margin(self) -> float:
        """Strokes a hole by which it beat the other."""
        return self._estimate(summing.MARGIN).mean

    @property
    def margin_se(self) -> float:
        return self._estimate(summing.MARGIN).se

    @property
    def win(self) -> float:
        """The share of holes won or, over whole games, of games."""
        return self._estimate(summing.WIN).mean

    @property
    def win_se(self) -> float:
        return self._estimate(summing.WIN).se

    @property
    def verdict(self) -> str:
        margin, (first, second) = self._estimate(summing.MARGIN), self.agents
        if margin.samples < _FEWEST_FOR_A_VERDICT:
            return f"Too few deals to judge {first} against {second}. Play more."
        if margin.mean == margin.se == 0:
            return f"No difference: {first} and {second} came out level on every deal."
        if abs(margin.mean) <= margin.half_width:
            found = with_interval(margin.mean, margin.half_width, signed=True)
            return f"Too close to call: {first}'s margin over {second} is {found} strokes a hole."
        better = "better" if margin.mean > 0 else "worse"
        return (
            f"{first} is {better} than {second} by {with_interval(abs(margin.mean), margin.half_width)} strokes a hole."
        )

    @cached_property
    def summary(self) -> "pd.DataFrame":
        """A row for each of the two agents."""
        return frame(self._rows())

    def _figures(self, agent: int) -> dict[str, float]:
        figures: dict[str, float] = {}
        for name, measure in (("margin", summing.MARGIN), ("win", summing.WIN), ("strokes", summing.STROKES)):
            figures |= self._estimate(measure, agent).columns(name)
        if self._score.games:
            figures |= self._score.holes.estimate(agent, summing.WIN).columns("hole_win")
            figures |= self._score.games.estimate(agent, summing.MARGIN).columns("game_margin")
        return figures

    def _rows(self) -> list[dict[str, Any]]:
        return [{"agent": name, "holes": self.holes} | self._figures(agent) for agent, name in enumerate(self.agents)]

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        reached = self.precision and self._estimate(summing.MARGIN).half_width <= self.precision
        return {
            **self._config.to_dict(),
            "agents": self.agents,
            **self._score.counts(),
            "samples": self._score.holes.samples,
            **self._figures(0),
            "verdict": self.verdict,
            "summary": self._rows(),
            **({"precision": self.precision, "precision_reached": reached} if self.precision else {}),
            "interrupted": self.interrupted,
        }

    def __repr__(self) -> str:
        return f"<Comparison: {self.verdict} {self.holes:,} holes; {self._config}>"


def compare(
    first: AgentLike,
    second: AgentLike,
    *,
    rules: RulesLike = DEFAULT_PRESET,
    players: int = 2,
    holes: int | None = None,
    games: int | None = None,
    precision: float | None = None,
    seed: int | None = None,
    threads: int | None = None,
    cluster: ClusterLike = None,
    out: StrPath | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Comparison:
    """Plays `first` among copies of `second`, once in each seat of every deal.

    `holes` or `games` counts all that are played, and is rounded up to whole rotations. With
    `precision`, play goes on until the margin's 95% interval is at most that many strokes either
    way, and the count is only a limit.
    """
    specs = [parse_agent(first), parse_agent(second)]
    config, count = RunConfig.checked(rules, players, seed, threads), check_count(holes, games)
    check_precision(precision)
    precision = precision and float(precision)
    if out is not None:
        check_folder(out, overwrite, [_SUMMARY_FILE])
    request = {"command": "compare", "holes": holes and count, "games": games and count, "precision": precision}
    with runner_for(config, specs, request, seed is None, cluster, out, overwrite) as runner:
        result = run_comparison(runner, runner.config, specs, count, games is not None, precision, progress)
        if out is not None:
            runner.save({"command": "compare", **result.to_dict()}, {_SUMMARY_FILE: result.summary})
        if result.interrupted:
            raise Interrupted(result)
    return result


def run_comparison(
    runner: Runner,
    config: RunConfig,
    specs: Sequence[Spec],
    count: int | None,
    whole_games: bool,
    precision: float | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """After Ctrl-C, the result covers what was played."""
    table, interrupted = Duplicate(config, specs, [0] + [1] * (config.players - 1), whole_games), False
    try:
        if precision:
            _play_to_precision(runner, table, precision, deals_for(count or MAX_COUNT, config.players), progress)
        else:
            holes = count or min(table.default_holes, _MOST_DEFAULT_HOLES)
            table.play(runner, range(deals_for(holes, config.players)), progress)
    except KeyboardInterrupt:
        interrupted = True
    if table.score is None:
        raise Interrupted(None)
    return Comparison(config, [spec.name for spec in specs], table.score, precision, interrupted)


def _play_to_precision(
    runner: Runner, table: Duplicate, precision: float, most_deals: int, progress: Progress | None
) -> None:
    """Each stage is sized by the spread so far, and never by the margin, so stopping does not bias it."""
    played, wanted = 0, min(_PILOT_DEALS, table.default_holes // 2, most_deals)

    def show(done: int, _: int) -> None:
        if progress:
            progress(played + done, wanted)

    while played < wanted:
        margin = table.play(runner, range(played, wanted), show).holes.estimate(0, summing.MARGIN)
        played = wanted
        if margin.half_width > precision:
            wanted = min(math.ceil(1.02 * played * (margin.half_width / precision) ** 2), most_deals)
