"""Starting a hole, and remaking the stock."""

from golfsim.engine.chance import GOLDEN, Seeds, key_lanes, nth_card
from golfsim.engine.jit import kernel
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.simd import Mask, any_lane, i8, i16, lookup, no_lanes, u8, u32, where
from golfsim.engine.state import DRAW, EARLIER, EARLIER_MARKS, FACE_UP, HIGHEST_STARTS, NONE, OPEN, RESHUFFLED, Block


@kernel
def deal(rules: Rulebook, block: Block, lanes: Mask, seeds: Seeds) -> None:
    """Deals each of these lanes the hole that its `deal` number names."""
    key_lanes(block, lanes, seeds)
    _clear(rules, block, lanes)
    for seat in range(rules.players):
        for slot in range(rules.slots):
            card = nth_card(rules, block, lanes, seat * rules.slots + slot)
            block.card[seat][slot] = where(lanes, card, block.card[seat][slot])
            block.status[seat][slot] = where(lanes, 0, block.status[seat][slot])
    in_grids = rules.players * rules.slots
    block.top = where(lanes, nth_card(rules, block, lanes, in_grids), block.top)
    block.stock_key[0] += where(lanes, u32((in_grids + 1) * GOLDEN), 0)
    if any_lane(lanes & (block.first_seat != 0)):
        _pass_grids_on(rules, block, lanes)
    block.mover = where(lanes, block.first_seat, block.mover)
    block.phase = where(lanes, OPEN, block.phase)
    if not rules.opening_cards:
        start_play(rules, block, lanes)


@kernel
def _pass_grids_on(rules: Rulebook, block: Block, lanes: Mask) -> None:
    """Moves the grids round the table until the first is at `first_seat`."""
    for steps in range(1, rules.players):
        passing = lanes & (block.first_seat >= steps)
        for slot in range(rules.slots):
            card = block.card[rules.players - 1][slot]
            for seat in range(rules.players):
                card, block.card[seat][slot] = block.card[seat][slot], where(passing, card, block.card[seat][slot])


@kernel
def _clear(rules: Rulebook, block: Block, lanes: Mask) -> None:
    """Gathers the whole deck into the stock, and forgets the last hole."""
    cards = 0
    for rank in range(rules.ranks):
        cards += rules.count[rank]
        block.stock[rank] = where(lanes, cards, block.stock[rank])
    for seat in range(rules.players):
        block.last_take[seat] = where(lanes, NONE, block.last_take[seat])
        block.last_discard[seat] = where(lanes, NONE, block.last_discard[seat])
        block.turns[seat] = where(lanes, 0, block.turns[seat])
        block.takes[seat] = where(lanes, 0, block.takes[seat])
        block.fees[seat] = where(lanes, 0, block.fees[seat])
        if rules.has_secrets:
            block.best_declined[seat] = where(lanes, 0, block.best_declined[seat])
            block.best_thrown[seat] = where(lanes, 0, block.best_thrown[seat])
    block.looks = where(lanes, 0, block.looks)
    block.closer = where(lanes, NONE, block.closer)
    block.under = where(lanes, NONE, block.under)
    block.forced = where(lanes, NONE, block.forced)
    block.chosen = where(lanes, 0, block.chosen)
    block.moves = where(lanes, 0, block.moves)
    block.reshuffled &= ~lanes


@kernel
def start_play(rules: Rulebook, block: Block, lanes: Mask) -> None:
    """After the opening, the starter draws."""
    undecided = lanes & (block.starter == HIGHEST_STARTS)
    if any_lane(undecided):
        highest = i16(-(2**15))
        for seat in range(rules.players):
            showing = i16(0)
            for slot in range(rules.slots):
                face_up = (block.status[seat][slot] & FACE_UP) != 0
                showing += i16(lookup(rules.value, where(face_up, block.card[seat][slot], NONE)))
            # A tie goes to whoever was dealt to first.
            showing = showing * 2 + i16(block.first_seat <= seat)
            block.starter = where(undecided & (showing > highest), seat, block.starter)
            highest = where(showing > highest, showing, highest)
    block.mover = where(lanes, block.starter, block.mover)
    block.phase = where(lanes, DRAW, block.phase)


@kernel
def reshuffle(rules: Rulebook, block: Block, lanes: Mask) -> None:
    """With the stock empty, every card outside the grids but the top discard becomes the stock."""
    cards = u8(0)
    for rank in range(rules.ranks):
        cards += rules.count[rank] - u8(block.top == rank)
        for seat in range(rules.players):
            for slot in range(rules.slots):
                cards -= u8(block.card[seat][slot] == rank)
        block.stock[rank] = where(lanes, cards, block.stock[rank])
    if not rules.places_face_up:
        _mark_as_earlier(rules, block, lanes)
    block.under = where(lanes, NONE, block.under)
    block.reshuffled |= lanes


@kernel
def _mark_as_earlier(rules: Rulebook, block: Block, lanes: Mask) -> None:
    """Gives the private cards from the stock that has just run out a mark that no other card has, if one is free."""
    free_mark = i8(EARLIER_MARKS[0])
    for mark in EARLIER_MARKS:
        in_use = no_lanes()
        for seat in range(rules.players):
            for slot in range(rules.slots):
                in_use |= (block.status[seat][slot] & EARLIER) == mark
        free_mark = where(in_use, free_mark, mark)
    for seat in range(rules.players):
        for slot in range(rules.slots):
            status = block.status[seat][slot]
            is_from_it = lanes & ((status & RESHUFFLED) != 0)
            block.status[seat][slot] = where(is_from_it, status & ~RESHUFFLED | free_mark, status)
