"""Duplicate play: every deal once for each rotation of the seats, so that no seat or deal is an advantage."""

import threading
from collections.abc import Sequence
from dataclasses import replace

from golfsim.agents.loader import load_agent
from golfsim.agents.spec import Spec
from golfsim.arena.chunks import run_chunks
from golfsim.arena.playing import Match, Score
from golfsim.arena.request import Progress, Setting


class Duplicate:
    """One table, whose score grows as more deals are played. `owners` indexes `specs` for each chair."""

    def __init__(
        self, setting: Setting, specs: Sequence[Spec], owners: Sequence[int], whole_games: bool = False
    ) -> None:
        self._owners = owners
        self._match = Match(setting, [load_agent(specs[owner]) for owner in owners], whole_games)
        self.default_holes = min(agent.default_holes for agent in self._match.agents)
        self.score: Score | None = None

    def play(self, deals: range, progress: Progress | None = None, showing: int = 0) -> Score:
        match, setting = self._match, self._match.setting
        rotations = [replace(match, rotation=rotation, showing=showing) for rotation in range(setting.players)]

        def work(span: range, stop: threading.Event) -> tuple[Score, range]:
            return Score.of(setting, [rotation.play(span, stop) for rotation in rotations], self._owners), span

        def fold(chunk: tuple[Score, range]) -> None:
            self.score = self.score + chunk[0] if self.score else chunk[0]
            if progress:
                progress(chunk[1].stop - deals.start, len(deals))

        run_chunks(work, fold, deals, setting.threads, match.pace)
        assert self.score is not None
        return self.score


def deals_for(holes: int, players: int) -> int:
    """The fewest deals whose rotations make that many holes."""
    return -(-holes // players)


def shifted(progress: Progress | None, part: int, parts: int) -> Progress | None:
    """Progress for one of several equal parts of a job."""
    return progress and (lambda done, total: progress(part * total + done, parts * total))
