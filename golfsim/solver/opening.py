"""The values of the opening. The first seat turns its cards one by one, then the second, and the first seat draws."""

import numpy as np
from numpy.typing import NDArray

from golfsim.engine.jit import entry
from golfsim.engine.legality import may_open
from golfsim.engine.rows import Ints
from golfsim.engine.rulebook import Rulebook, rulebook
from golfsim.engine.sight import Sight
from golfsim.engine.simd import any_lane, at, local
from golfsim.engine.state import SHOWING
from golfsim.rules.cards import HIDDEN
from golfsim.solver.grids import BLANK, Grids, place_values
from golfsim.solver.size import PLAYERS
from golfsim.solver.tables import Singles

Choices = dict[int, Ints]
"""For each grid on the way through the opening: (slots that may be opened, ranks), the grids that follow."""


def count_opened(grids: Grids) -> int:
    """How many grids have no more cards face up than the opening turns."""
    return int((grids.rules.slots - grids.face_down <= grids.rules.opening_cards).sum())


def value_openings(grids: Grids, first_turns: Singles) -> Singles:
    """(other grid, top, opener's grid): the opener's margin, with the rest of their cards still to turn.

    `first_turns` is (first seat's grid, second seat's grid, top): the first seat's margin at its first draw.
    """
    choices = _choices(grids)
    values = -first_turns
    _back_up(values, choices, grids)
    # Against a blank grid, the opener is the first seat, and the second is still to open.
    values[BLANK] = -values[:, BLANK]
    _back_up(values[BLANK : BLANK + 1], choices, grids)
    return np.ascontiguousarray(values.swapaxes(1, 2))


def _back_up(values: Singles, choices: Choices, grids: Grids) -> None:
    for grid in sorted(choices, reverse=True):
        by_slot = np.einsum("osct,c->ost", values[:, choices[grid]], grids.chances)
        values[:, grid] = by_slot.max(axis=1)


def _choices(grids: Grids) -> Choices:
    """Where a card may be opened depends on the layout, so each grid is reached by legal moves from the blank one."""
    rules = grids.rules
    choices = Choices()
    places = place_values(rules)
    ranks = np.arange(len(rules.ranks))
    layouts = {BLANK: np.full(rules.slots, HIDDEN)}
    for _ in range(rules.opening_cards):
        following: dict[int, Ints] = {}
        for grid, layout in layouts.items():
            legal = np.zeros(rules.slots, bool)
            _find_openable(rulebook(rules, PLAYERS).address, layout, legal)
            turned = np.where(np.eye(rules.slots, dtype=bool)[legal, None], ranks[:, None], layout)
            choices[grid] = grids.of_code[(turned + 1) @ places].astype(np.int64)
            following |= dict(zip(choices[grid].ravel().tolist(), turned.reshape(-1, rules.slots), strict=True))
        layouts = following
    return choices


@entry
def _find_openable(rules_address: int, layout: Ints, legal: NDArray[np.bool_]) -> None:
    rules = at(Rulebook, rules_address, 0)
    sight = local(Sight)
    for slot in range(rules.slots):
        sight.status[0][slot] = 0 if layout[slot] == HIDDEN else SHOWING
    for slot in range(rules.slots):
        legal[slot] = any_lane(may_open(rules, sight, slot))
