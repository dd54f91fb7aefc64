"""Finished holes' margins, without the luck of the cards that nobody had seen."""

from golfsim.engine.batch import BatchState
from golfsim.engine.jit import entry
from golfsim.engine.luck import redeal_unseen
from golfsim.engine.rulebook import Rulebook, rulebook
from golfsim.engine.scoring import score_hole
from golfsim.engine.simd import F32, Memory, Struct, at, f32, sized
from golfsim.engine.state import Block
from golfsim.rules.limits import MAX_PLAYERS
from golfsim.search.values import Floats, margins

_REDEALS = 24


class _Means(Struct):
    strokes: list[F32] = sized(MAX_PLAYERS)


def final_margins(batch: BatchState) -> Floats:
    """(lanes, players). The tables are left as they were last dealt."""
    means, players = Memory(_Means, batch.blocks), batch.players
    _average(rulebook(batch.rules, players).address, batch.memory.address, batch.blocks, means.address)
    return margins(means.array["strokes"][:, :players].swapaxes(1, 2).reshape(-1, players))


@entry
def _average(rules_address: int, batch: int, blocks: int, means: int) -> None:
    rules = at(Rulebook, rules_address, 0)
    for block_index in range(blocks):
        block, mean = at(Block, batch, block_index), at(_Means, means, block_index)
        for _ in range(_REDEALS):
            redeal_unseen(rules, block)
            score_hole(rules, block)
            for seat in range(rules.players):
                mean.strokes[seat] += f32(block.strokes[seat]) * (1 / _REDEALS)
