"""`simulate`: agents in fixed seats, over many holes or games."""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from golfsim.agents.loader import load_agent
from golfsim.agents.spec import AgentLike
from golfsim.arena import summing
from golfsim.arena.chunks import run_chunks
from golfsim.arena.folder import save_folder
from golfsim.arena.playing import Match, Played, Score
from golfsim.arena.records import record_writer
from golfsim.arena.request import (
    MAX_COUNT,
    PARQUET_FILE,
    SIMULATION_FILES,
    Progress,
    Setting,
    check_count,
    check_outputs,
    seating,
)
from golfsim.arena.tally import Tally, histogram, strokes_bound
from golfsim.engine.exchange import Ints
from golfsim.engine.jit import address_of
from golfsim.engine.queue import Outcome
from golfsim.engine.simd import Memory
from golfsim.engine.tables import Tables
from golfsim.errors import Interrupted
from golfsim.files import StrPath
from golfsim.frames import frame
from golfsim.rules.model import DEFAULT_PRESET, RulesLike

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_STREAMED_DEFAULT = 10_000  # holes, where each one is recorded
_SEAT_MEASURES = {
    "strokes": summing.STROKES,
    "win": summing.WIN,
    "margin": summing.MARGIN,
    "closes": summing.CLOSES,
    "penalised": summing.PENALISED,
}
_GAME_MEASURES = {"total": summing.STROKES, "game_win": summing.WIN}


@dataclass(frozen=True, repr=False)
class Simulation:
    """The result of `simulate`."""

    _setting: Setting
    agents: list[str]
    _score: Score
    _histogram: Ints
    seconds: float
    interrupted: bool

    @property
    def holes(self) -> int:
        return self._score.holes.holes

    @property
    def games(self) -> int | None:
        return self._score.counts().get("games")

    @property
    def seed(self) -> int:
        return self._setting.seed

    @property
    def turns(self) -> float:
        """The mean for a hole, all players' together."""
        return self._score.holes.estimate(0, summing.TABLE_TURNS).mean

    @property
    def capped(self) -> int:
        return self._score.holes.capped

    @cached_property
    def summary(self) -> "pd.DataFrame":
        """A row for each seat."""
        return frame(self._seats())

    @cached_property
    def distribution(self) -> "pd.DataFrame":
        """How many holes each seat finished on each number of strokes."""
        seats, places = np.nonzero(self._histogram)
        holes = self._histogram[seats, places]
        columns = {
            "seat": seats,
            "agent": np.array(self.agents)[seats],
            "strokes": places - strokes_bound(self._setting.rules),
        }
        return frame(columns | {"holes": holes, "share": holes / self.holes})

    def plot(self) -> "Figure":
        """The distribution of each seat's strokes."""
        from golfsim.arena.plots import plot_scores

        return plot_scores(self.summary, self.distribution, f"{self.holes:,} holes; {self._setting}")

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            **self._setting.to_dict(),
            "agents": self.agents,
            **self._score.counts(),
            **self._score.holes.estimate(0, summing.TABLE_TURNS).columns("turns"),
            "seats": self._seats(),
            "interrupted": self.interrupted,
            "seconds": self.seconds,
            "holes_per_second": self.holes / self.seconds,
        }

    def _seats(self) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = [{"seat": seat, "agent": agent} for seat, agent in enumerate(self.agents)]
        for seat, row in enumerate(rows):
            row["holes"] = self.holes
            for sums, measures in ((self._score.holes, _SEAT_MEASURES), (self._score.games, _GAME_MEASURES)):
                for name, measure in measures.items() if sums else ():
                    row |= sums.estimate(seat, measure).columns(name)  # type: ignore[union-attr]
        return rows

    def __repr__(self) -> str:
        return f"<Simulation of {self.holes:,} holes: {self._setting}>"


def simulate(
    agents: AgentLike | Sequence[AgentLike] = "greedy",
    *,
    rules: RulesLike = DEFAULT_PRESET,
    players: int | None = None,
    holes: int | None = None,
    games: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    out: StrPath | None = None,
    parquet: bool = False,
    record: StrPath | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Simulation:
    """Plays single holes, which seat 0 starts, or whole games, with the agents seated as listed.

    One agent fills every seat. `out` is a folder for tables, a plot and a manifest, and with
    `parquet` for a row for each hole and seat too. `record` is a file for every move.
    """
    specs = seating(agents, players)
    setting, count = Setting.checked(rules, len(specs), seed, threads), check_count(holes, games)
    check_outputs(out, parquet, record, overwrite)
    match = Match(setting, [load_agent(spec) for spec in specs], games is not None, record is not None)
    count = count or min(_STREAMED_DEFAULT if record else MAX_COUNT, *(agent.default_holes for agent in match.agents))
    names = [agent.name for agent in match.agents]

    with ExitStack() as files:
        writers = [files.enter_context(record_writer(Path(record), setting, names))] if record else []
        if out is not None and parquet:
            from golfsim.arena.parquet import parquet_writer  # PyArrow is slow to import

            writers.append(files.enter_context(parquet_writer(Path(out) / PARQUET_FILE, setting, names)))
        result = _run(match, count, writers, progress)
    if out is not None:
        contents: dict[str, Any] = dict(
            zip(SIMULATION_FILES, (result.summary, result.distribution, result.plot()), strict=True)
        )
        save_folder(out, {"command": "simulate", **result.to_dict()}, contents, overwrite, [PARQUET_FILE] * parquet)
    if result.interrupted:
        raise Interrupted(result)
    return result


def _run(match: Match, count: int, writers: list[Callable[[Played], None]], progress: Progress | None) -> Simulation:
    setting = match.setting
    sums: list[tuple[Score, Ints]] = []

    def work(span: range, stop: threading.Event) -> tuple[Played, Score, Ints]:
        played = match.play(span, stop)
        score = Score.of(setting, [played], range(setting.players))
        return played, score, histogram(played.outcomes, setting.rules, setting.players)

    def fold(chunk: tuple[Played, Score, Ints]) -> None:
        played, score, counts = chunk
        for write in writers:
            write(played)
        sums[:] = [(sums[0][0] + score, sums[0][1] + counts) if sums else (score, counts)]
        if progress:
            progress(played.span.stop, count)

    _warm_up(match)
    started, interrupted = time.perf_counter(), False
    try:
        run_chunks(work, fold, range(count), setting.threads, match.pace)
    except KeyboardInterrupt:
        if not sums:
            raise Interrupted(None) from None
        interrupted = True
    names = [agent.name for agent in match.agents]
    return Simulation(setting, names, *sums[0], time.perf_counter() - started, interrupted)


def _warm_up(match: Match) -> None:
    """Loads or compiles the kernels, so that the speed reported is that of play."""
    setting = match.setting
    for agent in match.agents:
        if policy := agent.policy(setting.rules, setting.players):
            address_of(policy.decide)
    Tables(setting.rules, setting.players, 1, setting.seed).advance()
    blank = Memory(Outcome).array
    Tally.of([blank], range(setting.players))
    histogram(blank, setting.rules, setting.players)
