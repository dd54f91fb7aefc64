"""A rule set and a player count, flattened into the numbers that kernels read."""

import functools
import itertools
from collections.abc import Sequence
from typing import get_args

import numpy as np

from golfsim.engine.simd import Byte, Memory, Struct, sized
from golfsim.rules.limits import MAX_COLUMNS, MAX_PLAYERS, MAX_RANKS, MAX_SLOTS
from golfsim.rules.model import Rules
from golfsim.rules.moves import Phase

NEVER_FLIP, MAY_FLIP, MUST_FLIP, MUST_FLIP_BUT_LAST = range(4)
NEVER_KNOCK, KNOCK_AFTER, KNOCK_INSTEAD = range(3)
UNLOCKED, LOCKS_FACE_UP, LOCKS_COLUMNS = range(3)
STARTS_IN_TURN, CLOSER_STARTS, WINNER_STARTS, LOSER_STARTS = range(4)

MAX_GROUPS = 7 + 12 + 66  # the lines, column pairs and pairs anywhere of a 3 by 4 grid
_MAX_STEPS = MAX_PLAYERS * (MAX_SLOTS + 5)


class Group(Struct):
    """Slots that make a match when they hold one rank."""

    size: int
    slot: list[int] = sized(MAX_COLUMNS)


class Step(Struct):
    seat: int
    phase: int


class Rulebook(Struct):
    players: int
    rows: int
    columns: int
    slots: int
    ranks: int
    cards: int
    endless: bool  # whether a card that is drawn stays in the stock
    points: int  # the strokes of all the cards together
    count: list[int] = sized(MAX_RANKS)
    value: list[Byte] = sized(MAX_RANKS)
    tally_mark: list[list[Byte]] = sized(MAX_RANKS // 2, MAX_RANKS)  # for two ranks: 1, 16, and 0 for any other
    cancels: list[Byte] = sized(MAX_RANKS)  # what a card sheds by being in a match

    opens_face_up: bool
    opening_cards: int
    openable: list[bool] = sized(MAX_SLOTS)
    opens_one_column: bool
    opens_apart: bool
    places_face_up: bool
    has_secrets: bool
    put_back: bool
    flip: int
    flip_turn: bool
    locked: int
    ends_with_stock: bool
    peek_cost: int
    knock: int
    last_lap: bool
    turn_cap: int
    remove_matches: bool
    game_holes: int
    target: int
    starter: int

    lines: int  # the first groups, which may overlap. The rest are pairs, which may not
    groups: int
    group: list[Group] = sized(MAX_GROUPS)
    match_score: int
    has_match_values: bool
    match_extra: list[Byte] = sized(MAX_RANKS)  # what a match of each rank adds beyond match_score
    square_bonus: int
    has_multi_match: bool
    multi_match: list[Byte] = sized(MAX_RANKS)  # by the number of columns
    has_stakes: bool
    penalises: bool
    penalty: int  # the flat part, with penalty_extra
    doubles: bool
    takes_worst: bool
    closer_scores_zero: bool
    closer_bonus: int
    penalty_on_tie: bool

    opening_steps: int  # the first steps
    steps: int
    most_moves: int  # in a hole
    step: list[Step] = sized(_MAX_STEPS)  # every decision that a round can hold, in order


def columns_of(rules: Rules) -> list[tuple[int, ...]]:
    return [tuple(range(first, rules.slots, rules.columns)) for first in range(rules.columns)]


def squares_of(rules: Rules) -> list[tuple[int, ...]]:
    """The 2 by 2 blocks, where they score."""
    corners = [slot for slot in range(rules.slots - rules.columns) if (slot + 1) % rules.columns]
    return [(slot, slot + 1, slot + rules.columns, slot + rules.columns + 1) for slot in corners if rules.square_bonus]


def match_groups(rules: Rules) -> list[tuple[str, tuple[int, ...]]]:
    """Each possible match, as its kind and its slots, in the order in which they are scored."""
    slots = range(rules.slots)
    columns = columns_of(rules)
    by_kind: dict[str, Sequence[tuple[int, ...]]] = {
        "column": columns,
        "row": [tuple(slots[first : first + rules.columns]) for first in slots[:: rules.columns]],
        "diagonal": [tuple(slots[:: rules.columns + 1]), tuple(slots[rules.columns - 1 : -1 : rules.columns - 1])],
        "column-pair": [pair for column in columns for pair in itertools.combinations(column, 2)],
        "anywhere": list(itertools.combinations(slots, 2)),
    }
    return [(kind, group) for kind in rules.matches for group in by_kind[kind]]


@functools.lru_cache(maxsize=64)
def round_steps(rules: Rules, players: int) -> list[tuple[int, Phase]]:
    """The seats and phases to serve in turn. A phase that the rules lack is never visited."""
    turn = [Phase.DRAW] * (2 if rules.peek_cost else 1) + [Phase.PLACE]
    turn += [Phase.FLIP] * (rules.flip_on_discard != "never") + [Phase.KNOCK] * (rules.knock == "after-turn")
    opening = [Phase.OPEN] * rules.opening_cards
    return [(seat, phase) for phases in (opening, turn) for seat in range(players) for phase in phases]


def most_moves(rules: Rules, players: int) -> int:
    """In a hole. The cap does not stop a last lap."""
    opening = players * rules.opening_cards
    return opening + (len(round_steps(rules, players)) - opening) * (rules.turn_cap + 1)


def _choice(rules: Rules, key: str) -> int:
    return get_args(Rules.model_fields[key].annotation).index(getattr(rules, key))


@functools.lru_cache(maxsize=256)
def rulebook(rules: Rules, players: int) -> Memory:
    counts, values = rules.counts(players), [rules.values[rank] for rank in rules.ranks]
    groups, steps = match_groups(rules), round_steps(rules, players)
    scalars = {
        "players": players,
        "ranks": len(counts),
        "cards": sum(counts),
        "points": sum(count * value for count, value in zip(counts, values, strict=True)),
        "opens_face_up": rules.opening == "flip",
        "opens_one_column": rules.opening_slots == "column",
        "opens_apart": rules.opening_slots == "apart",
        "places_face_up": rules.placed == "up",
        "flip": _choice(rules, "flip_on_discard"),
        "locked": _choice(rules, "locked"),
        "ends_with_stock": rules.empty_stock == "end",
        "knock": _choice(rules, "knock"),
        "lines": sum(kind in ("column", "row", "diagonal") for kind, _ in groups),
        "groups": len(groups),
        "has_match_values": bool(rules.match_values),
        "has_multi_match": any(rules.multi_match.values()),
        "penalty": rules.penalty_extra + (rules.penalty if isinstance(rules.penalty, int) else 0),
        "doubles": rules.penalty == "double",
        "takes_worst": rules.penalty == "worst",
        "opening_steps": players * rules.opening_cards,
        "steps": len(steps),
        "most_moves": most_moves(rules, players),
        "starter": _choice(rules, "starter"),
    }
    lists = {
        "count": counts,
        "value": values,
        "tally_mark": np.kron(np.eye(MAX_RANKS // 2), [1, 16]),
        "cancels": [0 if rank in rules.match_keeps else rules.values[rank] for rank in rules.ranks],
        "match_extra": [rules.match_values.get(rank, rules.match_score) - rules.match_score for rank in rules.ranks],
        "openable": [slot in rules.openable for slot in range(rules.slots)],
        "group": [(len(slots), slots + (0,) * (MAX_COLUMNS - len(slots))) for _, slots in groups],
        "multi_match": [rules.multi_match.get(str(count), 0) for count in range(MAX_COLUMNS + 1)],
        "step": steps,
    }
    memory = Memory(Rulebook)
    book = memory.array[0]
    for name in Rulebook.__annotations__:
        if name in lists:
            book[name][: len(lists[name])] = lists[name]  # type: ignore[arg-type]
        else:
            book[name] = scalars[name] if name in scalars else getattr(rules, name)
    return memory
