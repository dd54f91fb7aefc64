"""Numbering the grids that a player can have, and what each would score.

A layout is a card, or none showing, in each slot. Its code has a digit for each slot: 0 if the
card is face down, or else 1 more than its rank. Layouts that differ only by a symmetry are one
grid, and so are finished layouts with the same score.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from golfsim.engine.features.margins import Floats
from golfsim.engine.jit import entry
from golfsim.engine.rows import Ints
from golfsim.engine.rulebook import Rulebook, rulebook
from golfsim.engine.scoring import score_hole
from golfsim.engine.simd import LANES, at, lane_of, local
from golfsim.engine.state import NONE, Showdown
from golfsim.rules.cards import HIDDEN
from golfsim.rules.model import Rules
from golfsim.solver.size import PLAYERS
from golfsim.solver.symmetry import generators

Layouts = NDArray[np.int8]

BLANK = 0  # the grid with every card face down


@dataclass(frozen=True)
class Grids:
    """The unfinished grids come first, in order of the number of cards face up."""

    rules: Rules
    chances: Floats  # (ranks): of each card
    of_code: NDArray[np.int32]  # (layouts): the grid of each
    cards: Layouts  # (grids, slots): one layout of each, with HIDDEN where the card is face down
    successors: Ints  # (unfinished, slots, ranks): the grid once that slot of that layout shows that rank
    scores: Ints  # (finished): rising
    score_chances: Floats  # (grids, finished): of each score, if the face-down cards were turned now

    @property
    def count(self) -> int:
        return len(self.cards)

    @property
    def unfinished(self) -> int:
        return len(self.successors)

    @property
    def face_down(self) -> Ints:
        """(grids)."""
        return np.asarray((self.cards == HIDDEN).sum(axis=1))

    @property
    def mean_scores(self) -> Floats:
        """(grids): with the face-down cards turned now."""
        return np.asarray(self.score_chances @ self.scores)

    def closers_margins(self) -> NDArray[np.float32]:
        """(closer's grid, other grid): the closer's expected margin if the hole ends so."""
        finished = self.cards[self.unfinished :]
        closers, others = np.divmod(np.arange(len(finished) ** 2), len(finished))
        strokes = _hole_strokes(self.rules, finished[closers], finished[others], closer=0)
        margins = (strokes[:, 1] - strokes[:, 0]).reshape(len(finished), -1)
        return np.asarray(self.score_chances @ margins @ self.score_chances.T, np.float32)


def place_values(rules: Rules) -> Ints:
    """(slots): what a digit in each slot adds to a layout's code."""
    return np.asarray((len(rules.ranks) + 1) ** np.arange(rules.slots)[::-1])


def number_grids(rules: Rules) -> Grids:
    counts = np.array(rules.counts(PLAYERS))
    places = place_values(rules)
    least_code = _least_equivalent_codes(rules)
    codes = np.flatnonzero(least_code == np.arange(len(least_code)))
    cards = (codes[:, None] // places % (len(counts) + 1) - 1).astype(np.int8)
    by_face_up = np.argsort((cards != HIDDEN).sum(axis=1), kind="stable")
    codes, cards = codes[by_face_up], cards[by_face_up]

    unfinished = int((cards == HIDDEN).any(axis=1).sum())
    finished = cards[unfinished:]
    strokes = _hole_strokes(rules, finished, finished, closer=NONE)[:, 0]
    scores, first_with_score, score_index = np.unique(strokes, return_index=True, return_inverse=True)
    grid_of_least = np.zeros(len(least_code), np.int32)
    grid_of_least[codes] = np.concatenate([np.arange(unfinished), unfinished + score_index])
    of_code = grid_of_least[least_code]

    cards = np.concatenate([cards[:unfinished], finished[first_with_score]])
    steps = (np.arange(len(counts)) - cards[:unfinished, :, None]) * places[:, None]
    successors = of_code[codes[:unfinished, None, None] + steps].astype(np.int64)
    chances = counts / counts.sum()
    return Grids(rules, chances, of_code, cards, successors, scores, _score_chances(cards, successors, chances))


def _least_equivalent_codes(rules: Rules) -> NDArray[np.int32]:
    """(layouts). With an axis for each slot, rearranging every layout at once is a transposition."""
    faces = len(rules.ranks) + 1
    least = np.arange(faces**rules.slots, dtype=np.int32).reshape([faces] * rules.slots)
    while True:
        before = least
        for permutation in generators(rules):
            least = np.minimum(least, least.transpose(permutation))
        if np.array_equal(least, before):
            return least.ravel()


def _score_chances(cards: Layouts, successors: Ints, chances: Floats) -> Floats:
    unfinished = len(successors)
    score_chances = np.eye(len(cards), len(cards) - unfinished, -unfinished)
    for grid in reversed(range(unfinished)):
        first_hidden = np.argmax(cards[grid] == HIDDEN)
        score_chances[grid] = chances @ score_chances[successors[grid, first_hidden]]
    return score_chances


def _hole_strokes(rules: Rules, first: Layouts, second: Layouts, closer: int) -> Ints:
    """(n, 2): what the engine gives each seat for these (n, slots) finished layouts."""
    strokes = np.empty((len(first), PLAYERS), np.int64)
    _score_holes(rulebook(rules, PLAYERS).address, np.stack([first, second], axis=1), closer, strokes)
    return strokes


@entry
def _score_holes(rules_address: int, cards: Layouts, closer: int, strokes: Ints) -> None:
    rules = at(Rulebook, rules_address, 0)
    showdown = local(Showdown)
    showdown.closer = closer
    for first in range(0, len(cards), LANES):
        holes = range(first, min(first + LANES, len(cards)))
        for seat in range(PLAYERS):
            showdown.fees[seat] = 0
            for slot in range(rules.slots):
                showdown.card[seat][slot] = HIDDEN
                for hole in holes:
                    lane_of(showdown, hole - first).card[seat][slot] = cards[hole, seat, slot]
        score_hole(rules, showdown)
        for hole in holes:
            for seat in range(PLAYERS):
                strokes[hole, seat] = lane_of(showdown, hole - first).strokes[seat]
