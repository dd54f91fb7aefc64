"""The files of a compact solution: two for each stage. Each has its 16-bit values, and then two lines of JSON.

Those have the sweeps made so far, and the rules with a checksum. Nothing here ever deletes a table.
"""

import json
import logging
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from golfsim.files import atomic
from golfsim.solver.compact.layers import Layers, Values
from golfsim.solver.compact.stage import Blocks, Change, Counts
from golfsim.solver.compact.tables import zero_values

_READ_AT_ONCE = 2**22  # bytes
# In strokes. A sweep that changes a stage's values by no more, on average, is its last. A large stage costs minutes a
# sweep, but settles faster.
_TOLERANCE = 0.0002
_TOLERANCE_WHEN_LARGE = 0.001
_LARGE = 10**8  # values
_MOST_SWEEPS = 40  # of a stage

_log = logging.getLogger("golfsim")


class DamagedError(Exception):
    """A file is there, but does not hold what was written."""


@dataclass(frozen=True)
class TableFile:
    """One table's blocks for a stage."""

    path: Path
    label: str  # of the rules and the format
    shapes: dict[Counts, tuple[int, int]]

    @classmethod
    def of(cls, folder: Path, label: str, layers: Layers, stage: Counts, table: str) -> "TableFile":
        shapes = {block: layers.shape(rows=block.opponents, columns=block.mine) for block in (stage, stage.twin)}
        return cls(folder / f"{stage.mine}-{stage.opponents}.{table}", label, shapes)

    @property
    def length(self) -> int:
        """In values."""
        return sum(rows * columns for rows, columns in self.shapes.values())

    def zeros(self) -> Blocks:
        return self._blocks(zero_values(self.length))

    def mapped(self) -> Blocks:
        """Its pages are read as they are needed, and shared with other processes."""
        return self._blocks(np.asarray(np.memmap(self.path, np.int16, "r", shape=self.length)))

    def loaded(self) -> Blocks:
        blocks = self.zeros()
        with self.path.open("rb") as file:
            for values in blocks.values():
                file.readinto(values.data)
        return blocks

    def write(self, blocks: Blocks, changes: list[Change]) -> None:
        checksum = 0
        with atomic(self.path) as partial, partial.open("wb") as file:
            for values in blocks.values():
                checksum = zlib.crc32(values.data, checksum)
                file.write(values.data)
            file.write(self._note(checksum, json.dumps(changes).encode()))

    def checked_changes(self) -> list[Change]:
        """Reads the whole file, to check it. It gives the sweeps that made it, or none if there is no file."""
        if not self.path.is_file():
            return []
        checksum = 0
        size = self.length * np.int16().itemsize
        with self.path.open("rb") as file:
            for start in range(0, size, _READ_AT_ONCE):
                checksum = zlib.crc32(file.read(min(_READ_AT_ONCE, size - start)), checksum)
            note = file.read()
        changes = note.partition(b"\n")[0]
        if note != self._note(checksum, changes):
            raise DamagedError(self.path)
        return [Change(*change) for change in json.loads(changes)]

    def _note(self, checksum_of_values: int, changes: bytes) -> bytes:
        about = {"label": self.label, "file": self.path.name, "crc32": zlib.crc32(changes, checksum_of_values)}
        return changes + b"\n" + json.dumps(about).encode()

    def _blocks(self, values: Values) -> Blocks:
        ends = np.cumsum([rows * columns for rows, columns in self.shapes.values()])
        parts = np.split(values, ends[:-1])
        return {block: part.reshape(shape) for (block, shape), part in zip(self.shapes.items(), parts, strict=True)}


@dataclass
class StageFiles:
    """A stage's two tables, and the sweeps that have been made of it."""

    stock: TableFile
    blind: TableFile  # written only after the last sweep, as no sweep of its own stage reads it
    changes: list[Change]
    step: float  # in strokes

    @classmethod
    def checked(cls, folder: Path, label: str, layers: Layers, stage: Counts, step: float) -> "StageFiles":
        """As far as the disk has them. A damaged stage counts as not begun."""
        stock = TableFile.of(folder, label, layers, stage, "stock")
        blind = TableFile.of(folder, label, layers, stage, "blind")
        try:
            files = cls(stock, blind, stock.checked_changes(), step)
            if files.is_done and blind.checked_changes() != files.changes:
                raise DamagedError(blind.path)
        except DamagedError as error:
            _log.warning("The solved table %s is damaged, so that part must be solved again.", error)
            return cls(stock, blind, [], step)
        return files

    @property
    def has_settled(self) -> bool:
        """Rounding can keep a value moving by a step or two for ever."""
        tolerance = _TOLERANCE_WHEN_LARGE if self.stock.length > _LARGE else _TOLERANCE
        return any(last.mean * self.step <= tolerance or last.largest <= 2 for last in self.changes[-1:])

    @property
    def is_done(self) -> bool:
        return self.has_settled or len(self.changes) == _MOST_SWEEPS
