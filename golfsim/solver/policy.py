"""Playing from the tables: the exact value of every legal move, and the best of them."""

from golfsim.engine.jit import inline, kernel
from golfsim.engine.legality import face_down, may_skip_flip
from golfsim.engine.luck import ActionValues
from golfsim.engine.rulebook import NEVER_FLIP, Rulebook
from golfsim.engine.sight import Sight
from golfsim.engine.simd import (
    F32,
    I8,
    I32,
    Mask,
    any_lane,
    at,
    f32,
    i8,
    i32,
    local,
    maximum,
    overlay,
    where,
)
from golfsim.engine.state import DISCARD, DRAW, FLIP, KNOCK, OPEN, PASS, PLACE, SLOT, STOCK, TAKE
from golfsim.solver.afterstates import (
    ByCard,
    mean_over_cards,
    value_afterstate,
    value_closing,
    value_playing_on,
)
from golfsim.solver.choice import ILLEGAL, TIE, Position, begin_choice, grid_showing, offer, offer_openings, offer_slot
from golfsim.solver.size import PLAYERS
from golfsim.solver.tables import (
    Tables,
    Tops,
    Turn,
    every_top,
    last_turn_index,
    load_indices,
    load_turns,
    one_top,
    turn_index,
)


def decide(rules_address: int, sight_address: int, tables_address: int) -> None:
    rules = at(Rulebook, rules_address, 0)
    sight = at(Sight, sight_address, 0)
    tables = at(Tables, tables_address, 0)
    position = local(Position)
    begin_choice(rules, sight, tables, position)
    _watch_the_clock(rules, sight, tables, position)
    top = one_top(sight.top, local(Tops))
    by_top = local(ByCard)
    if sight.phase == OPEN:
        offer_openings(rules, sight, tables, position)
    elif sight.phase == DRAW:
        _draw(rules, sight, tables, position)
    elif sight.phase == PLACE:
        _place(rules, sight, tables, position)
    elif sight.phase == FLIP:
        _flip(rules, sight, tables, position)
    else:
        value_playing_on(rules, tables, position.grid, position.opponent, sight.asked, top, by_top)
        offer(sight, position, PASS, by_top.value[0], 0)
    knocking = sight.asked & sight.legal[KNOCK]
    if any_lane(knocking):
        value_closing(rules, tables, position.grid, position.opponent.grid, knocking, top, by_top)
        offer(sight, position, KNOCK, by_top.value[0], TIE)


@inline
def _watch_the_clock(rules: Rulebook, sight: Sight, tables: Tables, position: Position) -> None:
    turns_left = maximum(i32(PLAYERS * rules.turn_cap - sight.turns[0] - sight.turns[1]), 1)
    position.stage = load_indices(tables.stages, turns_left, sight.asked)
    position.opponent.stage = load_indices(tables.stages, turns_left - 1, sight.asked)


@inline
def _value_with_top(rules: Rulebook, tables: Tables, position: Position, grid: I32, top: I8, lanes: Mask) -> F32:
    by_top = local(ByCard)
    value_afterstate(rules, tables, grid, position.opponent, lanes, one_top(top, local(Tops)), by_top)
    return by_top.value[0]


@kernel
def _draw(rules: Rulebook, sight: Sight, tables: Tables, position: Position) -> None:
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
    offer(sight, position, STOCK, turn.stock, TIE)
    offer(sight, position, TAKE, take, 0)


@kernel
def _place(rules: Rulebook, sight: Sight, tables: Tables, position: Position) -> None:
    by_top = local(ByCard)
    discarding = sight.asked & sight.legal[DISCARD]
    _value_discards(rules, sight, tables, position, discarding, one_top(sight.held, local(Tops)), by_top)
    offer(sight, position, DISCARD, by_top.value[0], 0)
    for slot in range(rules.slots):
        grid = grid_showing(sight, tables, position, slot, sight.held, sight.asked)
        blind = sight.asked & face_down(sight, 0, slot)
        value = _value_with_top(rules, tables, position, grid, sight.cards[0][slot], sight.asked & ~blind)
        if any_lane(blind):
            value_afterstate(rules, tables, grid, position.opponent, blind, every_top(tables, local(Tops)), by_top)
            value = where(blind, mean_over_cards(rules, tables, by_top), value)
        offer_slot(rules, sight, position, slot, value, by_top)


@kernel
def _flip(rules: Rulebook, sight: Sight, tables: Tables, position: Position) -> None:
    by_shown = local(ByCard)
    passing = sight.asked & sight.legal[PASS]
    offer(sight, position, PASS, _value_with_top(rules, tables, position, position.grid, sight.top, passing), 0)
    for slot in range(rules.slots):
        lanes = sight.asked & sight.legal[SLOT + slot]
        for shown in range(rules.ranks):
            grid = grid_showing(sight, tables, position, slot, i8(shown), lanes)
            by_shown.value[shown] = _value_with_top(rules, tables, position, grid, sight.top, lanes)
        offer_slot(rules, sight, position, slot, mean_over_cards(rules, tables, by_shown), by_shown)


@kernel
def _value_discards(
    rules: Rulebook, sight: Sight, tables: Tables, position: Position, lanes: Mask, tops: Tops, by_held: ByCard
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
            grid = grid_showing(sight, tables, position, slot, i8(shown), flipping)
            value_afterstate(rules, tables, grid, position.opponent, flipping, tops, by_top)
            for held in range(tops.count):
                flip.value[held] += where(flipping, by_top.value[held], 0) * tables.chance[shown]
        for held in range(tops.count):
            by_held.value[held] = maximum(by_held.value[held], flip.value[held])
