"""Where each pair of grids lies in its block. A layer is the grids with one count of face-down cards.

A block has a column for each grid of one layer, and a row for each grid of another. Ranks that the rules treat alike,
such as 10, J and Q, can be renamed in both grids at once without changing a value. So of the grids that differ only by
such a renaming, just one has a row.
"""

import itertools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from golfsim.engine.rows import Ints
from golfsim.engine.simd import LANES
from golfsim.rules.cards import HIDDEN
from golfsim.solver.grids import Grids, place_values
from golfsim.solver.symmetry import alike_ranks

Values = NDArray[np.int16]


@dataclass(frozen=True)
class Layer:
    first: int  # of its grids, which are numbered in one run
    count: int
    row_grids: Ints  # those that have a row. The best come first, as play leads from worse grids to better

    @property
    def width(self) -> int:
        """Of a row with a column for each grid, in whole vectors. The padding holds zeros."""
        return -(-self.count // LANES) * LANES


@dataclass(frozen=True)
class Layers:
    by_face_down: dict[int, Layer]
    columns: NDArray[np.int32]  # (renamings, unfinished grids): its column once renamed. The first changes nothing
    undoing: Ints  # (renamings): the renaming that undoes each
    row_of: Ints  # (unfinished grids)
    renaming_of: Ints  # (unfinished grids): which turns it into the grid of its row

    def __getitem__(self, face_down: int) -> Layer:
        return self.by_face_down[face_down]

    def shape(self, rows: int, columns: int) -> tuple[int, int]:
        """Of a block, given the two counts of face-down cards."""
        return len(self[rows].row_grids), self[columns].width


def layers_of(grids: Grids) -> Layers:
    renamings = _renamings(grids)
    cards = grids.cards[: grids.unfinished]
    renamed_cards = np.where(cards == HIDDEN, HIDDEN, renamings[:, cards])
    renamed = grids.of_code[(renamed_cards + 1) @ place_values(grids.rules)]
    row_grid = renamed.min(axis=0)
    mean_scores = grids.mean_scores.round(6)  # so that equal scores tie on any processor

    by_face_down = {}
    columns = np.empty_like(renamed)
    row_of = np.empty(grids.unfinished, np.int64)
    for face_down in range(1, grids.rules.slots + 1):
        members = np.flatnonzero(grids.face_down == face_down)
        row_grids = members[row_grid[members] == members]
        row_grids = row_grids[mean_scores[row_grids].argsort(kind="stable")]
        row_of[row_grids] = np.arange(len(row_grids))
        columns[:, members] = renamed[:, members] - members[0]
        by_face_down[face_down] = Layer(int(members[0]), len(members), row_grids)
    undoing = np.array([renamings.tolist().index(np.argsort(renaming).tolist()) for renaming in renamings])
    return Layers(by_face_down, columns, undoing, row_of[row_grid], renamed.argmin(axis=0))


def _renamings(grids: Grids) -> Ints:
    """(renamings, ranks): each rank's new name."""
    alike = alike_ranks(grids.rules)
    orders = list(itertools.permutations(alike))
    renamings = np.tile(np.arange(len(grids.chances)), (len(orders), 1))
    renamings[:, alike] = orders
    return renamings
