import numpy as np
import pytest
from hypothesis import given, settings

from golfsim import Action, Deal, GolfError, Hole, Phase, Rules, compare, list_agents, load_agent, simulate
from golfsim.rules.model import PRESETS
from tests import oracle
from tests.support import dealt, move_of, play_beside_oracle, redeal, tables, wander

AGENTS = [
    "random",
    "greedy",
    "expert",
    "casual:forget=0",
    "expert:knock_at=12,epsilon=0.3",
    "montecarlo:rollouts=64,reads=0",
]


@settings(max_examples=40)
@given(tables(max_turns=6))
def test_every_agent_moves_legally_under_any_rules(table):
    game, generator, agents = dealt(*table, 2), np.random.default_rng(1), [load_agent(name) for name in AGENTS]
    for decision in game.decisions():
        for agent in agents:
            assert decision.view.legal[np.arange(decision.view.n), agent.act(decision.view)].all()
        game.move(decision.games, wander(decision.view, generator))


@pytest.mark.parametrize("preset", ["six-card", "six-card-knock", "four-card-blind", "skyjo"])
@pytest.mark.parametrize(
    "name",
    [
        *AGENTS[:-1],
        *("basic", "learned:ply=0", "learned", "montecarlo:rollouts=256"),
        pytest.param("learned:ply=2", marks=pytest.mark.slow),
    ],
)
def test_no_move_changes_when_hidden_cards_are_redealt(name, preset):
    game, generator, agent = dealt(Rules.load(preset), 2, 5), np.random.default_rng(2), load_agent(name)
    met_the_last_lap = False
    for decision in game.decisions():
        actions = agent.act(decision.view)
        assert agent.act(redeal(game, decision, generator)[0].view).tolist() == actions.tolist()
        met_the_last_lap |= (decision.view.closer >= 0).any()
        game.move(decision.games, actions)
    assert met_the_last_lap == game.rules.last_lap


@pytest.mark.parametrize("name", ["greedy", "expert", "casual:forget=0", "learned:ply=0", "learned"])
@pytest.mark.parametrize(
    "rules",
    [
        Rules.load(flip_turn=True, locked="column", empty_stock="end"),
        Rules.load("six-card-knock", flip_turn=True, locked="face-up", closer_scores_zero=True),
        Rules.load("four-card-blind", flip_turn=True),
    ],
)
def test_no_flip_as_a_turn_depends_on_the_card_beneath(name, rules):
    game, generator, agent = dealt(rules, 2, 20), np.random.default_rng(2), load_agent(name)
    for decision in game.decisions():
        assert agent.act(redeal(game, decision, generator)[0].view).tolist() == agent.act(decision.view).tolist()
        game.move(decision.games, wander(decision.view, generator))


@settings(max_examples=25)
@given(tables(max_players=4))
def test_compiled_and_python_forms_play_alike(table):
    for name in AGENTS[:-1]:
        agent = load_agent(name)
        compiled, in_python = (
            simulate(form, rules=table[0], players=table[1], holes=150, seed=1).summary["strokes"].tolist()
            for form in (agent, agent.act)
        )
        assert compiled == in_python, name


def test_random_is_uniform():
    game = dealt(Rules.load(), 2, 30_000)
    counts = np.bincount(load_agent("random").act(game.waiting(0, Phase.OPEN).view))
    assert counts[Action.SLOT :] == pytest.approx([5000] * 6, abs=250)


@pytest.mark.parametrize(("preset", "margin"), [("six-card", 4.5), ("six-card-knock", 5.0)])
def test_expert_reaches_its_margin_over_greedy(preset, margin):
    assert compare("expert", "greedy", rules=preset, holes=400_000, seed=1).margin > margin


@pytest.mark.parametrize("players", [2, 4, 8])
@pytest.mark.parametrize("preset", PRESETS)
def test_expert_beats_greedy_and_does_not_stall(preset, players):
    result = compare("expert", "greedy", rules=preset, players=players, holes=16_000, seed=1)
    assert result.margin > 5 * result.margin_se
    assert simulate("expert", rules=preset, players=players, holes=10_000, seed=1).capped < 10


@pytest.mark.parametrize(
    "changes",
    [
        {"matches": ["anywhere"]},
        {"jokers": 2, "values": {"X": -5}, "last_lap": True, "penalty": "double"},
        {"columns": 5, "opening_cards": 0, "flip_on_discard": "optional"},
        {"rows": 3, "matches": ["column", "column-pair"], "match_score": -3},
        {"values": {"J": 20, "Q": 25, "K": -10}, "knock": "instead-of-turn", "last_lap": True},
    ],
)
def test_expert_beats_greedy_under_house_rules(changes):
    result = compare("expert", "greedy", rules=Rules.load(**changes), holes=20_000, seed=1)
    assert result.margin > 5 * result.margin_se


def test_expert_does_not_feed_the_next_player():
    def throws(their_card):
        hole = Hole(deal=Deal(["J Q 5 / 5 6 6", f"{their_card} 3 4 / 7 7 8"], "9"))
        hole.play(*["open a1", "open b1"] * 2, "stock 2")
        return move_of("expert:curiosity=0,tempo=0,hurry=0", hole)

    assert (throws("J"), throws("Q")) == ("swap b1", "swap a1")


@pytest.mark.parametrize("preset", ["six-card-knock", "four-card-blind"])
@pytest.mark.parametrize("name", ["random", "expert", "montecarlo:rollouts=64,reads=0"])
def test_knock_at_decides_every_knock(name, preset):
    agent, knocks = load_agent(name, knock_at=17), []

    def choose(view, holes):
        actions = agent.act(view)
        for hole, action in zip(holes, actions, strict=True):
            assert (action == Action.KNOCK) == (Action.KNOCK in hole.legal() and oracle.estimate(hole) <= 17)
            knocks.append(action == Action.KNOCK)
        return actions

    play_beside_oracle(Rules.load(preset), 2, 12, choose)
    assert any(knocks)


def test_epsilon_is_the_chance_of_a_random_move():
    view = dealt(Rules.load(), 2, 40_000).waiting(0, Phase.OPEN).view
    strays = load_agent("greedy:epsilon=0.3").act(view) != load_agent("greedy").act(view)
    assert strays.mean() == pytest.approx(0.3 * 5 / 6, abs=0.01)


def test_forget_is_the_chance_of_losing_one_face_down_card_in_a_turn():
    known = {0: [], 1: []}

    def watcher(view):
        if view.phase == Phase.DRAW:
            known[view.turn[0]] += (view.cards[:, 0] >= 0).sum(axis=1).tolist()
            assert (
                view.peeked.sum(axis=2) == np.column_stack([(view.cards[:, 0] >= 0).sum(axis=1), [2] * view.n])
            ).all()
            assert (view.unseen.sum(axis=1) == view.stock_size + (view.cards == -1).sum(axis=(1, 2))).all()
        return np.where(view.legal[:, Action.PASS], Action.PASS, view.legal.argmax(axis=1))

    simulate(load_agent(watcher, forget=0.25), rules=Rules.load("four-card", turn_cap=2), holes=5000, seed=1)
    assert [np.mean(known[0]), np.mean(known[1])] == pytest.approx([1.75, 1.5], abs=0.02)


def test_no_memory_is_carried_into_the_next_hole():
    greedy, checked = load_agent("greedy"), []

    def watcher(view):
        if view.phase == Phase.DRAW:
            first = view[view.turn == 0]
            assert ((first.cards[:, 0] >= 0) == [False, False, True, True]).all()
            checked.append(first.n)
        return greedy.act(view)

    simulate([watcher, "greedy"], rules="four-card-blind", holes=30_000, seed=1)
    assert sum(checked) == 30_000


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("gredy", "Did you mean 'greedy'"),
        ("greedy:knockat=3", "Choose from: knock_at, epsilon, forget, take_at, patience"),
        ("greedy:epsilon=2", "epsilon must be a number from 0 to 1"),
        ("greedy:epsilon=0,1", "epsilon must be a number"),
        ("greedy:knock_at=nan", "knock_at must be a number"),
        ("greedy:patience=2.5", "a whole number"),
        ("greedy:6", "key=value"),
        ("greedy:take_at=1,take_at=2", "twice"),
        ("montecarlo:aim=wins", "Did you mean 'win'"),
        ("missing.py", "no agent file 'missing.py'"),
    ],
)
def test_a_bad_agent_names_its_fault(name, cause):
    with pytest.raises(GolfError, match=cause):
        load_agent(name)


def test_agents_as_people_type_them():
    assert load_agent(" Greedy: Knock-At = 6 , epsilon=.5 ").name == "greedy:knock_at=6,epsilon=0.5"
    assert list(list_agents()["name"]) == [
        "random",
        "greedy",
        "expert",
        "basic",
        "casual",
        "learned",
        "learned-v1",
        "learned-v2",
        "optimal",
        "montecarlo",
    ]
