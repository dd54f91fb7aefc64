"""Moving some games and not others, writing games back, and the strokes of those that end."""

import numpy as np
import pytest

from golfsim import Deal, Games, GolfError, Rules

RULES = Rules.load("four-card", game_holes=2)


def stepped(games, times):
    for _ in range(times):
        games.step(games.act("greedy"))
    return games


@pytest.mark.parametrize("episode", ["hole", "game"])
@pytest.mark.parametrize("n", [1, 65, 200])
def test_games_that_wait_their_turn_end_as_they_would_have(n, episode):
    games, generator = Games(n, RULES, seed=1, episode=episode, history=True), np.random.default_rng(1)
    expected = games.clone().play_out("greedy")
    while not games.over.all():
        mask, before = generator.random(n) < 0.6, games.state()
        rewards = games.step(np.where(mask, games.act("greedy"), 99), mask=mask)
        assert np.array_equal(games.state()[~mask], before[~mask])
        assert not rewards[~mask].any()
        assert not games.ended[~mask].any()
    assert np.array_equal(games.strokes, expected)


@pytest.mark.parametrize("episode", ["hole", "game"])
@pytest.mark.parametrize("n", [3, 130])
def test_games_that_are_written_back_go_on_as_their_sources_do(n, episode):
    games = Games(n, RULES, seed=1, episode=episode, history=True)
    later, untouched = stepped(games.clone(), 9), games.clone()
    places, sources = np.arange(n)[::-2], np.arange(n)[::2]
    games[places] = later[sources]
    for copy in (games, later):
        copy.play_out("greedy")
    assert np.array_equal(games.strokes[places], later.strokes[sources])
    assert np.array_equal(games[places].history(0).came, later[sources].history(0).came)
    others = np.setdiff1d(np.arange(n), places)
    assert np.array_equal(games.strokes[others], untouched.play_out("greedy")[others])


def test_one_game_fills_many_places_with_its_chosen_stock():
    games = Games(70, RULES, seed=1)
    games[60:] = stepped(Games(1, RULES, seed=2, deals=Deal(["A 2 / 3 4", "5 6 / 7 8"], "Q", ["J"])), 4)
    games.step(np.zeros(70, int), mask=np.arange(70) >= 60)
    assert {view.ranks[held] for _, view in games[60:].views() for held in view.held} == {"J"}


def test_a_batch_can_be_shuffled_in_place():
    games = stepped(Games(100, RULES, seed=1), 7)
    before = games.state()
    games[::-1] = games
    assert np.array_equal(games.state(), before[::-1])


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (lambda: Games(2, "four-card", history=True), "other rules"),
        (lambda: Games(2, RULES, players=3, history=True), "3 players, and these have 2"),
        (lambda: Games(2, RULES, episode="game", history=True), "another episode"),
        (lambda: Games(2, RULES), "keep no history"),
        (lambda: Games(3, RULES, history=True), "3 of them, for 2 places"),
        (lambda: [0, 1], "Only Games"),
    ],
)
def test_games_that_do_not_fit_are_refused(other, cause):
    with pytest.raises(GolfError, match=cause):
        Games(4, RULES, history=True)[:2] = other()


@pytest.mark.parametrize("episode", ["hole", "game"])
def test_autoreset_keeps_the_final_strokes(episode):
    games = Games(100, RULES, seed=1, episode=episode, autoreset=True)
    expected = games.clone().play_out("greedy")
    found = {}
    while len(found) < games.n:
        stepped(games, 1)
        assert not games.final_strokes[~games.ended].any()
        found = {game: games.final_strokes[game].tolist() for game in np.flatnonzero(games.ended)} | found
    assert [found[game] for game in range(games.n)] == expected.tolist()
    assert np.array_equal(games.play_out("greedy"), games.final_strokes)
