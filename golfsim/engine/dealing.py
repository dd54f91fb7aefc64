"""Starting a hole, and remaking the stock."""

from golfsim.engine.chance import Seeds, draw, key_lane
from golfsim.engine.jit import kernel
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.simd import Mask, any_lane, first_lane, i16, lane_bits, lookup, u8, where
from golfsim.engine.state import DRAW, FACE_UP, HIGHEST_STARTS, NONE, OPEN, RESHUFFLED, Table


@kernel
def deal(rules: Rulebook, table: Table, lanes: Mask, seeds: Seeds) -> None:
    """Deals each of these lanes the hole that its `deal` number names."""
    bits = lane_bits(lanes)
    while bits:
        key_lane(table, first_lane(bits), seeds)
        bits &= bits - 1
    _clear(rules, table, lanes)
    for seat in range(rules.players):
        for slot in range(rules.slots):
            table.card[seat][slot] = where(lanes, draw(rules, table, lanes), table.card[seat][slot])
            table.status[seat][slot] = where(lanes, 0, table.status[seat][slot])
    table.top = where(lanes, draw(rules, table, lanes), table.top)
    if any_lane(lanes & (table.dealt_first != 0)):
        _pass_grids_on(rules, table, lanes)
    table.mover = where(lanes, table.dealt_first, table.mover)
    table.phase = where(lanes, OPEN, table.phase)
    if not rules.opening_cards:
        start_play(rules, table, lanes)


@kernel
def _pass_grids_on(rules: Rulebook, table: Table, lanes: Mask) -> None:
    """Moves the grids round the table until the first is at `dealt_first`."""
    for steps in range(1, rules.players):
        passing = lanes & (table.dealt_first >= steps)
        for slot in range(rules.slots):
            card = table.card[rules.players - 1][slot]
            for seat in range(rules.players):
                card, table.card[seat][slot] = table.card[seat][slot], where(passing, card, table.card[seat][slot])


@kernel
def _clear(rules: Rulebook, table: Table, lanes: Mask) -> None:
    """Gathers the whole deck into the stock, and forgets the last hole."""
    cards = 0
    for rank in range(rules.ranks):
        cards += rules.count[rank]
        table.stock[rank] = where(lanes, cards, table.stock[rank])
    for seat in range(rules.players):
        table.last_take[seat] = where(lanes, NONE, table.last_take[seat])
        table.last_discard[seat] = where(lanes, NONE, table.last_discard[seat])
        table.turns[seat] = where(lanes, 0, table.turns[seat])
        table.takes[seat] = where(lanes, 0, table.takes[seat])
        table.fees[seat] = where(lanes, 0, table.fees[seat])
    table.looks = where(lanes, 0, table.looks)
    table.closer = where(lanes, NONE, table.closer)
    table.under = where(lanes, NONE, table.under)
    table.forced = where(lanes, NONE, table.forced)
    table.reshuffled &= ~lanes


@kernel
def start_play(rules: Rulebook, table: Table, lanes: Mask) -> None:
    """After the opening, the starter draws."""
    undecided = lanes & (table.starter == HIGHEST_STARTS)
    if any_lane(undecided):
        highest = i16(-(2**15))
        for seat in range(rules.players):
            showing = i16(0)
            for slot in range(rules.slots):
                face_up = (table.status[seat][slot] & FACE_UP) != 0
                showing += i16(lookup(rules.value, where(face_up, table.card[seat][slot], NONE)))
            # A tie goes to whoever was dealt to first.
            showing = showing * 2 + i16(table.dealt_first <= seat)
            table.starter = where(undecided & (showing > highest), seat, table.starter)
            highest = where(showing > highest, showing, highest)
    table.mover = where(lanes, table.starter, table.mover)
    table.phase = where(lanes, DRAW, table.phase)


@kernel
def reshuffle(rules: Rulebook, table: Table, lanes: Mask) -> None:
    """With the stock empty, every card outside the grids but the top discard becomes the stock."""
    cards = u8(0)
    for rank in range(rules.ranks):
        cards += rules.count[rank] - u8(table.top == rank)
        for seat in range(rules.players):
            for slot in range(rules.slots):
                cards -= u8(table.card[seat][slot] == rank)
        table.stock[rank] = where(lanes, cards, table.stock[rank])
    for seat in range(rules.players):
        for slot in range(rules.slots):
            status = table.status[seat][slot]
            table.status[seat][slot] = where(lanes, status & ~RESHUFFLED, status)
    table.under = where(lanes, NONE, table.under)
    table.reshuffled |= lanes
