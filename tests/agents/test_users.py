import contextlib

import numpy as np
import pytest

from golfsim import (
    Deal,
    GolfError,
    Hole,
    Rules,
    Situation,
    card,
    check_agent,
    compare,
    load_agent,
    simulate,
    study,
    sweep,
)
from tests.support import ROOT, VIEW_FIELDS

FIRST_MOVE = "def act(view):\n    return view.legal.argmax(axis=1)\n"
EXAMPLES = sorted((ROOT / "agents").glob("*.py"))


def first_move(view):
    return view.legal.argmax(axis=1)


def choose(game):
    return game.legal[0].upper()


class Steady:
    def act(self, view):
        return list(first_move(view))


def strokes(agent, **options):
    return simulate([agent, "greedy"], holes=100, seed=1, **options).summary["strokes"].tolist()


@pytest.mark.parametrize("agent", [choose, Steady, Steady()])
def test_objects_of_every_form(agent):
    assert strokes(agent) == strokes(first_move)


@pytest.mark.parametrize(
    ("source", "spec"),
    [
        (FIRST_MOVE, "mine.py"),
        ("def choose(game):\n    return game.legal[0]\n", "mine.py"),
        ("def act(view, pick=5):\n    return view.legal.argmax(axis=pick)\n", "mine.py:pick=1"),
        (
            "from dataclasses import dataclass\n@dataclass\n"
            "class A:\n    n: int\n    def act(s, v): return v.legal.argmax(s.n)\n",
            "mine.py:n=1",
        ),
        ("class A:\n    act = print\nclass B:\n    def act(s, v): return v.legal.argmax(1)\n", "mine.py:B:epsilon=0"),
        ("from neighbour import act\n", "mine.py"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_of_every_form(folder, source, spec, encoding):
    (folder / "mine.py").write_text(source, encoding=encoding, newline="\r\n")
    (folder / "neighbour.py").write_text(FIRST_MOVE)
    assert strokes(spec) == strokes(first_move)


@pytest.mark.parametrize(
    ("source", "spec", "cause"),
    [
        ("x = 1\ndef act(view:\n", "mine.py", "could not be loaded in mine.py, line 2: SyntaxError"),
        ("\nimport not_a_module\n", "mine.py", "mine.py, line 2: ModuleNotFoundError"),
        ("raise SystemExit(0)\n", "mine.py", "mine.py, line 1: SystemExit"),
        (
            "import json\ndef act(view):\n    return json.loads('')\n",
            "mine.py",
            "failed in mine.py, line 3: JSONDecodeError",
        ),
        ("def choose(game):\n    return 1 / 0\n", "mine.py", "failed in mine.py, line 2: ZeroDivisionError"),
        (
            "def act(view):\n    return view.turn\n",
            "mine.py",
            r"(?s)illegal move 'stock'.*me: \? \? \? /.*open a1 \(5\)",
        ),
        ("def act(view):\n    return view.turn + 261\n", "mine.py", "illegal move 261"),
        ("def act(view):\n    return view.turn - 1\n", "mine.py", "illegal move -1"),
        ("def act(view):\n    return view.legal\n", "mine.py", r"returned bool of shape \(64, 11\).*shape \(64,\)"),
        ("def act(view):\n    return view.noise\n", "mine.py", "returned float64"),
        ("def act(view):\n    pass\n", "mine.py", "returned None"),
        ("def choose(game):\n    return 'knock'\n", "mine.py", "(?s)illegal move 'knock'.*legal moves: open a1"),
        (
            "def choose(game):\n    return game.legal[0].replace('stock', 'stock K')\n",
            "mine.py",
            "illegal move 'stock K'",
        ),
        ("x = 1\n", "mine.py", r"no agent. Define act\(view\)"),
        ("class A:\n    act = print\nclass B(A): pass\n", "mine.py", "has A and B. Pick one"),
        ("class Bold:\n    act = print\n", "mine.py:Bolt", "Did you mean 'Bold'"),
        ("def act(view, depth=1): pass\n", "mine.py:deep=2", "Choose from: depth, knock_at, epsilon, forget"),
        ("def act(view, bold=False): pass\n", "mine.py:bold=no", "bold must be true or false, not 'no'"),
        ("from os.path import join as act\ndef choose(game): pass\n", "mine.py", "has choose and act. Pick one"),
        ("from os.path import join as act\nclass Mine:\n    act = print\n", "mine.py", "has Mine and act. Pick one"),
        (FIRST_MOVE, "montecarlo:agent=mine.py", "mine.py is too slow for playouts.*@golfsim.compiled"),
        (FIRST_MOVE, "montecarlo:rollouts=64,agent=./mine.py", "too slow for playouts"),
        (FIRST_MOVE, "montecarlo:agent=greedy:knock_at=6", "agent takes no parameters"),
        (FIRST_MOVE, "greedy:Epsilon=0.1,epsilon=0.2", "epsilon is given twice"),
        (FIRST_MOVE, "gredy:agent=mine.py", "Did you mean 'greedy'"),
    ],
)
def test_a_bad_file_names_its_fault(folder, source, spec, cause):
    (folder / "mine.py").write_text(source)
    with pytest.raises(GolfError, match=cause):
        strokes(spec)


def test_writing_into_the_view_changes_nothing():
    greedy = load_agent("greedy")

    def vandal(view):
        actions = greedy.act(view)
        for field in [*VIEW_FIELDS, "values"]:
            getattr(view, field)[...] = 1
        with contextlib.suppress(TypeError):
            view.rules.values["K"] = 50
        view.phase = view.rules = view.n = None
        return actions

    assert strokes(vandal) == strokes("greedy")


def test_a_view_that_is_kept_does_not_change():
    kept = []

    def hoarder(view):
        kept.append((view, view[:].cards))
        return first_move(view)

    strokes(hoarder)
    assert all(np.array_equal(view.cards, then) for view, then in kept)


def test_each_hole_of_a_duplicate_deal_has_its_own_label():
    first_turns, labels = [], set()

    def watcher(view):
        labels.update(view.hole_id.tolist())
        if view.phase == 1:
            first_turns.extend(view.hole_id[view.turn == 0].tolist())
        return first_move(view)

    compare(watcher, "greedy", holes=400, seed=1)
    assert len(first_turns) == len(set(first_turns)) == len(labels) == 400


def test_a_situation_names_the_cards():
    hole = Hole("four-card", deal=Deal(["Q 5 / 3 A", "9 6 / 8 3"], "Q"))
    hole.play(*["open a2", "open b2"] * 2, "stock K", "swap a1", "knock", "stock 4")
    game = Situation(hole.view(), 0)
    assert game.me == {"a1": None, "b1": None, "a2": "8", "b2": "3"}
    assert game.opponents == [{"a1": "K", "b1": None, "a2": None, "b2": None}]
    assert (game.phase, game.top, game.held, game.last_turn, game.turn, game.unseen["Q"]) == (
        "place",
        "Q",
        "4",
        True,
        0,
        2,
    )
    assert game.value(None) == pytest.approx((300 - 8 - 3 - 20 - 4) / 46)


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.name)
@pytest.mark.slow
def test_the_examples_keep_the_contract(path):
    check_agent(path, players=(2, 5), holes=3)


def test_the_contract_catches_unseeded_and_narrow_agents():
    generator = np.random.default_rng(1)
    with pytest.raises(GolfError, match="two ways"):
        check_agent(lambda view: (view.legal * generator.random(view.legal.shape)).argmax(axis=1))
    with pytest.raises(GolfError, match=r"Under six-card-knock.*illegal move"):
        check_agent(lambda view: first_move(view) * (view.phase != 4))


def test_the_published_policy_gets_its_published_score():
    rules = Rules.load(opening_cards=0, flip_on_discard="forced", put_back=True, last_lap=True)
    seats = simulate(ROOT / "agents" / "improved_heuristic.py", rules=rules, players=4, holes=60_000, seed=1).summary
    assert seats["strokes"].mean() == pytest.approx(11.74, abs=0.06)
    assert seats["strokes"][[0, 3]].tolist() == pytest.approx([10.65, 12.62], abs=0.12)


@pytest.mark.parametrize(
    "run",
    [
        lambda agent: sweep("penalty", [0, 5], agent, "greedy", rules="four-card", holes=20, seed=1),
        lambda agent: study("source", rules="four-card", agent=agent, holes=100, seed=1),
        lambda agent: card(rules=Rules.load("four-card", turn_cap=3), agent=agent, holes=100, seed=1),
    ],
)
def test_a_replayed_deal_never_has_an_old_label(run):
    greedy, latest = load_agent("greedy"), {}

    def with_memory(view):
        # A label that came back would show more cards in the stock than when it was last seen.
        for label, stock, fresh in zip(
            view.hole_id.tolist(), view.stock_size, ~view.reshuffled.any(axis=1), strict=True
        ):
            assert not fresh or stock <= latest.get(label, 99)
            latest[label] = stock
        return greedy.act(view)

    run(with_memory)
    assert latest


def test_numpy_values_and_any_collection_of_agents():
    assert load_agent("greedy", knock_at=np.int64(6), epsilon=np.float32(0.5)).name == "greedy:knock_at=6,epsilon=0.5"
    for names in (np.array(["greedy", "random"]), iter(["greedy", "random"]), {"greedy": 1, "random": 2}.keys()):
        assert simulate(names, holes=1).agents == ["greedy", "random"]
