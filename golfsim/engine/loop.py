"""The one loop that plays holes, for any policies."""

from golfsim.engine.chance import Seeds, below, noise, stock_size
from golfsim.engine.dealing import deal
from golfsim.engine.games import begin_games, continue_games
from golfsim.engine.hooks import MAX_HOOKS, Hook, Move
from golfsim.engine.jit import entry, inline, kernel
from golfsim.engine.moves import make_move
from golfsim.engine.policy import Settings
from golfsim.engine.queue import Queue, admit, report
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.scoring import score_hole
from golfsim.engine.sight import CONTEXT, look
from golfsim.engine.simd import (
    LANES,
    Mask,
    Struct,
    any_lane,
    at,
    call,
    count_lanes,
    local,
    no_lanes,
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
    may_fail: bool
    forgets: int  # the chance in each turn, out of CERTAIN


class LoopConfig(Struct):
    """All that a kernel needs to know of a batch."""

    rules: int  # an address
    blocks: int  # an address
    count: int  # of blocks
    seeds: Seeds
    whole_games: bool
    pauses: bool  # after each hole of a whole game
    seat: list[Seat] = sized(MAX_PLAYERS)
    queue: Queue
    census: Hook  # if it has a function, that is called for the holes just scored
    hooks: int
    hook: list[Hook] = sized(MAX_HOOKS)
    refill_cost: int  # of scoring and dealing a block, however few lanes need it, in rounds of one lane
    moving_cost: int  # of taking one lane to another batch and back, in the same unit. 0 if none may be left behind
    idle_to_move: int  # the fewest idle lanes at which the rest of a block are left behind


@entry
def advance(config_address: int) -> bool:
    """Plays until every lane is finished or needs a move handed in. False if it ran out of room for outcomes."""
    config, move = at(LoopConfig, config_address, 0), local(Move)
    rules, queue = at(Rulebook, config.rules, 0), config.queue
    move.all_lanes = config.count * LANES
    for index in range(config.count):
        block, moved, idled = at(Block, config.blocks, index), True, 0
        move.first_lane = index * LANES
        while True:
            idle = count_lanes(block.phase >= TO_DEAL)
            idled += idle
            if config.moving_cost and idle >= config.idle_to_move and idled >= config.moving_cost * (LANES - idle):
                moved = False
            # Refill once waiting has cost as much as refilling would.
            worth_refilling = idled >= config.refill_cost and (queue.started < queue.games or config.whole_games)
            if idle and (worth_refilling or not moved):
                if queue.outcomes and queue.reported + LANES > queue.room:
                    return False
                moved |= _refill(rules, config, block, move)
                idled = 0
            if not moved:
                break
            moved = _play_round(rules, config, block, move)
    return True


@inline
def _refill(rules: Rulebook, config: LoopConfig, block: Block, move: Move) -> bool:
    """Scores the holes that are over, and deals new ones. Says whether it dealt any."""
    over, whole_games = block.phase == OVER, config.whole_games != 0
    if any_lane(over):
        score_hole(rules, block)
        report(rules, config.queue, block, over, whole_games)
        if config.census.function:
            move.lanes, move.memory = over, config.census.memory
            call(config.census.function, rules, block, move)
        block.phase = where(over, SCORED, block.phase)
        if whole_games and not config.pauses:
            continue_games(rules, block)
    if config.queue.started < config.queue.games:
        free = block.phase == SCORED
        admit(config.queue, block, whole_games)
        begin_games(rules, block, free & (block.phase == TO_DEAL), whole_games)
    waiting = block.phase == TO_DEAL
    if not any_lane(waiting):
        return False
    deal(rules, block, waiting, config.seeds)
    return True


@inline
def _play_round(rules: Rulebook, config: LoopConfig, block: Block, move: Move) -> bool:
    """Visits each seat and phase once, and serves the lanes that wait there. Says whether any moved."""
    sight, moved, drew = move.sight, False, no_lanes()
    for index in range(0 if any_lane(block.phase == OPEN) else rules.opening_steps, rules.steps):
        seat, phase = rules.step[index].seat, rules.step[index].phase
        player = config.seat[seat]
        handed_in, compiled = block.action != NONE, (player.phases >> phase) & 1 != 0
        asked = (block.mover == seat) & (block.phase == phase)
        if not any_lane(asked):
            continue
        if compiled:
            sight.follows_draw = phase == PLACE and not player.parts & CONTEXT and not any_lane(asked & ~drew)
            look(rules, block, seat, phase, asked, player.opening_parts if phase == OPEN else player.parts, sight)
            call(player.policy, rules, sight, at(Settings, player.settings, 0))
            if player.may_fail:
                asked &= handed_in | (sight.action != NONE)
                if not any_lane(asked):
                    continue
        else:
            asked &= handed_in
            if not any_lane(asked):
                continue
        drew = asked & (stock_size(rules, block) != 0) & (compiled and phase == DRAW)
        action, block.action = where(handed_in, block.action, sight.action), where(asked, NONE, block.action)
        if config.hooks:
            move.seat, move.phase, move.lanes, move.action = seat, phase, asked, action
            _call_hooks(rules, config, block, move, False)
        done = make_move(rules, block, seat, phase, asked, action)
        if config.hooks:
            _call_hooks(rules, config, block, move, True)
        if player.forgets:
            _forget(rules, block, seat, done, player.forgets)
        moved = True
    return moved


@inline
def _call_hooks(rules: Rulebook, config: LoopConfig, block: Block, move: Move, made: bool) -> None:
    for index in range(config.hooks):
        move.made, move.memory = made, config.hook[index].memory
        call(config.hook[index].function, rules, block, move)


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
