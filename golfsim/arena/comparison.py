"""`compare`: one agent against another, on duplicate deals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from golfsim.agents.fingerprint import are_alike
from golfsim.agents.spec import Spec
from golfsim.arena import outputs
from golfsim.errors import Interrupted
from golfsim.frames import frame
from golfsim.runs.config import MAX_COUNT, Progress, RunConfig
from golfsim.runs.duplicate import Duplicate, deals_for
from golfsim.runs.match import Score
from golfsim.runs.runner import Runner, request_for, runner_for
from golfsim.stats.estimates import Estimate, with_interval
from golfsim.stats.moments import Measure

if TYPE_CHECKING:
    import pandas as pd

_MOST_DEFAULT_HOLES = 2_000_000
_PILOT_DEALS = 2000  # enough for a fair first guess at the spread, unless an agent is slow
_FEWEST_FOR_A_VERDICT = 10
_LEFT_TO_THE_UNMET = 1 / 4  # of the precision


@dataclass(frozen=True, repr=False)
class Comparison:
    """The result of `compare`. Every figure is the first agent's."""

    config: RunConfig
    agents: list[str]
    _score: Score
    precision: float | None
    interrupted: bool

    def estimate(self, measure: Measure, agent: int = 0) -> Estimate:
        # Over whole games, it is games that are won.
        games = self._score.games
        return (games if games and measure == Measure.WIN else self._score.holes).estimate(agent, measure)

    @property
    def holes(self) -> int:
        return self._score.holes.holes

    @property
    def games(self) -> int | None:
        return self._score.counts().get("games")

    @property
    def seed(self) -> int:
        return self.config.seed

    @property
    def capped(self) -> int:
        return self._score.holes.capped

    @property
    def margin(self) -> float:
        """Strokes a hole by which it beat the other."""
        return self.estimate(Measure.MARGIN).mean

    @property
    def margin_se(self) -> float:
        return self.estimate(Measure.MARGIN).se

    @property
    def win(self) -> float:
        """The share of holes won or, over whole games, of games."""
        return self.estimate(Measure.WIN).mean

    @property
    def win_se(self) -> float:
        return self.estimate(Measure.WIN).se

    @property
    def verdict(self) -> str:
        margin = self.estimate(Measure.MARGIN)
        first, second = self.agents
        if margin.half_width == 0:
            return f"No difference: {first} and {second} are the same agent, so they are level on every deal."
        if margin.samples < _FEWEST_FOR_A_VERDICT:
            return f"Too few deals to judge {first} against {second}. Play more."
        found = with_interval(margin.mean, margin.half_width, signed=True)
        if margin.mean == margin.se == 0:
            return (
                f"No difference was met: {first} and {second} came out level on every deal. A rare one could have "
                f"been missed, so the margin is {found} strokes a hole."
            )
        if abs(margin.mean) <= margin.half_width:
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
        for name, measure in (("margin", Measure.MARGIN), ("win", Measure.WIN), ("strokes", Measure.STROKES)):
            figures |= self.estimate(measure, agent).columns(name)
        if self._score.games:
            figures |= self._score.holes.estimate(agent, Measure.WIN).columns("hole_win")
            figures |= self._score.games.estimate(agent, Measure.MARGIN).columns("game_margin")
        return figures

    def _rows(self) -> list[dict[str, Any]]:
        return [{"agent": name, "holes": self.holes} | self._figures(agent) for agent, name in enumerate(self.agents)]

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        reached = self.precision and self.estimate(Measure.MARGIN).half_width <= self.precision
        return {
            **self.config.to_dict(),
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
        return f"<Comparison: {self.verdict} {self.holes:,} holes; {self.config}>"


def run(
    config: RunConfig,
    specs: Sequence[Spec],
    count: int | None,
    whole_games: bool,
    precision: float | None,
    progress: Progress | None,
) -> Comparison:
    with runner_for(config, specs, request_for("compare", count, whole_games) | {"precision": precision}) as runner:
        result = run_comparison(runner, runner.config, specs, count, whole_games, precision, progress)
        if config.out is not None:
            runner.save({"command": "compare", **result.to_dict()}, dict.fromkeys(outputs.COMPARISON, result.summary))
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
    table = Duplicate(config, specs, [0] + [1] * (config.players - 1), whole_games)
    interrupted = False
    mirrored = are_alike(*specs)
    try:
        if precision:
            most_deals = deals_for(count or MAX_COUNT, config.players)
            _play_to_precision(runner, table, precision, most_deals, mirrored, progress)
        else:
            holes = count or min(table.default_holes, _MOST_DEFAULT_HOLES)
            table.play(runner, range(deals_for(holes, config.players)), progress)
    except KeyboardInterrupt:
        interrupted = True
    if table.score is None:
        raise Interrupted(None)
    by_hole, by_game = table.score.holes, table.score.games
    score = Score(by_hole.knowing(config.rules, mirrored), by_game and by_game.knowing(config.rules, mirrored))
    return Comparison(config, [spec.name for spec in specs], score, precision, interrupted)


def _play_to_precision(
    runner: Runner, table: Duplicate, precision: float, most_deals: int, mirrored: bool, progress: Progress | None
) -> None:
    """Each stage is sized by the spread so far, and never by the margin.

    Where the agents seldom differ, a small sample understates the spread. So it also plays on until
    differences too rare to have been met would hardly matter.
    """
    played = 0
    wanted = min(_PILOT_DEALS, table.default_holes // 2, most_deals)

    def show(done: int, _: int) -> None:
        if progress:
            progress(played + done, wanted)

    while played < wanted:
        margin = table.play(runner, range(played, wanted), show).holes.estimate(0, Measure.MARGIN)
        played = wanted
        growth = (margin.sampling_half_width / precision) ** 2
        if growth <= 1 and not (mirrored and margin.se == 0):
            growth = margin.unmet / (_LEFT_TO_THE_UNMET * precision)
        if growth <= 1 and not mirrored:
            growth = (margin.half_width / precision) ** 2
        if growth > 1:
            wanted = min(math.ceil(1.02 * played * growth), most_deals)
