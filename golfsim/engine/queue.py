"""Games that wait for a free lane, and what their holes leave behind."""

from golfsim.engine.games import is_capped
from golfsim.engine.jit import kernel
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.simd import Byte, Int16, Int32, Mask, Struct, at, first_lane, lane_bits, lane_of, sized
from golfsim.engine.state import SCORED, TO_DEAL, Block
from golfsim.rules.limits import MAX_GAME_HOLES, MAX_PLAYERS


class Outcome(Struct):
    strokes: list[Int32] = sized(MAX_PLAYERS)
    ticket: Int32
    hole: Int16
    takes: list[Int16] = sized(MAX_PLAYERS)
    turns: list[Int16] = sized(MAX_PLAYERS)
    starter: Byte
    closer: Byte  # or NONE
    capped: Byte
    penalised: Byte
    winners: Byte  # a bit for each seat


class Queue(Struct):
    games: int  # or single holes
    started: int
    first: int  # the number of the first
    outcomes: int  # an address, or 0
    reported: int
    room: int  # in the outcomes


@kernel
def admit(queue: Queue, block: Block, whole_games: bool) -> None:
    """Gives the next games of the queue to scored lanes."""
    bits, ticket = lane_bits(block.phase == SCORED), queue.started
    deals_apart = MAX_GAME_HOLES if whole_games else 1
    while bits and ticket < queue.games:
        hole = lane_of(block, first_lane(bits))
        hole.phase, hole.ticket, hole.deal = TO_DEAL, ticket, (queue.first + ticket) * deals_apart
        bits &= bits - 1
        ticket += 1
    queue.started = ticket


@kernel
def report(rules: Rulebook, queue: Queue, block: Block, scored: Mask, whole_games: bool) -> None:
    """Writes a single hole's outcome at its ticket. Those of whole games go in the order in which they end."""
    bits = lane_bits(scored) if queue.outcomes else 0
    capped = lane_bits(is_capped(rules, block)) if bits else 0
    while bits:
        hole = lane_of(block, first_lane(bits))
        outcome = at(Outcome, queue.outcomes, queue.reported if whole_games else hole.ticket)
        queue.reported += 1
        outcome.ticket, outcome.hole = hole.ticket, hole.hole
        outcome.starter, outcome.closer = hole.starter, hole.closer
        outcome.capped = capped >> first_lane(bits) & 1
        outcome.penalised, outcome.winners = hole.penalised & 1, hole.winners
        for seat in range(rules.players):
            outcome.strokes[seat] = hole.strokes[seat]
            outcome.takes[seat], outcome.turns[seat] = hole.takes[seat], hole.turns[seat]
        bits &= bits - 1
