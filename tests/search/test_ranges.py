"""An opponent's range holds just the hidden cards with which they would have played as they did."""

import numpy as np
import pytest

from golfsim import Games, Phase, Rules, load_agent
from golfsim.search.ranges import range_of

TABLES = [
    (Rules.load("six-card-knock"), 2),
    (Rules.load("four-card", placed="down", flip_on_discard="optional", peek_cost=1), 3),
    (Rules.load("four-card-blind"), 2),
    (Rules.load("six-card-knock", remove_matches=True, deck=dict.fromkeys("A59K", 5), knock="instead-of-turn"), 2),
]


def later_views(rules, players, agent, moves, games=12):
    played = Games(games, rules, players, seed=1, history=True)
    for _ in range(moves):
        played.step(played.act(agent))
    return played, [(index, view[place]) for indices, view in played.views() for place, index in enumerate(indices)]


@pytest.mark.parametrize(("rules", "players"), TABLES)
@pytest.mark.parametrize("moves", [0, 3, 19])
def test_every_world_looks_the_same_to_the_mover(rules, players, moves):
    _, views = later_views(rules, players, "expert", moves)
    ranges = [(view, range_of(load_agent("expert"), view, 256, "1")) for _, view in views]
    assert sum(len(found) > 0 for _, found in ranges) > len(views) / 3
    for view, found in ranges:
        if len(found):
            imagined = found.batch.waiting(0, view.phase).view
            assert imagined.n == len(found)
            for field in ("cards", "peeked", "top", "held", "unseen", "closer", "turn", "last_take", "legal"):
                assert (getattr(imagined, field) == getattr(view, field)).all(), field


def test_a_knock_says_as_much_of_the_hidden_cards_as_it_does_in_real_holes():
    rules = Rules.load("four-card")
    strokes = np.array([rules.values[rank] for rank in rules.ranks])
    games, views = later_views(rules, 2, "greedy", 7, games=1500)
    real, believed = [], []
    for index, view in views:
        if view.phase == Phase.DRAW and view.closer[0] == 1 and view.peeked[0, 1].any():
            secret = view.peeked[0, 1]
            found = range_of(load_agent("greedy"), view, 512, str(index))
            if len(found):
                theirs = games.state()[index, :8].reshape(2, 4)[1 - games.mover[index]]
                real.append(strokes[theirs[secret]].mean())
                believed.append(strokes[found.batch.truth(found.games).cards[:, 1, secret]].mean())
    errors = np.subtract(believed, real)
    assert len(errors) > 30
    assert abs(errors.mean()) < 3 * errors.std() / len(errors) ** 0.5
    assert np.mean(believed) < strokes.mean() - 2


def test_the_range_does_not_depend_on_the_true_hidden_cards():
    games, _ = later_views(Rules.load("six-card-knock"), 2, "expert", 10, games=1)
    ranges = [range_of(load_agent("expert"), each.views()[0][1], 256, "1") for each in (games, games.determinize(5))]
    first, second = (found.batch.truth(found.games).cards for found in ranges)
    assert len(first)
    assert np.array_equal(first, second)
