"""The baseline. It is specified exactly so that figures can be compared, and its moves never change."""

import math
from fractions import Fraction

from golfsim.agents.base import CompiledAgent
from golfsim.engine.features.estimate import deck_mean, scaled_estimate, scaled_limit
from golfsim.engine.features.gains import Gains, Geometry, describe_geometry, find_gains, in_lone_line
from golfsim.engine.jit import inline, kernel
from golfsim.engine.legality import face_down, may_discard, may_knock, may_open, may_replace, may_skip_flip
from golfsim.engine.policy import Policy
from golfsim.engine.rulebook import KNOCK_INSTEAD, Rulebook
from golfsim.engine.sight import Sight
from golfsim.engine.simd import (
    I8,
    Mask,
    Memory,
    Struct,
    any_lane,
    at,
    i8,
    i16,
    local,
    lookup,
    maximum,
    overlay,
    sized,
    where,
)
from golfsim.engine.state import DISCARD, DRAW, FLIP, KNOCK, KNOCKING, OPEN, PASS, PLACE, SLOT, STOCK, TAKE
from golfsim.rules.cards import HIDDEN, REMOVED
from golfsim.rules.limits import MAX_SLOTS
from golfsim.rules.model import Rules

_NO_GAIN, _LEAST_BYTE = -(2**15), -(2**7)


class _Settings(Struct):
    # A gain is a whole number, plus the deck's mean if the slot is unknown. Doubling it, with any
    # fraction counted as a half, keeps the exact order of gains in a narrow integer.
    doubled_mean: int
    doubled_take_at: int
    scaled_knock_at: int
    patience: int
    in_bytes: bool  # whether lines do not cross, no card is locked, and even a doubled gain fits in a byte
    geometry: Geometry


class _Slots(Struct):
    """What holds for a whole turn, where gains are in bytes."""

    doubled_strokes: list[I8] = sized(MAX_SLOTS)
    wanted: list[I8] = sized(MAX_SLOTS)


class Greedy(CompiledAgent):
    """Values its grid by its estimate, and looks no further than the card in front of it.

    It opens the first allowed slots, never pays to peek, and flips only when it must,
    so never as its turn. It takes the
    discard if that gains at least `take_at`, swaps wherever it gains most, and knocks on an estimate
    of at most `knock_at`. After `patience` turns it closes as fast as it can.
    """

    def compile(self, rules: Rules, players: int) -> Policy:
        memory = Memory(_Settings)
        settings = memory.array[0]
        mean = deck_mean(rules, players)
        take_at = Fraction(str(self.parameters["take_at"]))
        doubled_mean = math.floor(mean) + math.ceil(mean)
        settings["doubled_mean"] = doubled_mean
        settings["doubled_take_at"] = min(2 * math.ceil(take_at), 2 * math.ceil(take_at - mean) + doubled_mean)
        settings["scaled_knock_at"] = scaled_limit(self.parameters["knock_at"], rules, players)
        settings["patience"] = self.parameters["patience"]
        describe_geometry(rules, settings["geometry"])
        widest = max(map(abs, rules.values.values())) + max(map(abs, settings["geometry"]["saving"].tolist()))
        is_plain = settings["geometry"]["by_lone_lines"] and rules.locked == "none"
        settings["in_bytes"] = is_plain and max(4 * widest, abs(settings["doubled_take_at"])) < -_LEAST_BYTE
        return Policy(decide, memory)


def decide(rules_address: int, sight_address: int, settings_address: int) -> None:
    rules = at(Rulebook, rules_address, 0)
    sight = at(Sight, sight_address, 0)
    settings = at(_Settings, settings_address, 0)
    phase = sight.phase
    impatient = sight.turns[0] >= settings.patience
    action = i8(PASS)
    if phase == DRAW or phase == PLACE:
        card = sight.top if phase == DRAW else sight.held
        enough = settings.doubled_take_at if phase == DRAW else 1
        if settings.in_bytes:
            gains_enough, swap = _best_swap_in_bytes(rules, sight, settings, card, enough)
        else:
            gains_enough, swap = _best_swap(rules, sight, settings, card, enough)
        if phase == DRAW:
            action = where(gains_enough & ~impatient, TAKE, i8(STOCK))
        else:
            action = where(gains_enough | ~may_discard(rules, sight), swap, DISCARD)
            if any_lane(impatient & sight.asked):
                action = where(impatient, _first_face_down(rules, sight), action)
    elif phase == OPEN:
        for slot in range(rules.slots - 1, -1, -1):
            action = where(may_open(rules, sight, slot), SLOT + slot, action)
    elif phase == FLIP:
        action = where(may_skip_flip(rules, sight), PASS, _first_face_down(rules, sight))
    if phase == KNOCKING or (phase == DRAW and rules.knock == KNOCK_INSTEAD):
        low = scaled_estimate(rules, sight.cards[0]) <= settings.scaled_knock_at
        action = where(may_knock(rules, sight) & (low | impatient), KNOCK, action)
    sight.action = action


@kernel
def _best_swap(rules: Rulebook, sight: Sight, settings: _Settings, card: I8, enough: int) -> tuple[Mask, I8]:
    """Whether the doubled gain of the card's best slot is at least `enough`, and the action that swaps it there."""
    gains = local(Gains)
    grid = sight.cards[0]
    find_gains(rules, settings.geometry, grid, card, gains)
    best = i16(_NO_GAIN)
    swap = i8(SLOT)
    for slot in range(rules.slots):
        gain = gains.slot[slot] * 2 + where(grid[slot] == HIDDEN, i16(settings.doubled_mean), 0)
        if rules.remove_matches or rules.locked:
            gain = where(may_replace(rules, sight, slot), gain, _NO_GAIN)
        swap = where(gain > best, SLOT + slot, swap)
        best = maximum(gain, best)
    return best >= enough, swap


@inline
def _best_swap_in_bytes(rules: Rulebook, sight: Sight, settings: _Settings, card: I8, enough: int) -> tuple[Mask, I8]:
    """The same, at under half the cost."""
    slots = overlay(_Slots, sight.scratch)
    grid = sight.cards[0]
    for slot in range(0 if sight.follows_draw else rules.slots):
        strokes, slots.wanted[slot] = in_lone_line(rules, settings.geometry, grid, slot)
        slots.doubled_strokes[slot] = where(grid[slot] == HIDDEN, settings.doubled_mean, strokes + strokes)
    for slot in range(rules.slots if rules.remove_matches else 0):
        slots.doubled_strokes[slot] = where(grid[slot] == REMOVED, _LEAST_BYTE, slots.doubled_strokes[slot])
    saving = lookup(settings.geometry.saving, card) * 2
    best = i8(_LEAST_BYTE)
    swap = action = i8(SLOT)
    for slot in range(rules.slots):
        gain = slots.doubled_strokes[slot] + where(slots.wanted[slot] == card, saving, 0)
        swap = maximum(swap, where(gain > best, action, 0))  # as later slots have higher actions
        action += 1
        best = maximum(gain, best)
    return best - lookup(rules.value, card) * 2 >= enough, swap


@inline
def _first_face_down(rules: Rulebook, sight: Sight) -> I8:
    action = i8(SLOT)
    for slot in range(rules.slots - 1, -1, -1):
        action = where(face_down(sight, 0, slot), SLOT + slot, action)
    return action
