"""Playing from compact tables. Each lane searches its own chains of takes, so the lanes are taken one by one.

It gives no value by the card that a move brings to light, which would take a search for every rank.
"""

from golfsim.engine.jit import entry, inline, kernel
from golfsim.engine.legality import face_down
from golfsim.engine.luck import ActionValues
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.sight import Sight
from golfsim.engine.simd import at, f32, first_lane, lane_bits, lane_of, local, overlay, where
from golfsim.engine.state import DISCARD, DRAW, OPEN, SLOT, STOCK, TAKE
from golfsim.rules.cards import HIDDEN
from golfsim.solver.choice import TIE, Position, begin_choice, offer, offer_openings
from golfsim.solver.compact.tables import BEYOND, CompactTables, Side, facts_of, look_up, swap_of
from golfsim.solver.compact.takes import value_blind_swap, value_turn
from golfsim.solver.tables import Singles, index_at


def decide(rules_address: int, sight_address: int, tables_address: int) -> None:
    rules = at(Rulebook, rules_address, 0)
    sight = at(Sight, sight_address, 0)
    tables = at(CompactTables, tables_address, 0)
    position = local(Position)
    values = overlay(ActionValues, sight.scratch)
    begin_choice(rules, sight, tables, position)
    if sight.phase == OPEN:
        offer_openings(rules, sight, tables, position)
        return
    bits = lane_bits(sight.asked)
    while bits:
        lane = first_lane(bits)
        if sight.phase == DRAW:
            _value_draws(tables, lane_of(sight, lane), lane_of(position, lane), lane_of(values, lane))
        else:
            _value_places(tables, lane_of(sight, lane), lane_of(position, lane), lane_of(values, lane))
        bits &= bits - 1
    if sight.phase == DRAW:
        offer(sight, position, STOCK, values.action[STOCK], TIE)
        offer(sight, position, TAKE, values.action[TAKE], 0)
    else:
        offer(sight, position, DISCARD, values.action[DISCARD], 0)
        for slot in range(rules.slots):
            offer(
                sight, position, SLOT + slot, values.action[SLOT + slot], where(face_down(sight, 0, slot), f32(TIE), 0)
            )


@entry
def value_turns(tables_address: int, values: Singles) -> None:
    """Fills in (mover's grid, other grid, top): the mover's margin in strokes, for the first so many grids."""
    tables = at(CompactTables, tables_address, 0)
    movers, others, tops = values.shape
    for mine in range(movers):
        for opponent in range(others):
            for top in range(tops):
                steps = _value_turn(tables, mine, opponent, top, BEYOND, 0, False)
                values[mine, opponent, top] = steps / tables.steps_in_a_stroke


@kernel
def _value_draws(tables: CompactTables, game: Sight, position: Position, values: ActionValues) -> None:
    mine = position.grid
    opponent = position.opponent.grid
    take = -BEYOND
    for choice in range(tables.slots):
        swap = swap_of(tables, mine, game.top, choice)
        take = max(take, _value_swap(tables, mine, opponent, swap.grid, swap.thrown, game.top, True, take))
    values.action[STOCK] = (
        look_up(tables, _side(tables, mine, opponent).stock, mine, opponent) / tables.steps_in_a_stroke
    )
    values.action[TAKE] = take / tables.steps_in_a_stroke


@kernel
def _value_places(tables: CompactTables, game: Sight, position: Position, values: ActionValues) -> None:
    mine = position.grid
    opponent = position.opponent.grid
    if not game.taken:
        steps = -_value_turn(tables, opponent, mine, game.held, BEYOND, 0, False)
        values.action[DISCARD] = steps / tables.steps_in_a_stroke
    for slot in range(tables.slots):
        thrown = game.cards[0][slot]
        result = index_at(tables.grid_of_code, position.code + (game.held - thrown) * tables.place_value[slot])
        steps = _value_swap(tables, mine, opponent, result, thrown, game.held, game.taken != 0, -BEYOND)
        values.action[SLOT + slot] = steps / tables.steps_in_a_stroke


@kernel
def _value_swap(
    tables: CompactTables, mine: int, opponent: int, result: int, thrown: int, held: int, is_taken: bool, to_beat: int
) -> int:
    """Where it is no better than `to_beat`, it may be overstated up to that."""
    if thrown == HIDDEN:
        return value_blind_swap(tables, _side(tables, mine, opponent), result, opponent)
    return -_value_turn(tables, opponent, result, thrown, -to_beat, int(is_taken), is_taken and thrown == held)


@inline
def _value_turn(
    tables: CompactTables, mine: int, opponent: int, top: int, beta: int, chain: int, follows_a_pass: bool
) -> int:
    side = _side(tables, mine, opponent)
    other_side = _side(tables, opponent, mine)
    return value_turn(tables, side, other_side, mine, opponent, top, -BEYOND, beta, chain, follows_a_pass)


@inline
def _side(tables: CompactTables, mine: int, opponent: int) -> Side:
    return tables.sides[facts_of(tables, mine).face_down][facts_of(tables, opponent).face_down]
