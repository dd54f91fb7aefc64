"""A rule set in words: its name, a commented file to edit, and plain sentences."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from golfsim.rules.cards import spoken
from golfsim.rules.model import PRESETS, RULES_FORMAT, Rules, preset

_MATCHES = {
    "column": "a whole column",
    "row": "a whole row",
    "diagonal": "a whole diagonal",
    "column-pair": "a pair within a column",
    "anywhere": "a pair anywhere in the grid",
}
_FLIPS = {
    "never": "No card is turned after a discard.",
    "optional": "After a discard, the player may turn up a face-down card.",
    "forced": "After a discard, the player must turn up a face-down card.",
    "forced-except-last": "After a discard, the player must turn up a face-down card, unless it is their last.",
}
_LOCKS = {
    "face-up": "A face-up card cannot be replaced.",
    "column": "Once a column is all face up, its cards cannot be replaced.",
}
_STARTERS = {
    "rotate": "The first move passes round the table from hole to hole.",
    "closer": "The highest face-up cards start the first hole, and whoever closed a hole starts the next.",
    "winner": "Whoever had the lowest score in a hole starts the next.",
    "loser": "Whoever had the highest score in a hole starts the next.",
}
OPENING_PLACES = {
    "any": "",
    "bottom": " of the bottom row",
    "corners": " at the corners",
    "column": " in one column",
    "apart": " in different columns",
}
_KNOCKS = {
    "never": ". Nobody knocks",
    "after-turn": ", or by knocking at the end of a turn",
    "instead-of-turn": ", or by knocking instead of taking a turn",
}


def differences(rules: Rules, other: Rules) -> dict[str, Any]:
    """The settings that would turn `other` into `rules`."""
    changed = {key: value for key, value in rules if key != "values" and value != getattr(other, key)}
    return changed | {
        f"values.{rank}": value for rank, value in rules.values.items() if value != other.values.get(rank)
    }


def nearest_preset(rules: Rules) -> str:
    return min(PRESETS, key=lambda name: len(differences(rules, preset(name))))


def title(rules: Rules) -> str:
    """The name of the user's file or of the preset that they chose, followed by whatever differs from it."""
    if rules.origin is None or (rules.origin[0] in PRESETS and rules in map(preset, PRESETS)):
        return standard_title(rules)
    return _changed_from(*rules.origin, rules)


def standard_title(rules: Rules) -> str:
    """The same by the nearest preset, for text that must be equal wherever the rules are."""
    name = nearest_preset(rules)
    return _changed_from(name, preset(name), rules)


def _changed_from(name: str, start: Rules, rules: Rules) -> str:
    changes = _as_lines(differences(rules, start))
    return f"{name} with {', '.join(changes)}" if changes else name


def changes_as_toml(rules: Rules) -> list[str]:
    """The lines of a rule file that would turn the nearest preset into these rules."""
    return _as_lines(differences(rules, preset(nearest_preset(rules))))


def _as_lines(changes: dict[str, Any]) -> list[str]:
    return [f"{key} = {_toml(value)}" for key, value in changes.items()]


def as_options(rules: Rules) -> list[str]:
    """The words of a command line that would choose these rules."""
    name = nearest_preset(rules)
    return ["--rules", name, *(word for change in as_settings(rules, name) for word in ("--set", change))]


def as_settings(rules: Rules, start: str) -> list[str]:
    """What `--set` would take, to turn a preset into these rules."""
    return [f"{key}={_toml(value)}" for key, value in differences(rules, preset(start)).items()]


def to_toml(rules: Rules) -> str:
    """A file with every key and its meaning, which loads back to the same rules."""
    head = (
        f"# Golf rules: {standard_title(rules)}. Edit them, and play them with --rules FILE.\nformat = {RULES_FORMAT}\n"
    )
    keys = [f"# {Rules.model_fields[key].description}\n{key} = {_toml(value)}\n" for key, value in rules]
    return "\n".join([head, *keys])


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {entry}" for key, entry in value.items()) + "}"
    return json.dumps(value)


def describe(rules: Rules, names_keys: bool = True) -> list[str]:
    """Short paragraphs that would teach the game. Keys are named only where they leave a hole no way to end."""
    parts = (_cards(rules), _turn(rules), _ending(rules, names_keys), _scoring(rules), _game(rules))
    return [" ".join(part) for part in parts]


def listed(items: Sequence[str], word: str = "and") -> str:
    return f"{', '.join(items[:-1])} {word} {items[-1]}" if len(items) > 1 else "".join(items)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if abs(count) == 1 else 's'}"


def _cards(rules: Rules) -> Iterator[str]:
    yield f"Each player is dealt {rules.slots} cards face down, in {rules.rows} rows of {rules.columns}."
    by_count: dict[int, list[str]] = {}
    for rank, count in rules.deck.items():
        by_count.setdefault(count, []).append(rank)
    pack = [f"{count} {'each ' * (len(ranks) > 1)}of {' '.join(ranks)}" for count, ranks in by_count.items()]
    if rules.jokers:
        pack.append(counted(rules.jokers, "joker"))
    yield f"A pack has {listed(pack)}."
    if rules.decks == "auto":
        yield "Up to 4 players use one pack, and more use two."
    elif rules.decks == "endless":
        yield "The deck is endless: every card has the chances of a full pack, whatever has gone before."
    else:
        yield f"The game uses {counted(rules.decks, 'pack')}."
    where = OPENING_PLACES[rules.opening_slots]
    how = "turns up" if rules.opening == "flip" else "looks in private at"
    if rules.opening_cards:
        yield f"Before play, each player {how} {counted(rules.opening_cards, 'card')}{where}."
    else:
        yield "Nobody sees a card before play."


def _turn(rules: Rules) -> Iterator[str]:
    yield "On a turn, a player draws from the stock or takes the top discard, then swaps it in or discards it."
    yield f"A card taken from the pile {'may' if rules.put_back else 'may not'} be discarded again."
    yield f"A card that replaces a face-down one lies face {rules.placed}."
    if rules.locked != "none":
        yield _LOCKS[rules.locked]
    yield _FLIPS[rules.flip_on_discard]
    if rules.flip_turn:
        yield "In place of drawing, a player may turn up one of their face-down cards."
    if rules.peek_cost:
        yield f"Before drawing, a player may pay {counted(rules.peek_cost, 'stroke')} to look at one of their cards."
    if rules.remove_matches:
        yield "A face-up column of one rank leaves the grid for the discard pile."


def _ending(rules: Rules, names_keys: bool) -> Iterator[str]:
    yield f"A player closes the hole by having every card face up{_KNOCKS[rules.knock]}."
    yield "Every other player then gets one more turn." if rules.last_lap else "The hole then ends at once."
    if rules.empty_stock == "end":
        yield "The turn that draws the stock's last card ends the hole too."
    yield f"If nobody closes, it ends after {counted(rules.turn_cap, 'turn')} each."
    if cause := why_holes_cannot_end(rules):
        yield cause if names_keys else "Nobody can ever close one, as they can neither knock nor turn up every card."


def why_holes_cannot_end(rules: Rules) -> str | None:
    """A sentence that names the cause, if no play could ever close a hole."""
    if rules.knock != "never" or rules.empty_stock == "end":
        return None
    face_down = rules.slots - rules.opening_cards * (rules.opening == "flip")
    if rules.placed == "down" and rules.flip_on_discard == "never" and not rules.flip_turn:
        cause = 'placed = "down" and flip_on_discard = "never" leave no way to turn a card up'
    elif rules.turn_cap < face_down:
        cause = f"turn_cap = {rules.turn_cap} is too few turns to turn up {face_down} cards"
    else:
        return None
    return f'Nobody can ever close a hole, so every hole runs to the turn cap: {cause}, and knock = "never".'


def _scoring(rules: Rules) -> Iterator[str]:
    yield f"Cards score: {', '.join(f'{spoken(rank)} = {rules.values[rank]}' for rank in rules.ranks)}."
    if rules.matches:
        yield f"Cards of one rank score 0 when they make {listed([_MATCHES[kind] for kind in rules.matches], 'or')}."
        if rules.match_keeps:
            yield f"A matched {listed([*map(spoken, rules.match_keeps)], 'or')} keeps its value."
        if rules.match_score:
            yield f"Each match adds {rules.match_score}."
        for rank, strokes in rules.match_values.items():
            yield f"A match of {spoken(rank)}s adds {strokes}{' instead' * bool(rules.match_score)}."
    else:
        yield "Nothing cancels."
    for count, strokes in rules.multi_match.items():
        yield f"A rank that fills {counted(int(count), 'column')} adds {strokes}."
    if rules.square_bonus:
        yield f"Each 2 by 2 block of one rank adds {rules.square_bonus}."
    beats = "beats or ties" if rules.penalty_on_tie else "beats"
    if rules.penalises:
        yield f"A closer whom someone {beats} {penalty_words(rules)}."
    if reward := reward_words(rules):
        yield f"A closer whom nobody {beats} {reward}."


def reward_words(rules: Rules) -> str:
    """What happens to a closer who is not beaten, if anything, to follow "a closer"."""
    zero = ["scores 0, or keeps a lower score"] * rules.closer_scores_zero
    return ", and then ".join(zero + [f"adds {rules.closer_bonus}"] * bool(rules.closer_bonus))


def penalty_words(rules: Rules) -> str:
    """What happens to a beaten closer, to follow "a closer"."""
    if isinstance(rules.penalty, int):
        return f"adds {rules.penalty + rules.penalty_extra}"
    first = {"none": [], "double": ["has a positive score doubled"], "worst": ["takes the highest score at the table"]}
    return ", and then ".join(first[rules.penalty] + [f"adds {rules.penalty_extra}"] * bool(rules.penalty_extra))


def _game(rules: Rules) -> Iterator[str]:
    if rules.target:
        yield f"A game ends after the hole in which a total reaches {rules.target}, and the lowest total wins."
    else:
        yield f"A game is {counted(rules.game_holes, 'hole')}, and the lowest total wins."
    yield _STARTERS[rules.starter]
