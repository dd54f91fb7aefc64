"""Playing from the tables: the exact value of every legal move, and the best of them."""

from golfsim.engine.jit import inline, kernel
from golfsim.engine.legality import face_down, find_legal, may_skip_flip
from golfsim.engine.luck import ActionValues
from golfsim.engine.rulebook import NEVER_FLIP, Rulebook
from golfsim.engine.sight import Sight
from golfsim.engine.simd import (
    F32,
    I8,
    I32,
    Mask,
    Struct,
    any_lane,
    at,
    f32,
    first_lane,
    i8,
    i32,
    lane_bits,
    lane_of,
    local,
    maximum,
    overlay,
    where,
)
from golfsim.engine.state import DISCARD, DRAW, FLIP, KNOCK, NONE, OPEN, PASS, PLACE, SLOT, STOCK, TAKE
from golfsim.solver.afterstates import (
    ByCard,
    Opponent,
    mean_over_cards,
    value_afterstate,
    value_closing,
    value_playing_on,
)
from golfsim.solver.size import PLAYERS
from golfsim.solver.tables import (
    Tables,
    Tops,
    Turn,
    every_top,
    index_at,
    last_turn_index,
    load_indices,
    load_turns,
    one_top,
    turn_index,
    value_at,
)

ILLEGAL = -1e30
TIE = 1e-4  # strokes. Of moves this close it prefers one towards the end, or it might put off a win for ever


class _Position(Struct):
    code: I32  # of the mover's layout
    grid: I32
    stage: I32
    opponent: Opponent
    best: F32  # of the moves offered so far


def decide(rules_address: int, sight_address: int, tables_address: int) -> None:
    rules = at(Rulebook, rules_address, 0)
    sight = at(Sight, sight_address, 0)
    tables = at(Tables, tables_address, 0)
    position = local(_Position)
    values = overlay(ActionValues, sight.scratch)
    find_legal(rules, sight)
    _locate(rules, sight, tables, position)
    for action in range(SLOT + rules.slots):
        values.action[action] = ILLEGAL
    for rank in range(rules.ranks):
        values.card[rank] = 0
    top = one_top(sight.top, local(Tops))
    by_top = local(ByCard)
    if sight.phase == OPEN:
        _open(rules, sight, tables, position)
    elif sight.phase == DRAW:
        _draw(rules, sight, tables, position)
    elif sight.phase == PLACE:
        _place(rules, sight, tables, position)
    elif sight.phase == FLIP:
        _flip(rules, sight, tables, position)
    else:
        value_playing_on(rules, tables, position.grid, position.opponent, sight.asked, top, by_top)
        _offer(sight, position, PASS, by_top.value[0], 0)
    knocking = sight.asked & sight.legal[KNOCK]
    if any_lane(knocking):
        value_closing(rules, tables, position.grid, position.opponent.grid, knocking, top, by_top)
        _offer(sight, position, KNOCK, by_top.value[0], TIE)


@inline
def _locate(rules: Rulebook, sight: Sight, tables: Tables, position: _Position) -> None:
    position.code = _code(rules, sight, tables, 0)
    position.grid = load_indices(tables.grid_of_code, position.code, sight.asked)
    position.opponent.grid = load_indices(tables.grid_of_code, _code(rules, sight, tables, 1), sight.asked)
    position.opponent.has_closed = sight.closer != NONE
    turns_left = maximum(i32(PLAYERS * rules.turn_cap - sight.turns[0] - sight.turns[1]), 1)
    position.stage = load_indices(tables.stages, turns_left, sight.asked)
    position.opponent.stage = load_indices(tables.stages, turns_left - 1, sight.asked)
    position.best = ILLEGAL


@inline
def _code(rules: Rulebook, sight: Sight, tables: Tables, player: int) -> I32:
    code = i32(0)
    for slot in range(rules.slots):
        code += i32(sight.cards[player][slot] + 1) * tables.place_value[slot]
    return code


@inline
def _grid_showing(sight: Sight, tables: Tables, position: _Position, slot: int, card: I8, lanes: Mask) -> I32:
    """The mover's grid once a slot shows this card."""
    code = position.code + i32(card - sight.cards[0][slot]) * tables.place_value[slot]
    return load_indices(tables.grid_of_code, code, lanes)


@inline
def _value_with_top(rules: Rulebook, tables: Tables, position: _Position, grid: I32, top: I8, lanes: Mask) -> F32:
    by_top = local(ByCard)
    value_afterstate(rules, tables, grid, position.opponent, lanes, one_top(top, local(Tops)), by_top)
    return by_top.value[0]


@kernel
def _offer(sight: Sight, position: _Position, action: int, value: F32, preference: F32) -> Mask:
    """Notes a move's value, and chooses it where it is the best so far. Gives those lanes."""
    lanes = sight.asked & sight.legal[action]
    overlay(ActionValues, sight.scratch).action[action] = where(lanes, value, ILLEGAL)
    better = lanes & (value + preference > position.best)
    position.best = where(better, value + preference, position.best)
    sight.action = where(better, action, sight.action)
    return better


@kernel
def _offer_slot(rules: Rulebook, sight: Sight, position: _Position, slot: int, value: F32, by_shown: ByCard) -> None:
    """`by_shown` is its value by the slot's card, which is luck if that is face down."""
    hidden = face_down(sight, 0, slot)
    values = overlay(ActionValues, sight.scratch)
    chosen = hidden & _offer(sight, position, SLOT + slot, value, where(hidden, f32(TIE), 0))
    for rank in range(rules.ranks if any_lane(chosen) else 0):
        values.card[rank] = where(chosen, by_shown.value[rank], values.card[rank])


@kernel
def _open(rules: Rulebook, sight: Sight, tables: Tables, position: _Position) -> None:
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
        _offer_slot(rules, sight, position, slot, mean_over_cards(rules, tables, by_shown), by_shown)


@kernel
def _draw(rules: Rulebook, sight: Sight, tables: Tables, position: _Position) -> None:
    turn = local(Turn)
    opponent = position.opponent
    values = overlay(ActionValues, sight.scratch)
    tops = every_top(tables, local(Tops))
    usual = sight.asked & ~opponent.has_closed
    last = sight.asked & opponent.has_closed
    load_turns(
        tables, tables.turns, turn_index(tables, position.stage, position.grid, opponent.grid), usual, 0, tops, turn
    )
    load_turns(tables, tables.last_turns, last_turn_index(tables, position.grid, opponent.grid), last, 0, tops, turn)
    discards = local(ByCard)
    take = f32(0)
    _value_discards(rules, sight, tables, position, sight.asked, tops, discards)
    for rank in range(rules.ranks):
        values.card[rank] = maximum(turn.take[rank], discards.value[rank])
        take = where(sight.top == rank, turn.take[rank], take)
    _offer(sight, position, STOCK, turn.stock, TIE)
    _offer(sight, position, TAKE, take, 0)


@kernel
def _place(rules: Rulebook, sight: Sight, tables: Tables, position: _Position) -> None:
    by_top = local(ByCard)
    discarding = sight.asked & sight.legal[DISCARD]
    _value_discards(rules, sight, tables, position, discarding, one_top(sight.held, local(Tops)), by_top)
    _offer(sight, position, DISCARD, by_top.value[0], 0)
    for slot in range(rules.slots):
        grid = _grid_showing(sight, tables, position, slot, sight.held, sight.asked)
        blind = sight.asked & face_down(sight, 0, slot)
        value = _value_with_top(rules, tables, position, grid, sight.cards[0][slot], sight.asked & ~blind)
        if any_lane(blind):
            value_afterstate(rules, tables, grid, position.opponent, blind, every_top(tables, local(Tops)), by_top)
            value = where(blind, mean_over_cards(rules, tables, by_top), value)
        _offer_slot(rules, sight, position, slot, value, by_top)


@kernel
def _flip(rules: Rulebook, sight: Sight, tables: Tables, position: _Position) -> None:
    by_shown = local(ByCard)
    passing = sight.asked & sight.legal[PASS]
    _offer(sight, position, PASS, _value_with_top(rules, tables, position, position.grid, sight.top, passing), 0)
    for slot in range(rules.slots):
        lanes = sight.asked & sight.legal[SLOT + slot]
        for shown in range(rules.ranks):
            grid = _grid_showing(sight, tables, position, slot, i8(shown), lanes)
            by_shown.value[shown] = _value_with_top(rules, tables, position, grid, sight.top, lanes)
        _offer_slot(rules, sight, position, slot, mean_over_cards(rules, tables, by_shown), by_shown)


@kernel
def _value_discards(
    rules: Rulebook, sight: Sight, tables: Tables, position: _Position, lanes: Mask, tops: Tops, by_held: ByCard
) -> None:
    """What discarding each of some cards is worth, with the best flip that may or must follow."""
    value_afterstate(rules, tables, position.grid, position.opponent, lanes, tops, by_held)
    if rules.flip == NEVER_FLIP:
        return
    may_pass = may_skip_flip(rules, sight)
    flip = local(ByCard)
    by_top = local(ByCard)
    for held in range(tops.count):
        by_held.value[held] = where(may_pass, by_held.value[held], ILLEGAL)
    for slot in range(rules.slots):
        flipping = lanes & face_down(sight, 0, slot)
        for held in range(tops.count):
            flip.value[held] = where(flipping, 0, f32(ILLEGAL))
        for shown in range(rules.ranks if any_lane(flipping) else 0):
            grid = _grid_showing(sight, tables, position, slot, i8(shown), flipping)
            value_afterstate(rules, tables, grid, position.opponent, flipping, tops, by_top)
            for held in range(tops.count):
                flip.value[held] += where(flipping, by_top.value[held], 0) * tables.chance[shown]
        for held in range(tops.count):
            by_held.value[held] = maximum(by_held.value[held], flip.value[held])
