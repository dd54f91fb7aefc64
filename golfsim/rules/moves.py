"""Phases, actions, and their notation."""

import functools
from enum import IntEnum
from typing import Any

from golfsim.errors import GolfError, quoted
from golfsim.rules.cards import HIDDEN, plain_text, rank_index
from golfsim.rules.model import Rules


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


def moves_by_phase(rules: Rules) -> dict[Phase, list[Action]]:
    """The phases that the rules have, in order, each with the moves that it can offer besides naming a slot."""
    phases: dict[Phase, list[Action]] = {Phase.OPEN: []} if rules.opening_cards else {}
    phases[Phase.DRAW] = [Action.STOCK, Action.TAKE, *[Action.KNOCK] * (rules.knock == "instead-of-turn")]
    phases[Phase.PLACE] = [Action.DISCARD]
    if rules.flip_on_discard != "never":
        phases[Phase.FLIP] = [] if rules.flip_on_discard == "forced" else [Action.PASS]
    if rules.knock == "after-turn":
        phases[Phase.KNOCK] = [Action.KNOCK, Action.PASS]
    return phases


def slot_name(slot: int, columns: int) -> str:
    row, column = divmod(slot, columns)
    return f"{chr(ord('a') + column)}{row + 1}"


def move_name(action: int, phase: int, rules: Rules) -> str:
    if action < Action.SLOT:
        return Action(action).name.lower()
    verb = "flip" if phase == Phase.DRAW and rules.flip_turn else _SLOT_VERBS.get(Phase(phase), "slot")
    return f"{verb} {slot_name(action - Action.SLOT, rules.columns)}"


def parse_move(text: str, phase: Phase, rules: Rules, legal: Any) -> tuple[str, int, int]:
    """A typed move's standard spelling, its action, and the card that it names or `HIDDEN`.

    `legal` has a flag for each action, and any other move is refused. Only `stock` may name a card.
    """
    if not isinstance(text, str):
        raise GolfError(f"A move is text such as 'swap b2', not {quoted(text)}.")
    words = plain_text(text).lower().split()
    card = HIDDEN
    if len(words) == 2 and words[0] == "stock":
        card = rank_index(words.pop(), rules.ranks)
    move = " ".join(words)
    action = _actions(phase, rules).get(move)
    if action is None or not legal[action]:
        raise GolfError(f"{quoted(text)} is not a legal move here.")
    return (move if card == HIDDEN else f"{move} {rules.ranks[card]}"), action, card


@functools.lru_cache(maxsize=64)
def _actions(phase: Phase, rules: Rules) -> dict[str, int]:
    return {move_name(action, phase, rules): action for action in range(Action.SLOT + rules.slots)}
