"""Loading a position: filling lanes with worlds that the mover's knowledge allows.

The worlds are made from a sight alone, so a search cannot learn the true hidden cards. The mover
sits in seat 0.
"""

from golfsim.engine.chance import GOLDEN, Seeds, key_lane, random_bits
from golfsim.engine.jit import entry, inline, kernel
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.sight import Sight
from golfsim.engine.simd import I8, LANES, U8, Struct, at, f32, i8, i32, lane_of, local, sized, u8, where
from golfsim.engine.state import LOOKED_AT, NONE, PUBLIC, REMEMBERED, RESHUFFLED, Block
from golfsim.rules.limits import MAX_PLAYERS, MAX_RANKS, MAX_SLOTS


class Unknown(Struct):
    """A grid card that the mover does not know."""

    player: int
    slot: int
    likelihood: list[float] = sized(MAX_RANKS)  # of the owner's play so far, if it were of each rank


class Belief(Struct):
    count: int
    card: list[Unknown] = sized(MAX_PLAYERS * MAX_SLOTS)


class _Pools(Struct):
    """Unseen cards: those that a reshuffle is known to have put in the stock, and the others."""

    count: list[list[U8]] = sized(2, MAX_RANKS)


@kernel
def copy_known(rules: Rulebook, known: Sight, block: Block) -> None:
    """Puts one lane of a sight in every lane of a table."""
    block.phase, block.mover, block.looks, block.closer = known.phase, 0, known.looks, known.closer
    block.top, block.under, block.held, block.taken = known.top, known.under, known.held, known.taken != 0
    block.action, block.forced, block.in_step = NONE, NONE, True
    for player in range(rules.players):
        block.turns[player], block.fees[player] = known.turns[player], known.fees[player]
        block.last_take[player], block.last_discard[player] = known.last_take[player], known.last_discard[player]
        for slot in range(rules.slots):
            status = known.status[player][slot]
            if player and status & (PUBLIC | LOOKED_AT):
                status |= REMEMBERED
            block.card[player][slot], block.status[player][slot] = known.cards[player][slot], status


@entry
def determinize(
    rules_address: int, sights: int, spot: int, belief_address: int, tables: int, blocks: int, first: int
) -> None:
    """Fills tables with the worlds numbered from `first`, for the position at one spot of some sights."""
    rules, belief = at(Rulebook, rules_address, 0), at(Belief, belief_address, 0)
    known, seeds, pools = lane_of(at(Sight, sights, spot // LANES), spot % LANES), local(Seeds), local(_Pools)
    seeds.cards, seeds.noise = 0, 1
    for block_index in range(blocks):
        block = at(Block, tables, block_index)
        copy_known(rules, known, block)
        for lane in range(LANES):
            lane_of(block, lane).deal = first + block_index * LANES + lane
            key_lane(block, lane, seeds)
        reshuffled = 0
        for rank in range(rules.ranks):
            pools.count[0][rank], pools.count[1][rank] = (
                known.unseen[rank] - known.reshuffled[rank],
                known.reshuffled[rank],
            )
            reshuffled += known.reshuffled[rank]
        block.reshuffled = reshuffled > 0
        for index in range(belief.count):
            card = belief.card[index]
            pool = pools.count[1 if known.status[card.player][card.slot] & RESHUFFLED else 0]
            block.card[card.player][card.slot] = _sample(rules, block, pool, card)
        cards = u8(0)
        for rank in range(rules.ranks):
            cards = block.stock[rank] = cards + pools.count[0][rank] + pools.count[1][rank]


@inline
def _sample(rules: Rulebook, block: Block, pool: list[U8], card: Unknown) -> I8:
    """Takes a card from the pool, each with a chance in proportion to its likelihood."""
    total = f32(0)
    for rank in range(rules.ranks):
        total += f32(pool[rank]) * card.likelihood[rank]
    bits = random_bits(block.stock_key[0], block.stock_key[1])
    block.stock_key[0] += GOLDEN
    left, chosen = total * f32(i32(bits >> 8)) * (1 / 2**24), i8(0)
    for rank in range(rules.ranks):
        chosen = where((left >= 0) & (pool[rank] != 0), rank, chosen)
        left -= f32(pool[rank]) * card.likelihood[rank]
    for rank in range(0 if rules.endless else rules.ranks):
        pool[rank] -= u8(chosen == rank)
    return chosen
