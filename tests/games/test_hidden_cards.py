"""What a player cannot see: dealing it again, and telling holes apart by what they did see."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from scipy import stats

from golfsim import Action, Deal, Games, GolfError, Hole, Phase, Rules, simulate
from golfsim.envs import encode
from golfsim.rules.moves import move_name
from tests import oracle
from tests.support import VIEW_FIELDS, tables, wander

KNOWLEDGE = sorted(set(VIEW_FIELDS) - {"noise", "hole_id"})


def cards_in_play(games):
    state, ranks = games.state(), len(games.rules.ranks)
    return (state[:, :-ranks, None] == np.arange(ranks)).sum(axis=1) + state[:, -ranks:]


@settings(max_examples=30)
@given(tables(max_players=4, max_turns=6))
def test_a_determinization_leaves_the_movers_view_as_it_was(table):
    games, generator = Games(4, *table, seed=1, history=True, episode="game"), np.random.default_rng(1)
    for _ in range(60):
        twin = games.determinize(seed=2)
        assert np.array_equal(twin.observe(), games.observe())
        assert games.rules.endless or np.array_equal(cards_in_play(twin), cards_in_play(games))
        for (indices, view), (_, again) in zip(games.views(), twin.views(), strict=True):
            worlds = Games.from_view(view, worlds=2, seed=3, history=True)
            ((_, imagined),) = worlds.views()
            assert np.array_equal(games.observe()[indices], encode(view))
            assert not worlds.mover.any()
            for other in (again, imagined[::2], imagined[1::2]):
                assert all(np.array_equal(getattr(other, field), getattr(view, field)) for field in KNOWLEDGE)
                assert all(map(np.array_equal, other.history, view.history))
        games.step(wander(games, generator))


def after_the_opening(hidden):
    """Seat 0 has seen 8 and 3 and discarded a 7, and is to draw again."""
    games = Games(1, "four-card", seed=len(hidden), deals=Deal([f"{hidden[0]} / 8 3", hidden[1]], "K", "7 J"))
    for action in [7, 8, 7, 8, *[Action.STOCK, Action.DISCARD, Action.PASS] * 2]:
        games.step([action])
    return games


def test_hidden_cards_are_dealt_evenly():
    games = after_the_opening(["9 6", "Q 5 / 3 A"])
    ((_, view),) = games.views()
    unseen, hidden = view.unseen[0], np.flatnonzero(view.cards[0].ravel() == -1)
    for worlds in (Games.from_view(view, worlds=30_000, seed=1), games[np.zeros(30_000, int)].determinize(seed=1)):
        worlds.step(np.full(30_000, Action.STOCK))
        cards = worlds.state()[:, [*hidden, 9]]
        pairs = (np.outer(unseen, unseen) - np.diag(unseen)).ravel()
        for first, second in itertools.combinations(cards.T, 2):
            found = np.bincount(first * 13 + second, minlength=13 * 13)
            assert stats.chisquare(found, pairs / pairs.sum() * 30_000).pvalue > 1e-4


def test_a_determinization_does_not_depend_on_the_true_cards():
    one, other = after_the_opening(["9 6", "Q 5 / 3 A"]), after_the_opening(["A A", "2 2 / K K", "another seed"])
    for imagine in (
        lambda games: games[np.zeros(99, int)].determinize(seed=4),
        lambda games: Games.from_view(games.views()[0][1], worlds=99, seed=4),
    ):
        first, second = imagine(one), imagine(other)
        assert np.array_equal(first.state(), second.state())
        assert np.array_equal(first.play_out("random"), second.play_out("random"))


def test_imagined_worlds_end_with_the_hole_or_go_on_with_the_game():
    games = Games(1, Rules.load(game_holes=3), seed=1, episode="game")
    while not games.strokes.any():
        games.step(games.act("greedy"))
    ((_, view),) = games.views()
    hole, game = (Games.from_view(view, worlds=500, seed=1, episode=episode) for episode in ("hole", "game"))
    assert not hole.strokes.any()
    assert (game.strokes == view.totals).all()
    one_hole = hole.play_out("greedy").mean()
    assert (game.play_out("greedy") - view.totals).mean() == pytest.approx(2 * one_hole, rel=0.15)


def test_history_shows_the_swap_that_the_observation_leaves_out():
    def after(deal, placing):
        games = Games(1, "four-card-blind", deals=deal, history=True)
        for action in (7, 8, 7, 8, Action.TAKE, Action.SLOT, Action.STOCK, placing):
            games.step([action])
            while games.phase[0] == Phase.KNOCK:
                games.step([Action.PASS])
        return games

    swapped = after(Deal(["9 6 / 8 3", "4 5 / 3 A"], "K", "Q"), Action.SLOT)
    discarded = after(Deal(["9 6 / 8 3", "Q 5 / 3 A"], "K", "4"), Action.DISCARD)
    assert np.array_equal(swapped.state()[:, :9], discarded.state()[:, :9])
    assert not np.array_equal(swapped.history().action, discarded.history().action)
    assert [games.views()[0][1].placed[0, 1, 0] for games in (swapped, discarded)] == [True, False]


def test_an_agent_has_history_only_if_it_asks():
    class Reader:
        history = True

        def act(self, view):
            mine = (view.history.player == 0) & (view.history.phase == Phase.PLACE)
            assert np.array_equal(mine.sum(axis=1), view.turn)
            return np.where(view.legal[:, Action.STOCK], Action.STOCK, Action.SLOT + view.face_up[:, 0].argmin(axis=1))

    assert simulate([Reader, "greedy"], holes=9000, seed=1).holes == 9000
    Reader.history = False
    with pytest.raises(GolfError, match="history = True"):
        simulate([Reader, "greedy"], holes=1, seed=1)


@pytest.mark.parametrize(
    "changes", [{}, {"placed": "up", "opening": "flip"}, {"peek_cost": 1, "flip_on_discard": "optional"}]
)
def test_information_states_are_equal_exactly_when_the_oracle_saw_the_same(changes):
    """Two ranks and few choices, so that holes often look alike."""
    rules = Rules.load("four-card", deck={"A": 7, "K": 7}, opening_cards=1, turn_cap=2, **changes)
    generator, pairs, truths = np.random.default_rng(1), set(), set()
    for _ in range(150):
        grids, top, starter = (
            generator.permutation([*"AK" * 5])[:8].reshape(2, 4).tolist(),
            "A",
            int(generator.random() < 0.2),
        )
        hole = Hole(rules, deal=Deal(["{} {} / {} {}".format(*grid) for grid in grids], top), starter=starter, seed=1)
        model = oracle.Hole(rules, grids, top, starter)
        while True:
            shown = tuple(card.rank for grid in model.grids for card in grid)
            for seat in range(2):
                pairs.add((hole.information_state(seat), (seat, starter, *model.seen[seat], model.over and shown)))
                truths.add((seat, starter, *model.seen[0], *model.seen[1], shown))
            if model.over:
                break
            action = model.legal()[min(generator.geometric(0.8), len(model.legal())) - 1]
            drawn = str(generator.choice(list((+model.stock or oracle.Counter(model.pile[:-1])).elements())))
            hole.play(move_name(action, Phase(model.phase), hole.rules) + f" {drawn}" * (action == Action.STOCK))
            model.play(action, drawn)
    assert len({state for state, _ in pairs}) == len({seen for _, seen in pairs}) == len(pairs) < len(truths)


def test_information_states_tell_rules_and_first_discards_apart():
    def state(rules, top):
        return Hole(rules, deal=Deal(["9 6 / 8 3", "Q 5 / 3 A"], top)).information_state(0)

    assert len({state("four-card", "K"), state("four-card", "2"), state(Rules.load("four-card", jokers=2), "K")}) == 3
