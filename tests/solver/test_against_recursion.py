"""The solver equals a plain recursion over the oracle's moves."""

import random

import numpy as np
import pytest

from golfsim import GolfError, Rules
from golfsim.engine.view import snapshot_of
from golfsim.solver.grids import number_grids
from golfsim.solver.size import Size
from golfsim.solver.solution import solution_of
from tests import oracle
from tests.solver.naive import Recursion
from tests.support import play_beside_oracle, wander


def drawn_rules(seed, ranks=("A", "5"), columns=2, rows=2, turn_cap=2):
    """Any solvable rules on a tiny pack."""
    pick = random.Random(seed)
    kinds = ["column", "column-pair", "anywhere"] + ["row", *["diagonal"] * (rows == columns)] * pick.randint(0, 1)

    def perhaps_strokes():
        return pick.choice([0, pick.randint(-9, 9)])

    while True:
        try:
            return Rules.load(
                rows=rows,
                columns=columns,
                decks="endless",
                deck={rank: pick.randint(1, 4) for rank in ranks if rank != "X"},
                jokers=int("X" in ranks),
                values=dict(zip(ranks, pick.sample(range(-4, 11), len(ranks)), strict=True)),
                opening_cards=pick.randint(0, 3),
                opening_slots=pick.choice(["any", "bottom", "corners", "column", "apart"]),
                put_back=pick.random() < 0.5,
                flip_on_discard=pick.choice(["never", "optional", "forced", "forced-except-last"]),
                knock=pick.choice(["never", "after-turn", "instead-of-turn"]),
                last_lap=pick.random() < 0.6,
                matches=pick.sample(kinds, pick.randint(0, 3)),
                match_score=perhaps_strokes(),
                match_values={ranks[0]: perhaps_strokes()},
                match_keeps=pick.sample(ranks, pick.randint(0, 1)),
                multi_match={2: perhaps_strokes()},
                square_bonus=pick.choice([0, perhaps_strokes()]),
                penalty=pick.choice(["none", "double", "worst", 7]),
                penalty_extra=perhaps_strokes(),
                penalty_on_tie=pick.random() < 0.5,
                closer_bonus=perhaps_strokes(),
                closer_scores_zero=pick.random() < 0.4,
                turn_cap=turn_cap,
            )
        except GolfError:  # more opening cards than slots for them
            continue


def check_against_recursion(rules, holes=24):
    """The game's value, and that of every legal move in some holes of aimless play."""
    solution, recursion, generator = solution_of(rules, threads=2), Recursion(rules), np.random.default_rng(1)
    assert solution.value == pytest.approx(recursion.game_value(), abs=1e-4)

    def check(view, oracles):
        values = snapshot_of(view).action_values(solution.policy).action
        chosen = snapshot_of(view).ask(solution.policy)
        for hole, row, choice in zip(oracles, values, chosen, strict=True):
            if hole.starter == 0:  # as in a single hole
                known = recursion.as_seen(hole)
                expected = {move: recursion.after(known, move) * (-1) ** hole.mover for move in hole.legal()}
                assert {move: row[move] for move in hole.legal()} == pytest.approx(expected, abs=1e-4)
                assert expected[choice] == pytest.approx(max(expected.values()), abs=3e-4)
        return wander(view, generator)

    play_beside_oracle(rules, 2, holes, check)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.slow
def test_drawn_rules(seed):
    check_against_recursion(drawn_rules(seed))


def test_a_third_rank_that_is_a_joker():
    rules = drawn_rules(100, ranks=("A", "5", "X"), turn_cap=1)
    check_against_recursion(Rules.load(rules, opening_slots="bottom", opening_cards=2, last_lap=False))


@pytest.mark.parametrize(("rows", "columns", "seed"), [(2, 3, 101), (3, 2, 102)])
@pytest.mark.slow
def test_larger_grids(rows, columns, seed):
    check_against_recursion(drawn_rules(seed, rows=rows, columns=columns, turn_cap=1))


def test_a_blind_opening_has_no_secret():
    check_against_recursion(Rules.load(drawn_rules(103, turn_cap=1), opening="peek", opening_cards=0))


@pytest.mark.parametrize("seed", range(12))
def test_every_layout_has_the_score_of_its_grid(seed):
    """So no symmetry is assumed that the rules lack."""
    rows, columns = [(2, 3), (3, 3), (2, 4), (3, 2)][seed % 4]
    rules = drawn_rules(seed, rows=rows, columns=columns, turn_cap=1)
    grids = number_grids(rules)
    assert grids.unfinished == Size(rules).unfinished
    for digits in np.ndindex(*[len(rules.ranks)] * rules.slots):
        grid = grids.of_code[np.ravel_multi_index(np.add(digits, 1), [len(rules.ranks) + 1] * rules.slots)]
        assert grids.mean_scores[grid] == oracle.grid_score(rules, [rules.ranks[digit] for digit in digits])


def test_a_closer_who_scores_zero():
    check_against_recursion(Rules.load(drawn_rules(104, turn_cap=1), knock="after-turn", closer_scores_zero=True))


@pytest.mark.parametrize(("key", "value"), [("flip_turn", True), ("locked", "column")])
def test_a_rule_that_it_does_not_know_is_refused_by_name(key, value):
    with pytest.raises(GolfError, match=f"cannot be solved: {key} = "):
        solution_of(Rules.load("four-card-open", **{key: value}))
