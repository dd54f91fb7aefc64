"""A position as someone at the table would give it. Nothing here loads Numba, so mistakes are told at once."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from golfsim.errors import GolfError, quoted, whole_number
from golfsim.rules.cards import (
    HIDDEN,
    JOKER,
    REMOVED,
    REMOVED_NAME,
    grid_words,
    plain_text,
    rank_index,
)
from golfsim.rules.limits import MAX_CARDS, MAX_STROKES, MAX_TURN_CAP
from golfsim.rules.model import Rules
from golfsim.rules.moves import Phase

Cards = str | int | Iterable[str | int]
Numbers = str | Iterable[int]

_LONGEST_LIST = 20 * MAX_CARDS  # characters
_CHANGES_IN_A_TURN = 0.75  # about how often a turn turns up or replaces a card that nobody had seen


class Card(NamedTuple):
    rank: int  # or HIDDEN, or REMOVED
    face_up: bool
    peeked: bool  # face down, and seen by its owner


@dataclass(frozen=True)
class Position:
    """Players are counted from the asker, who is 0. A rank is an index, and `HIDDEN` is no card."""

    rules: Rules
    grids: tuple[tuple[Card, ...], ...]
    phase: Phase
    top: int
    held: int
    taken: bool
    peeked: bool  # whether the asker has paid to peek in this turn
    closer: int | None
    seen: tuple[int, ...]
    stock: tuple[int, ...]  # after a reshuffle, what is left of it
    fees: tuple[int, ...]
    turn: int | None  # the asker's, from 1
    starter: int | None

    @property
    def players(self) -> int:
        return len(self.grids)

    @property
    def unseen(self) -> list[int]:
        """By rank, with the stock."""
        if self.rules.endless:
            return self.rules.counts(self.players)
        placed = [*(card.rank for grid in self.grids for card in grid), self.top, self.held, *self.seen]
        return [count - placed.count(rank) for rank, count in enumerate(self.rules.counts(self.players))]

    @property
    def removed(self) -> int:
        """How many cards have left the grids for the pile."""
        return sum(card.rank == REMOVED for grid in self.grids for card in grid)

    def most_buried(self, finished_turns: int) -> int:
        """The most cards that can lie unshown in the pile, after all the players together have had so many turns."""
        pile = 1 + finished_turns + (self.phase in (Phase.FLIP, Phase.KNOCK)) - self.taken + self.removed
        return pile - (self.top != HIDDEN)

    @property
    def lists_the_whole_pile(self) -> bool:
        return self.rules.endless or bool(self.stock) or len(self.seen) >= self.most_buried(sum(self.turns))

    @property
    def _touched(self) -> list[int]:
        """How many cards each player has turned, placed or looked at since the opening."""
        return [sum(card.face_up or card.peeked for card in grid) - self.rules.opening_cards for grid in self.grids]

    @property
    def fewest_turns(self) -> list[int]:
        """How many each player must have finished."""
        fewest = [0 if self.rules.peek_cost else max(count, 0) for count in self._touched]
        fewest[0] -= self.phase == Phase.KNOCK
        return fewest

    @property
    def turns(self) -> list[int]:
        """How many each player has finished, as given or as the cards hint."""
        rules = self.rules
        touched = self._touched
        fewest = self.fewest_turns
        pace = 1 if rules.flip_on_discard.startswith("forced") else _CHANGES_IN_A_TURN
        likely = (max(sum(touched) / pace, len(self.seen)) - (self.phase == Phase.KNOCK)) / self.players
        mine = max(fewest[0], max(fewest) - 1, int(likely), 0) if self.turn is None else self.turn - 1
        mine = min(mine, rules.turn_cap - 1)
        ahead = [
            player
            for player, least in enumerate(fewest)
            if player and (least > mine or (player == self.closer and not mine))
        ]
        first_ahead = min(ahead, default=self.players) if self.starter is None else self.starter or self.players
        return [mine + (player >= first_ahead) for player in range(self.players)]


def parse_position_grid(text: str, rules: Rules) -> tuple[Card, ...]:
    return tuple(_parse_card(word, rules) for word in grid_words(text, rules.rows, rules.columns))


def _parse_card(word: str, rules: Rules) -> Card:
    if word == REMOVED_NAME:
        return Card(REMOVED, True, False)
    if word.startswith("["):
        raise GolfError(f"{quoted(word)} is no card of a position. Write ? if nobody has seen it, or (5) if you have.")
    if word.upper() == JOKER and JOKER not in rules.ranks:  # which people also write for a card that they cannot see
        raise GolfError(
            "X is a joker, and this deck has none. Write ? for a face-down card or, to add jokers, set jokers = 2."
        )
    face_down = word.startswith("(") and word.endswith(")")
    name = word[1:-1] if face_down else word
    return (
        Card(HIDDEN, False, face_down) if name == "?" else Card(rank_index(name, rules.ranks), not face_down, face_down)
    )


def parse_cards(name: str, cards: Cards | None, rules: Rules) -> tuple[int, ...]:
    try:
        return tuple(rank_index(word, rules.ranks) for word in _words(cards))
    except GolfError as error:
        raise error.within(f"{name}: ") from None


def parse_card(name: str, card: str | int | None, rules: Rules) -> int:
    ranks = parse_cards(name, card, rules)
    if card is not None and len(ranks) != 1:
        raise GolfError(f"{name} is one card, such as Q, not {quoted(card)}.")
    return ranks[0] if ranks else HIDDEN


def parse_numbers(name: str, numbers: Numbers, players: int, lowest: int, highest: int) -> tuple[int, ...]:
    """One for each player, from the asker on."""
    words = _words(numbers)
    if len(words) != players or not all(re.fullmatch(r"[+-]?[0-9]{1,9}", word) for word in words):
        example = " ".join(["0"] * players)
        raise GolfError(f"{name} is {players} whole numbers, yours first, such as '{example}', not {quoted(numbers)}.")
    return tuple(whole_number(f"Each of {name}", int(word), lowest, highest) for word in words)


def parse_fees(fees: Numbers | None, players: int) -> tuple[int, ...]:
    return (0,) * players if fees is None else parse_numbers("fees", fees, players, 0, MAX_STROKES * (MAX_TURN_CAP + 1))


def _words(given: Cards | None) -> Sequence[str]:
    several = isinstance(given, Iterable) and not isinstance(given, str)
    text = " ".join(map(str, given)) if several else "" if given is None else str(given)  # type: ignore[arg-type]
    if len(text) > _LONGEST_LIST:
        raise GolfError(f"A list has at most {_LONGEST_LIST:,} characters.")
    return re.sub("[,;/|:]", " ", plain_text(text)).split()
