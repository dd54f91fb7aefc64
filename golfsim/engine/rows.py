"""Moving values between vectors, which have the lane last, and NumPy rows, which have it first.

A lane's number here counts across blocks: `block * LANES + lane`.
"""

import functools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from golfsim.engine.jit import entry
from golfsim.engine.simd import LANES, Memory, Struct
from golfsim.engine.state import EARLIER_MARKS
from golfsim.rules.model import Rules

Ints = NDArray[np.int64]
Shapes = tuple[tuple[str, tuple[int, ...]], ...]


@functools.cache
def _offsets(layout: type[Struct], field: str, shape: tuple[int, ...]) -> tuple[Ints, np.dtype[Any]]:
    dtype, start = layout.dtype.fields[field][:2]  # type: ignore[index]
    vectors = np.arange(dtype.itemsize, step=LANES * dtype.base.itemsize).reshape(dtype.shape[:-1])
    return start + vectors[tuple(slice(length) for length in shape)].ravel(), dtype.base


def read(memory: Memory, field: str, lanes: Ints, *shape: int) -> Ints:
    """A fresh array of a field in some lanes, cut to `shape`. A mask reads as 0 or not 0."""
    offsets, element = _offsets(memory.layout, field, shape)
    rows = np.empty((len(offsets) + 1, len(lanes)), np.int64)
    sign = 128 * (element.kind == "i")
    _gather(memory.bytes, memory.layout.dtype.itemsize, lanes, offsets, element.itemsize, sign, rows)
    # The lanes stay adjacent in memory, which is how NumPy works fastest on short rows.
    return rows[:-1].reshape(*shape, len(lanes)).transpose(-1, *range(len(shape)))


def write(memory: Memory, field: str, lanes: Ints, rows: Any) -> None:
    """Sets a field in some lanes, from one value or from a row for each lane."""
    inner = tuple(slice(length) for length in np.shape(rows)[1:]) or (...,)
    vectors = memory.array[field]
    if vectors.dtype == bool:  # a mask has every bit set, where NumPy would set one
        vectors, rows = vectors.view(np.int8), np.where(rows, -1, 0)
    vectors[(lanes // LANES, *inner, lanes % LANES)] = rows


@functools.lru_cache(maxsize=64)
def parts_in_use(rules: Rules, players: int) -> Shapes:
    """The shapes to which the lists of a `Block` or a `Sight` can be cut."""
    shapes: dict[str, tuple[int, ...]] = {"legal": (0,), "scratch": (0,)}
    shapes |= dict.fromkeys(("last_take", "last_discard", "turns", "takes", "fees", "totals", "strokes"), (players,))
    shapes |= dict.fromkeys(("best_declined", "best_thrown"), (players * rules.has_secrets,))
    shapes["earlier"] = (len(EARLIER_MARKS) * (rules.placed == "down"), len(rules.ranks))
    shapes |= dict.fromkeys(("card", "cards", "status"), (players, rules.slots))
    return tuple((shapes | dict.fromkeys(("stock", "unseen"), (len(rules.ranks),))).items())


def copy(source: Memory, target: Memory, lanes: Ints, shapes: Shapes) -> None:
    """Packs some lanes into the first lanes of `target`. `shapes` cuts fields to the part in use."""
    _move(source, target, lanes, shapes, packing=True)


def copy_back(packed: Memory, source: Memory, lanes: Ints, shapes: Shapes) -> None:
    """The reverse of `copy`."""
    _move(source, packed, lanes, shapes, packing=False)


def _move(spread: Memory, packed: Memory, lanes: Ints, shapes: Shapes, packing: bool) -> None:
    parts, starts = _parts(spread.layout, shapes), np.empty(LANES, np.uint64)
    _copy_lanes(spread.bytes, packed.bytes, spread.layout.dtype.itemsize, lanes, parts, starts, packing)


@functools.lru_cache(maxsize=64)
def _parts(layout: type[Struct], shapes: Shapes) -> Ints:
    vectors = [field for field in layout.dtype.names or () if layout.dtype[field].shape]
    fields = [_offsets(layout, field, dict(shapes).get(field, ())) for field in vectors]
    return np.array([(offset, element.itemsize) for offsets, element in fields for offset in offsets])


@entry
def _gather(
    memory: NDArray[np.uint8], stride: int, lanes: Ints, offsets: Ints, width: int, sign: int, out: Ints
) -> None:
    """Sets `out[j, i]` to lane `lanes[i]` of the vector at `offsets[j]`. The last row is scratch.

    Elements are `width` bytes, low byte first, and `sign` is 128 if they are signed.
    """
    starts = out[len(offsets)]
    for row in range(len(lanes)):
        starts[row] = lanes[row] // LANES * stride + lanes[row] % LANES * width
    for column in range(len(offsets)):
        offset, values = offsets[column], out[column]
        for row in range(len(lanes)):
            values[row] = (np.int64(memory[np.uint64(starts[row] + offset + width - 1)]) ^ sign) - sign
        for byte in range(width - 2, -1, -1):
            for row in range(len(lanes)):
                values[row] = (values[row] << 8) | memory[np.uint64(starts[row] + offset + byte)]


@entry
def _copy_lanes(spread: Any, packed: Any, stride: int, lanes: Ints, parts: Ints, starts: Any, packing: bool) -> None:
    """`parts` has each vector's offset and the width of its elements. `starts` is scratch."""
    for first in range(0, len(lanes), LANES):
        count, block, known_width = min(LANES, len(lanes) - first), first // LANES * stride, 0
        for part in range(len(parts)):
            offset, width = parts[part, 0], parts[part, 1]
            for lane in range(count if width != known_width else 0):
                starts[lane] = lanes[first + lane] // LANES * stride + lanes[first + lane] % LANES * width
            known_width = width
            for byte in range(offset, offset + width):
                if packing:
                    for lane in range(count):
                        packed[np.uint64(block + lane * width + byte)] = spread[starts[lane] + np.uint64(byte)]
                else:
                    for lane in range(count):
                        spread[starts[lane] + np.uint64(byte)] = packed[np.uint64(block + lane * width + byte)]
