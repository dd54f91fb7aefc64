"""Holes that wait for a free lane, and the rows that finished ones leave behind."""

from golfsim.engine.jit import kernel
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.simd import Byte, Int16, Int32, Mask, Struct, at, first_lane, lane_bits, lane_of, sized
from golfsim.engine.state import TO_DEAL, Table
from golfsim.rules.limits import MAX_PLAYERS


class Tee(Struct):
    """How a hole of a whole game starts."""

    deal: int
    totals: list[Int32] = sized(MAX_PLAYERS)
    holes_left: Int16
    starter: Byte


class Outcome(Struct):
    strokes: list[Int32] = sized(MAX_PLAYERS)
    takes: list[Int16] = sized(MAX_PLAYERS)
    turns: list[Int16] = sized(MAX_PLAYERS)
    starter: Byte
    closer: Byte  # NONE in a capped hole
    penalised: Byte
    winners: Byte  # a bit for each seat


class Queue(Struct):
    holes: int
    started: int
    first_deal: int  # without tees, holes are single ones with deal numbers from here on
    tees: int  # an address, or 0
    outcomes: int  # an address, or 0


@kernel
def admit(rules: Rulebook, queue: Queue, table: Table, free: Mask) -> None:
    """Gives the next holes of the queue to free lanes."""
    bits, ticket = lane_bits(free), queue.started
    while bits and ticket < queue.holes:
        hole = lane_of(table, first_lane(bits))
        hole.phase, hole.ticket, hole.deal = TO_DEAL, ticket, queue.first_deal + ticket
        if queue.tees:
            tee = at(Tee, queue.tees, ticket)
            hole.deal, hole.starter, hole.holes_left = tee.deal, tee.starter, tee.holes_left
            for seat in range(rules.players):
                hole.totals[seat] = tee.totals[seat]
        bits &= bits - 1
        ticket += 1
    queue.started = ticket


@kernel
def report(rules: Rulebook, queue: Queue, table: Table, scored: Mask) -> None:
    """Writes each scored lane's outcome at its ticket."""
    bits = lane_bits(scored) if queue.outcomes else 0
    while bits:
        hole = lane_of(table, first_lane(bits))
        outcome = at(Outcome, queue.outcomes, hole.ticket)
        outcome.starter, outcome.closer = hole.starter, hole.closer
        outcome.penalised, outcome.winners = hole.penalised & 1, hole.winners
        for seat in range(rules.players):
            outcome.strokes[seat] = hole.strokes[seat]
            outcome.takes[seat], outcome.turns[seat] = hole.takes[seat], hole.turns[seat]
        bits &= bits - 1
