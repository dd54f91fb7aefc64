"""The kernels through which Python sees waiting holes and moves in them.

A lane's number here counts across blocks: `block * LANES + lane`.
"""

import numpy as np
from numpy.typing import NDArray

from golfsim.engine.jit import entry
from golfsim.engine.legality import find_legal
from golfsim.engine.policy import Settings
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.sight import EVERYTHING, Sight, look
from golfsim.engine.simd import LANES, any_lane, at, call, first_lane, lane_bits, lane_of
from golfsim.engine.state import SLOT, Block

Ints = NDArray[np.int64]


@entry
def count_waiting(tables: int, blocks: int, seat: int, phase: int) -> int:
    """How many blocks have a lane that waits for this decision."""
    waiting = 0
    for block_index in range(blocks):
        block = at(Block, tables, block_index)
        waiting += any_lane((block.mover == seat) & (block.phase == phase))
    return waiting


@entry
def observe(
    rules_address: int, tables: int, blocks: int, seat: int, phase: int, sights: int, lanes: Ints, spots: Ints
) -> int:
    """Fills a sight for each waiting block, and lists each waiting lane among the tables and the sights."""
    rules, filled, found = at(Rulebook, rules_address, 0), 0, 0
    for block_index in range(blocks):
        block = at(Block, tables, block_index)
        asked = (block.mover == seat) & (block.phase == phase)
        if not any_lane(asked):
            continue
        sight = at(Sight, sights, filled)
        look(rules, block, seat, phase, asked, EVERYTHING, sight)
        find_legal(rules, sight)
        bits = lane_bits(asked)
        while bits:
            lanes[found], spots[found] = block_index * LANES + first_lane(bits), filled * LANES + first_lane(bits)
            bits &= bits - 1
            found += 1
        filled += 1
    return found


@entry
def gather(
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
def copy_lanes(source: NDArray[np.uint8], target: NDArray[np.uint8], stride: int, lanes: Ints, parts: Ints) -> None:
    """Packs some lanes into the first ones of `target`. `parts` has each vector's offset and width."""
    for index in range(len(lanes)):
        block_index, lane = lanes[index] // LANES * stride, lanes[index] % LANES
        new_block, new_lane = index // LANES * stride, index % LANES
        for part in range(len(parts)):
            offset, width = parts[part, 0], parts[part, 1]
            for byte in range(offset, offset + width):
                target[np.uint64(new_block + new_lane * width + byte)] = source[
                    np.uint64(block_index + lane * width + byte)
                ]


@entry
def consult(rules_address: int, policy: int, settings: int, sights: int, blocks: int) -> None:
    """Has a compiled policy answer each sight."""
    for block_index in range(blocks):
        call(policy, at(Rulebook, rules_address, 0), at(Sight, sights, block_index), at(Settings, settings, 0))


@entry
def first_illegal(sights: int, spots: Ints, actions: Ints, slots: int) -> int:
    """The index of the first action that is not legal, or -1."""
    for index in range(len(spots)):
        sight, action = lane_of(at(Sight, sights, spots[index] // LANES), spots[index] % LANES), actions[index]
        if not (0 <= action < SLOT + slots and sight.legal[action]):
            return index
    return -1


@entry
def hand_in(tables: int, lanes: Ints, actions: Ints) -> None:
    for index in range(len(lanes)):
        lane_of(at(Block, tables, lanes[index] // LANES), lanes[index] % LANES).action = actions[index]
