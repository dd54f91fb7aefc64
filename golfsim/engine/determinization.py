"""Determinization: dealing again every card that the mover cannot see.

The new cards are drawn from what a sight holds, so they cannot depend on the true ones.
"""

import functools
from typing import Any

import numpy as np

from golfsim.engine.chance import GOLDEN, key_lanes, random_bits
from golfsim.engine.jit import entry, kernel
from golfsim.engine.loop import LoopConfig
from golfsim.engine.rows import Ints
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.sight import CONTEXT, OTHERS, Sight, look, seat_of
from golfsim.engine.simd import (
    I8,
    LANES,
    U8,
    Mask,
    Memory,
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
from golfsim.engine.state import DRAW, LOOKED_AT, PUBLIC, REMEMBERED, RESHUFFLED, TO_DEAL, Block
from golfsim.rules.cards import HIDDEN
from golfsim.rules.limits import MAX_PLAYERS, MAX_RANKS, MAX_SLOTS


class Unknown(Struct):
    """A grid card that the mover may not know."""

    player: int
    slot: int
    likelihood: list[float] = sized(MAX_RANKS)  # of the owner's play so far, if it were of each rank


class Belief(Struct):
    """The cards to deal again, in order."""

    count: int
    card: list[Unknown] = sized(MAX_PLAYERS * MAX_SLOTS)


class _Pools(Struct):
    """Unseen cards: those that a reshuffle is known to have put in the stock, and the others."""

    early: list[U8] = sized(MAX_RANKS)
    reshuffled: list[U8] = sized(MAX_RANKS)


def belief_of_cards(players: Ints, slots: Ints, likelihoods: Any = 1) -> Memory:
    """A `Belief` about some cards, with likelihoods of shape (cards, ranks)."""
    belief = Memory(Belief)
    belief.array["count"] = len(players)
    cards = belief.array["card"][0, : len(players)]
    cards["player"], cards["slot"] = players, slots
    cards["likelihood"][:, : np.shape(likelihoods)[-1] if np.ndim(likelihoods) else None] = likelihoods
    return belief


@functools.cache
def even_belief(players: int, slots: int) -> Memory:
    """Any unseen card is as likely as another, anywhere."""
    return belief_of_cards(*np.divmod(np.arange(players * slots), slots))


@entry
def load_worlds(config_address: int, sights: int, sources: Ints, belief_address: int, first_deal: int) -> None:
    """Fills block `i` from sight `sources[i]`, lane for lane, with the mover in seat 0."""
    config = at(LoopConfig, config_address, 0)
    rules = at(Rulebook, config.rules, 0)
    for index in range(len(sources)):
        block, sight = at(Block, config.blocks, index), at(Sight, sights, sources[index])
        _copy_known(rules, sight, block)
        for lane in range(LANES):
            lane_of(block, lane).deal = first_deal + index * LANES + lane
        key_lanes(block, ~no_lanes(), config.seeds)
        _deal_hidden(rules, sight, at(Belief, belief_address, 0), 0, block)


@entry
def renew(config_address: int, belief_address: int) -> None:
    """Gives each lane the keys of its deal number and then, given a belief, deals again what its mover cannot see."""
    config, sight = at(LoopConfig, config_address, 0), local(Sight)
    rules = at(Rulebook, config.rules, 0)
    sight.follows_draw = False
    for index in range(config.count):
        block = at(Block, config.blocks, index)
        block.chosen = 0
        key_lanes(block, ~no_lanes(), config.seeds)
        for seat in range(rules.players if belief_address else 0):
            look(rules, block, seat, DRAW, (block.mover == seat) & (block.phase < TO_DEAL), OTHERS | CONTEXT, sight)
            _deal_hidden(rules, sight, at(Belief, belief_address, 0), seat, block)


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
            if player:
                status |= where((status & (PUBLIC | LOOKED_AT)) != 0, i8(REMEMBERED), 0)
            block.card[player][slot], block.status[player][slot] = known.cards[player][slot], status


@kernel
def _deal_hidden(rules: Rulebook, sight: Sight, belief: Belief, seat: int, block: Block) -> None:
    """Deals out the unseen cards of a seat's sight. Those left over are the stock."""
    pools = local(_Pools)
    for rank in range(rules.ranks):
        pools.early[rank] = sight.unseen[rank] - sight.reshuffled[rank]
        pools.reshuffled[rank] = sight.reshuffled[rank]
    for index in range(belief.count):
        card = belief.card[index]
        grid = block.card[seat_of(rules, seat, card.player)]
        hidden = sight.asked & (sight.cards[card.player][card.slot] == HIDDEN)
        late = (sight.status[card.player][card.slot] & RESHUFFLED) != 0
        for lanes, pool in ((hidden & ~late, pools.early), (hidden & late, pools.reshuffled)):
            if any_lane(lanes):
                grid[card.slot] = where(lanes, _sample(rules, block, lanes, pool, card), grid[card.slot])
    cards = u8(0)
    for rank in range(rules.ranks):
        cards += pools.early[rank] + pools.reshuffled[rank]
        block.stock[rank] = where(sight.asked, cards, block.stock[rank])


@kernel
def _sample(rules: Rulebook, block: Block, lanes: Mask, pool: list[U8], card: Unknown) -> I8:
    """Takes a card from the pool, each with a chance in proportion to its likelihood."""
    total = f32(0)
    for rank in range(rules.ranks):
        total += f32(pool[rank]) * card.likelihood[rank]
    bits = random_bits(block.stock_key[0], block.stock_key[1])
    block.stock_key[0] += where(lanes, u32(GOLDEN), 0)
    left, chosen = total * f32(i32(bits >> 8)) * (1 / 2**24), i8(0)
    for rank in range(rules.ranks):
        chosen = where((left >= 0) & (pool[rank] != 0), rank, chosen)
        left -= f32(pool[rank]) * card.likelihood[rank]
    for rank in range(0 if rules.endless else rules.ranks):
        pool[rank] -= u8(lanes & (chosen == rank))
    return chosen
