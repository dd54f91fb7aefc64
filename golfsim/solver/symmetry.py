"""The ways to rearrange or rename a grid's cards that change no score, and how many different grids that leaves."""

import itertools
import math
import operator
import statistics
from collections import defaultdict

from golfsim.rules.limits import MIN_PLAYERS
from golfsim.rules.model import Rules

Permutation = tuple[int, ...]
"""For each slot, the slot whose card moves there."""

_UNCOUNTED = 1.11  # allows for grids that a renaming only rearranges, such as a J over a Q
_MOST_ALIKE = 3  # ranks. Each more would multiply the renamings, and save little


def has_free_columns(rules: Rules) -> bool:
    """Whether neither the order of the columns nor the order within one matters."""
    return set(rules.matches) <= {"column", "column-pair", "anywhere"} and not rules.square_bonus


def generators(rules: Rules) -> list[Permutation]:
    """Rearrangements from which all the others can be made."""
    if not has_free_columns(rules):
        return _mirrors(rules)
    slots = range(rules.slots)
    columns = rules.columns
    of_columns = [[(slot, slot + 1) for slot in slots[left::columns]] for left in range(columns - 1)]
    within_a_column = [[(slot, slot + columns)] for slot in slots[:-columns]]
    return [_exchanging(pairs, rules.slots) for pairs in of_columns + within_a_column]


def count_grids(rules: Rules, faces: int) -> int:
    """The different grids, when each slot can show one of so many faces."""
    if has_free_columns(rules):
        columns = math.comb(faces + rules.rows - 1, rules.rows)
        return math.comb(columns + rules.columns - 1, rules.columns)
    # Burnside's lemma. A mirror leaves a grid as it was if the two slots of each pair that it exchanges are alike.
    mirrors = _mirrors(rules)
    pairs_and_singles = [sum(slot <= image for slot, image in enumerate(mirror)) for mirror in mirrors]
    return int(sum(faces**free for free in pairs_and_singles)) // len(mirrors)


def alike_ranks(rules: Rules) -> list[int]:
    """The most ranks that differ in nothing but their names, such as 10, J and Q."""
    by_traits = defaultdict(list)
    for index, (rank, copies) in enumerate(zip(rules.ranks, rules.counts(MIN_PLAYERS), strict=True)):
        by_traits[copies, rules.values[rank], rules.match_values.get(rank), rank in rules.match_keeps].append(index)
    return max(by_traits.values(), key=len)[:_MOST_ALIKE]


def share_left_by_renaming(rules: Rules) -> float:
    """About what share of the grids are still different, once those ranks may be exchanged.

    It is Burnside's lemma, taking a renaming to leave a grid as it was if the grid shows none of the ranks renamed.
    """
    alike = alike_ranks(rules)
    faces = len(rules.ranks) + 1
    renamed = [sum(map(operator.ne, order, alike)) for order in itertools.permutations(alike)]
    unchanged = statistics.fmean(count_grids(rules, faces - count) for count in renamed)
    return min(_UNCOUNTED * unchanged / count_grids(rules, faces), 1)


def _mirrors(rules: Rules) -> list[Permutation]:
    rows, columns = range(rules.rows), range(rules.columns)
    return [
        tuple(row * rules.columns + column for row in down for column in across)
        for down in (rows, rows[::-1])
        for across in (columns, columns[::-1])
    ]


def _exchanging(pairs: list[tuple[int, int]], slots: int) -> Permutation:
    partners = dict(pairs) | {second: first for first, second in pairs}
    return tuple(partners.get(slot, slot) for slot in range(slots))
