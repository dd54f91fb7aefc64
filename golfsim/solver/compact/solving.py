"""Solving a compact game stage by stage, carrying on from whatever is on the disk."""

import logging
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from golfsim.files import remove_leftovers
from golfsim.solver.compact.files import StageFiles
from golfsim.solver.compact.layers import layers_of
from golfsim.solver.compact.needs import Needs
from golfsim.solver.compact.progress import Meter, share_left
from golfsim.solver.compact.stage import Blocks, Counts, Stage, Workshop
from golfsim.solver.compact.tables import point_at, steps_in_a_stroke, store_layers
from golfsim.solver.grids import Grids
from golfsim.solver.induction import Progress
from golfsim.solver.tables import Storage

_log = logging.getLogger("golfsim")


class Iteration(NamedTuple):
    """How the sweeps ended. Changes are in strokes, and are those of the stage whose last sweep changed most."""

    sweeps: int
    mean_change: float
    largest_change: float
    converged: bool
    step: float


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
    stages = {name: StageFiles.checked(needs.folder, needs.label, layers, name, step) for name in names}

    if not all(files.is_done for files in stages.values()):
        needs.check_asked(is_asked)
        needs.check_room()
        _log.warning("%s", needs.notice(share_left(stages)))
        with ThreadPoolExecutor(needs.busy_threads, thread_name_prefix="golfsim") as pool:
            workshop = Workshop(grids, layers, storage, pool, needs.busy_threads)
            meter = Meter(stages, progress, logs=needs.is_long and not progress)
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


def _solve_stage(workshop: Workshop, stages: dict[Counts, StageFiles], name: Counts, meter: Meter) -> None:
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


def _map_for_play(storage: Storage, stages: dict[Counts, StageFiles]) -> None:
    sides = storage.fields["sides"]
    for files in stages.values():
        for block, values in files.stock.mapped().items():
            point_at(sides[block]["stock"], storage.keep(values))
        for block, values in files.blind.mapped().items():
            if block.mine < storage.fields["slots"]:
                point_at(sides[block.mine + 1, block.opponents]["blind"], storage.keep(values))
