import numpy as np
import pytest
from hypothesis import assume, given, settings

from golfsim import Action, Phase, Rules
from golfsim.engine import rows
from golfsim.rules.model import PRESETS
from tests.support import VIEW_FIELDS, dealt, play_beside_oracle, redeal, tables, wander


def wandering():
    generator = np.random.default_rng(1)
    return lambda view, _: wander(view, generator)


@pytest.mark.parametrize("players", range(2, 9))
@pytest.mark.parametrize("preset", PRESETS)
def test_presets_agree_move_by_move(preset, players):
    play_beside_oracle(Rules.load(preset), players, 72 // players, wandering())


def test_any_rules_agree_move_by_move():
    met = set()

    @settings(max_examples=150)
    @given(tables())
    def check(table):
        for hole in play_beside_oracle(*table, 4, wandering()):
            removed = any(card.rank is None for grid in hole.grids for card in grid)
            kinds = {
                "reshuffle": hole.reshuffles > 1,
                "cap": hole.closer is None,
                "removal": removed,
                "fee": any(hole.fees),
            }
            met.update(kind for kind, happened in kinds.items() if happened)

    check()
    assert met == {"reshuffle", "cap", "removal", "fee"}


def test_lanes_of_several_blocks_agree():
    play_beside_oracle(Rules.load("four-card"), 2, 200, wandering())


def test_the_largest_scores_do_not_overflow():
    rules = Rules.load(
        rows=3,
        columns=4,
        deck={"A": 255},
        values={"A": 50},
        matches=["column", "row"],
        match_keeps=["A"],
        match_score=50,
        multi_match={4: 50},
        peek_cost=50,
        turn_cap=500,
        knock="after-turn",
        penalty="double",
        penalty_on_tie=True,
        last_lap=True,
    )

    def pay_to_the_end(view, holes):
        if view.phase == Phase.KNOCK:
            return [Action.KNOCK if view.turn[0] == 499 else Action.PASS]
        return [holes[0].legal()[-1 if view.phase == Phase.DRAW and view.legal[0, -1] else 0]]

    (hole,) = play_beside_oracle(rules, 2, 1, pay_to_the_end)
    assert hole.strokes() == [2 * (25_000 + 600 + 350 + 50), 26_000]


@settings(max_examples=40)
@given(tables())
def test_cards_are_conserved_and_every_hole_ends(table):
    rules, players = table
    assume(not rules.endless)
    game, generator = dealt(rules, players, 8), np.random.default_rng(2)
    for count, decision in enumerate(game.decisions()):
        assert count <= players * (rules.opening_cards + 5 * (rules.turn_cap + 1))
        ranks, view = np.arange(len(rules.ranks)), decision.view
        truth = game.truth(decision.games)
        stock, cards = truth.stock, truth.cards.reshape(view.n, -1)
        placed = (np.column_stack([cards, view.top, view.held])[:, :, None] == ranks).sum(axis=1)
        buried = rules.counts(players) - stock - placed
        assert stock.min() >= 0
        assert buried.min() >= 0
        # Until a reshuffle, each draw from the stock and each removed card adds one to the pile.
        draws = (truth.turns - truth.takes).sum(axis=1)
        if view.phase == Phase.DRAW and rules.knock != "instead-of-turn" and not rules.flip_turn:
            fresh = rows.read(truth.blocks, "reshuffled", decision.games) == 0
            assert (buried.sum(axis=1) == draws + (cards == -2).sum(axis=1))[fresh].all()
        game.move(decision.games, wander(view, generator))


def test_redealing_what_a_player_cannot_see_leaves_their_view():
    moved = []

    @settings(max_examples=40)
    @given(tables(max_players=4, max_turns=10))
    def check(table):
        game, generator = dealt(*table, 3), np.random.default_rng(3)
        for decision in game.decisions():
            twin, changed = redeal(game, decision, generator)
            moved.append(changed)
            for field in VIEW_FIELDS:
                assert np.array_equal(getattr(twin.view, field), getattr(decision.view, field)), field
            assert all(map(np.array_equal, twin.view.history, decision.view.history))
            game.move(decision.games, wander(decision.view, generator))

    check()
    assert np.mean(moved) > 0.5


def test_dealing_into_some_lanes_leaves_the_others():
    game, generator = dealt(Rules.load(), 2, 64), np.random.default_rng(4)
    for decision, _ in zip(game.decisions(), range(9), strict=False):
        game.move(decision.games, wander(decision.view, generator))
    state, fresh = game.truth().blocks.array, dealt(Rules.load(), 2, 64)
    before = state.copy()
    game.start(np.array([3, 40]), np.array([7, 8]))
    others = np.setdiff1d(np.arange(64), [3, 40])
    for field in state.dtype.names:
        assert np.array_equal(state[field][..., others], before[field][..., others]), field
    assert np.array_equal(game.truth().cards[[3, 40]], fresh.truth().cards[[7, 8]])
