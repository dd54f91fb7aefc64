"""One step of backward induction: the values of a turn, from those of the turn that follows it.

Each lane holds another grid of the opponent's, so all lanes weigh the same moves.
"""

from golfsim.engine.jit import entry, inline, kernel
from golfsim.engine.rulebook import MUST_FLIP, MUST_FLIP_BUT_LAST, NEVER_FLIP, Rulebook
from golfsim.engine.simd import (
    F32,
    LANES,
    Byte,
    Int32,
    Mask,
    Struct,
    at,
    f32,
    i32,
    lane_of,
    local,
    maximum,
    sized,
    where,
)
from golfsim.rules.cards import HIDDEN
from golfsim.rules.limits import MAX_RANKS, MAX_SLOTS
from golfsim.solver.afterstates import ByCard, Opponent, mean_over_cards, value_afterstate
from golfsim.solver.tables import (
    AT_THE_CAP,
    Tables,
    Tops,
    Turn,
    every_top,
    last_turn_index,
    load_turns,
    store_turns,
    turn_index,
)

_NO_MOVE = -1e30


class Moves(Struct):
    """Where an unfinished grid can go."""

    face_down: int
    card: list[Byte] = sized(MAX_SLOTS)
    successor: list[list[Int32]] = sized(MAX_SLOTS, MAX_RANKS)


class Afterstate(Struct):
    """One grid of the mover's. A sweep needs room for one of each."""

    by_top: ByCard
    blind: F32  # when the card on the pile is one that lay face down


class _Change(Struct):
    size: F32


@entry
def sweep_last_turns(rules_address: int, tables_address: int, moves: int, afterstates: int, first: int) -> None:
    """Values every last turn against the closers' grids from `first`, one for each lane."""
    rules = at(Rulebook, rules_address, 0)
    tables = at(Tables, tables_address, 0)
    opponent, turn = local(Opponent), local(Turn)
    _line_up(opponent, first, True, AT_THE_CAP)
    lanes = opponent.grid < tables.grids
    _value_afterstates(rules, tables, opponent, lanes, afterstates)
    for mine in range(tables.unfinished):
        _value_turn(rules, tables, at(Moves, moves, mine), mine, afterstates, turn)
        index = last_turn_index(tables, i32(mine), opponent.grid)
        store_turns(tables, tables.last_turns, index, lanes, tables.grids, turn)


@entry
def sweep_turns(
    rules_address: int,
    tables_address: int,
    moves: int,
    afterstates: int,
    first: int,
    stage: int,
    next_stage: int,
    compares: bool,
) -> float:
    """Fills in a stage against the grids from `first`, one for each lane.

    If it `compares`, it gives the most that a value differs from that of the next stage.
    """
    rules = at(Rulebook, rules_address, 0)
    tables = at(Tables, tables_address, 0)
    opponent = local(Opponent)
    turn = local(Turn)
    later = local(Turn)
    change = local(_Change)
    _line_up(opponent, first, False, next_stage)
    lanes = opponent.grid < tables.unfinished
    _value_afterstates(rules, tables, opponent, lanes, afterstates)
    change.size = 0
    for mine in range(tables.unfinished):
        _value_turn(rules, tables, at(Moves, moves, mine), mine, afterstates, turn)
        index = turn_index(tables, i32(stage), i32(mine), opponent.grid)
        store_turns(tables, tables.turns, index, lanes, tables.unfinished, turn)
        if compares:
            index = turn_index(tables, opponent.stage, i32(mine), opponent.grid)
            load_turns(tables, tables.turns, index, lanes, tables.unfinished, every_top(tables, local(Tops)), later)
            change.size = maximum(change.size, where(lanes, _distance(rules, turn, later), 0))
    largest = 0.0
    for lane in range(LANES):
        largest = max(largest, lane_of(change, lane).size)
    return largest


@inline
def _line_up(opponent: Opponent, first: int, has_closed: bool, stage: int) -> None:
    opponent.has_closed = has_closed
    opponent.stage = stage
    for lane in range(LANES):
        lane_of(opponent, lane).grid = first + lane


@kernel
def _value_afterstates(rules: Rulebook, tables: Tables, opponent: Opponent, lanes: Mask, afterstates: int) -> None:
    tops = every_top(tables, local(Tops))
    for mine in range(tables.grids):
        after = at(Afterstate, afterstates, mine)
        value_afterstate(rules, tables, i32(mine), opponent, lanes, tops, after.by_top)
        after.blind = mean_over_cards(rules, tables, after.by_top)


@kernel
def _value_turn(rules: Rulebook, tables: Tables, moves: Moves, mine: int, afterstates: int, turn: Turn) -> None:
    turn.stock = 0
    for held in range(rules.ranks):
        swap = _value_swap(rules, moves, held, afterstates)
        best = maximum(swap, _value_discard(rules, tables, moves, mine, held, afterstates))
        turn.take[held] = best if rules.put_back else swap
        turn.stock += best * tables.chance[held]


@inline
def _value_swap(rules: Rulebook, moves: Moves, held: int, afterstates: int) -> F32:
    best = f32(_NO_MOVE)
    for slot in range(rules.slots):
        after = at(Afterstate, afterstates, moves.successor[slot][held])
        thrown = moves.card[slot]
        best = maximum(best, after.blind if thrown == HIDDEN else after.by_top.value[thrown])
    return best


@inline
def _value_discard(rules: Rulebook, tables: Tables, moves: Moves, mine: int, held: int, afterstates: int) -> F32:
    must_flip = rules.flip == MUST_FLIP or (rules.flip == MUST_FLIP_BUT_LAST and moves.face_down > 1)
    best = f32(_NO_MOVE) if must_flip else at(Afterstate, afterstates, mine).by_top.value[held]
    for slot in range(0 if rules.flip == NEVER_FLIP else rules.slots):
        if moves.card[slot] == HIDDEN:
            flip = f32(0)
            for shown in range(rules.ranks):
                after = at(Afterstate, afterstates, moves.successor[slot][shown])
                flip += after.by_top.value[held] * tables.chance[shown]
            best = maximum(best, flip)
    return best


@inline
def _distance(rules: Rulebook, first: Turn, second: Turn) -> F32:
    gap = first.stock - second.stock
    distance = maximum(gap, -gap)
    for top in range(rules.ranks):
        gap = first.take[top] - second.take[top]
        distance = maximum(distance, maximum(gap, -gap))
    return distance
