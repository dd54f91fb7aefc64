"""`learned` leaves out moves that look hopeless. Its `values` never do, so they say what that costs."""

import numpy as np
import pytest

from golfsim import Games, Rules, load_agent
from golfsim.agents.learned.agent import Learned
from golfsim.agents.learned.weights import shipped_weights


def views_of(rules, holes, episode="hole", players=2):
    games = Games(holes, rules, players, seed=1, episode=episode)
    while not games.over.all():
        yield from (view for _, view in games.views())
        games.step(games.act("learned"))


@pytest.mark.parametrize(
    ("rules", "holes", "most_lost"),
    [
        ("six-card", 1024, 0.015),
        (Rules.load(jokers=2, last_lap=True, penalty=10, flip_on_discard="optional"), 512, 0.015),
        (Rules.load(flip_turn=True, locked="column"), 512, 0.015),
        ("play-nine", 192, 0.04),
        ("nine-card", 192, 0.04),
        ("skyjo", 192, 0.07),
    ],
    ids=["six-card", "stakes", "flips and locks", "play-nine", "nine-card", "skyjo"],
)
def test_a_player_gives_up_next_to_nothing_in_a_hole(rules, holes, most_lost):
    learned = load_agent("learned")
    lost = 0.0
    for view in views_of(rules, holes):
        values = learned.values(view)
        lost += (values.max(axis=1) - values[np.arange(view.n), learned.act(view)]).sum()
    assert lost / (2 * holes) < most_lost


@pytest.mark.parametrize("ply", [0, 1])
def test_a_file_of_the_same_weights_leaves_nothing_out(ply):
    screening, from_file = Learned(ply=ply), Learned(shipped_weights(Rules.load(), 2), ply)
    differences = 0
    for view in views_of("six-card", 512):
        best = from_file.values(view).argmax(axis=1)
        assert np.array_equal(from_file.act(view), best)
        assert np.array_equal(screening.values(view), from_file.values(view))
        differences += np.count_nonzero(screening.act(view) != best)
    assert 0 < differences < 300  # of about 12,000 moves


def test_in_whole_games_it_seldom_departs_from_learned_v2():
    screening, frozen = load_agent("learned"), load_agent("learned-v2")
    differs = [screening.act(view) != frozen.act(view) for view in views_of("six-card", 64, "game")]
    assert np.concatenate(differs).mean() < 0.01


def test_where_a_knock_can_be_penalised_it_leaves_nothing_out():
    learned = load_agent("learned")
    for view in views_of("six-card-knock", 256):
        assert np.array_equal(learned.act(view), learned.values(view).argmax(axis=1))


@pytest.mark.parametrize(("rules", "agent"), [("skyjo", "learned"), ("six-card", "learned:ply=0")])
def test_a_move_does_not_depend_on_the_other_games_of_a_block(rules, agent):
    crowd = Games(64, rules, 3, seed=2)
    alone = [crowd[game] for game in range(0, 64, 16)]
    assert crowd.play_out(agent)[::16].tolist() == [game.play_out(agent)[0].tolist() for game in alone]
