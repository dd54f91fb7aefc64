"""What a person types at the table, and why a move is refused."""

import re

import numpy as np

from golfsim.engine.view import View
from golfsim.errors import GolfError, quoted
from golfsim.rules.cards import REMOVED, plain_text
from golfsim.rules.moves import Action, Phase, move_name, slot_name
from golfsim.rules.wording import listed

HELP = """\
s  draw from the stock         t  take the top discard
b2 the slot in column b, row 2: to open, swap, flip or peek at
d  discard the card drawn      k  knock
p  pass: do not knock, or do not flip
hint, undo, table, rules, help, quit. Moves can share a line, as in: t b2
## is face down. (?) is face down, and its owner has seen it."""

_WORDS = {
    Action.STOCK: ("s", "stock", "draw"),
    Action.TAKE: ("t", "take"),
    Action.DISCARD: ("d", "discard"),
    Action.KNOCK: ("k", "knock", "y", "yes"),
    Action.PASS: ("p", "pass", "n", "no"),
}
_REQUESTS = {"hint": ("h", "hint"), "table": ("table", "show"), "rules": ("rules",), "help": ("help", "?")}
_REQUESTS |= {"undo": ("u", "undo"), "quit": ("q", "quit", "exit")}
_SLOT_VERBS = ("open", "peek", "swap", "flip")
_LONGEST_LINE = 200


def split_line(line: str) -> list[str]:
    """A line's commands. A slot may be written b2, b 2 or 2b, and after its verb."""
    text = re.sub(r"[,;.]", " ", plain_text(line[:_LONGEST_LINE]).lower())
    text = re.sub(r"\b([0-9])([a-z])\b", r"\2\1", re.sub(r"\b([a-f])\s+([0-9])\b", r"\1\2", text))
    return re.findall(rf"(?:(?:{'|'.join(_SLOT_VERBS)})\s+)?\S+", text)


def request_in(command: str) -> str | None:
    return next((request for request, words in _REQUESTS.items() if command in words), None)


def prompt_for(view: View) -> str:
    legal = view.legal[0]
    ranks = view.ranks
    slots = np.flatnonzero(legal[Action.SLOT :]).tolist()
    example = slot_name(slots[0], view.rules.columns) if slots else ""
    if view.phase == Phase.OPEN:
        return f"{'Turn up' if view.rules.opening == 'flip' else 'Look at'} a card, such as {example}"
    if view.phase == Phase.KNOCK:
        return "k to knock, or p to pass"
    if view.phase == Phase.FLIP:
        return f"Flip a card, such as {example}" + ", or p to pass" * int(legal[Action.PASS])
    if view.phase == Phase.PLACE:
        return f"Put the {ranks[view.held[0]]} in a slot, such as {example}" + ", or d to discard" * int(
            legal[Action.DISCARD]
        )
    choices = ["s to draw", f"t to take the {ranks[view.top[0]]}"] + ["k to knock"] * int(legal[Action.KNOCK])
    purpose = "to flip" if view.rules.flip_turn else f"to peek for {view.rules.peek_cost}"
    return listed(choices + [f"{example} {purpose}"] * bool(slots), "or")


def action_for(command: str, view: View) -> int:
    """A legal action, or an error that says why this is none."""
    *verb, word = command.split()
    if slot := re.fullmatch(r"([a-z])([0-9]{1,2})", word):
        if verb and verb[0] != move_name(Action.SLOT, view.phase, view.rules).split()[0]:
            raise GolfError(f"You cannot {verb[0]} a card now.")
        return _slot_action(ord(slot[1]) - ord("a"), int(slot[2]) - 1, view)
    action = next((action for action, words in _WORDS.items() if command in words), None)
    if action is None or (command in ("y", "yes") and view.phase != Phase.KNOCK):
        raise GolfError(f"{quoted(command)} is not a move. Type help for the list.")
    if not view.legal[0, action]:
        raise GolfError(_why_not(action, view))
    return int(action)


def _slot_action(column: int, row: int, view: View) -> int:
    rules = view.rules
    if not (0 <= row < rules.rows and column < rules.columns):
        raise GolfError(f"There is no such slot: they run from a1 to {slot_name(rules.slots - 1, rules.columns)}.")
    slot = row * rules.columns + column
    name = slot_name(slot, rules.columns)
    allowed = np.flatnonzero(view.legal[0, Action.SLOT :]).tolist()
    if slot in allowed:
        return Action.SLOT + slot
    if not allowed:
        raise GolfError("Your card is placed already." if view.phase == Phase.KNOCK else "Draw or take a card first.")
    state = "has been removed" if view.cards[0, 0, slot] == REMOVED else "is face up already"
    if view.phase == Phase.PLACE and view.cards[0, 0, slot] != REMOVED:
        state = "is locked"
    elif not view.face_up[0, 0, slot]:
        state = "is open already" if view.peeked[0, 0, slot] else "may not be opened under these rules"
    raise GolfError(f"{name} {state}. Choose {listed([slot_name(other, rules.columns) for other in allowed], 'or')}.")


def _why_not(action: Action, view: View) -> str:
    rules, phase = view.rules, view.phase
    if phase == Phase.OPEN:
        return "Play has not started: open your cards first."
    if action == Action.KNOCK:
        moment = "after placing your card" if rules.knock == "after-turn" else "instead of drawing"
        if rules.knock == "never":
            return "Nobody knocks under these rules: you close by turning up all your cards."
        return "Someone has closed already." if view.closer[0] >= 0 else f"You may knock only {moment}."
    if action == Action.DISCARD and phase == Phase.PLACE:
        return "A card taken from the pile must go in your grid."
    if action == Action.PASS and phase == Phase.FLIP:
        return "After a discard, you must turn up a card."
    return {Phase.DRAW: "Draw or take a card first.", Phase.PLACE: "You have a card in hand: place it first."}.get(
        phase, "You have played this turn's card already."
    )
