"""Determinization: dealing again every card that the mover cannot see.

The new cards are drawn from what a sight holds, so they cannot depend on the true ones.
"""

from golfsim.engine.chance import GOLDEN, key_lanes, random_bits
from golfsim.engine.evidence import Activity, Belief, Clues, is_secret, read_clues, slot_by_column, weigh_ranks
from golfsim.engine.jit import entry, kernel
from golfsim.engine.loop import LoopConfig
from golfsim.engine.rows import Ints
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.sight import CONTEXT, OTHERS, Sight, look, seat_of
from golfsim.engine.simd import (
    F32,
    I8,
    LANES,
    U8,
    Mask,
    Struct,
    any_lane,
    at,
    f32,
    i8,
    i32,
    lane_of,
    local,
    no_lanes,
    sized,
    u8,
    u32,
    where,
)
from golfsim.engine.state import DRAW, EARLIER, EARLIER_MARKS, LOOKED_AT, PUBLIC, REMEMBERED, RESHUFFLED, TO_DEAL, Block
from golfsim.rules.cards import HIDDEN
from golfsim.rules.limits import MAX_RANKS

_POOLS = 2 + len(EARLIER_MARKS)
_POOL_MARKS = (0, RESHUFFLED, *EARLIER_MARKS)


class _Dealing(Struct):
    """Unseen cards are in pools that cannot be mistaken for each other: the first deal's, and each reshuffle's."""

    pool: list[list[U8]] = sized(_POOLS, MAX_RANKS)
    pools: int  # that are in use
    likelihood: list[F32] = sized(MAX_RANKS)  # of each rank, for the card being dealt


@entry
def load_worlds(config_address: int, sights: int, sources: Ints, belief_address: int, first_deal: int) -> None:
    """Fills block `i` from sight `sources[i]`, lane for lane, with the mover in seat 0. The belief may be null."""
    config = at(LoopConfig, config_address, 0)
    rules = at(Rulebook, config.rules, 0)
    dealing = local(_Dealing)
    for index in range(len(sources)):
        block, sight = at(Block, config.blocks, index), at(Sight, sights, sources[index])
        _copy_known(rules, sight, block)
        for lane in range(LANES):
            lane_of(block, lane).deal = first_deal + index * LANES + lane
        key_lanes(block, ~no_lanes(), config.seeds)
        _fill_pools(rules, sight, dealing)
        if belief_address:
            _deal_secrets(rules, sight, at(Belief, belief_address, 0), dealing, block)
        _deal_evenly(rules, sight, 0, dealing, block)


@entry
def renew(config_address: int, deals_again: bool) -> None:
    """Gives each lane the keys of its deal number and then, if asked, deals again what its mover cannot see."""
    dealing = local(_Dealing)
    config, sight = at(LoopConfig, config_address, 0), local(Sight)
    rules = at(Rulebook, config.rules, 0)
    sight.follows_draw = False
    for index in range(config.count):
        block = at(Block, config.blocks, index)
        block.chosen = 0
        key_lanes(block, ~no_lanes(), config.seeds)
        for seat in range(rules.players if deals_again else 0):
            look(rules, block, seat, DRAW, (block.mover == seat) & (block.phase < TO_DEAL), OTHERS | CONTEXT, sight)
            for player in range(rules.players):
                grid = block.card[seat_of(rules, seat, player)]
                for slot in range(rules.slots):
                    grid[slot] = where(sight.asked, sight.cards[player][slot], grid[slot])
            _fill_pools(rules, sight, dealing)
            _deal_evenly(rules, sight, seat, dealing, block)


@kernel
def _copy_known(rules: Rulebook, known: Sight, block: Block) -> None:
    block.phase, block.looks, block.closer = known.phase, known.looks, known.closer
    block.top, block.under, block.held, block.taken = known.top, known.under, known.held, known.taken
    block.first_seat, block.starter, block.holes_left = known.first_seat, known.starter, known.holes_left
    block.in_step = True
    for rank in range(rules.ranks):
        block.reshuffled |= known.reshuffled[rank] != 0
    for player in range(rules.players):
        block.turns[player], block.fees[player] = known.turns[player], known.fees[player]
        block.last_take[player], block.last_discard[player] = known.last_take[player], known.last_discard[player]
        block.best_declined[player] = known.best_declined[player]
        block.best_thrown[player] = known.best_thrown[player]
        block.totals[player] = known.totals[player]
        for slot in range(rules.slots):
            status = known.status[player][slot]
            block.reshuffled |= (status & EARLIER) != 0
            if player:
                status |= where((status & (PUBLIC | LOOKED_AT)) != 0, i8(REMEMBERED), 0)
            block.card[player][slot], block.status[player][slot] = known.cards[player][slot], status


@kernel
def _fill_pools(rules: Rulebook, sight: Sight, dealing: _Dealing) -> None:
    dealing.pools = 2 if rules.places_face_up else _POOLS
    for rank in range(rules.ranks):
        dealing.pool[0][rank] = sight.unseen[rank]
        for pool in range(1, dealing.pools):
            dealing.pool[pool][rank] = sight.earlier[pool - 2][rank] if pool > 1 else sight.reshuffled[rank]
            dealing.pool[0][rank] -= dealing.pool[pool][rank]


@kernel
def _deal_secrets(rules: Rulebook, sight: Sight, belief: Belief, dealing: _Dealing, block: Block) -> None:
    """Deals the cards that opponents have seen, by what their play says of them. The mover is in seat 0."""
    clues = local(Clues)
    activity = local(Activity)
    for player in range(1, rules.players):
        grid = block.card[player]
        for place in range(rules.slots):
            slot = slot_by_column(rules, place)
            lanes = sight.asked & is_secret(sight, grid, player, slot)
            if any_lane(lanes):
                read_clues(rules, sight, belief, grid, player, slot, clues)
                weigh_ranks(rules, belief, clues, activity, dealing.likelihood)
                grid[slot] = where(lanes, _sample(rules, block, lanes, sight.status[player][slot], dealing), grid[slot])


@kernel
def _deal_evenly(rules: Rulebook, sight: Sight, seat: int, dealing: _Dealing, block: Block) -> None:
    """Deals the cards that are still hidden, any as likely as another. Those left over are the stock."""
    for rank in range(rules.ranks):
        dealing.likelihood[rank] = 1
    for player in range(rules.players):
        grid = block.card[seat_of(rules, seat, player)]
        for slot in range(rules.slots):
            lanes = sight.asked & (grid[slot] == HIDDEN)
            if any_lane(lanes):
                grid[slot] = where(lanes, _sample(rules, block, lanes, sight.status[player][slot], dealing), grid[slot])
    cards = u8(0)
    for rank in range(rules.ranks):
        cards += dealing.pool[0][rank] + dealing.pool[1][rank]
        block.stock[rank] = where(sight.asked, cards, block.stock[rank])


@kernel
def _sample(rules: Rulebook, block: Block, lanes: Mask, status: I8, dealing: _Dealing) -> I8:
    """Takes a card from the pool that a slot's status names."""
    card = i8(0)
    for pool in range(dealing.pools):
        from_it = lanes & ((status & (RESHUFFLED | EARLIER)) == _POOL_MARKS[pool])
        if any_lane(from_it):
            card = where(from_it, _take_from(rules, block, from_it, dealing.pool[pool], dealing.likelihood), card)
    return card


@kernel
def _take_from(rules: Rulebook, block: Block, lanes: Mask, pool: list[U8], likelihood: list[F32]) -> I8:
    """Each card of the pool has a chance in proportion to its likelihood."""
    total = f32(0)
    for rank in range(rules.ranks):
        total += f32(pool[rank]) * likelihood[rank]
    bits = random_bits(block.stock_key[0], block.stock_key[1])
    block.stock_key[0] += where(lanes, u32(GOLDEN), 0)
    left = total * f32(i32(bits >> 8)) * (1 / 2**24)
    chosen = i8(0)
    for rank in range(rules.ranks):
        chosen = where((left >= 0) & (pool[rank] != 0), rank, chosen)
        left -= f32(pool[rank]) * likelihood[rank]
    for rank in range(0 if rules.endless else rules.ranks):
        pool[rank] -= u8(lanes & (chosen == rank))
    return chosen
