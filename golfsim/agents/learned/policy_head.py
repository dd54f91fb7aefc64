"""The small network behind `ply=0`, run without PyTorch. Nothing here knows Golf.

It reads the position once, and then each move's numbers beside that. A vector holds 64 games. Numbers and weights are
16-bit, two to a lane, which one instruction multiplies and adds.
"""

import numpy as np

from golfsim.agents.learned import inputs
from golfsim.agents.learned.weights import MAX_POLICY_WIDTH, Tensors
from golfsim.engine.jit import inline, kernel
from golfsim.engine.rows import Ints
from golfsim.engine.simd import F32, I32, Int32, Single, Struct, f32, i32, maximum, minimum, pair_products, sized
from golfsim.rules.moves import Phase

_LARGEST = 2**15 - 1
_NUMBER_STEPS = 2**10  # to 1
_MOST_WEIGHT_BITS = 12  # after the point
_POSITION_PAIRS, _MOVE_PAIRS, _READER_PAIRS = (
    -(-size // 2) for size in (inputs.SURPLUS, inputs.MOVE_NUMBERS, MAX_POLICY_WIDTH)
)


class PolicyHead(Struct):
    """Each matrix has a row for each unit. Biases and sums are in steps of a number times those of a weight."""

    number: list[int] = sized(2 * _POSITION_PAIRS)  # the place of each that is read. A move's come first
    position_pairs: int
    move_pairs: int
    reader_pairs: int  # of units that read the position
    judges: int  # units that read a move, and the readers
    weight_bits: int
    sum_step: Single
    phase_bias: list[list[Int32]] = sized(MAX_POLICY_WIDTH, len(Phase))
    position: list[list[Int32]] = sized(MAX_POLICY_WIDTH, _POSITION_PAIRS)
    context: list[list[Int32]] = sized(MAX_POLICY_WIDTH + 1, _READER_PAIRS)  # the last unit adds to every move
    kind_bias: list[list[Int32]] = sized(MAX_POLICY_WIDTH, inputs.MOVE_KINDS)
    move: list[list[Int32]] = sized(MAX_POLICY_WIDTH, _MOVE_PAIRS)
    output: list[list[Single]] = sized(inputs.MOVE_KINDS, MAX_POLICY_WIDTH + 1)  # the last is its bias


class Context(Struct):
    numbers: list[I32] = sized(_POSITION_PAIRS)
    readers: list[I32] = sized(_READER_PAIRS)
    judge: list[I32] = sized(MAX_POLICY_WIDTH + 1)


def pack_policy_head(tensors: Tensors, in_use: Ints, head: np.void) -> None:
    """Fills in a `PolicyHead` record, from tensors that have the rules folded in, to read the numbers `in_use`."""
    position, phase_bias = np.split(tensors["policy.position"], [inputs.SURPLUS], axis=1)
    move, kind_bias = np.split(tensors["policy.move"], [inputs.MOVE_NUMBERS], axis=1)
    context = tensors["policy.context"]
    largest = max(float(np.abs(matrix).max()) for matrix in (position[:, in_use[0] :], move[:, in_use[0] :], context))
    bits = min(int(np.log2(_LARGEST / max(largest, 1))), _MOST_WEIGHT_BITS)
    of_position = in_use[in_use < inputs.SURPLUS]
    of_move = in_use[in_use < inputs.MOVE_NUMBERS]
    weights = {"position": position[:, of_position], "move": move[:, of_move], "context": context}
    head["number"] = np.resize(of_position, len(head["number"]))  # one that fills the last pair has a weight of 0
    head["position_pairs"] = -(-len(of_position) // 2)
    head["move_pairs"] = -(-len(of_move) // 2)
    head["reader_pairs"] = -(-len(position) // 2)
    head["judges"] = len(move)
    head["weight_bits"] = bits
    head["sum_step"] = 1 / (_NUMBER_STEPS << bits)

    matrices = {"output": tensors["policy.output"]}
    for name, matrix in weights.items():
        even = np.pad(np.round(matrix * 2**bits), ((0, 0), (0, matrix.shape[1] % 2)))
        matrices[name] = even.astype("<i2", order="C").view("<i4")
    for name, matrix in {"phase_bias": phase_bias, "kind_bias": kind_bias}.items():
        matrices[name] = np.round(matrix * (_NUMBER_STEPS << bits)).clip(-(2**30), 2**30)
    for name, matrix in matrices.items():
        head[name][: matrix.shape[0], : matrix.shape[1]] = matrix


@inline
def _in_steps(number: F32) -> I32:
    return i32(minimum(maximum(number * _NUMBER_STEPS, -_LARGEST), _LARGEST))


@inline
def _take_in(head: PolicyHead, numbers: list[F32], pairs: int, context: Context) -> None:
    for pair in range(pairs):
        low = _in_steps(numbers[head.number[2 * pair]])
        high = _in_steps(numbers[head.number[2 * pair + 1]])
        context.numbers[pair] = (low & 0xFFFF) | high << 16


@inline
def _weighed(total: I32, weights: list[Int32], pairs: list[I32], count: int) -> I32:
    for index in range(count):
        total += pair_products(pairs[index], i32(weights[index]))
    return total


@inline
def _reader(head: PolicyHead, phase: int, context: Context, unit: int) -> I32:
    bias = i32(head.phase_bias[unit][phase])
    total = _weighed(bias, head.position[unit], context.numbers, head.position_pairs)
    return minimum(maximum(total, 0) >> head.weight_bits, _LARGEST)


@kernel
def read_position(head: PolicyHead, phase: int, numbers: list[F32], context: Context) -> None:
    _take_in(head, numbers, head.position_pairs, context)
    for pair in range(head.reader_pairs):
        low = _reader(head, phase, context, 2 * pair)
        high = _reader(head, phase, context, 2 * pair + 1)
        context.readers[pair] = low | high << 16
    for unit in range(head.judges + 1):
        context.judge[unit] = _weighed(i32(0), head.context[unit], context.readers, head.reader_pairs)


@kernel
def judge_move(head: PolicyHead, context: Context, kind: int, numbers: list[F32]) -> F32:
    _take_in(head, numbers, head.move_pairs, context)
    output = f32(context.judge[head.judges])
    for unit in range(head.judges):
        total = context.judge[unit] + head.kind_bias[unit][kind]
        total = _weighed(total, head.move[unit], context.numbers, head.move_pairs)
        output += f32(maximum(total, 0)) * head.output[kind][unit]
    return output * head.sum_step + head.output[kind][head.judges]
