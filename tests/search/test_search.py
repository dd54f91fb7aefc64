import itertools
from collections import Counter
from functools import cache

import numpy as np
import pytest

from golfsim import Action, Deal, Hole, Rules, advise, compare, load_agent
from golfsim.engine.batch import BatchState
from golfsim.search.evaluation import evaluate
from golfsim.search.race import Budget, Evaluator, Playouts, race
from golfsim.search.worlds import sample_worlds
from tests import oracle
from tests.support import VIEW_FIELDS, dealt, move_of, wander

SMALL = Rules.load("four-card", deck={"A": 3, "5": 3, "9": 3, "Q": 3, "K": 2}, opening_slots="any")


def counted(view, aim):
    """Each move's results, where any unseen card is as likely as another."""
    found = evaluate(sample_worlds(view, None, 1), Evaluator([], aim), Budget())
    assert not any(move.worlds for move in found.moves)
    return {move.action: move.results for move in found.moves}


def last_turn(rules):
    """Seat 0 has knocked with two cards unseen, and seat 1, who is to draw, has two unknown."""
    hole = Hole(rules, deal=Deal(["9 A / 5 K", "Q 5 / 9 A"], "Q"))
    hole.play(*["open a2", "open b2"] * 2, "stock A", "swap a1", "pass", "stock Q", "discard", "pass")
    hole.play("stock 5", "swap a2", "knock")
    return hole


def brute_force(rules, view, aim):
    """Each draw's expected margin, strokes and win, over every order of the unseen cards."""
    unseen = [rank for rank, count in zip(view.ranks, view.unseen[0], strict=True) for _ in range(count)]
    known = [view.ranks[card] if card >= 0 else None for card in view.cards[0].ravel()]
    worlds = Counter(itertools.permutations(unseen, known.count(None) + 1))

    @cache
    def score(*cards):
        return oracle.grid_score(rules, cards)

    def results(world, card, slot, fee):
        hidden = iter(world)
        cards = [rank or next(hidden) for rank in known]
        cards[slot : slot + 1] = [card] * (slot < 4) or cards[slot : slot + 1]
        grids = [score(*cards[:4]) + fee, score(*cards[4:])]
        mine, theirs = oracle.with_penalty(rules, grids, closer=1)
        return np.array([theirs - mine, mine, (mine < theirs) + (mine == theirs) / 2]) * worlds[world]

    def best(options):
        return max(options, key=lambda sums: {"margin": sums[0], "strokes": -sums[1], "win": sums[2]}[aim])

    def place(some, card, slots, fee):
        return best([sum((results(world, card, slot, fee) for world in some), np.zeros(3)) for slot in slots])

    def draws(some, fee):
        stock = sum(place([world for world in some if world[-1] == card], card, range(5), fee) for card in set(unseen))
        return [stock, place(some, view.ranks[view.top[0]], range(4 + rules.put_back), fee)]

    values = dict(enumerate(draws(worlds, 0)))
    for slot in range(2 if rules.peek_cost else 0):
        by_card = [[world for world in worlds if world[slot] == card] for card in set(unseen)]
        values[Action.SLOT + slot] = sum(best(draws(some, rules.peek_cost)) for some in by_card)
    return {action: sums / worlds.total() for action, sums in values.items()}


@pytest.mark.parametrize("aim", ["margin", "strokes", "win"])
@pytest.mark.parametrize("changes", [{}, {"penalty": "double", "put_back": True, "peek_cost": 1}])
def test_the_last_turn_is_valued_exactly(changes, aim):
    rules = Rules.load(SMALL, decks=2, **changes)
    view = last_turn(rules).view()
    aimed = ["margin", "strokes", "win"].index(aim)
    found = counted(view, aim)
    assert sorted(found) == np.flatnonzero(view.legal[0]).tolist()
    for action, expected in brute_force(rules, view, aim).items():
        assert found[action][aimed] == pytest.approx(expected[aimed], abs=1e-9)


@pytest.mark.parametrize("aim", ["margin", "win"])
def test_exact_advice_equals_the_oracles_count(aim):
    rules = Rules.load(SMALL, decks=2, opening="flip", penalty="double")
    hole = Hole(rules, deal=Deal(["9 A / 5 K", "Q 5 / 9 A"], "Q"))
    hole.play(*["open a2", "open b2"] * 2, "stock Q", "discard", "knock")
    advice = advise("? ? / 9 A", "? ? / 5 K", top="Q", seen="Q", last_turn=True, rules=rules, aim=aim)
    expected, found = brute_force(rules, hole.view(), aim), advice.moves.set_index("move")
    assert advice.exact
    for action, move in enumerate(["stock", "take"]):
        assert found.loc[move, ["margin", "strokes", "win"]].tolist() == pytest.approx(expected[action], abs=1e-9)


def test_the_last_draw_from_an_empty_stock_comes_from_the_pile():
    rules = Rules.load("four-card", deck={"K": 4, "9": 4, "A": 1, "Q": 1}, opening_cards=4, opening_slots="any")
    hole = Hole(rules, deal=Deal(["K K / K K", "9 9 / 9 Q"], "A"))
    hole.play(*["open a1", "open b1", "open a2", "open b2"] * 2, "stock 9", "discard", "knock")
    strokes = {action: results[1] for action, results in counted(hole.view(), "strokes").items()}
    assert strokes == pytest.approx({Action.TAKE: 0, Action.STOCK: 10})


def test_playouts_agree_with_the_exact_values():
    hole = last_turn(Rules.load(SMALL, decks=2))
    hole.play("stock K")
    exact = counted(hole.view(), "margin")
    playouts = Playouts(sample_worlds(hole.view(), None, 1), Evaluator([load_agent("greedy")] * 2))
    batches = playouts.play(list(exact), range(200)) / 200
    errors = batches.std(axis=1) / np.sqrt(batches.shape[1])
    assert (np.abs(batches.mean(axis=1) - list(exact.values())) <= 4 * errors + 1e-9).all()


def holding_a_queen(rules="six-card"):
    hole = Hole(rules, deal=Deal(["2 K 5 / 5 6 6", "3 3 4 / 7 7 8"], "9"), seed=1)
    hole.play(*hole.legal_moves[:2] * 2, "stock Q")
    return hole.view()


def test_candidates_share_their_worlds_and_hopeless_ones_are_dropped():
    view = holding_a_queen()
    playouts = Playouts(sample_worlds(view, None, 1), Evaluator([load_agent("expert")] * 2))
    twice = playouts.play([Action.DISCARD] * 2, range(2))
    assert twice[0].std() > 0
    assert np.array_equal(twice[0], twice[1])
    moves = race(playouts, np.flatnonzero(view.legal[0]).tolist(), Budget(playouts=20_000))
    over_the_king = next(move for move in moves if move.action == Action.SLOT + 1)
    assert over_the_king.worlds < moves[0].worlds / 4


@pytest.mark.parametrize("placed", ["up", "down"])
def test_an_imagined_world_looks_like_the_real_one(placed):
    rules, generator, reshuffles = (
        Rules.load(SMALL, placed=placed, knock="never", turn_cap=9),
        np.random.default_rng(1),
        0,
    )
    game = dealt(rules, 2, 4)
    for decision in game.decisions():
        view = decision.view[0]
        seen = BatchState.from_view(view, 64, seed=1).waiting(0, view.phase).view
        for field in set(VIEW_FIELDS) - {"noise", "hole_id"}:
            assert (getattr(seen, field) == getattr(view, field)).all(), field
        reshuffles += view.reshuffled.any()
        game.move(decision.games, wander(decision.view, generator))
    assert reshuffles


def test_the_aim_changes_the_move():
    """Against a closer on 0, taking the Ace is best for strokes, but only drawing a 2 can tie."""
    rules = Rules.load("four-card", opening="flip", opening_cards=3, opening_slots="any")
    hole = Hole(rules, deal=Deal(["9 9 / 9 A", "Q 2 / Q 7"], "9"))
    hole.play(*["open a1", "open b1", "open a2"] * 2, "take", "swap b2")
    assert (move_of("montecarlo:aim=strokes", hole), move_of("montecarlo:aim=win", hole)) == ("take", "stock")


def test_montecarlo_improves_on_its_playout_agent():
    result = compare("montecarlo:agent=greedy,rollouts=1024", "greedy", holes=200, seed=1)
    assert result.margin > 3 * result.margin_se
