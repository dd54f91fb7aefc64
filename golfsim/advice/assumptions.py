"""What the rules force in a typed position, where the asker has left it out."""

import itertools
from dataclasses import replace

from golfsim.advice.position import Card, Position
from golfsim.errors import Message, option, typing_tip
from golfsim.rules.cards import HIDDEN
from golfsim.rules.model import Rules
from golfsim.rules.moves import Phase, slot_name
from golfsim.rules.wording import OPENING_PLACES, counted, listed


def with_what_is_forced(position: Position, fees_given: bool) -> tuple[Position, list[Message]]:
    """The position with its compulsory peeks and their fees, and a note on each assumption or doubt."""
    notes: list[Message] = []
    if position.phase != Phase.OPEN:
        grids = tuple(_opened(position, player, notes) for player in range(position.players))
        position = replace(position, grids=grids)
    if position.rules.peek_cost and not fees_given and any(fees := _least_fees(position)):
        position = replace(position, fees=fees)
        tip = typing_tip(": " + option("fees") + " can say more")
        notes.append(f"The peeks shown cost {listed([str(fee) for fee in fees])}, yours first" + tip + ".")
    fewest = position.fewest_turns[0] + 1
    if position.turn and position.turn < fewest:
        doubt = f"Your grid takes until turn {fewest} to reach, and this is answered as turn {position.turn}."
        notes.append(Message.of(doubt))
    return position, notes


def _openings(rules: Rules) -> list[tuple[int, ...]]:
    """Every set of slots that a player may open."""
    columns = {"column": min(rules.opening_cards, 1), "apart": rules.opening_cards}.get(rules.opening_slots)
    choices = itertools.combinations(rules.openable, rules.opening_cards)
    return [slots for slots in choices if columns in (None, len({slot % rules.columns for slot in slots}))]


def _opened(position: Position, player: int, notes: list[Message]) -> tuple[Card, ...]:
    rules = position.rules
    grid = position.grids[player]
    unmarked = [[slot for slot in slots if not (grid[slot].face_up or grid[slot].peeked)] for slots in _openings(rules)]
    missing = min(unmarked, key=len)
    if not missing:
        return grid
    opening = f"{counted(rules.opening_cards, 'card')}{OPENING_PLACES[rules.opening_slots]}"
    if rules.opening == "flip":
        whose = f"Opponent {player}'s" if player else "Your"
        notes.append(Message.of(f"{whose} grid does not show the {opening} that were turned up before play."))
        return grid
    names = listed([slot_name(slot, rules.columns) for slot in missing])
    forced = sum(len(slots) == len(missing) for slots in unmarked) == 1
    if player:
        assumed = f"opponent {player} is taken to have seen {names}."
        tip = "" if forced else " Write (?) on the cards that they did see."
    else:
        assumed = f"you are taken to have seen {names}, and forgotten."
        tip = " Write (5) for a card that you remember."
    notes.append(f"Everyone looks at {opening} before play, so {assumed}" + typing_tip(tip))
    return tuple(Card(HIDDEN, False, True) if slot in missing else card for slot, card in enumerate(grid))


def _least_fees(position: Position) -> tuple[int, ...]:
    """Where cards are placed face up, a face-down one can be known only from the opening or by paying."""
    rules = position.rules
    free = rules.slots if rules.placed == "down" else rules.opening_cards * (rules.opening == "peek")
    paid = [max(sum(card.peeked for card in grid) - free, 0) for grid in position.grids]
    paid[0] = max(paid[0], position.peeked)
    return tuple(rules.peek_cost * peeks for peeks in paid)
