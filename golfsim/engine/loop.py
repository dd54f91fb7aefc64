"""The one loop that plays holes, for any policies."""

from golfsim.engine.chance import Seeds, below, noise, stock_size
from golfsim.engine.dealing import deal
from golfsim.engine.jit import entry, inline, kernel
from golfsim.engine.luck import Appraisal, Luck, add_luck, coming_to_light
from golfsim.engine.moves import make_move
from golfsim.engine.policy import Settings
from golfsim.engine.queue import Queue, admit, count, report
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.scoring import score_hole
from golfsim.engine.sight import HISTORY, Sight, look
from golfsim.engine.simd import (
    Mask,
    Struct,
    any_lane,
    at,
    call,
    count_lanes,
    i8,
    local,
    no_lanes,
    overlay,
    sized,
    u8,
    u32,
    where,
)
from golfsim.engine.state import DRAW, FACE_UP, NONE, OPEN, OVER, PLACE, REMEMBERED, SCORED, TO_DEAL, Table
from golfsim.rules.limits import MAX_PLAYERS

CERTAIN = 2**24  # a chance of 1, as kernels compare it with 24 random bits

_FORGET_WHETHER, _FORGET_WHICH = 254, 255


class Seat(Struct):
    policy: int  # the address of a function of (rulebook, sight, settings)
    phases: int  # a bit for each that the policy decides. In the rest, moves are handed in
    settings: int
    parts: int  # of the sight
    opening_parts: int
    forgets: int  # the chance in each turn, out of CERTAIN


class Course(Struct):
    seeds: Seeds
    seat: list[Seat] = sized(MAX_PLAYERS)
    queue: Queue
    luck: int  # the address of a `Luck` for each block, if every policy appraises and it is wanted; or 0
    refill_cost: int  # of scoring and dealing a block, however few lanes need it, in rounds of one lane


@entry
def advance(rules_address: int, course_address: int, tables_address: int, blocks: int) -> None:
    """Plays until every lane has a scored hole and none to follow, or needs a move handed in."""
    rules, course, sight = at(Rulebook, rules_address, 0), at(Course, course_address, 0), local(Sight)
    for block in range(blocks):
        table, moved, idled = at(Table, tables_address, block), True, 0
        while True:
            idle = count_lanes(table.phase >= TO_DEAL)
            idled += idle
            # Refill once waiting has cost as much as refilling would.
            worth_refilling = idled >= course.refill_cost and course.queue.started < course.queue.holes
            if idle and (worth_refilling or not moved):
                moved |= _refill(rules, course, table)
                idled = 0
            if not moved:
                break
            moved = _play_round(rules, course, table, sight, at(Luck, course.luck, block))


@inline
def _refill(rules: Rulebook, course: Course, table: Table) -> bool:
    """Scores the holes that are over, and deals new ones. Says whether it dealt any."""
    over = table.phase == OVER
    if any_lane(over):
        score_hole(rules, table)
        report(rules, course.queue, table, over)
        count(rules, course.queue, table, over)
        table.phase = where(over, SCORED, table.phase)
    admit(rules, course.queue, table, table.phase == SCORED)
    waiting = table.phase == TO_DEAL
    if not any_lane(waiting):
        return False
    deal(rules, table, waiting, course.seeds)
    return True


@inline
def _play_round(rules: Rulebook, course: Course, table: Table, sight: Sight, luck: Luck) -> bool:
    """Visits each seat and phase once, and serves the lanes that wait there. Says whether any moved."""
    moved, drew = False, no_lanes()
    for index in range(0 if any_lane(table.phase == OPEN) else rules.opening_steps, rules.steps):
        seat, phase = rules.step[index].seat, rules.step[index].phase
        player = course.seat[seat]
        handed_in, compiled = table.action != NONE, (player.phases >> phase) & 1 != 0
        asked = (table.mover == seat) & (table.phase == phase) & (handed_in | compiled)
        if not any_lane(asked):
            continue
        if compiled:
            sight.follows_draw = phase == PLACE and not player.parts & HISTORY and not any_lane(asked & ~drew)
            look(rules, table, seat, phase, asked, player.opening_parts if phase == OPEN else player.parts, sight)
            call(player.policy, rules, sight, at(Settings, player.settings, 0))
        drew = asked & (stock_size(rules, table) != 0) & (compiled and phase == DRAW)
        action, table.action = where(handed_in, table.action, sight.action), where(asked, NONE, table.action)
        shown = coming_to_light(rules, table, seat, asked, action) if course.luck else i8(NONE)
        done = make_move(rules, table, seat, phase, asked, action)
        if course.luck:
            add_luck(rules, table, seat, phase, asked, action, shown, overlay(Appraisal, sight.notes), luck)
        if player.forgets:
            _forget(rules, table, seat, done, player.forgets)
        moved = True
    return moved


@kernel
def _forget(rules: Rulebook, table: Table, seat: int, lanes: Mask, chance: int) -> None:
    """Before their next turn, a player may forget one of their face-down cards, chosen at random."""
    lanes &= (noise(table, seat, u32(_FORGET_WHETHER)) >> 8) < chance
    status, known = table.status[seat], u8(0)
    for slot in range(rules.slots):
        known += u8((status[slot] & (FACE_UP | REMEMBERED)) == REMEMBERED)
    pick = below(noise(table, seat, u32(_FORGET_WHICH)), known)
    for slot in range(rules.slots):
        forgettable = (status[slot] & (FACE_UP | REMEMBERED)) == REMEMBERED
        status[slot] = where(lanes & forgettable & (pick == 0), status[slot] & ~REMEMBERED, status[slot])
        pick -= u8(forgettable)
