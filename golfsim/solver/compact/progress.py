"""How much of a compact solve is left, counted in values to work out."""

import logging

from golfsim.solver.compact.files import StageFiles
from golfsim.solver.compact.needs import USUAL_SWEEPS
from golfsim.solver.compact.stage import Counts
from golfsim.solver.induction import Progress

_log = logging.getLogger("golfsim")


def _values_left(files: StageFiles) -> int:
    """If the stage takes the usual number of sweeps."""
    return 0 if files.is_done else max(USUAL_SWEEPS - len(files.changes), 1) * files.stock.length


def share_left(stages: dict[Counts, StageFiles]) -> float:
    whole = USUAL_SWEEPS * sum(files.stock.length for files in stages.values())
    return sum(map(_values_left, stages.values())) / whole


class Meter:
    """Tells of progress: to the caller, or else in the log, which is all that a run without a terminal shows."""

    def __init__(self, stages: dict[Counts, StageFiles], progress: Progress | None, logs: bool) -> None:
        self._stages = stages
        self._progress = progress
        self._logs = logs
        self._before_this_sweep = sum(len(files.changes) * files.stock.length for files in stages.values())
        self._in_this_sweep = 0

    @property
    def _total(self) -> int:
        return self._before_this_sweep + sum(map(_values_left, self._stages.values()))

    def advance(self, values: int) -> None:
        self._in_this_sweep += values
        if self._progress:
            self._progress(self._before_this_sweep + self._in_this_sweep, self._total)

    def end_sweep(self, name: Counts, mean_change: float) -> None:
        self._before_this_sweep += self._in_this_sweep
        self._in_this_sweep = 0
        if self._logs:
            share = 100 * self._before_this_sweep // self._total
            message = "%d%% solved. With %d and %d cards face down, a sweep moved the values by %.4f on average."
            _log.warning(message, share, *name, mean_change)
