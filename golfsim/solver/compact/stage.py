"""Value iteration over one stage: the block for two layers, and its twin with the other player to move.

A sweep goes through the rows a wave at a time. A wave reads only what earlier waves wrote, and its size is fixed, so
the result does not depend on the threads.
"""

import queue
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from golfsim.engine.simd import LANES, Memory
from golfsim.solver.compact.layers import Layers, Values
from golfsim.solver.compact.needs import TASKS_IN_A_WAVE
from golfsim.solver.compact.sweep import Sweep, Vector, sweep_rows, transpose_rows
from golfsim.solver.compact.tables import mean_steps, point_at, zero_values
from golfsim.solver.grids import Grids
from golfsim.solver.tables import Storage

_WAVE = TASKS_IN_A_WAVE * LANES  # rows
_LEAD_THAT_LASTS = 0.8  # the first guess at a value, as a share of the lead


class Counts(NamedTuple):
    """The name of a block: how many cards are face down on each side."""

    mine: int
    opponents: int

    @property
    def twin(self) -> "Counts":
        return Counts(self.opponents, self.mine)

    @property
    def stage(self) -> "Counts":
        """A stage is named for its block in which the mover has no fewer."""
        return max(self, self.twin)

    @property
    def after_blind(self) -> "Counts":
        return Counts(self.mine - 1, self.opponents)


Blocks = dict[Counts, Values]


class Change(NamedTuple):
    """What a sweep did to the values of drawing, in steps."""

    mean: float
    largest: int


@dataclass(frozen=True)
class Workshop:
    """What every stage of one game works with."""

    grids: Grids
    layers: Layers
    storage: Storage
    pool: Executor
    threads: int

    def share_out(self, work: Callable[[slice], None], rows: range) -> None:
        list(self.pool.map(work, _pieces(rows, LANES)))

    def first_guess(self, block: Counts, stock: Values) -> None:
        mine = self.layers[block.mine]
        scores = np.round(_LEAD_THAT_LASTS * mean_steps(self.grids)).astype(np.int16)
        theirs = scores[self.layers[block.opponents].row_grids]
        np.subtract(theirs[:, None], scores[mine.first : mine.first + mine.count], out=stock[:, : mine.count])

    def transposed(self, block: Counts, values: Values) -> Values:
        copy = zero_values(*self.layers.shape(rows=block.mine, columns=block.opponents))
        for rows in _pieces(range(len(values)), _WAVE):
            self.transpose(block, values, rows, copy)
        return copy

    def transpose(self, block: Counts, values: Values, rows: slice, copy: Values) -> None:
        layers = self.layers
        row_grids = layers[block.opponents].row_grids[rows]
        new_row_grids = layers[block.mine].row_grids

        def fill(part: slice) -> None:
            transpose_rows(layers.columns, layers.undoing, row_grids, values[rows], new_row_grids[part], copy[part])

        self.share_out(fill, range(len(copy)))


def _pieces(rows: range, length: int) -> list[slice]:
    return [slice(first, min(first + length, rows.stop)) for first in rows[::length]]


class _Room(NamedTuple):
    """One thread's, for `sweep_rows`."""

    afterstates: Memory
    replies: Values
    spare_row: Values


class Stage:
    """While it is being solved, it also holds its tables transposed.

    A chain of takes then reads along a few rows, where it would jump between thousands of pages of memory.
    """

    def __init__(self, workshop: Workshop, stock: Blocks, blind: Blocks, earlier_blind: Blocks) -> None:
        """`stock` and `blind` are filled in. `earlier_blind` has the blocks that a blind swap leads to."""
        self._workshop = workshop
        self._stock = stock
        self._blind = blind
        self._earlier_blind = earlier_blind
        self._stock_transposed = {block: workshop.transposed(block, values) for block, values in stock.items()}
        self._earlier_transposed = {
            block: workshop.transposed(block, values) for block, values in earlier_blind.items()
        }

    def sweep(self, advance: Callable[[int], None]) -> Change:
        """`advance` is told each number of values that is done."""
        means, largest = zip(*(self._sweep_block(block, advance) for block in self._stock), strict=True)
        return Change(max(means), max(largest))

    def _sweep_block(self, block: Counts, advance: Callable[[int], None]) -> Change:
        workshop = self._workshop
        mine = workshop.layers[block.mine]
        opponents = workshop.layers[block.opponents].row_grids
        stock = self._stock[block]
        mean_scores = zero_values(mine.width)
        mean_scores[: mine.count] = mean_steps(workshop.grids)[mine.first : mine.first + mine.count]
        sweep = self._describe(block, mean_scores)
        rooms = self._rooms(mine.width)
        fresh = {}
        total_changes = []
        largest_changes = []

        def work_out(rows: slice) -> None:
            room = rooms.get()
            fresh[rows.start] = np.zeros_like(stock[rows])
            try:
                sweep_rows(
                    workshop.storage.memory.address,
                    sweep.address,
                    opponents[rows],
                    room.afterstates.address,
                    room.replies,
                    room.spare_row,
                    fresh[rows.start],
                    self._blind[block][rows],
                )
            finally:
                rooms.put(room)

        def write(rows: slice) -> None:
            values = fresh.pop(rows.start)
            changes = np.abs(values.astype(np.int32) - stock[rows])
            total_changes.append(int(changes.sum(dtype=np.int64)))
            largest_changes.append(int(changes.max()))
            stock[rows] = values

        every_row = range(len(stock))
        for wave in _pieces(every_row, _WAVE):
            workshop.share_out(work_out, every_row[wave])
            workshop.share_out(write, every_row[wave])
            workshop.transpose(block, stock, wave, self._stock_transposed[block])
            advance(stock[wave].size)
        return Change(sum(total_changes) / (len(stock) * mine.count), max(largest_changes))

    def _describe(self, block: Counts, mean_scores: Values) -> Memory:
        grids, layers = self._workshop.grids, self._workshop.layers
        memory = Memory(Sweep)
        sweep = memory.array[0]
        sweep["first"] = layers[block.mine].first
        sweep["count"] = layers[block.mine].count
        sweep["first_after_blind"] = sweep["first"] + sweep["count"]
        sweep["count_after_blind"] = (grids.face_down == block.mine - 1).sum()
        sweep["mean_scores"] = mean_scores.ctypes.data
        point_at(sweep["mover"]["stock"], self._stock[block])
        point_at(sweep["opponent"]["stock"], self._stock_transposed[block.twin], is_transposed=True)
        if block.mine > 1:
            point_at(sweep["mover"]["blind"], self._earlier_blind[block.after_blind])
        if block.opponents > 1:
            point_at(sweep["opponent"]["blind"], self._earlier_transposed[block.twin.after_blind], is_transposed=True)
        return memory

    def _rooms(self, width: int) -> queue.SimpleQueue[_Room]:
        grids = self._workshop.grids
        rooms: queue.SimpleQueue[_Room] = queue.SimpleQueue()
        for _ in range(self._workshop.threads):
            afterstates = Memory(Vector, grids.count * (len(grids.chances) + 1))
            rooms.put(_Room(afterstates, zero_values(LANES, width), zero_values(width)))
        return rooms
