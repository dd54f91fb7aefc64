"""The kernels through which Python starts games, sees them and moves in them. Most are given a `LoopConfig`."""

import numpy as np
from numpy.typing import NDArray

from golfsim.engine.dealing import deal
from golfsim.engine.features.compact import CompactObservations, Packed, pack, write_packed
from golfsim.engine.features.observation import Encoding, Figures, Observations, work_out, write_row
from golfsim.engine.games import begin_games, continue_games, is_capped
from golfsim.engine.jit import entry, inline, kernel
from golfsim.engine.legality import find_legal
from golfsim.engine.loop import LoopConfig
from golfsim.engine.rows import Ints
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.sight import CONTEXT, EVERYTHING, OTHERS, Sight, blend, look
from golfsim.engine.simd import (
    I8,
    I32,
    LANES,
    U8,
    Mask,
    Struct,
    any_lane,
    at,
    first_lane,
    i32,
    lane_bits,
    lane_of,
    local,
    u8,
    where,
)
from golfsim.engine.state import DRAW, KNOCKING, NONE, SCORED, SLOT, TO_DEAL, Block
from golfsim.rules.limits import MAX_SLOTS

ANY_SEAT = -1  # whichever is to move

# The rows of a survey. `LEGAL` has a bit for each action, and `STROKES` is the first of a row for each seat.
MOVER, PHASE, LEGAL, FIRST_SEAT, CAPPED, STROKES = range(6)


class Numbers(Struct):
    lanes: I32


class Bytes(Struct):
    lanes: I8


@inline
def _game(config: LoopConfig, game: int) -> Block:
    return lane_of(at(Block, config.blocks, game // LANES), game % LANES)


@entry
def start(config_address: int, games: Ints, deals: Ints, first_seats: Ints) -> None:
    config = at(LoopConfig, config_address, 0)
    rules = at(Rulebook, config.rules, 0)
    for index in range(len(games)):
        hole = _game(config, games[index])
        hole.phase, hole.ticket, hole.deal, hole.first_seat = TO_DEAL, games[index], deals[index], first_seats[index]
    for index in range(config.count):
        block = at(Block, config.blocks, index)
        lanes = block.phase == TO_DEAL
        if any_lane(lanes):
            begin_games(rules, block, lanes, config.whole_games != 0)
            deal(rules, block, lanes, config.seeds)


@entry
def deal_next_holes(config_address: int) -> bool:
    """Says whether any game goes on."""
    config, dealt = at(LoopConfig, config_address, 0), False
    rules = at(Rulebook, config.rules, 0)
    for index in range(config.count):
        block = at(Block, config.blocks, index)
        continue_games(rules, block)
        if any_lane(block.phase == TO_DEAL):
            deal(rules, block, block.phase == TO_DEAL, config.seeds)
            dealt = True
    return dealt


@entry
def hand_in(config_address: int, games: Ints, actions: Ints) -> None:
    config = at(LoopConfig, config_address, 0)
    for index in range(len(games)):
        _game(config, games[index]).action = actions[index]


@inline
def _asked(block: Block, seat: int, wanted: int, phase: int) -> Mask:
    return (block.mover == seat) & (block.phase == phase) & (wanted == seat or wanted == ANY_SEAT)


@entry
def count_sights(config_address: int, wanted: int, phase: int) -> int:
    """How many sights `fill_sights` would need."""
    config, sights = at(LoopConfig, config_address, 0), 0
    for index in range(config.count):
        for seat in range(at(Rulebook, config.rules, 0).players):
            sights += any_lane(_asked(at(Block, config.blocks, index), seat, wanted, phase))
    return sights


@entry
def fill_sights(config_address: int, wanted: int, phase: int, sights: int, games: Ints, spots: Ints) -> int:
    """Looks at the games in which a seat waits in a phase. Lists each, and its lane among the sights."""
    config, filled, found = at(LoopConfig, config_address, 0), 0, 0
    rules = at(Rulebook, config.rules, 0)
    for index in range(config.count):
        block = at(Block, config.blocks, index)
        for seat in range(rules.players):
            asked = _asked(block, seat, wanted, phase)
            if not any_lane(asked):
                continue
            sight = at(Sight, sights, filled)
            look(rules, block, seat, phase, asked, EVERYTHING, sight)
            find_legal(rules, sight)
            bits = lane_bits(asked)
            while bits:
                games[found], spots[found] = index * LANES + first_lane(bits), filled * LANES + first_lane(bits)
                bits &= bits - 1
                found += 1
            filled += 1
    return found


@entry
def survey(config_address: int, rows: int) -> None:
    """Fills a (rows, lanes) array with how every game stands."""
    config = at(LoopConfig, config_address, 0)
    sight = local(Sight)
    rules, count = at(Rulebook, config.rules, 0), config.count
    for index in range(count):
        block = at(Block, config.blocks, index)
        scored = block.phase == SCORED
        at(Numbers, rows, MOVER * count + index).lanes = i32(block.mover)
        at(Numbers, rows, PHASE * count + index).lanes = i32(block.phase)
        at(Numbers, rows, LEGAL * count + index).lanes = _legal_bits(rules, block, sight)
        at(Numbers, rows, FIRST_SEAT * count + index).lanes = i32(block.first_seat)
        at(Numbers, rows, CAPPED * count + index).lanes = i32(block.capped | (scored & is_capped(rules, block)))
        for seat in range(rules.players):
            strokes = block.totals[seat] + where(scored, block.strokes[seat], 0)
            at(Numbers, rows, (STROKES + seat) * count + index).lanes = strokes


@inline
def _legal_bits(rules: Rulebook, block: Block, sight: Sight) -> I32:
    others = first_slots = last_slots = u8(0)  # bytes, as they are quicker to choose among
    sight.follows_draw = False
    for seat in range(rules.players):
        for phase in range(KNOCKING + 1):
            asked = _asked(block, seat, seat, phase)
            if any_lane(asked):
                look(rules, block, seat, phase, asked, 0, sight)
                find_legal(rules, sight)
                others |= where(asked, _packed(sight, 0, SLOT), 0)
                first_slots |= where(asked, _packed(sight, SLOT, SLOT + min(rules.slots, 8)), 0)
                last_slots |= where(asked, _packed(sight, SLOT + 8, SLOT + rules.slots), 0)
    return i32(others) | i32(first_slots) << SLOT | i32(last_slots) << SLOT + 8


@inline
def _packed(sight: Sight, first: int, end: int) -> U8:
    """A bit for each of up to 8 actions that is legal."""
    bits = u8(0)
    for action in range(end - 1, first - 1, -1):
        bits += bits + u8(sight.legal[action])
    return bits


@entry
def screen_actions(bits: NDArray[np.int32], actions: Ints) -> int:
    """Gives the first game whose action a survey's row forbids, or NONE. A finished game's action becomes NONE."""
    for game in range(len(actions)):
        if bits[game] == 0:
            actions[game] = NONE
        elif not (0 <= actions[game] < SLOT + MAX_SLOTS and (bits[game] >> actions[game]) & 1):
            return game
    return NONE


@kernel
def _look_on(rules: Rulebook, block: Block, wanted: int, lanes: Mask, sight: Sight) -> I8:
    """Fills the sight for one seat, or for each lane's mover. Gives the phase in which that player is to decide."""
    deciding = where((block.phase <= KNOCKING) & ((block.mover == wanted) | (wanted == ANY_SEAT)), block.phase, NONE)
    sight.follows_draw = False
    look(rules, block, max(wanted, 0), DRAW, lanes, OTHERS | CONTEXT, sight)
    other = local(Sight)
    other.follows_draw = False
    for seat in range(1, rules.players if wanted == ANY_SEAT else 0):
        if any_lane(lanes & (block.mover == seat)):
            look(rules, block, seat, DRAW, lanes & (block.mover == seat), OTHERS | CONTEXT, other)
            blend(rules, other, sight)
    return deciding


@entry
def observe(config_address: int, encoding_address: int, wanted: int, chosen: int, out: Observations) -> None:
    """Writes the row of each game whose byte in `chosen` is set, as one seat or as its mover sees it."""
    config, sight, figures = at(LoopConfig, config_address, 0), local(Sight), local(Figures)
    rules, encoding = at(Rulebook, config.rules, 0), at(Encoding, encoding_address, 0)
    for index in range(config.count):
        lanes = at(Bytes, chosen, index).lanes != 0
        bits = lane_bits(lanes)
        if bits:
            phase = _look_on(rules, at(Block, config.blocks, index), wanted, lanes, sight)
            work_out(rules, encoding, sight, phase, figures)
        while bits:
            write_row(lane_of(figures, first_lane(bits)), out[index * LANES + first_lane(bits)])
            bits &= bits - 1


@entry
def observe_compactly(config_address: int, wanted: int, chosen: int, out: CompactObservations) -> None:
    config, sight, packed = at(LoopConfig, config_address, 0), local(Sight), local(Packed)
    rules = at(Rulebook, config.rules, 0)
    for index in range(config.count):
        lanes = at(Bytes, chosen, index).lanes != 0
        bits = lane_bits(lanes)
        if bits:
            pack(rules, sight, _look_on(rules, at(Block, config.blocks, index), wanted, lanes, sight), packed)
        while bits:
            write_packed(lane_of(packed, first_lane(bits)), out[index * LANES + first_lane(bits)])
            bits &= bits - 1
