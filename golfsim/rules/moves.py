"""Phases, actions, and their notation."""

import re
from enum import IntEnum

from golfsim.errors import GolfError, quoted


class Phase(IntEnum):
    """The kind of decision that a player faces."""

    OPEN = 0
    DRAW = 1
    PLACE = 2
    FLIP = 3
    KNOCK = 4


class Action(IntEnum):
    """A move. `SLOT + i` opens, peeks at, swaps or flips slot `i`, as the phase has it."""

    STOCK = 0
    TAKE = 1
    DISCARD = 2
    KNOCK = 3
    PASS = 4
    SLOT = 5


_SLOT_VERBS = {Phase.OPEN: "open", Phase.DRAW: "peek", Phase.PLACE: "swap", Phase.FLIP: "flip"}


def slot_name(slot: int, columns: int) -> str:
    row, column = divmod(slot, columns)
    return f"{chr(ord('a') + column)}{row + 1}"


def move_name(action: int, phase: int, columns: int) -> str:
    if action < Action.SLOT:
        return Action(action).name.lower()
    return f"{_SLOT_VERBS.get(Phase(phase), 'slot')} {slot_name(action - Action.SLOT, columns)}"


def tidy_move(text: object) -> str:
    """A typed move, spelt as `move_name` spells it."""
    if not isinstance(text, str):
        raise GolfError(f"A move is text such as 'swap b2', not {quoted(text)}.")
    return re.sub(r"\s+", " ", text.strip().lower())
