"""The rules, as one person would ask another about them. Only what applies is asked, and only what fits is offered."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from golfsim.errors import GolfError
from golfsim.rules.cards import JOKER, spoken
from golfsim.rules.limits import MAX_SLOTS
from golfsim.rules.model import Rules, with_changes
from golfsim.rules.wording import counted

Changes = dict[str, Any]  # by key, or by `table.entry`

_STROKES = (-50, -40, -30, *range(-25, 26), 30, 40, 50)
_FEW_CHOICES = 16  # so that each can be tried before it is offered
_GRIDS = sorted(
    ((rows, columns) for rows in (2, 3) for columns in range(2, MAX_SLOTS // rows + 1)),
    key=lambda grid: grid[0] * grid[1],
)
_MATCHES = {
    "column": "Does a column of one rank cancel?",
    "row": "Does a row of one rank cancel?",
    "diagonal": "Does a diagonal of one rank cancel?",
    "column-pair": "Does a pair within a longer column cancel?",
    "anywhere": "Does a pair cancel wherever it lies?",
}


@dataclass(frozen=True)
class Question:
    text: str
    choices: dict[str, Changes]  # by label
    gives_way: Changes = field(default_factory=dict)  # what is changed too, if a choice would otherwise clash

    def chosen(self, rules: Rules) -> str:
        return next(label for label, changes in self.choices.items() if _holds(changes, rules))

    def answered(self, rules: Rules, label: str) -> Rules | None:
        """None if that does not go with the other rules."""
        for changes in (self.choices[label], self.gives_way | self.choices[label]):
            try:
                return with_changes(rules, changes.items())
            except GolfError:
                continue
        return None

    def offered(self, rules: Rules) -> list[str]:
        return [label for label in self.choices if len(self.choices) > _FEW_CHOICES or self.answered(rules, label)]


def _holds(changes: Changes, rules: Rules) -> bool:
    return all(_value(rules, path) == value for path, value in changes.items())


def _value(rules: Rules, path: str) -> Any:
    key, _, entry = path.partition(".")
    if not entry:
        return getattr(rules, key)
    return getattr(rules, key).get(entry, rules.match_score if key == "match_values" else 0)


def _one_of(text: str, key: str, labels: dict[Any, str], gives_way: Changes | None = None) -> Question:
    return Question(text, {label: {key: value} for value, label in labels.items()}, gives_way or {})


def _whether(text: str, key: str) -> Question:
    return _one_of(text, key, {True: "Yes", False: "No"})


def _number(text: str, path: str, rules: Rules, usual: Iterable[int] = _STROKES) -> Question:
    return _one_of(text, path, {number: str(number) for number in sorted({*usual, _value(rules, path)})})


def _whether_listed(text: str, key: str, item: str, rules: Rules) -> Question:
    now = getattr(rules, key)
    without = [other for other in now if other != item]
    return Question(text, {"Yes": {key: now if item in now else [*now, item]}, "No": {key: without}})


def questions(rules: Rules, start: Rules) -> dict[str, list[Question]]:
    """By heading, and those with none come first. `start` is the preset that the rules began as."""
    ranks = [*start.deck, *[JOKER] * (JOKER in rules.ranks)]
    in_play = [rank for rank in ranks if rank in rules.ranks]
    groups = {
        "": _first(rules),
        "A turn": _turn(rules),
        "Matches": _matches(rules),
        "The end of a hole": _ending(rules),
        "What each card scores": [_number(f"The {rank}", f"values.{rank}", rules) for rank in in_play if rank != JOKER],
        "Special matches": _special_matches(rules, in_play),
        "The pack": _pack(rules, start),
    }
    return {heading: asked for heading, group in groups.items() if (asked := list(group))}


def answered(rules: Rules, start: Rules, text: str, label: str) -> Rules:
    asked = (question for group in questions(rules, start).values() for question in group)
    question = next((question for question in asked if question.text == text and label in question.choices), None)
    changed = question and question.answered(rules, label)
    if not changed:
        raise GolfError("That does not go with your other rules, so it was not changed.")
    if JOKER not in changed.ranks:  # or it would be a house rule that nobody could see
        return with_changes(changed, [(f"values.{JOKER}", start.values[JOKER])])
    return changed


def _first(rules: Rules) -> Iterator[Question]:
    grids = {f"{rows * columns}, in {rows} rows": {"rows": rows, "columns": columns} for rows, columns in _GRIDS}
    in_any_grid = {"opening_cards": min(rules.opening_cards, 2), "multi_match": {}}
    in_any_grid["matches"] = [kind for kind in rules.matches if kind != "diagonal"]
    yield Question("How many cards each?", grids, in_any_grid)
    counts = {count: str(count or "None") for count in range(rules.slots + 1)}
    yield _one_of("How many do you look at first?", "opening_cards", counts, {"opening_slots": "any"})
    if rules.opening_cards:
        yield _one_of("Who sees those?", "opening", {"flip": "Everyone", "peek": "Only you"})
    endings = {
        "never": "All cards face up",
        "after-turn": "Knock after a turn",
        "instead-of-turn": "Knock as a turn",
    }
    yield _one_of("How does a hole end?", "knock", endings)
    yield _whether("Do the others get a last turn?", "last_lap")
    yield _one_of("Any jokers?", "jokers", {count: str(count or "No") for count in sorted({*range(7), rules.jokers})})
    if JOKER in rules.ranks:
        yield _number("What does a joker score?", f"values.{JOKER}", rules)
    added = sorted({5, 10, 15, 20, 25, 30, *[rules.penalty] * isinstance(rules.penalty, int)})
    penalties = {"none": "Nothing more", **{strokes: f"{strokes} more" for strokes in added}}
    penalties |= {"double": "Double the score", "worst": "The worst score"}
    beaten = "What if you go out and are beaten?" if rules.knock == "never" else "What does a beaten knocker get?"
    yield _one_of(beaten, "penalty", penalties)
    holes = sorted({*range(1, 19), 27, 36, rules.game_holes})
    targets = sorted({50, 75, 100, 150, 200, 250, 300, 500, 1000, rules.target} - {0})
    lengths = {counted(count, "hole"): {"target": 0, "game_holes": count} for count in holes}
    yield Question("How long is a game?", lengths | {f"Up to {each} points": {"target": each} for each in targets})


def _turn(rules: Rules) -> Iterator[Question]:
    if rules.opening_cards:
        places = {"any": "Any", "bottom": "The bottom row", "corners": "The corners"}
        places |= {"column": "One column", "apart": "Different columns"}
        yield _one_of("Which cards may you look at first?", "opening_slots", places)
    yield _one_of("A card replaces a face-down one. How does it lie?", "placed", {"up": "Face up", "down": "Face down"})
    yield _whether("May you take the discard and put it back?", "put_back")
    flips = {"never": "No", "optional": "You may", "forced": "You must", "forced-except-last": "You must, but the last"}
    yield _one_of("Do you turn a card up after discarding?", "flip_on_discard", flips)
    if not rules.peek_cost:
        yield _whether("May you turn a card up instead of drawing?", "flip_turn")
    if not rules.flip_turn:
        fees = {fee: f"For {fee}" if fee else "No" for fee in sorted({*range(6), rules.peek_cost})}
        yield _one_of("May you pay to look at a card?", "peek_cost", fees)
    locks = {"none": "Yes", "column": "Until its column is up", "face-up": "No"}
    yield _one_of("May you replace a face-up card?", "locked", locks)


def _matches(rules: Rules) -> Iterator[Question]:
    yield _whether("Does a matched column leave the grid?", "remove_matches")
    if rules.remove_matches:
        return
    for kind, text in _MATCHES.items():
        yield _whether_listed(text, "matches", kind, rules)
    if rules.matches:
        yield _number("What does a match add?", "match_score", rules)
    yield _number("What does a square of four alike add?", "square_bonus", rules)
    for count in range(2, rules.columns + 1):
        yield _number(f"What do {count} columns of one rank add?", f"multi_match.{count}", rules)


def _special_matches(rules: Rules, ranks: list[str]) -> Iterator[Question]:
    for rank in ranks if rules.matches and not rules.remove_matches else ():
        yield _number(f"What does a match add, for the {spoken(rank)}?", f"match_values.{rank}", rules)
        yield _whether_listed(f"Does a matched {spoken(rank)} keep its score?", "match_keeps", rank, rules)


def _ending(rules: Rules) -> Iterator[Question]:
    yield _whether("You end the hole and are not beaten. Do you score 0?", "closer_scores_zero")
    yield _number("What do you add if not beaten?", "closer_bonus", rules)
    yield _number("What do you add if beaten, after any penalty?", "penalty_extra", rules)
    if rules.has_stakes:
        yield _whether("Does a tie count as beaten?", "penalty_on_tie")
    starters = {"rotate": "Each in turn", "closer": "Who ended the last"}
    starters |= {"winner": "The last winner", "loser": "The last loser"}
    yield _one_of("Who starts a hole?", "starter", starters)
    yield _number("If nobody ends it, how many turns each?", "turn_cap", rules, (*range(1, 21), 30, 50, 100, 200, 500))


def _pack(rules: Rules, start: Rules) -> Iterator[Question]:
    packs: dict[Any, str] = {"auto": "1, or 2 from 5 players", **{count: str(count) for count in range(1, 5)}}
    packs = {rules.decks: str(rules.decks)} | packs | {"endless": "An endless one"}
    yield _one_of("How many packs?", "decks", packs)
    if not rules.endless:
        stock = {"reshuffle": "Reshuffle", "end": "The hole ends"}
        yield _one_of("What if the stock runs out?", "empty_stock", stock)
    for rank in start.deck:
        yield _number(f"How many of the {rank} in a pack?", f"deck.{rank}", rules, range(21))
