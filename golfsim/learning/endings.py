"""Finished holes' margins, without the luck of the cards that nobody had seen."""

from golfsim.engine.batch import Tables
from golfsim.engine.jit import entry
from golfsim.engine.luck import redeal_unseen
from golfsim.engine.rulebook import Rulebook, rulebook
from golfsim.engine.scoring import score_hole
from golfsim.engine.simd import F32, Memory, Struct, at, f32, sized
from golfsim.engine.state import Table
from golfsim.rules.limits import MAX_PLAYERS
from golfsim.search.values import Floats, margins

_REDEALS = 24


class _Means(Struct):
    strokes: list[F32] = sized(MAX_PLAYERS)


def final_margins(tables: Tables) -> Floats:
    """(lanes, players). The tables are left as they were last dealt."""
    means, players = Memory(_Means, tables.blocks), tables.players
    _average(rulebook(tables.rules, players).address, tables.memory.address, tables.blocks, means.address)
    return margins(means.array["strokes"][:, :players].swapaxes(1, 2).reshape(-1, players))


@entry
def _average(rules_address: int, tables: int, blocks: int, means: int) -> None:
    rules = at(Rulebook, rules_address, 0)
    for block in range(blocks):
        table, mean = at(Table, tables, block), at(_Means, means, block)
        for _ in range(_REDEALS):
            redeal_unseen(rules, table)
            score_hole(rules, table)
            for seat in range(rules.players):
                mean.strokes[seat] += f32(table.strokes[seat]) * (1 / _REDEALS)
