"""What a grid is worth once its owner has placed a card, for some cards that could be left on the pile.

The sweeps and the agent both value moves with these kernels. Lanes outside the mask get rubbish.
"""

from golfsim.engine.jit import inline, kernel
from golfsim.engine.rulebook import KNOCK_AFTER, KNOCK_INSTEAD, Rulebook
from golfsim.engine.simd import F32, I32, Mask, Struct, any_lane, f32, local, maximum, sized, where
from golfsim.rules.limits import MAX_RANKS
from golfsim.solver.tables import AT_THE_CAP, Tables, Tops, Turn, last_turn_index, load_turns, load_values, turn_index


class ByCard(Struct):
    value: list[F32] = sized(MAX_RANKS)


class Opponent(Struct):
    """All else that the worth of the mover's grid depends on."""

    grid: I32
    has_closed: Mask
    stage: I32  # of their next turn


@inline
def mean_over_cards(rules: Rulebook, tables: Tables, by_card: ByCard) -> F32:
    mean = f32(0)
    for rank in range(rules.ranks):
        mean += by_card.value[rank] * tables.chance[rank]
    return mean


@kernel
def value_closing(
    rules: Rulebook, tables: Tables, closer: I32, other: I32, lanes: Mask, tops: Tops, by_top: ByCard
) -> None:
    """The closer's margin, after the other player's last turn if they get one."""
    if rules.last_lap:
        reply = local(Turn)
        index = last_turn_index(tables, other, closer)
        load_turns(tables, tables.last_turns, index, lanes, tables.read_ahead, tops, reply)
        for top in range(tops.count):
            by_top.value[top] = -maximum(reply.stock, reply.take[top])
    else:
        margin = load_values(tables.closers_margins, closer * tables.grids + other, lanes)
        for top in range(tops.count):
            by_top.value[top] = margin


@kernel
def value_playing_on(
    rules: Rulebook, tables: Tables, mine: I32, opponent: Opponent, lanes: Mask, tops: Tops, by_top: ByCard
) -> None:
    """The mover's margin if the turn passes with nobody having closed."""
    reply = local(Turn)
    capped = lanes & (opponent.stage == AT_THE_CAP)
    index = turn_index(tables, opponent.stage, opponent.grid, mine)
    load_turns(tables, tables.turns, index, lanes & ~capped, tables.read_ahead, tops, reply)
    for top in range(tops.count):
        by_top.value[top] = -maximum(reply.stock, reply.take[top])
    if rules.knock == KNOCK_INSTEAD:
        their_knock = local(ByCard)
        value_closing(rules, tables, opponent.grid, mine, lanes, tops, their_knock)
        for top in range(tops.count):
            by_top.value[top] = -maximum(-by_top.value[top], their_knock.value[top])
    if any_lane(capped):
        lead = load_values(tables.mean_scores, opponent.grid, capped) - load_values(tables.mean_scores, mine, capped)
        _set_lanes(tops, by_top, capped, lead)


@kernel
def value_afterstate(
    rules: Rulebook, tables: Tables, mine: I32, opponent: Opponent, lanes: Mask, tops: Tops, by_top: ByCard
) -> None:
    """The mover's margin with this grid, which closes if it is finished and otherwise knocks if that is better."""
    ending = lanes & opponent.has_closed
    continuing = lanes & ~opponent.has_closed
    unfinished = mine < tables.unfinished
    if any_lane(continuing & unfinished):
        value_playing_on(rules, tables, mine, opponent, continuing & unfinished, tops, by_top)
    may_close = continuing & (~unfinished | (rules.knock == KNOCK_AFTER))
    if any_lane(may_close):
        closing = local(ByCard)
        value_closing(rules, tables, mine, opponent.grid, may_close, tops, closing)
        for top in range(tops.count):
            closes = may_close & (~unfinished | (closing.value[top] > by_top.value[top]))
            by_top.value[top] = where(closes, closing.value[top], by_top.value[top])
    if any_lane(ending):
        their_margin = load_values(tables.closers_margins, opponent.grid * tables.grids + mine, ending)
        _set_lanes(tops, by_top, ending, -their_margin)


@inline
def _set_lanes(tops: Tops, by_top: ByCard, lanes: Mask, value: F32) -> None:
    for top in range(tops.count):
        by_top.value[top] = where(lanes, value, by_top.value[top])
