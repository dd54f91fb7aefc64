"""A finished hole's result, without the luck of the cards that nobody had seen."""

from golfsim.engine.chance import draw
from golfsim.engine.jit import entry
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.scoring import score_hole
from golfsim.engine.simd import F32, Mask, Struct, any_lane, at, f32, local, sized, u8, where
from golfsim.engine.state import Table
from golfsim.rules.limits import MAX_PLAYERS, MAX_SLOTS


class MeanStrokes(Struct):
    seat: list[F32] = sized(MAX_PLAYERS)


class _Unseen(Struct):
    card: list[list[Mask]] = sized(MAX_PLAYERS, MAX_SLOTS)


@entry
def mean_strokes(rules_address: int, tables: int, blocks: int, redeals: int, means: int) -> None:
    """Scores each finished hole many times, with the cards that nobody saw dealt again from the stock.

    No move depended on which of those cards lay where, so the mean is unbiased. That stops being so
    after a reshuffle, and such holes are scored as they lie. The tables are left as last dealt.
    """
    rules, unseen = at(Rulebook, rules_address, 0), local(_Unseen)
    for block in range(blocks):
        table, mean = at(Table, tables, block), at(MeanStrokes, means, block)
        for seat in range(rules.players):
            for slot in range(rules.slots):
                unseen.card[seat][slot] = (table.status[seat][slot] == 0) & ~table.reshuffled
        for _ in range(redeals):
            for seat in range(rules.players):
                for slot in range(rules.slots):
                    lanes, card = unseen.card[seat][slot], table.card[seat][slot]
                    if any_lane(lanes):
                        for rank in range(rules.ranks):
                            table.stock[rank] += u8(lanes & (card <= rank))
                        table.card[seat][slot] = where(lanes, draw(rules, table, lanes), card)
            score_hole(rules, table)
            for seat in range(rules.players):
                mean.seat[seat] += f32(table.strokes[seat]) * (1 / redeals)
