"""Moving values between vectors, which have the lane last, and NumPy rows, which have it first."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from golfsim.engine.exchange import Ints, copy_lanes, gather
from golfsim.engine.simd import LANES, Memory, Struct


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
    gather(memory.bytes, memory.layout.dtype.itemsize, lanes, offsets, element.itemsize, sign, rows)
    # The lanes stay adjacent in memory, which is how NumPy works fastest on short rows.
    return rows[:-1].reshape(*shape, len(lanes)).transpose(-1, *range(len(shape)))


def write(memory: Memory, field: str, lanes: Ints, rows: Any) -> None:
    """Sets a field in some lanes, from one value or from a row for each lane."""
    inner = tuple(slice(length) for length in np.shape(rows)[1:]) or (...,)
    vectors = memory.array[field]
    if vectors.dtype == bool:  # a mask has every bit set, where NumPy would set one
        vectors, rows = vectors.view(np.int8), np.where(rows, -1, 0)
    vectors[(lanes // LANES, *inner, lanes % LANES)] = rows


def copy(source: Memory, target: Memory, lanes: Ints, shapes: Mapping[str, tuple[int, ...]]) -> None:
    """Packs some lanes into the first lanes of `target`. `shapes` cuts fields to the part in use."""
    parts = _parts(source.layout, tuple(shapes.items()))
    copy_lanes(source.bytes, target.bytes, source.layout.dtype.itemsize, lanes, parts)


@functools.lru_cache(maxsize=64)
def _parts(layout: type[Struct], shapes: tuple[tuple[str, tuple[int, ...]], ...]) -> Ints:
    fields = [_offsets(layout, field, dict(shapes).get(field, ())) for field in layout.__annotations__]
    return np.array([(offset, element.itemsize) for offsets, element in fields for offset in offsets])
