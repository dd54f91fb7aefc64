"""Moves that differ only in which of two like slots they name."""

import itertools
from collections.abc import Iterator

import numpy as np

from golfsim.engine.rulebook import columns_of, match_groups, squares_of
from golfsim.engine.view import View, snapshot_of
from golfsim.rules.model import Rules
from golfsim.rules.moves import Action, Phase


def twins_of(game: View) -> dict[int, int]:
    """For each legal action of one game, the first that is the same as it in all but name."""
    first = like_slots(game)
    legal = np.flatnonzero(game.legal[0]).tolist()
    return {action: action if action < Action.SLOT else Action.SLOT + first[action - Action.SLOT] for action in legal}


def like_slots(game: View) -> list[int]:
    """For each of the mover's slots, the first that could change places with it."""
    rules = game.rules
    status = snapshot_of(game).read("status", 1, rules.slots)[0, 0].tolist()
    slots = list(zip(game.cards[0, 0].tolist(), status, game.legal[0, Action.SLOT :].tolist(), strict=True))
    opens_by_column = game.phase == Phase.OPEN and rules.opening_slots in ("column", "apart")
    columns_matter = rules.multi_match or rules.locked == "column" or opens_by_column
    shapes = [*squares_of(rules), *(columns_of(rules) if columns_matter else [])]
    groups = {(kind, frozenset(group)) for kind, group in [*match_groups(rules), *(("", shape) for shape in shapes)]}
    first = list(range(rules.slots))
    for order in _exchanges(rules):
        if [slots[slot] for slot in order] == slots and groups == {
            (kind, frozenset(order[slot] for slot in group)) for kind, group in groups
        }:
            first = [min(first[slot], first[other]) for slot, other in enumerate(order)]
    return first


def _exchanges(rules: Rules) -> Iterator[list[int]]:
    """The orders of the slots after exchanging two of them, or two columns."""
    columns = columns_of(rules)
    swaps = [[pair] for pair in itertools.combinations(range(rules.slots), 2)]
    for one, other in itertools.combinations(columns, 2):
        swaps += [list(zip(one, turned, strict=True)) for turned in itertools.permutations(other)]
    for pairs in swaps:
        partner = dict(pairs) | {second: first for first, second in pairs}
        yield [partner.get(slot, slot) for slot in range(rules.slots)]
