"""Duplicate play: every deal once for each rotation of the seats, so that no seat or deal is an advantage."""

import threading
from collections.abc import Sequence
from dataclasses import replace

from golfsim.agents.loader import load_agent
from golfsim.agents.spec import Spec
from golfsim.runs.config import Progress, RunConfig
from golfsim.runs.match import Match, Score
from golfsim.runs.runner import Runner
from golfsim.stats.sums import Chunk, Sums, added


class Duplicate:
    """One table, whose score grows as more deals are played. `owners` indexes `specs` for each chair."""

    def __init__(
        self, config: RunConfig, specs: Sequence[Spec], owners: Sequence[int], whole_games: bool = False
    ) -> None:
        self._owners = owners
        self._match = Match(config, [load_agent(specs[owner]) for owner in owners], whole_games)
        for agent in self._match.agents:
            agent.policy(config.rules, config.players)  # which refuses weights for another game, before any play
        self.default_holes = min(agent.default_holes for agent in self._match.agents)
        self._sums: Sums = {}

    @property
    def score(self) -> Score | None:
        return Score.from_sums(self._sums, len(self._owners)) if self._sums else None

    def play(self, runner: Runner, deals: range, progress: Progress | None = None, showing: int = 0) -> Score:
        match = replace(self._match, showing=showing)
        owners = self._owners

        def work(span: range, stop: threading.Event) -> Chunk:
            return Chunk(len(span), Score.of(match.config, match.play_from_every_seat(span, stop), owners).sums())

        try:
            runner.add_up(work, deals, match.pace, progress)
        finally:
            self._sums = added(self._sums, runner.total.sums)
        return Score.from_sums(self._sums, len(owners))


def deals_for(holes: int, players: int) -> int:
    """The fewest deals whose rotations make that many holes."""
    return -(-holes // players)


def shifted(progress: Progress | None, part: int, parts: int) -> Progress | None:
    """Progress for one of several equal parts of a job."""
    return progress and (lambda done, total: progress(part * total + done, parts * total))
