"""Choosing among moves whose values are known: what the policies for both kinds of table share."""

from golfsim.engine.jit import inline, kernel
from golfsim.engine.legality import face_down, find_legal
from golfsim.engine.luck import ActionValues
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.sight import Sight
from golfsim.engine.simd import (
    F32,
    I8,
    I32,
    Mask,
    Struct,
    any_lane,
    f32,
    first_lane,
    i32,
    lane_bits,
    lane_of,
    local,
    overlay,
    where,
)
from golfsim.engine.state import NONE, SLOT
from golfsim.solver.afterstates import (
    ByCard,
    Opponent,
    mean_over_cards,
)
from golfsim.solver.tables import (
    Tables,
    index_at,
    load_indices,
    value_at,
)

ILLEGAL = -1e30
TIE = 1e-4  # strokes. Of moves this close it prefers one towards the end, or it might put off a win for ever


class Position(Struct):
    code: I32  # of the mover's layout
    grid: I32
    stage: I32
    opponent: Opponent
    best: F32  # of the moves offered so far


@inline
def begin_choice(rules: Rulebook, sight: Sight, tables: Tables, position: Position) -> None:
    """Finds the two grids, with no move offered yet."""
    find_legal(rules, sight)
    position.code = _code(rules, sight, tables, 0)
    position.grid = load_indices(tables.grid_of_code, position.code, sight.asked)
    position.opponent.grid = load_indices(tables.grid_of_code, _code(rules, sight, tables, 1), sight.asked)
    position.opponent.has_closed = sight.closer != NONE
    position.best = ILLEGAL
    values = overlay(ActionValues, sight.scratch)
    for action in range(SLOT + rules.slots):
        values.action[action] = ILLEGAL
    for rank in range(rules.ranks):
        values.card[rank] = 0


@inline
def _code(rules: Rulebook, sight: Sight, tables: Tables, player: int) -> I32:
    code = i32(0)
    for slot in range(rules.slots):
        code += i32(sight.cards[player][slot] + 1) * tables.place_value[slot]
    return code


@inline
def grid_showing(sight: Sight, tables: Tables, position: Position, slot: int, card: I8, lanes: Mask) -> I32:
    """The mover's grid once a slot shows this card."""
    code = position.code + i32(card - sight.cards[0][slot]) * tables.place_value[slot]
    return load_indices(tables.grid_of_code, code, lanes)


@kernel
def offer(sight: Sight, position: Position, action: int, value: F32, preference: F32) -> Mask:
    """Notes a move's value, and chooses it where it is the best so far. Gives those lanes."""
    lanes = sight.asked & sight.legal[action]
    overlay(ActionValues, sight.scratch).action[action] = where(lanes, value, ILLEGAL)
    better = lanes & (value + preference > position.best)
    position.best = where(better, value + preference, position.best)
    sight.action = where(better, action, sight.action)
    return better


@kernel
def offer_slot(rules: Rulebook, sight: Sight, position: Position, slot: int, value: F32, by_shown: ByCard) -> None:
    """`by_shown` is its value by the slot's card, which is luck if that is face down."""
    hidden = face_down(sight, 0, slot)
    values = overlay(ActionValues, sight.scratch)
    chosen = hidden & offer(sight, position, SLOT + slot, value, where(hidden, f32(TIE), 0))
    for rank in range(rules.ranks if any_lane(chosen) else 0):
        values.card[rank] = where(chosen, by_shown.value[rank], values.card[rank])


@kernel
def offer_openings(rules: Rulebook, sight: Sight, tables: Tables, position: Position) -> None:
    """Few lanes open at once, so this takes them one by one."""
    by_shown, last = local(ByCard), tables.opened - 1  # a typed position may show more than an opening does
    for slot in range(rules.slots):
        bits = lane_bits(sight.asked & sight.legal[SLOT + slot])
        while bits:
            lane = first_lane(bits)
            here = lane_of(position, lane)
            row = (min(here.opponent.grid, last) * rules.ranks + lane_of(sight, lane).top) * tables.opened
            for shown in range(rules.ranks):
                grid = index_at(tables.grid_of_code, here.code + (shown + 1) * tables.place_value[slot])
                lane_of(by_shown, lane).value[shown] = value_at(tables.openings, row + grid)
            bits &= bits - 1
        offer_slot(rules, sight, position, slot, mean_over_cards(rules, tables, by_shown), by_shown)
