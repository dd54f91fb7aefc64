import copy
import pickle
import tempfile

import gymnasium
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings

from golfsim import Action, Deal, Games, GolfError, Phase, compare, simulate
from golfsim.envs import encode
from golfsim.rules.model import PRESETS
from tests import oracle
from tests.support import ROOT, history_of, tables, wander

DEAL = Deal(["9 6 / 8 3", "Q 5 / 3 A"], "K", "7 4 2")


def simulated(agents, **arguments):
    """(samples, players): strokes, by the hole or by the whole game."""
    with tempfile.TemporaryDirectory() as folder:
        simulate(agents, **arguments, out=folder, parquet=True)
        rows = pd.read_parquet(f"{folder}/holes.parquet")
    return rows.pivot_table("strokes", "game" if "games" in arguments else "deal", "seat", "sum").to_numpy()


@settings(max_examples=40)
@given(tables(max_turns=8))
def test_games_agree_with_the_oracle_move_by_move(table):
    rules, players = table
    games, generator, cards = (
        Games(5, rules, players, seed=1, history=True),
        np.random.default_rng(1),
        players * rules.slots,
    )
    names = np.array(rules.ranks)
    holes = [
        oracle.Hole(rules, names[row[:cards]].reshape(players, -1).tolist(), str(names[row[cards]]))
        for row in games.state()
    ]
    paid = np.zeros((5, players))
    while not games.over.all():
        assert games.mover.tolist() == [-1 if hole.over else hole.mover for hole in holes]
        assert games.phase.tolist() == [-1 if hole.over else hole.phase for hole in holes]
        assert [np.flatnonzero(row).tolist() for row in games.legal] == [
            [] if hole.over else sorted(hole.legal()) for hole in holes
        ]
        for indices, view in games.views():
            assert view.cards.tolist() == [holes[index].view()["cards"] for index in indices]
            assert np.array_equal(games.observe()[indices], encode(view))
        actions = wander(games, generator)
        paid += games.step(actions)
        for hole, action, row in zip(holes, actions.tolist(), games.state(), strict=True):
            if not hole.over:
                hole.play(action, rules.ranks[row[cards + 1]])
                assert row[cards + 2 :].tolist() == [hole.stock[rank] for rank in rules.ranks]
    strokes = np.array([hole.strokes() for hole in holes])
    assert games.strokes.tolist() == strokes.tolist()
    assert paid == pytest.approx((strokes.sum(axis=1, keepdims=True) - strokes) / (players - 1) - strokes)
    for seat in range(players):
        assert [history_of(games.history(seat), index, rules.ranks) for index in range(5)] == [
            h.seen[seat] for h in holes
        ]


@pytest.mark.parametrize(("preset", "players"), list(zip(PRESETS, [2, 3, 4, 5, 6, 7, 8, 2, 3], strict=True)))
@pytest.mark.parametrize(("episode", "count"), [("hole", "holes"), ("game", "games")])
def test_stepping_and_playing_out_both_agree_with_simulate(preset, players, episode, count):
    agent = "expert:epsilon=0.1"
    expected = simulated(agent, rules=preset, players=players, seed=5, **{count: 70})
    games = Games(70, preset, players, seed=5, episode=episode)
    assert games.clone().play_out(agent).tolist() == expected.tolist()
    paid = 0
    while not games.over.all():
        paid += games.step(games.act(agent))
    assert games.strokes.tolist() == expected.tolist()
    assert paid[:, 0] == pytest.approx(expected[:, 1:].mean(axis=1) - expected[:, 0])


@pytest.mark.parametrize(("preset", "players"), [("six-card-knock", 2), ("skyjo", 3)])
def test_a_large_batch_whose_long_holes_are_packed_together_ends_as_small_ones_do(preset, players):
    games, agent = Games(5000, preset, players, seed=5), "expert:epsilon=0.1"
    parts = [games[first : first + 50] for first in range(0, 5000, 50)]  # too few to be packed
    assert np.array_equal(games.play_out(agent), np.vstack([part.play_out(agent) for part in parts]))
    assert games.over.all()
    assert np.array_equal(games.state(), np.vstack([part.state() for part in parts]))
    assert np.array_equal(games.observe(1), np.vstack([part.observe(1) for part in parts]))


def test_resets_go_on_through_the_deals_of_simulate():
    expected, games = simulated("greedy", holes=12, seed=2), Games(4, seed=2)
    games.play_out("greedy")
    games.reset(np.array([False, True, False, True]))
    assert games.over.tolist() == [True, False, True, False]
    assert games.play_out("greedy").tolist() == expected[[0, 5, 2, 7]].tolist()
    games.reset()
    assert games.play_out("greedy").tolist() == expected[[4, 9, 6, 11]].tolist()
    assert Games(2, seed=2, deals=[11, 3]).play_out("greedy").tolist() == expected[[11, 3]].tolist()


def test_autoreset_pays_for_a_hole_and_deals_the_next_at_once():
    expected, games, margins = simulated("greedy", holes=9, seed=2), Games(3, seed=2, autoreset=True), [[], [], []]
    while min(map(len, margins)) < 3:
        rewards = games.step(games.act("greedy"))
        assert not games.over.any()
        assert not rewards[~games.ended].any()
        for game in np.flatnonzero(games.ended):
            margins[game].append(rewards[game, 0])
    assert [paid[:3] for paid in margins] == (expected[:, 1] - expected[:, 0]).reshape(3, 3).T.tolist()


def test_the_observation_is_that_of_the_environment():
    env, games = (
        gymnasium.make("golfsim.envs:Golf-v0", rules="four-card", opponents="greedy"),
        Games(1, "four-card", deals=DEAL),
    )
    observation, _ = env.reset(seed=1, options={"deal": DEAL, "seat": 0})
    for _ in range(4):
        assert games.observe()[0].tolist() == games.observe(0)[0].tolist() == observation.tolist()
        observation, *_ = env.step(action := games.act("greedy")[0])
        games.step([action])
        while games.mover[0] == 1:
            games.step(games.act("greedy"))
    assert games.observe(1)[0].tolist() != observation.tolist()


def test_values_are_highest_for_the_agents_own_move():
    games = Games(100, "six-card-knock", seed=1)
    for _ in range(30):
        games.step(games.act("learned-v1"))
    values, playing = games.values("learned-v1"), ~games.over
    assert np.array_equal(np.isfinite(values), games.legal)
    assert np.array_equal(values[np.arange(100), games.act("learned-v1")][playing], values.max(axis=1)[playing])
    with pytest.raises(GolfError, match="greedy does not value its moves"):
        games.values("greedy")


def test_a_file_that_a_built_in_agent_holds_is_read_again_for_new_games(folder):
    searcher = "montecarlo:agent=mine.py,rollouts=64"
    (folder / "mine.py").write_text((ROOT / "experiments" / "compiled_greedy.py").read_text())
    Games(1, seed=1).act(searcher)
    (folder / "mine.py").write_text("raise ValueError('edited')\n")
    with pytest.raises(GolfError, match="edited"):
        Games(1, seed=1).act(searcher)


def test_an_agent_class_is_made_once_for_each_seat_and_sees_only_that_seat():
    made = []

    class Watcher:
        def __init__(self):
            self.grids = set()
            made.append(self)

        def act(self, view):
            self.grids |= {*view.cards[:, 0, 2].tolist()}
            return view.legal.argmax(axis=1)

    games = Games(3, "four-card", deals=DEAL)
    for _ in range(8):
        games.step(games.act(Watcher))
    assert [{games.rules.ranks[card] for card in agent.grids if card >= 0} for agent in made] == [{"8"}, {"3"}]


@pytest.mark.parametrize(
    "duplicate", [Games.clone, copy.copy, copy.deepcopy, lambda g: pickle.loads(pickle.dumps(g)), lambda g: g[:]]
)
def test_a_copy_plays_alike_and_apart(duplicate):
    games = Games(70, "four-card", seed=1, history=True, deals=DEAL, episode="game")
    for _ in range(7):
        games.step(games.act("random"))
    twin, before = duplicate(games), games.state()
    strokes = twin.play_out("expert")
    assert np.array_equal(games.state(), before)
    assert np.array_equal(games.play_out("expert"), strokes)
    assert all(map(np.array_equal, games.history(1), twin.history(1)))


def test_indexing_copies_the_games_chosen():
    games = Games(130, seed=1)
    strokes = games.clone().play_out("greedy")
    for which in (7, -1, [129, 0, 0, 64], slice(60, 70), np.arange(130) % 3 == 0):
        assert games[which].play_out("greedy").tolist() == np.atleast_2d(strokes[which]).tolist()


def test_a_seed_gives_each_clone_new_cards_to_draw():
    games = Games(1, seed=1)[np.zeros(500, int)]
    while games.phase[0] == Phase.OPEN:
        games.step(games.act("greedy"))

    def drawn(twin):
        assert np.array_equal(twin.state(), games.state())
        twin.step(np.full(500, Action.STOCK))
        return twin.state()[:, 13].tolist()

    assert len(set(drawn(games.clone()))) == 1
    assert len(set(drawn(games.clone(seed=1)))) == 13
    assert drawn(games.clone(seed=1)) == drawn(games.clone(seed=1)) != drawn(games.clone(seed=2))


@pytest.mark.parametrize("action", [Action.STOCK, 11, 31, 32, 37, -1, -27, 2**62 + 5, -(2**63)])
def test_an_illegal_action_names_its_game_and_changes_none(action):
    games = Games(70, seed=1, history=True)
    actions = games.act("greedy")
    actions[66] = action
    with pytest.raises(
        GolfError, match=r"(?s)game 66, seat 0 .*illegal move.*me: \? \? \? / \? \? \?.*legal moves: open a1"
    ):
        games.step(actions)
    assert not games.history().length.any()


@pytest.mark.parametrize(
    ("misuse", "cause"),
    [
        (lambda _: Games(0), "n must be"),
        (lambda _: Games(10**12), "n must be"),
        (lambda _: Games(2**24, "skyjo", 8, history=True), "GB of memory"),
        (lambda _: Games(2, players=9), "players"),
        (lambda _: Games(2, episode="round"), "Unknown episode"),
        (lambda _: Games(2, autoreset="no"), "True or False"),
        (lambda _: Games(2, deals=[1, 2, 3]), "for each of the 2 games"),
        (lambda _: Games(2, deals=[1, -2]), "number from 0"),
        (lambda _: Games(2, deals=[0.5, 1]), "number from 0"),
        (lambda _: Games(2, "four-card", deals=[DEAL] * 3), "3 deals cannot start 2 games"),
        (lambda _: Games(2, "four-card", 3, deals=DEAL), "2 grids, but there are 3 players"),
        (lambda games: games.step([5, 5]), r"shape \(3,\)"),
        (lambda games: games.step([5.0, 5.0, 5.0]), "float64"),
        (lambda games: games.step([[5], [5, 6], 5]), "integer array"),
        (lambda games: games.step(None), "integer array"),
        (lambda games: games.observe(2), "seat must be"),
        (lambda games: games.observe(-1), "seat must be"),
        (lambda games: games.reset([0, 1, 2]), "boolean array"),
        (lambda games: games.reset([True]), "boolean array"),
        (lambda games: games[3], "out of bounds"),
        (lambda games: games[[0, -4]], "out of bounds"),
        (lambda games: games[1.0], "does not choose"),
        (lambda games: games[[[0, 1]]], "one dimension"),
        (lambda games: games[0:0], "Choose from 1"),
        (lambda games: games.history(), "history=True"),
        (lambda games: games.views()[0][1].history, "history=True"),
        (lambda games: games.clone(seed=-1), "seed must be"),
        (lambda games: games.act("expert:forget=0.5"), "Use play_out"),
        (lambda games: games.act(lambda view: np.full(view.n, 99)), "illegal move 99"),
        (lambda games: games.play_out(["greedy"] * 3), "3 agents cannot fill 2 seats"),
        (lambda games: Games.from_view(games), "needs a View"),
        (lambda games: Games.from_view(games.views()[0][1], history=True), "no history to carry on"),
        (lambda games: Games.from_view(games.views()[0][1][:0]), "one game or more"),
        (lambda games: Games.from_view(games.views()[0][1], worlds=0), "worlds must be"),
    ],
)
def test_misuse_is_refused_with_its_cause(misuse, cause):
    with pytest.raises(GolfError, match=cause):
        misuse(Games(3, seed=1))


def test_the_arrays_given_out_are_the_callers_own():
    games = Games(3, seed=1)
    for name in ("mover", "phase", "over", "ended", "legal", "strokes"):
        before = getattr(games, name).tolist()
        getattr(games, name)[:] = 7
        assert getattr(games, name).tolist() == before


@pytest.mark.slow
def test_the_search_agent_keeps_the_contract_and_beats_greedy():
    searcher = f"{ROOT / 'agents' / 'searcher.py'}:worlds=128"
    result = compare(searcher, "greedy", rules="four-card", holes=300, seed=1)
    assert result.margin > 2 * result.margin_se


@pytest.mark.parametrize("use", [lambda: Games(4, episode=np.array([1, 2])), lambda: Games(4).play_out([])])
def test_an_odd_argument_is_a_golf_error(use):
    with pytest.raises(GolfError):
        use()
