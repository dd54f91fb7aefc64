"""What is believed of the cards that an opponent alone has seen."""

from dataclasses import replace

import numpy as np
import pytest

from golfsim import Deal, Hole, Phase, Rules, View, load_agent
from golfsim.engine.batch import BatchState
from golfsim.search.beliefs import belief_in
from golfsim.search.worlds import sample_worlds

OPENING = ["open a2", "open b2"] * 2


def their_grids(view, model, worlds=4096):
    """(worlds, slots): the next player's cards."""
    return next(sample_worlds(view, model and load_agent(model), 1)[:worlds].forks(1)).truth().cards[:, 1]


def strokes_of(grids, view):
    """Of two rows, in which a column's pair counts 0."""
    top, bottom = np.split(grids, 2, axis=1)
    return ((view.values[top] + view.values[bottom]) * (top != bottom)).sum(axis=1)


def test_kept_cards_are_believed_low_and_a_high_neighbour_a_pair():
    hole = Hole("six-card-knock", deal=Deal(["7 7 7 / 5 6 6", "3 3 4 / Q A 8"], "9"))
    hole.play(*OPENING, "stock 9", "discard", "pass", "stock Q", "swap a1", "pass")
    hole.play(*["stock 8", "discard", "pass", "stock 4", "discard", "pass"], "stock J", "discard", "pass")
    hole.play("stock 2", "swap c1", "pass")
    view = hole.view()
    believed, even = their_grids(view, "expert"), their_grids(view, None)
    queen = view.ranks.index("Q")
    assert (believed[:, 3] == queen).mean() > 4 * (even[:, 3] == queen).mean()
    assert view.values[believed[:, 4]].mean() < view.values[even[:, 4]].mean() - 0.5


def test_a_knock_is_evidence_on_the_knockers_total_and_an_odd_one_is_still_possible():
    def totals_after(last_move):
        hole = Hole("six-card-knock", deal=Deal(["7 7 7 / 5 6 6", "3 3 4 / 9 9 8"], "9"), seed=1)
        hole.play(*OPENING)
        for drawn, slot in (("3", "a1"), ("K", "b1"), ("4", "c1"), ("4", "c2")):
            hole.play("stock", "discard", "pass", f"stock {drawn}", f"swap {slot}")
            hole.play(last_move if slot == "c2" else "pass")
        return strokes_of(their_grids(hole.view(), "expert"), hole.view())

    knocked, passed = totals_after("knock"), totals_after("pass")
    assert knocked.mean() < passed.mean() - 2
    assert knocked.max() > knocked.mean() + 6


@pytest.mark.parametrize("name", ["six-card-knock", "four-card-blind"])
def test_the_believed_total_is_the_true_one_turn_by_turn(name):
    rules, agent = Rules.load(name), load_agent("expert")
    batch = BatchState(rules, 2, 16_000, seed=1)
    batch.seat([agent] * 2, stops=[Phase.DRAW])
    batch.start(batch.everyone, batch.everyone)
    errors, even_errors = [], []
    for decision in batch.decisions():
        games = np.arange(decision.view.n // 64 * 64)
        if len(games) >= 4000:
            view = View(decision.snapshot.packed(games))
            even = sample_worlds(view, None, len(errors))
            even = even[-even.numbers.start % view.n :][: view.n]
            believed = replace(even, belief=belief_in(agent, rules, 2, knows_past=True))
            true_cards = batch.truth(decision.games[games]).cards[:, 1 - decision.seat]
            for worlds, found in ((believed, errors), (even, even_errors)):
                guessed = next(worlds.forks(1)).truth().cards[:, 1]
                found.append((view.values[guessed] - view.values[true_cards]).sum(axis=1).mean())
        batch.move(decision.games, agent.act(decision.view))
    assert len(errors) > 6
    assert np.abs(errors).max() < 0.5 < 1 < np.abs(even_errors).max()  # one standard error is up to 0.12


def test_no_world_contradicts_what_was_seen_before_a_second_reshuffle():
    ranks = ["A", "2", "3", "4", "5", "6", "7", "8", "9", "10", "K"]
    rules = Rules.load("four-card-blind", deck=dict.fromkeys(ranks, 1))
    hole = Hole(rules, deal=Deal(["A 2 / 3 4", "5 6 / 7 8"], "K", "9 10"))
    hole.play(*OPENING, "stock", "discard", "stock", "discard")
    hole.play("stock 9", "discard")  # from the K and the 9, shuffled
    hole.play("stock K", "swap a1")  # the last card, which can only be the K
    hole.play("stock")  # and the pile is shuffled again
    view = hole.view()
    for model in (None, "expert"):
        assert (their_grids(view, model)[:, 0] == ranks.index("K")).all()
