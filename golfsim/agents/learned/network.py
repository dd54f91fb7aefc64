"""A small network, run without PyTorch. Nothing here knows Golf.

The first layer sums one row for each token and one scaled row for each number, so the part that
many inputs share is summed once. A vector holds 64 hidden units here, not 64 games.
"""

import numpy as np

from golfsim.agents.learned.inputs import NUMBERS, TOKENS
from golfsim.agents.learned.weights import MAX_LAYERS, MAX_WIDTH, Tensors, layer_widths
from golfsim.engine.jit import inline, kernel
from golfsim.engine.simd import (
    F32,
    I8,
    I16,
    LANES,
    Mask,
    Memory,
    Struct,
    at,
    f32,
    first_lane,
    lane_bits,
    lane_of,
    local,
    maximum,
    sized,
    sum_lanes,
)

MAX_TERMS = 160
_MAX_PARTS = MAX_WIDTH // LANES
_SPARE = LANES * _MAX_PARTS


class _Row(Struct):
    units: F32


class _Layer(Struct):
    parts: int  # vectors of units
    inputs: int
    rows: int  # an address. Each part has a row for each input, and then its bias


class Network(Struct):
    layers: int
    layer: list[_Layer] = sized(MAX_LAYERS)
    heads: int  # an address. Each head has a row for each part of the last layer, and then one that holds its bias


class Terms(Struct):
    """Inputs for 64 games: tokens to add, tokens to exchange for others, and a run of numbers."""

    added: int
    add: list[I16] = sized(MAX_TERMS)
    changed: int
    old: list[I16] = sized(MAX_TERMS)
    new: list[I16] = sized(MAX_TERMS)
    first_number: int
    last_number: int  # one past it
    number: list[F32] = sized(NUMBERS)


class Accumulator(Struct):
    """The first layer of 64 games, as far as it has been summed."""

    part: list[F32] = sized(LANES * _MAX_PARTS)


class _Activity(Struct):
    """Every lane's first layer, and from `_SPARE` on, two later layers of the lane at hand."""

    sums: list[F32] = sized(_SPARE + 2 * _MAX_PARTS)  # before the rectifier
    active: list[int] = sized(_SPARE + 2 * _MAX_PARTS)  # a bit for each unit that is above 0
    head: I8
    output: F32


def pack(tensors: Tensors, network: np.void) -> Memory:
    """Fills in a `Network` record, and gives the memory that it points into. Layers are padded to whole vectors."""
    widths = layer_widths(tensors)
    matrices = [tensors["rows"], *(tensors[f"layers.{index}.weight"].T for index in range(1, len(widths)))]
    blocks = []
    for index, matrix in enumerate(matrices):
        inputs = len(matrix) + (-len(matrix) % LANES if index else 0)
        rows = np.vstack([np.pad(matrix, ((0, inputs - len(matrix)), (0, 0))), tensors[f"layers.{index}.bias"]])
        blocks.append(_in_vectors(rows).swapaxes(0, 1))
    blocks.append(
        np.concatenate([_in_vectors(tensors["heads.weight"]), _in_vectors(tensors["heads.bias"][:, None])], 1)
    )
    memory = Memory(_Row, sum(block.size for block in blocks) // LANES)
    memory.array["units"] = np.concatenate([block.reshape(-1, LANES) for block in blocks])
    addresses = memory.address + np.cumsum([0, *(block.size // LANES * _Row.dtype.itemsize for block in blocks)])
    for index, block in enumerate(blocks[:-1]):
        network["layer"][index] = len(block), block.shape[1] - 1, addresses[index]
    network["layers"] = len(widths)
    network["heads"] = addresses[-2]
    return memory


def _in_vectors(rows: np.ndarray) -> np.ndarray:
    return np.pad(rows, ((0, 0), (0, -rows.shape[1] % LANES))).reshape(len(rows), -1, LANES)


@inline
def _row(layer: _Layer, part: int, index: int) -> F32:
    return at(_Row, layer.rows, part * (layer.inputs + 1) + index).units


@inline
def _add_terms(network: Network, terms: Terms, lane: int, part: int, total: F32) -> F32:
    layer = network.layer[0]
    game = lane_of(terms, lane)
    for index in range(terms.added):
        total += _row(layer, part, game.add[index])
    for index in range(terms.changed):
        # A token exchanged for itself adds exactly 0, so no game's rounding depends on the others in its block.
        total += _row(layer, part, game.new[index]) - _row(layer, part, game.old[index])
    for index in range(terms.first_number, terms.last_number):
        total += _row(layer, part, TOKENS + index) * game.number[index]
    return total


@kernel
def begin(network: Network, terms: Terms, lanes: Mask, accumulator: Accumulator) -> None:
    """Sums the terms that later inputs will share."""
    layer = network.layer[0]
    bits = lane_bits(lanes)
    while bits:
        lane = first_lane(bits)
        bits = bits & (bits - 1)
        for part in range(layer.parts):
            accumulator.part[lane * layer.parts + part] = _add_terms(
                network, terms, lane, part, _row(layer, part, layer.inputs)
            )


@kernel
def finish(network: Network, accumulator: Accumulator, terms: Terms, head: I8, lanes: Mask) -> F32:
    """The output of each lane's head, for the shared sums with these terms added. Other lanes give 0."""
    activity = local(_Activity)
    activity.output = 0
    activity.head = head
    parts = network.layer[0].parts
    # One layer for all the lanes, and then the rest: their weights do not fit in the fastest cache together.
    bits = lane_bits(lanes)
    while bits:
        lane = first_lane(bits)
        bits = bits & (bits - 1)
        for part in range(parts):
            total = _add_terms(network, terms, lane, part, accumulator.part[lane * parts + part])
            activity.sums[lane * parts + part] = total
            activity.active[lane * parts + part] = lane_bits(total > f32(0))
    last = network.layers - 1
    last_parts = network.layer[last].parts
    bits = lane_bits(lanes)
    while bits:
        lane = first_lane(bits)
        bits = bits & (bits - 1)
        below = lane * parts
        for index in range(1, network.layers):
            above = _SPARE + index % 2 * _MAX_PARTS
            _feed(network.layer[index], activity, below, above, index < last)
            below = above
        first = lane_of(activity, lane).head * (last_parts + 1)
        total = at(_Row, network.heads, first + last_parts).units
        for part in range(last_parts):
            total += at(_Row, network.heads, first + part).units * maximum(activity.sums[below + part], 0)
        lane_of(activity, lane).output = sum_lanes(total)
    return activity.output


@inline
def _feed(layer: _Layer, activity: _Activity, below: int, above: int, feeds_another: bool) -> None:
    """Most units below are not active, and are skipped."""
    for part in range(layer.parts):
        total = _row(layer, part, layer.inputs)
        for source in range(layer.inputs // LANES):
            active = activity.active[below + source]
            while active:
                unit = first_lane(active)
                active = active & (active - 1)
                total += _row(layer, part, source * LANES + unit) * lane_of(activity.sums, unit)[below + source]
        activity.sums[above + part] = total
        if feeds_another:
            activity.active[above + part] = lane_bits(total > f32(0))
