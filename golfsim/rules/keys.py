"""Every key of a rule set, its limits, and the combinations that make no sense."""

import statistics
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from golfsim.errors import GolfError, whole_number
from golfsim.rules import limits
from golfsim.rules.cards import JOKER
from golfsim.rules.fields import (
    Deck,
    Decks,
    Flag,
    Matches,
    MultiMatch,
    Penalty,
    Ranks,
    Strokes,
    Values,
    Whole,
    Word,
)

BETWEEN_HOLES = {"game_holes", "target", "starter"}  # the keys that change no hole
_PLAYERS_FOR_TWO_PACKS = 5


class RuleKeys(BaseModel):
    """A key that is added after a release needs a default that plays as before, as stored rules lack it."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    rows: Whole = Field(ge=2, le=3)
    """Rows in a grid: 2 or 3."""
    columns: Whole = Field(ge=2, le=limits.MAX_COLUMNS)
    """Columns in a grid: 2 to 6, and at most 12 cards in all."""
    deck: Deck
    """How many of each rank are in one pack."""
    decks: Decks
    """Packs in play: a number, "auto" (one up to 4 players, two from 5), or "endless" (every card independent)."""
    jokers: Whole = Field(ge=0, le=limits.MAX_CARDS)
    """Jokers (rank X) in each pack."""
    values: Values
    """Strokes for each rank."""
    opening: Annotated[Literal["flip", "peek"], Word]
    """Opening cards are turned face up ("flip"), or looked at in private ("peek")."""
    opening_cards: Whole = Field(ge=0, le=limits.MAX_SLOTS)
    """How many cards each player opens. 0 is the blind game."""
    opening_slots: Annotated[Literal["any", "bottom", "corners", "column", "apart"], Word]
    """Which cards may be opened: "any", "bottom", "corners", all in one "column", or "apart" in several."""
    placed: Annotated[Literal["up", "down"], Word]
    """How a card lies after it replaces a face-down one: "up" or "down"."""
    put_back: Flag
    """Whether a card taken from the discard pile may be discarded again."""
    flip_on_discard: Annotated[Literal["never", "optional", "forced", "forced-except-last"], Word]
    """Turning a card after a discard: "never", "optional", "forced" or "forced-except-last"."""
    flip_turn: Flag = False
    """Whether a player may turn up a face-down card in place of drawing."""
    locked: Annotated[Literal["none", "face-up", "column"], Word] = "none"
    """Which cards cannot be replaced: "none", any that is "face-up", or those of a "column" that is all face up."""
    empty_stock: Annotated[Literal["reshuffle", "end"], Word] = "reshuffle"
    """When the stock runs out: "reshuffle" the discards, or "end" the hole with that turn."""
    peek_cost: Strokes = Field(ge=0)
    """Above 0: once a turn, before drawing, a player may pay this to look at a card of their own."""
    knock: Annotated[Literal["never", "after-turn", "instead-of-turn"], Word]
    """When a player may knock: "never", "after-turn" or "instead-of-turn"."""
    last_lap: Flag
    """Whether every other player gets one more turn after someone closes."""
    matches: Matches
    """What cancels: any of "column", "row", "diagonal", "column-pair" and "anywhere"."""
    match_score: Strokes
    """Strokes added for each match. A negative number is a bonus."""
    match_values: Values = Field({}, validate_default=True)
    """What each match of a rank adds in place of match_score, as in {X = -5}."""
    match_keeps: Ranks
    """Ranks that keep their value in a match."""
    multi_match: MultiMatch
    """Strokes added for a rank that fills exactly that many columns, as in {2 = -10, 3 = -15}."""
    square_bonus: Strokes = 0
    """Strokes added for each 2 by 2 block of one rank."""
    remove_matches: Flag
    """Whether a face-up column of one rank leaves the grid."""
    penalty: Penalty
    """For a closer whom someone beats: "none", "double", the "worst" total at the table, or a number of strokes."""
    penalty_extra: Strokes = 0
    """Strokes added to a beaten closer, after the penalty."""
    closer_scores_zero: Flag = False
    """Whether a closer who is not beaten scores 0, or keeps a score that is lower."""
    closer_bonus: Strokes = 0
    """Strokes added to a closer who is not beaten. A negative number is a reward."""
    penalty_on_tie: Flag
    """Whether a closer who ties with the best other player counts as beaten."""
    game_holes: Whole = Field(ge=1, le=limits.MAX_GAME_HOLES)
    """Holes in a game."""
    target: Whole = Field(ge=0, le=limits.MAX_TARGET)
    """Above 0: the game instead ends after the hole in which a total reaches this."""
    starter: Annotated[Literal["rotate", "closer", "winner", "loser"], Word]
    """Who moves first in a hole: each seat in turn ("rotate"), or the last hole's "closer", "winner" or "loser"."""
    turn_cap: Whole = Field(ge=1, le=limits.MAX_TURN_CAP)
    """Turns for each player, after which a hole that nobody has closed is scored as it lies."""

    @property
    def slots(self) -> int:
        """Cards in a grid."""
        return self.rows * self.columns

    @property
    def ranks(self) -> tuple[str, ...]:
        """The names of the ranks in play. Arrays hold a rank as its index here."""
        return (*self.deck, JOKER) if self.jokers and JOKER not in self.deck else tuple(self.deck)

    @property
    def endless(self) -> bool:
        """Whether every card is independent, with the chances of one pack."""
        return self.decks == "endless"

    @property
    def has_secrets(self) -> bool:
        """Whether a player can know a card of their grid that the others do not."""
        return (self.opening == "peek" and self.opening_cards > 0) or self.placed == "down" or self.peek_cost > 0

    @property
    def penalises(self) -> bool:
        """Whether a closer has anything to fear from being beaten."""
        return self.penalty != "none" or self.penalty_extra != 0

    @property
    def has_stakes(self) -> bool:
        """Whether a closer's score depends on being beaten or not."""
        return self.penalises or self.closer_bonus != 0 or self.closer_scores_zero

    @property
    def card_sd(self) -> float:
        """The standard deviation of one card's value: the scale of a mistake, or of a stroke of luck."""
        counts = self.counts(limits.MIN_PLAYERS)
        return statistics.pstdev(
            self.values[rank] for rank, n in zip(self.ranks, counts, strict=True) for _ in range(n)
        )

    @property
    def openable(self) -> list[int]:
        """The slots that a player may choose for their first opening card."""
        bottom_left = self.slots - self.columns
        if self.opening_slots == "corners":
            return [0, self.columns - 1, bottom_left, self.slots - 1]
        return list(range(bottom_left if self.opening_slots == "bottom" else 0, self.slots))

    def counts(self, players: int) -> list[int]:
        """How many cards of each rank are in play (one pack, if endless), if this many players can sit down."""
        whole_number("players", players, limits.MIN_PLAYERS, limits.MAX_PLAYERS)
        two_packs = self.decks == "auto" and players >= _PLAYERS_FOR_TWO_PACKS
        packs = self.decks if isinstance(self.decks, int) else 1 + two_packs
        counts = [packs * (self.deck.get(rank, 0) + self.jokers * (rank == JOKER)) for rank in self.ranks]
        needed = players * self.slots + 2
        if not counts:
            raise GolfError("Too few cards: deck has none.")
        if sum(counts) < needed and not self.endless:
            raise GolfError(
                f"Too few cards: {players} players with {self.slots} each, a discard and a stock need "
                f"{needed}, but deck and decks give {sum(counts)}. Raise decks, or seat fewer players."
            )
        if sum(counts) > limits.MAX_CARDS:
            raise GolfError(
                f"Too many cards: deck, jokers and decks give {sum(counts)} for {players} players, and "
                f"the limit is {limits.MAX_CARDS}. Lower decks, or make the deck smaller."
            )
        return counts

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        self._check_cards()
        self._check_opening()
        self._check_turn()
        self._check_matches()
        return self

    def _check_cards(self) -> None:
        if self.slots > limits.MAX_SLOTS:
            raise GolfError(
                f"rows = {self.rows} and columns = {self.columns} make {self.slots} cards, and the limit "
                f"is {limits.MAX_SLOTS}. Lower one of them."
            )
        if len(self.ranks) > limits.MAX_RANKS:
            raise GolfError(f"deck and jokers give {len(self.ranks)} ranks, and the limit is {limits.MAX_RANKS}.")
        if missing := [rank for rank in self.ranks if rank not in self.values]:
            raise GolfError(f"deck has the rank {missing[0]}, but values gives it no strokes. Add them.")
        self.counts(limits.MIN_PLAYERS)

    def _check_opening(self) -> None:
        most = {"column": self.rows, "apart": self.columns}.get(self.opening_slots, len(self.openable))
        if self.opening_cards > most:
            raise GolfError(
                f'opening_cards = {self.opening_cards}, but opening_slots = "{self.opening_slots}" offers '
                f"only {most} with rows = {self.rows} and columns = {self.columns}. "
                "Change one of them."
            )
        if self.opening == "flip" and self.opening_cards == self.slots:
            raise GolfError(
                f'opening = "flip" must leave a card face down, but opening_cards = {self.opening_cards} '
                "turns them all. Lower opening_cards."
            )

    def _check_turn(self) -> None:
        if self.flip_turn and self.peek_cost:
            raise GolfError(
                f"flip_turn = true and peek_cost = {self.peek_cost} both name a card before the draw. Keep one of them."
            )
        if self.empty_stock == "end" and self.endless:
            raise GolfError('empty_stock = "end" needs a stock that can run out, but decks = "endless". Change one.')

    def _check_matches(self) -> None:
        if "diagonal" in self.matches and self.rows != self.columns:
            raise GolfError(
                f'matches has "diagonal", which needs a square grid, but rows = {self.rows} and '
                f"columns = {self.columns}. Change one of them."
            )
        for key in ("match_keeps", "match_values"):
            if strangers := [rank for rank in getattr(self, key) if rank not in (*self.deck, JOKER)]:
                raise GolfError(f"{key} has the rank {strangers[0]}, but deck does not. Change one of them.")
        if too_many := [count for count in self.multi_match if int(count) > self.columns]:
            raise GolfError(
                f"multi_match rewards {too_many[0]} columns of a rank, but columns = {self.columns}. "
                "Change one of them."
            )
        if self.remove_matches:
            needs = {"matches": ["column"], "match_score": 0, "match_values": {}, "match_keeps": [], "multi_match": {}}
            for key, needed in needs.items():
                if getattr(self, key) != needed:
                    written = str(needed).replace("'", '"')
                    raise GolfError(f"remove_matches = true needs {key} = {written}. Change one of them.")
