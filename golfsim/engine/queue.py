"""Holes that wait for a free lane, and what finished ones leave behind."""

from golfsim.engine.jit import kernel
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.simd import Byte, Int16, Int32, Mask, Struct, at, first_lane, lane_bits, lane_of, sized
from golfsim.engine.state import TO_DEAL, Block
from golfsim.rules.limits import MAX_PLAYERS


class HoleStart(Struct):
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


class Census(Struct):
    """Counts of how holes ended. Keeping only these is much faster than keeping a row for each."""

    strokes: int  # the address of a `Count` for each number of strokes from `lowest` up, with the seat changing fastest
    lowest: int
    turns: int
    turns_squared: int
    lead_squared: list[int] = sized(MAX_PLAYERS)  # a seat's margin times its number of opponents
    winners: list[int] = sized(2**MAX_PLAYERS)
    closer: list[list[int]] = sized(MAX_PLAYERS + 1, 2)  # from NONE up, and by whether they were penalised


class Count(Struct):
    holes: int


class Queue(Struct):
    holes: int
    started: int
    first_deal: int  # without tees, holes are single ones with deal numbers from here on
    tees: int  # an address, or 0
    outcomes: int  # an address, or 0
    census: int  # an address, or 0


@kernel
def admit(rules: Rulebook, queue: Queue, block: Block, free: Mask) -> None:
    """Gives the next holes of the queue to free lanes."""
    bits, ticket = lane_bits(free), queue.started
    while bits and ticket < queue.holes:
        hole = lane_of(block, first_lane(bits))
        hole.phase, hole.ticket, hole.deal = TO_DEAL, ticket, queue.first_deal + ticket
        if queue.tees:
            tee = at(HoleStart, queue.tees, ticket)
            hole.deal, hole.starter, hole.holes_left = tee.deal, tee.starter, tee.holes_left
            for seat in range(rules.players):
                hole.totals[seat] = tee.totals[seat]
        bits &= bits - 1
        ticket += 1
    queue.started = ticket


@kernel
def report(rules: Rulebook, queue: Queue, block: Block, scored: Mask) -> None:
    """Writes each scored lane's outcome at its ticket."""
    bits = lane_bits(scored) if queue.outcomes else 0
    while bits:
        hole = lane_of(block, first_lane(bits))
        outcome = at(Outcome, queue.outcomes, hole.ticket)
        outcome.starter, outcome.closer = hole.starter, hole.closer
        outcome.penalised, outcome.winners = hole.penalised & 1, hole.winners
        for seat in range(rules.players):
            outcome.strokes[seat] = hole.strokes[seat]
            outcome.takes[seat], outcome.turns[seat] = hole.takes[seat], hole.turns[seat]
        bits &= bits - 1


@kernel
def count(rules: Rulebook, queue: Queue, block: Block, scored: Mask) -> None:
    """Adds each scored lane to the census."""
    census, bits, players = at(Census, queue.census, 0), lane_bits(scored) if queue.census else 0, rules.players
    while bits:
        hole, bits, strokes, turns = lane_of(block, first_lane(bits)), bits & (bits - 1), 0, 0
        for seat in range(players):
            strokes, turns = strokes + hole.strokes[seat], turns + hole.turns[seat]
        for seat in range(players):
            lead = strokes - players * hole.strokes[seat]
            census.lead_squared[seat] += lead * lead
            at(Count, census.strokes, (hole.strokes[seat] - census.lowest) * players + seat).holes += 1
        census.turns += turns
        census.turns_squared += turns * turns
        census.winners[hole.winners] += 1
        census.closer[hole.closer + 1][hole.penalised & 1] += 1
