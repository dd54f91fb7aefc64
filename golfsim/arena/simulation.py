"""`simulate`: agents in fixed seats, over many holes or games."""

import os
import threading
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from golfsim.agents.loader import load_agent
from golfsim.agents.spec import Spec
from golfsim.arena import outputs
from golfsim.engine.batch import BatchState
from golfsim.engine.census import Census
from golfsim.engine.features.bounds import strokes_bound
from golfsim.engine.rows import Ints
from golfsim.errors import Interrupted
from golfsim.files import StrPath
from golfsim.frames import frame
from golfsim.records.format import record_lines
from golfsim.runs.config import (
    MAX_COUNT,
    Progress,
    RunConfig,
)
from golfsim.runs.match import Match, Score
from golfsim.runs.runner import Runner, request_for, runner_for
from golfsim.runs.spool import Spool
from golfsim.safekeeping import claimed
from golfsim.stats.census import sums_of, tallies_of_games, tally_of
from golfsim.stats.estimates import Estimate
from golfsim.stats.moments import Measure
from golfsim.stats.sums import Chunk

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_STREAMED_DEFAULT = 10_000  # holes, where each one is recorded
_RECORD, _ROWS = "record", "rows"
_SEAT_MEASURES = {
    "strokes": Measure.STROKES,
    "win": Measure.WIN,
    "margin": Measure.MARGIN,
    "closes": Measure.CLOSES,
    "penalised": Measure.PENALISED,
}
_GAME_MEASURES = {"total": Measure.STROKES, "game_win": Measure.WIN}


@dataclass(frozen=True, repr=False)
class Simulation:
    """The result of `simulate`."""

    config: RunConfig
    agents: list[str]
    _score: Score
    _histogram: Ints
    seconds: float
    interrupted: bool

    def estimate(self, measure: Measure, seat: int = 0) -> Estimate:
        """Hole by hole, even over whole games."""
        return self._score.holes.estimate(seat, measure)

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
    def turns(self) -> float:
        """The mean for a hole, all players' together."""
        return self.estimate(Measure.TABLE_TURNS).mean

    @property
    def capped(self) -> int:
        return self._score.holes.capped

    @cached_property
    def summary(self) -> "pd.DataFrame":
        """A row for each seat."""
        return frame(self._rows())

    @cached_property
    def distribution(self) -> "pd.DataFrame":
        """How many holes each seat finished on each number of strokes."""
        seats, places = np.nonzero(self._histogram)
        holes = self._histogram[seats, places]
        columns = {
            "seat": seats,
            "agent": np.array(self.agents)[seats],
            "strokes": places - strokes_bound(self.config.rules),
        }
        return frame(columns | {"holes": holes, "share": holes / self.holes})

    def plot(self) -> "Figure":
        """The distribution of each seat's strokes."""
        from golfsim.arena.plots import plot_scores

        return plot_scores(self.summary, self.distribution, f"{self.holes:,} holes; {self.config}")

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            **self.config.to_dict(),
            "agents": self.agents,
            **self._score.counts(),
            **self.estimate(Measure.TABLE_TURNS).columns("turns"),
            "seats": self._rows(),
            "interrupted": self.interrupted,
            "seconds": self.seconds,
            "holes_per_second": self.holes / self.seconds,
        }

    def _figures(self, seat: int) -> dict[str, float]:
        figures: dict[str, float] = {}
        for name, measure in _SEAT_MEASURES.items():
            figures |= self.estimate(measure, seat).columns(name)
        if self._score.games:
            for name, measure in _GAME_MEASURES.items():
                figures |= self._score.games.estimate(seat, measure).columns(name)
        return figures

    def _rows(self) -> list[dict[str, Any]]:
        return [
            {"seat": seat, "agent": agent, "holes": self.holes} | self._figures(seat)
            for seat, agent in enumerate(self.agents)
        ]

    def __repr__(self) -> str:
        return f"<Simulation of {self.holes:,} holes: {self.config}>"


def run(
    config: RunConfig,
    specs: Sequence[Spec],
    count: int | None,
    whole_games: bool,
    parquet: bool,
    record: StrPath | None,
    progress: Progress | None,
) -> Simulation:
    out = config.out
    request = request_for("simulate", count, whole_games) | {"parquet": parquet}
    request["record"] = out and record and os.path.relpath(record, out)
    with ExitStack() as stack:
        spools = {}
        runner = stack.enter_context(runner_for(config, specs, request))
        if record:
            # Whether a file that is there is this run's own is for the spool to say.
            stack.enter_context(claimed(Path(record), config.overwrite or out is not None))
            spools[_RECORD] = Spool(Path(record), config.overwrite)
        if runner.checkpoint and parquet:
            spools[_ROWS] = Spool(runner.checkpoint.rows, may_replace=True)
        seated = [load_agent(spec) for spec in specs]
        match = Match(runner.config, seated, whole_games, _RECORD in spools, rows=bool(spools))
        count = count or min(_STREAMED_DEFAULT if record else MAX_COUNT, *(agent.default_holes for agent in seated))
        result = run_simulation(runner, match, count, progress, spools)
        if out is not None:
            large = {}
            if parquet:
                from golfsim.arena.parquet import write_parquet

                large[outputs.PARQUET] = partial(write_parquet, spools[_ROWS].path, runner.config, result.agents)
            files: list[Any] = [result.summary, result.distribution, result.plot()]
            contents = dict(zip(outputs.SIMULATION, files, strict=True))
            runner.save({"command": "simulate", **result.to_dict()}, contents, large)
        if result.interrupted:
            raise Interrupted(result)
    return result


def run_simulation(
    runner: Runner, match: Match, count: int, progress: Progress | None, spools: Mapping[str, Spool] = {}
) -> Simulation:
    """After Ctrl-C, the result covers what was played."""
    config = match.config
    names = [agent.name for agent in match.agents]
    streamed = set(spools)

    def work(span: range, stop: threading.Event) -> Chunk:
        census = Census(config.rules, config.players, len(span) * match.whole_games)
        streams = {}
        played = match.play(span, stop, census)
        if _RECORD in streamed:
            streams[_RECORD] = record_lines(played.transcripts, config.rules, names)
        if _ROWS in streamed:
            from golfsim.arena.parquet import spooled_rows  # PyArrow is slow to import

            streams[_ROWS] = spooled_rows(played, names)
        if not match.whole_games:
            return Chunk(len(span), sums_of(census), streams)
        by_game = Score(*tallies_of_games(census, config.rules)).sums()
        return Chunk(len(span), by_game | {"strokes": census.strokes}, streams)

    _warm_up(match)
    interrupted = False
    try:
        runner.add_up(work, range(count), match.pace, progress, spools)
    except KeyboardInterrupt:
        if not runner.total.samples:
            raise Interrupted(None) from None
        interrupted = True
    sums = runner.total.sums
    score = Score.from_sums(sums, config.players) if match.whole_games else Score(tally_of(sums), None)
    return Simulation(config, names, score, sums["strokes"], runner.total.seconds, interrupted)


def _warm_up(match: Match) -> None:
    """Loads or compiles the kernels, so that the speed reported is that of play."""
    config = match.config
    batch = BatchState(config.rules, config.players, 1, config.seed)
    batch.seat(match.agents)
    batch.collect(0, Census(config.rules, config.players, int(match.whole_games)))
    batch.advance()
