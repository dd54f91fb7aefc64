"""What closing gains over the best other move, in the positions that offer the choice."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from golfsim.engine.features.margins import Floats
from golfsim.engine.jit import entry, inline
from golfsim.engine.luck import ActionValues
from golfsim.engine.policy import Settings
from golfsim.engine.rows import Ints
from golfsim.engine.rulebook import Rulebook, rulebook
from golfsim.engine.sight import Sight
from golfsim.engine.simd import F32, LANES, Struct, at, call, f32, lane_of, local, maximum, overlay
from golfsim.engine.state import DRAW, KNOCK, KNOCKING, NONE, PLACE, SHOWING, SLOT
from golfsim.rules.cards import HIDDEN
from golfsim.solver.choice import ILLEGAL
from golfsim.solver.grids import Layouts
from golfsim.solver.size import PLAYERS
from golfsim.solver.solution import CompactSolution, Solution
from golfsim.solver.tables import Singles

SAMPLE_SEED = 1
_SAMPLED_CLOSERS = 1024
_SAMPLED_OPPONENTS = 256  # for each
_PHASES = {"after-turn": KNOCKING, "instead-of-turn": DRAW, "never": PLACE}


class Chances(NamedTuple):
    """One grid's. The card is the top discard or, where nobody knocks, one drawn to go out with."""

    grid: int
    own_scores: Floats  # (cards): expected, on closing
    opponents: Ints  # (n): their grids
    gains: Singles  # (cards, n), in strokes of margin


class _Gain(Struct):
    strokes: F32


def is_sampled(solution: Solution) -> bool:
    """Compact tables hold too many positions for each to be searched."""
    return isinstance(solution, CompactSolution)


def chances_to_close(solution: Solution) -> Iterator[Chances]:
    """For each grid that can arise in play, or a fixed sample of them, with the turn cap as far off as it can be."""
    grids, policy = solution.grids, solution.policy
    rules = grids.rules
    face_down = grids.face_down[: grids.unfinished]
    in_play = np.flatnonzero(face_down <= rules.slots - rules.opening_cards)
    book = rulebook(rules, PLAYERS)
    addresses = (book.address, policy.address, policy.settings.address)
    mean_scores = grids.mean_scores
    goes_out = rules.knock == "never"
    closers = np.flatnonzero(face_down == 1) if goes_out else in_play
    generator = np.random.default_rng(SAMPLE_SEED)
    if is_sampled(solution):
        closers = _spread_by_score(closers, mean_scores, _SAMPLED_CLOSERS, generator)
    for grid in closers:
        opponents = in_play
        if is_sampled(solution):
            opponents = _spread_by_score(in_play, mean_scores, _SAMPLED_OPPONENTS, generator)
        theirs = grids.cards[opponents]
        last_slot = int(np.argmax(grids.cards[grid] == HIDDEN))
        closed_on = grids.successors[grid, last_slot] if goes_out else np.full(len(rules.ranks), grid)
        gains = np.empty((len(rules.ranks), len(opponents)), np.float32)
        action = SLOT + last_slot if goes_out else KNOCK
        _find_gains(*addresses, _PHASES[rules.knock], action, grids.cards[grid], theirs, gains)
        yield Chances(int(grid), mean_scores[closed_on], opponents, gains)


def _spread_by_score(among: Ints, mean_scores: Floats, count: int, generator: np.random.Generator) -> Ints:
    """About as many of each score. Nearly all grids are poor, and it is with the few good ones that people close."""
    _, score, alike = np.unique(mean_scores[among].round(), return_inverse=True, return_counts=True)
    weights = 1 / alike[score]
    return generator.choice(among, min(count, len(among)), replace=False, p=weights / weights.sum())


@entry
def _find_gains(
    rules_address: int, policy: int, tables: int, phase: int, close: int, mine: Layouts, theirs: Layouts, gains: Singles
) -> None:
    rules = at(Rulebook, rules_address, 0)
    sight = local(Sight)
    gain = local(_Gain)
    values = overlay(ActionValues, sight.scratch)
    sight.phase = phase
    sight.knock_barred = False
    sight.closer = NONE
    sight.taken = False
    sight.looks = 0
    sight.turns[0] = sight.turns[1] = 0
    for first in range(0, len(theirs), LANES):
        lanes = min(LANES, len(theirs) - first)
        sight.asked = False
        for lane in range(lanes):
            game = lane_of(sight, lane)
            game.asked = -1
            _lay_out(rules, game, 0, mine)
            _lay_out(rules, game, 1, theirs[first + lane])
        for card in range(rules.ranks):
            sight.top = sight.held = card
            call(policy, rules, sight, at(Settings, tables, 0))
            best_other = f32(ILLEGAL)
            for action in range(SLOT + rules.slots):
                if action != close:
                    best_other = maximum(best_other, values.action[action])
            gain.strokes = values.action[close] - best_other
            for lane in range(lanes):
                gains[card, first + lane] = lane_of(gain, lane).strokes


@inline
def _lay_out(rules: Rulebook, game: Sight, player: int, layout: Layouts) -> None:
    for slot in range(rules.slots):
        game.cards[player][slot] = layout[slot]
        game.status[player][slot] = 0 if layout[slot] == HIDDEN else SHOWING
