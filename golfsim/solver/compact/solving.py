"""Solving a compact game stage by stage, carrying on from whatever is on the disk."""

import logging
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

from golfsim.files import remove_leftovers
from golfsim.solver.compact.files import DamagedError, TableFile
from golfsim.solver.compact.layers import Layers, layers_of
from golfsim.solver.compact.needs import USUAL_SWEEPS, Needs
from golfsim.solver.compact.stage import Blocks, Change, Counts, Stage, Workshop
from golfsim.solver.compact.tables import point_at, steps_in_a_stroke, store_layers
from golfsim.solver.grids import Grids
from golfsim.solver.induction import Progress
from golfsim.solver.tables import Storage

# In strokes. A sweep that changes a stage's values by no more, on average, is its last. A large stage costs minutes a
# sweep, but settles faster.
_TOLERANCE = 0.0002
_TOLERANCE_WHEN_LARGE = 0.001
_LARGE = 10**8  # values
_MOST_SWEEPS = 40  # of a stage

_log = logging.getLogger("golfsim")


class Iteration(NamedTuple):
    """How the sweeps ended. Changes are in strokes, and are those of the stage whose last sweep changed most."""

    sweeps: int
    mean_change: float
    largest_change: float
    converged: bool
    step: float


@dataclass
class _StageFiles:
    stock: TableFile
    blind: TableFile  # written only after the last sweep, as no sweep of its own stage reads it
    changes: list[Change]
    step: float  # in strokes

    @property
    def has_settled(self) -> bool:
        """Rounding can keep a value moving by a step or two for ever."""
        tolerance = _TOLERANCE_WHEN_LARGE if self.stock.length > _LARGE else _TOLERANCE
        return any(last.mean * self.step <= tolerance or last.largest <= 2 for last in self.changes[-1:])

    @property
    def is_done(self) -> bool:
        return self.has_settled or len(self.changes) == _MOST_SWEEPS


def fill_tables(grids: Grids, storage: Storage, threads: int, progress: Progress | None, is_asked: bool) -> Iteration:
    """Maps the tables into `storage`, solving any that are missing. A long solve runs only if it `is_asked` for."""
    needs = Needs(grids.rules, threads)
    layers = layers_of(grids)
    store_layers(storage, grids, layers)
    remove_leftovers(needs.folder)
    if needs.is_long and needs.bytes_on_disk:
        _log.warning("Checking the %.1f GB of solved tables in %s.", needs.bytes_on_disk / 1e9, needs.folder)
    face_down = sorted(layers.by_face_down)
    names = [Counts(mine, opponents) for mine in face_down for opponents in face_down[:mine]]
    step = 1 / steps_in_a_stroke(grids)
    stages = {name: _open(needs, layers, name, step) for name in names}

    if not all(files.is_done for files in stages.values()):
        needs.check_asked(is_asked)
        needs.check_room()
        _log.warning("%s", needs.notice(_share_left(stages)))
        with ThreadPoolExecutor(needs.busy_threads, thread_name_prefix="golfsim") as pool:
            workshop = Workshop(grids, layers, storage, pool, needs.busy_threads)
            meter = _Meter(stages, progress, logs=needs.is_long and not progress)
            for name, files in stages.items():
                if not files.is_done:
                    _solve_stage(workshop, stages, name, meter)

    _map_for_play(storage, stages)
    return Iteration(
        sweeps=sum(len(files.changes) for files in stages.values()),
        mean_change=step * max(files.changes[-1].mean for files in stages.values()),
        largest_change=step * max(files.changes[-1].largest for files in stages.values()),
        converged=all(files.has_settled for files in stages.values()),
        step=step,
    )


def _open(needs: Needs, layers: Layers, name: Counts, step: float) -> _StageFiles:
    stock = TableFile.of(needs.folder, needs.label, layers, name, "stock")
    blind = TableFile.of(needs.folder, needs.label, layers, name, "blind")
    try:
        files = _StageFiles(stock, blind, stock.checked_changes(), step)
        if files.is_done and blind.checked_changes() != files.changes:
            raise DamagedError(blind.path)
    except DamagedError as error:
        _log.warning("The solved table %s is damaged, so that part must be solved again.", error)
        return _StageFiles(stock, blind, [], step)
    return files


def _values_left(files: _StageFiles) -> int:
    """To be worked out, if the stage takes the usual number of sweeps."""
    return 0 if files.is_done else max(USUAL_SWEEPS - len(files.changes), 1) * files.stock.length


def _share_left(stages: dict[Counts, _StageFiles]) -> float:
    whole = USUAL_SWEEPS * sum(files.stock.length for files in stages.values())
    return sum(map(_values_left, stages.values())) / whole


class _Meter:
    """Tells of progress: to the caller, or else in the log, which is all that a run without a terminal shows."""

    def __init__(self, stages: dict[Counts, _StageFiles], progress: Progress | None, logs: bool) -> None:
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


def _solve_stage(workshop: Workshop, stages: dict[Counts, _StageFiles], name: Counts, meter: _Meter) -> None:
    files = stages[name]
    stock = files.stock.loaded() if files.changes else files.stock.zeros()
    blind = files.blind.zeros()
    earlier_blind = Blocks()
    for block, values in stock.items():
        if not files.changes:
            workshop.first_guess(block, values)
        if block.mine > 1:
            earlier = block.after_blind
            earlier_blind[earlier] = stages[earlier.stage].blind.mapped()[earlier]
    stage = Stage(workshop, stock, blind, earlier_blind)
    while not files.is_done:
        files.changes.append(stage.sweep(meter.advance))
        if files.is_done:
            files.blind.write(blind, files.changes)
        files.stock.write(stock, files.changes)
        meter.end_sweep(name, files.changes[-1].mean * files.step)


def _map_for_play(storage: Storage, stages: dict[Counts, _StageFiles]) -> None:
    sides = storage.fields["sides"]
    for files in stages.values():
        for block, values in files.stock.mapped().items():
            point_at(sides[block]["stock"], storage.keep(values))
        for block, values in files.blind.mapped().items():
            if block.mine < storage.fields["slots"]:
                point_at(sides[block.mine + 1, block.opponents]["blind"], storage.keep(values))
