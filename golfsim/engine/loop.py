"""The one loop that plays holes, for any policies."""

from golfsim.engine.chance import Seeds, below, noise, stock_size
from golfsim.engine.dealing import deal
from golfsim.engine.jit import entry, inline, kernel
from golfsim.engine.luck import ActionValues, Luck, add_luck, coming_to_light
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
from golfsim.engine.state import DRAW, FACE_UP, NONE, OPEN, OVER, PLACE, REMEMBERED, SCORED, TO_DEAL, Block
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


class LoopConfig(Struct):
    seeds: Seeds
    seat: list[Seat] = sized(MAX_PLAYERS)
    queue: Queue
    luck: int  # the address of a `Luck` for each block, if every policy appraises and it is wanted; or 0
    refill_cost: int  # of scoring and dealing a block, however few lanes need it, in rounds of one lane


@entry
def advance(rules_address: int, config_address: int, tables_address: int, blocks: int) -> None:
    """Plays until every lane has a scored hole and none to follow, or needs a move handed in."""
    rules, config, sight = at(Rulebook, rules_address, 0), at(LoopConfig, config_address, 0), local(Sight)
    for block_index in range(blocks):
        block, moved, idled = at(Block, tables_address, block_index), True, 0
        while True:
            idle = count_lanes(block.phase >= TO_DEAL)
            idled += idle
            # Refill once waiting has cost as much as refilling would.
            worth_refilling = idled >= config.refill_cost and config.queue.started < config.queue.holes
            if idle and (worth_refilling or not moved):
                moved |= _refill(rules, config, block)
                idled = 0
            if not moved:
                break
            moved = _play_round(rules, config, block, sight, at(Luck, config.luck, block_index))


@inline
def _refill(rules: Rulebook, config: LoopConfig, block: Block) -> bool:
    """Scores the holes that are over, and deals new ones. Says whether it dealt any."""
    over = block.phase == OVER
    if any_lane(over):
        score_hole(rules, block)
        report(rules, config.queue, block, over)
        count(rules, config.queue, block, over)
        block.phase = where(over, SCORED, block.phase)
    admit(rules, config.queue, block, block.phase == SCORED)
    waiting = block.phase == TO_DEAL
    if not any_lane(waiting):
        return False
    deal(rules, block, waiting, config.seeds)
    return True


@inline
def _play_round(rules: Rulebook, config: LoopConfig, block: Block, sight: Sight, luck: Luck) -> bool:
    """Visits each seat and phase once, and serves the lanes that wait there. Says whether any moved."""
    moved, drew = False, no_lanes()
    for index in range(0 if any_lane(block.phase == OPEN) else rules.opening_steps, rules.steps):
        seat, phase = rules.step[index].seat, rules.step[index].phase
        player = config.seat[seat]
        handed_in, compiled = block.action != NONE, (player.phases >> phase) & 1 != 0
        asked = (block.mover == seat) & (block.phase == phase) & (handed_in | compiled)
        if not any_lane(asked):
            continue
        if compiled:
            sight.follows_draw = phase == PLACE and not player.parts & HISTORY and not any_lane(asked & ~drew)
            look(rules, block, seat, phase, asked, player.opening_parts if phase == OPEN else player.parts, sight)
            call(player.policy, rules, sight, at(Settings, player.settings, 0))
        drew = asked & (stock_size(rules, block) != 0) & (compiled and phase == DRAW)
        action, block.action = where(handed_in, block.action, sight.action), where(asked, NONE, block.action)
        shown = coming_to_light(rules, block, seat, asked, action) if config.luck else i8(NONE)
        done = make_move(rules, block, seat, phase, asked, action)
        if config.luck:
            add_luck(rules, block, seat, phase, asked, action, shown, overlay(ActionValues, sight.notes), luck)
        if player.forgets:
            _forget(rules, block, seat, done, player.forgets)
        moved = True
    return moved


@kernel
def _forget(rules: Rulebook, block: Block, seat: int, lanes: Mask, chance: int) -> None:
    """Before their next turn, a player may forget one of their face-down cards, chosen at random."""
    lanes &= (noise(block, seat, u32(_FORGET_WHETHER)) >> 8) < chance
    status, known = block.status[seat], u8(0)
    for slot in range(rules.slots):
        known += u8((status[slot] & (FACE_UP | REMEMBERED)) == REMEMBERED)
    pick = below(noise(block, seat, u32(_FORGET_WHICH)), known)
    for slot in range(rules.slots):
        forgettable = (status[slot] & (FACE_UP | REMEMBERED)) == REMEMBERED
        status[slot] = where(lanes & forgettable & (pick == 0), status[slot] & ~REMEMBERED, status[slot])
        pick -= u8(forgettable)
