"""Playing from the tables: the exact value of every legal move, and the best of them."""

from golfsim.engine.jit import inline, kernel
from golfsim.engine.legality import face_down, find_legal, may_skip_flip
from golfsim.engine.luck import ActionValues
from golfsim.engine.rulebook import NEVER_FLIP, Rulebook
from golfsim.engine.sight import Sight
from golfsim.engine.simd import F32, I8, I32, Mask, Struct, any_lane, at, f32, i8, i32, local, maximum, overlay, where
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
    Turn,
    last_turn_index,
    load_indices,
    load_turns,
    load_values,
    turn_index,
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
    rules, sight, tables = at(Rulebook, rules_address, 0), at(Sight, sight_address, 0), at(Tables, tables_address, 0)
    position, values = local(_Position), overlay(ActionValues, sight.notes)
    find_legal(rules, sight)
    _locate(rules, sight, tables, position)
    for action in range(SLOT + rules.slots):
        values.action[action] = ILLEGAL
    for rank in range(rules.ranks):
        values.card[rank] = 0
    if sight.phase == OPEN:
        _open(rules, sight, tables, position)
    elif sight.phase == DRAW:
        _draw(rules, sight, tables, position)
    elif sight.phase == PLACE:
        _place(rules, sight, tables, position)
    elif sight.phase == FLIP:
        _flip(rules, sight, tables, position)
    else:
        by_top = local(ByCard)
        value_playing_on(rules, tables, position.grid, position.opponent, sight.asked, by_top)
        _offer(sight, position, PASS, _for_card(rules, by_top, sight.top), 0)
    knocking = sight.asked & sight.legal[KNOCK]
    if any_lane(knocking):
        by_top = local(ByCard)
        value_closing(rules, tables, position.grid, position.opponent.grid, knocking, by_top)
        _offer(sight, position, KNOCK, _for_card(rules, by_top, sight.top), TIE)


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


@kernel
def _for_card(rules: Rulebook, by_card: ByCard, card: I8) -> F32:
    value = f32(0)
    for rank in range(rules.ranks):
        value = where(card == rank, by_card.value[rank], value)
    return value


@kernel
def _offer(sight: Sight, position: _Position, action: int, value: F32, preference: F32) -> Mask:
    """Notes a move's value, and chooses it where it is the best so far. Gives those lanes."""
    lanes = sight.asked & sight.legal[action]
    overlay(ActionValues, sight.notes).action[action] = where(lanes, value, ILLEGAL)
    better = lanes & (value + preference > position.best)
    position.best = where(better, value + preference, position.best)
    sight.action = where(better, action, sight.action)
    return better


@kernel
def _offer_slot(rules: Rulebook, sight: Sight, position: _Position, slot: int, value: F32, by_shown: ByCard) -> None:
    """`by_shown` is its value by the slot's card, which is luck if that is face down."""
    chosen = _offer(sight, position, SLOT + slot, value, where(face_down(sight, 0, slot), f32(TIE), 0))
    values = overlay(ActionValues, sight.notes)
    for rank in range(rules.ranks):
        values.card[rank] = where(chosen, by_shown.value[rank], values.card[rank])


@kernel
def _open(rules: Rulebook, sight: Sight, tables: Tables, position: _Position) -> None:
    by_shown = local(ByCard)
    for slot in range(rules.slots):
        lanes = sight.asked & sight.legal[SLOT + slot]
        for shown in range(rules.ranks):
            grid = _grid_showing(sight, tables, position, slot, i8(shown), lanes)
            index = (position.opponent.grid * tables.opened + grid) * rules.ranks + i32(sight.top)
            by_shown.value[shown] = load_values(tables.openings, index, lanes)
        _offer_slot(rules, sight, position, slot, mean_over_cards(rules, tables, by_shown), by_shown)


@kernel
def _draw(rules: Rulebook, sight: Sight, tables: Tables, position: _Position) -> None:
    turn, opponent, values = local(Turn), position.opponent, overlay(ActionValues, sight.notes)
    usual, last = sight.asked & ~opponent.has_closed, sight.asked & opponent.has_closed
    load_turns(tables, tables.turns, turn_index(tables, position.stage, position.grid, opponent.grid), usual, 0, turn)
    load_turns(tables, tables.last_turns, last_turn_index(tables, position.grid, opponent.grid), last, 0, turn)
    discards, take, mean_turn = local(ByCard), f32(0), f32(0)
    _value_discards(rules, sight, tables, position, sight.asked, discards)
    for rank in range(rules.ranks):
        values.card[rank] = maximum(turn.take[rank], discards.value[rank])
        take = where(sight.top == rank, turn.take[rank], take)
        mean_turn += maximum(turn.stock, turn.take[rank]) * tables.chance[rank]
    values.top = maximum(turn.stock, take) - mean_turn
    _offer(sight, position, STOCK, turn.stock, TIE)
    _offer(sight, position, TAKE, take, 0)


@kernel
def _place(rules: Rulebook, sight: Sight, tables: Tables, position: _Position) -> None:
    by_top = local(ByCard)
    _value_discards(rules, sight, tables, position, sight.asked & sight.legal[DISCARD], by_top)
    _offer(sight, position, DISCARD, _for_card(rules, by_top, sight.held), 0)
    for slot in range(rules.slots):
        grid = _grid_showing(sight, tables, position, slot, sight.held, sight.asked)
        value_afterstate(rules, tables, grid, position.opponent, sight.asked, by_top)
        seen = _for_card(rules, by_top, sight.cards[0][slot])
        value = where(face_down(sight, 0, slot), mean_over_cards(rules, tables, by_top), seen)
        _offer_slot(rules, sight, position, slot, value, by_top)


@kernel
def _flip(rules: Rulebook, sight: Sight, tables: Tables, position: _Position) -> None:
    by_top, by_shown = local(ByCard), local(ByCard)
    value_afterstate(rules, tables, position.grid, position.opponent, sight.asked & sight.legal[PASS], by_top)
    _offer(sight, position, PASS, _for_card(rules, by_top, sight.top), 0)
    for slot in range(rules.slots):
        lanes = sight.asked & sight.legal[SLOT + slot]
        for shown in range(rules.ranks):
            grid = _grid_showing(sight, tables, position, slot, i8(shown), lanes)
            value_afterstate(rules, tables, grid, position.opponent, lanes, by_top)
            by_shown.value[shown] = _for_card(rules, by_top, sight.top)
        _offer_slot(rules, sight, position, slot, mean_over_cards(rules, tables, by_shown), by_shown)


@kernel
def _value_discards(
    rules: Rulebook, sight: Sight, tables: Tables, position: _Position, lanes: Mask, by_held: ByCard
) -> None:
    """What discarding each card is worth, with the best flip that may or must follow."""
    value_afterstate(rules, tables, position.grid, position.opponent, lanes, by_held)
    if rules.flip == NEVER_FLIP:
        return
    may_pass, flip, by_top = may_skip_flip(rules, sight), local(ByCard), local(ByCard)
    for held in range(rules.ranks):
        by_held.value[held] = where(may_pass, by_held.value[held], ILLEGAL)
    for slot in range(rules.slots):
        flipping = lanes & face_down(sight, 0, slot)
        for held in range(rules.ranks):
            flip.value[held] = where(flipping, 0, f32(ILLEGAL))
        for shown in range(rules.ranks if any_lane(flipping) else 0):
            grid = _grid_showing(sight, tables, position, slot, i8(shown), flipping)
            value_afterstate(rules, tables, grid, position.opponent, flipping, by_top)
            for held in range(rules.ranks):
                flip.value[held] += where(flipping, by_top.value[held], 0) * tables.chance[shown]
        for held in range(rules.ranks):
            by_held.value[held] = maximum(by_held.value[held], flip.value[held])
