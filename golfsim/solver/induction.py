"""Backward induction from the turn cap. After `k` sweeps, the values are exactly those with `k` turns left.

Far enough from the cap they stop changing, and the remaining sweeps are skipped. A sweep reads only
the one before it, so the result does not depend on the threads.
"""

import queue
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from golfsim.engine.features.margins import Floats
from golfsim.engine.rulebook import rulebook
from golfsim.engine.simd import LANES, Memory
from golfsim.solver.grids import Grids
from golfsim.solver.size import PLAYERS, Size
from golfsim.solver.sweep import Afterstate, Moves, sweep_last_turns, sweep_turns
from golfsim.solver.tables import AT_THE_CAP, Singles, Storage, empty_turns

TOLERANCE = 2e-4  # strokes: a sweep that changes no value by more is the last
_COMPARE_EVERY = 4  # sweeps, as comparing takes a third as long as a sweep
_READ_AHEAD = 3  # entries

Progress = Callable[[int, int], None]
_Sweep = Callable[..., list[float]]


@dataclass(frozen=True)
class Sweeps:
    turns: Singles  # (stages, mover's grid, other grid, values): the stock, then a take of each rank
    changes: Floats  # (sweeps): a bound on how far each moved any value. No sweep moves more than the one before


def value_last_turns(grids: Grids, storage: Storage, threads: int) -> None:
    """Fills in the table of turns that follow a close."""
    storage["last_turns"] = empty_turns(grids.unfinished, grids.count, Size(grids.rules).turn_values)
    with _sweeper(grids, storage, threads) as sweep:
        sweep(sweep_last_turns, grids.count)


def value_turns(grids: Grids, storage: Storage, threads: int, progress: Progress | None) -> Sweeps:
    """The table of turns before anyone has closed. `progress` is told the sweeps done and foreseen."""
    size = Size(grids.rules)
    unfinished = grids.unfinished
    turns = storage["turns"] = empty_turns(size.stages, unfinished, unfinished, size.turn_values)
    changes: list[float] = []
    change = np.inf
    stage = AT_THE_CAP
    with _sweeper(grids, storage, threads) as sweep:
        while len(changes) < size.turns and change > TOLERANCE:
            turns_left = len(changes) + 1
            next_stage = stage
            stage = len(changes) % size.stages
            compares = turns_left % _COMPARE_EVERY == 0 or turns_left == size.turns
            by_block = sweep(sweep_turns, unfinished, stage, next_stage, compares)
            change = max(by_block) if compares else change
            changes.append(change)
            if progress:
                progress(turns_left, _foreseen_sweeps(changes, size.turns))
    if size.keeps_every_turn:
        return Sweeps(turns[: len(changes)], np.array(changes))
    # If the values never settled, they may depend on who has the last turn, so both stages are kept.
    return Sweeps(turns[stage : stage + 1] if change <= TOLERANCE else turns, np.array(changes))


@contextmanager
def _sweeper(grids: Grids, storage: Storage, threads: int) -> Iterator[_Sweep]:
    """Gives a function that runs a kernel on threads, once for each block of the first so many opponents' grids."""
    shared = (rulebook(grids.rules, PLAYERS), storage.memory, _describe_moves(grids))
    threads = min(threads, -(-grids.count // LANES))
    rooms: queue.SimpleQueue[Memory] = queue.SimpleQueue()
    for _ in range(threads):
        rooms.put(Memory(Afterstate, grids.count))

    def sweep(kernel: Callable[..., float], opponents: int, *arguments: int) -> list[float]:
        def sweep_block(first: int) -> float:
            afterstates = rooms.get()
            try:
                return kernel(*(memory.address for memory in (*shared, afterstates)), first, *arguments)
            finally:
                rooms.put(afterstates)

        firsts = range(0, opponents, LANES)
        return list(map(sweep_block, firsts) if threads == 1 else pool.map(sweep_block, firsts))

    storage.fields["read_ahead"] = _READ_AHEAD
    with ThreadPoolExecutor(threads, thread_name_prefix="golfsim") as pool:
        yield sweep
    storage.fields["read_ahead"] = 0


def _describe_moves(grids: Grids) -> Memory:
    unfinished, slots, ranks = grids.successors.shape
    moves = Memory(Moves, unfinished)
    moves.array["face_down"] = grids.face_down[:unfinished]
    moves.array["card"][:, :slots] = grids.cards[:unfinished]
    moves.array["successor"][:, :slots, :ranks] = grids.successors
    return moves


def _foreseen_sweeps(changes: list[float], most: int) -> int:
    """How many there will be in all, if the changes go on shrinking as they have of late."""
    latest = changes[-1]
    if latest <= TOLERANCE:
        return len(changes)
    earlier = changes[max(len(changes) - 1 - _COMPARE_EVERY, 0)]
    if not latest < earlier < np.inf:
        return most
    to_go = _COMPARE_EVERY * np.log(TOLERANCE / latest) / np.log(latest / earlier)
    return int(min(len(changes) + np.ceil(to_go), most))
