"""What the rules force in a typed position, where the asker has left it out."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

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
        unmarked = [_unmarked(grid, position.rules) for grid in position.grids]
        notes += _notes_on_openings(unmarked, position.rules)
        if position.rules.opening == "peek":
            grids = tuple(_with_peeks(*each) for each in zip(position.grids, unmarked, strict=True))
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


class _Unmarked(NamedTuple):
    """The fewest slots that a grid's opening must also have had."""

    slots: tuple[int, ...]
    is_forced: bool  # or others would do as well


def _unmarked(grid: Sequence[Card], rules: Rules) -> _Unmarked:
    ways = [
        tuple(slot for slot in slots if not (grid[slot].face_up or grid[slot].peeked)) for slots in _openings(rules)
    ]
    fewest = min(ways, key=len)
    return _Unmarked(fewest, sum(len(way) == len(fewest) for way in ways) == 1)


def _with_peeks(grid: Sequence[Card], unmarked: _Unmarked) -> tuple[Card, ...]:
    return tuple(Card(HIDDEN, False, True) if slot in unmarked.slots else card for slot, card in enumerate(grid))


def _notes_on_openings(unmarked: list[_Unmarked], rules: Rules) -> Iterator[Message]:
    """Opponents who lack the same cards share a note."""
    opening = f"{counted(rules.opening_cards, 'card')}{OPENING_PLACES[rules.opening_slots]}"
    groups: dict[tuple[bool, _Unmarked], list[str]] = {}
    for player, lacking in enumerate(unmarked):
        if lacking.slots:
            groups.setdefault((player == 0, lacking), []).append(str(player))
    for (is_mine, lacking), players in groups.items():
        names = listed([slot_name(slot, rules.columns) for slot in lacking.slots])
        they = f"opponents {listed(players)} are" if players[1:] else f"opponent {players[0]} is"
        if rules.opening == "flip":
            several = f"The grids of opponents {listed(players)} do"
            grids = "Your grid does" if is_mine else several if players[1:] else f"Opponent {players[0]}'s grid does"
            yield Message.of(f"{grids} not show the {opening} that were turned up before play.")
        elif is_mine:
            tip = typing_tip(" Write (5) for a card that you remember.")
            yield (
                f"Everyone looks at {opening} before play, so you are taken to have seen {names}, and forgotten." + tip
            )
        else:
            tip = typing_tip("" if lacking.is_forced else " Write (?) on the cards that they did see.")
            yield f"Everyone looks at {opening} before play, so {they} taken to have seen {names}." + tip


def _least_fees(position: Position) -> tuple[int, ...]:
    """Where cards are placed face up, a face-down one can be known only from the opening or by paying."""
    rules = position.rules
    free = rules.slots if rules.placed == "down" else rules.opening_cards * (rules.opening == "peek")
    paid = [max(sum(card.peeked for card in grid) - free, 0) for grid in position.grids]
    paid[0] = max(paid[0], position.peeked)
    return tuple(rules.peek_cost * peeks for peeks in paid)
