"""Backward induction from the turn cap. After `k` sweeps, the values are exactly those with `k` turns left.

Far enough from the cap they stop changing, and the remaining sweeps are skipped. A sweep reads only
the one before it, so the result does not depend on the threads.
"""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from golfsim.engine.rulebook import rulebook
from golfsim.engine.simd import LANES, Memory
from golfsim.solver.grids import Floats, Grids
from golfsim.solver.opening import Singles
from golfsim.solver.size import PLAYERS, Size
from golfsim.solver.sweep import Afterstate, Moves, sweep_last_turns, sweep_turns
from golfsim.solver.tables import AT_THE_CAP, Tables

TOLERANCE = 1e-4  # strokes: a sweep that changes no value by more is the last
_COMPARE_EVERY = 4  # sweeps, as comparing takes a third as long as a sweep
_READ_AHEAD = 3  # entries

Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Sweeps:
    turns: Singles  # (stages, mover's grid, other grid, 1 + ranks): the stock, then a take of each rank
    changes: Floats  # (sweeps): at least the most that each changed a value. No sweep changes more than the last


class Induction:
    """A game's tables, with all filled in that needs no sweeps."""

    def __init__(self, grids: Grids, threads: int) -> None:
        self.grids, self._threads = grids, threads
        self.tables = Memory(Tables)
        self._held: dict[str, np.ndarray] = {}
        self._book = rulebook(grids.rules, PLAYERS)
        self._moves = _describe_moves(grids)
        self._scratch = threading.local()
        ranks, tables = len(grids.chances), self.tables.array[0]
        tables["grids"], tables["unfinished"] = grids.count, grids.unfinished
        tables["chance"][:ranks] = grids.chances
        self.attach("mean_scores", grids.mean_scores.astype(np.float32))
        self.attach("closers_margins", grids.closers_margins())
        if grids.rules.last_lap:
            self.attach("last_turns", np.empty((grids.unfinished, grids.count, 1 + ranks), np.float32))
            self._on_every_block(sweep_last_turns, grids.count)

    def attach(self, name: str, array: np.ndarray) -> None:
        """Points one of the tables at a contiguous array, and keeps that alive."""
        self._held[name] = array
        self.tables.array[name] = array.ctypes.data

    def sweep(self, progress: Progress | None) -> Sweeps:
        size, unfinished = Size(self.grids.rules), self.grids.unfinished
        turns = np.empty((size.stages, unfinished, unfinished, 1 + len(self.grids.chances)), np.float32)
        self.attach("turns", turns)
        changes, change, stage = list[float](), np.inf, AT_THE_CAP
        for sweep in range(1, size.turns + 1):
            next_stage, stage = stage, (sweep - 1) % size.stages
            compares = sweep % _COMPARE_EVERY == 0 or sweep == size.turns
            by_block = self._on_every_block(sweep_turns, unfinished, stage, next_stage, compares)
            change = max(by_block) if compares else change
            changes.append(change)
            if progress:
                progress(sweep, _foreseen_sweeps(changes, size.turns))
            if change <= TOLERANCE:
                break
        if size.keeps_every_turn:
            turns = turns[: len(changes)]
        elif change <= TOLERANCE:
            turns = turns[stage : stage + 1]
        return Sweeps(turns, np.array(changes))

    def value_turns(self, stage: int, grids: int) -> Singles:
        """(mover's grid, other grid, top): the mover's margin at a draw, among the first so many grids."""
        values = _best_draws(self._held["turns"][stage, :grids, :grids])
        if self.grids.rules.knock == "instead-of-turn":
            values = np.maximum(values, self._value_closing(grids))
        return values

    def _value_closing(self, grids: int) -> Singles:
        if self.grids.rules.last_lap:
            return -_best_draws(self._held["last_turns"][:grids, :grids]).swapaxes(0, 1)
        return self._held["closers_margins"][:grids, :grids, None]

    def _on_every_block(self, sweep: Callable[..., float | None], grids: int, *stages: int) -> list[float]:
        def run(first: int) -> float:
            if not hasattr(self._scratch, "afterstates"):
                self._scratch.afterstates = Memory(Afterstate, self.grids.count)
            addresses = (self._book, self.tables, self._moves, self._scratch.afterstates)
            return sweep(*(memory.address for memory in addresses), first, *stages) or 0

        self.tables.array["read_ahead"] = _READ_AHEAD
        with ThreadPoolExecutor(self._threads, thread_name_prefix="golfsim") as pool:
            changes = list(pool.map(run, range(0, grids, LANES)))
        self.tables.array["read_ahead"] = 0
        return changes


def _best_draws(turns: Singles) -> Singles:
    return np.maximum(turns[..., :1], turns[..., 1:])


def _describe_moves(grids: Grids) -> Memory:
    moves, (unfinished, slots, ranks) = Memory(Moves, grids.unfinished), grids.successors.shape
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
