"""Users' functions inside the engine's loop."""

import runpy
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest
from hypothesis import given, settings

import golfsim
from golfsim import Games, GolfError, Rules, compare, load_agent, simulate
from golfsim.agents.compiled.game import FIELDS
from golfsim.agents.fingerprint import fingerprint
from golfsim.agents.spec import parse_agent
from tests.support import ROOT, SAMPLES, figures, tables

SETTINGS = None
EXAMPLE = str(ROOT / "agents" / "compiled_heuristic.py")
ARRAYS = ("legal", "cards", "face_up", "peeked", "placed", "public", "unseen", "reshuffled")
ARRAYS += ("last_take", "last_discard", "fees", "totals")
NUMBERS = ("top", "held", "taken", "stock_size", "holes_left", "closer", "turn")


def stirred(total, array):
    for item in array.flat:
        total = (total * 31 + item + 3) % 1_000_003
    return total


@golfsim.compiled
def of_everything(game):
    """Its move changes with any entry of any field."""
    total = stirred(
        game.phase + game.players + game.rules.slots + game.rules.turn_cap + game.rules.last_lap, game.values
    )
    total = stirred(stirred(stirred(stirred(total, game.legal), game.cards), game.face_up), game.peeked)
    total = stirred(stirred(stirred(stirred(total, game.placed), game.public), game.unseen), game.reshuffled)
    total = stirred(stirred(stirred(stirred(total, game.last_take), game.last_discard), game.fees), game.totals)
    for number in (game.top, game.held, int(game.taken), game.stock_size, game.holes_left, game.closer, game.turn):
        total = (total * 31 + number + 3) % 1_000_003
    total = (total + int(game.noise * 1000)) % game.legal.sum()
    for action in range(len(game.legal)):
        total -= game.legal[action]
        if total < 0:
            return action
    return -1


def the_same_from_views(view):
    rules = view.rules
    total = stirred(view.phase + view.players + rules.slots + rules.turn_cap + rules.last_lap, view.values)
    for field in (*ARRAYS, *NUMBERS):
        for column in getattr(view, field).reshape(view.n, -1).T:
            total = (total * 31 + column + 3) % 1_000_003
    pick = (total + (view.noise * 1000).astype(int)) % view.legal.sum(axis=1)
    return (view.legal.cumsum(axis=1) > pick[:, None]).argmax(axis=1)


def test_the_test_reads_every_field():
    assert {*ARRAYS, *NUMBERS, "noise", "phase", "players", "rules", "values"} == set(FIELDS)


@settings(max_examples=25)
@given(tables(max_players=4, max_turns=8))
def test_it_sees_just_what_a_view_holds(table):
    """So it sees no hidden card, since a view has none."""
    rules, players = Rules.load(table[0], game_holes=2, target=0), table[1]
    compiled, plain = (
        Games(70, rules, players, seed=1, episode="game").play_out(load_agent(agent, forget=0.3))
        for agent in (of_everything, the_same_from_views)
    )
    assert compiled.tolist() == plain.tolist()


@golfsim.compiled
def of_counts(game):
    total = stirred(game.stock_size, game.unseen) % game.legal.sum()
    for action in range(len(game.legal)):
        total -= game.legal[action]
        if total < 0:
            return action
    return -1


def test_one_that_reads_only_the_counts_has_them_from_after_its_draw():
    compiled, asked = (Games(70, seed=1).play_out(form) for form in (of_counts, load_agent(of_counts).act))
    assert compiled.tolist() == asked.tolist()


def test_no_move_changes_when_hidden_cards_are_redealt():
    games = Games(200, "four-card-blind", 3, seed=1)
    while not games.over.all():
        actions = games.act(of_everything)
        redealt = games.determinize(seed=2)
        for (_, view), (_, again) in zip(games.views(), redealt.views(), strict=True):
            assert all(np.array_equal(getattr(view, field), getattr(again, field)) for field in (*ARRAYS, *NUMBERS))
            assert load_agent(of_everything).act(again).tolist() == the_same_from_views(again).tolist()
        games.step(actions)


@pytest.mark.parametrize(("rules", "players"), [("six-card", 2), ("skyjo", 3), ("four-card-blind", 8)])
def test_the_example_plays_as_the_one_that_it_converts(rules, players):
    options = {"rules": rules, "players": players, "holes": 3000, "seed": 1}
    compiled = compare(f"{EXAMPLE}:epsilon=0.05", "expert", threads=3, **options)
    plain = compare(f"{ROOT / 'agents' / 'improved_heuristic.py'}:epsilon=0.05", "expert", **options)
    assert (compiled.margin, compiled.margin_se) == (plain.margin, plain.margin_se)


def test_the_benchmarks_function_is_greedy():
    choose = runpy.run_path(ROOT / "experiments" / "compiled_greedy.py")["choose"]
    assert Games(50_000, seed=1).play_out(choose).tolist() == Games(50_000, seed=1).play_out("greedy").tolist()


def agent_file(body, more=""):
    Path("mine.py").write_text(f"import golfsim\n\n@golfsim.compiled\ndef bold(game{more}):\n{body}\n")
    return "mine.py"


def test_parameters_and_edits_are_compiled_in(folder):
    def first_move(agent):
        return Games(1, seed=1).act(agent)[0]

    file = agent_file("    return FIRST + slot\n\nFIRST = 5", ", slot=1")
    assert [first_move(file), first_move(f"{file}:slot=3")] == [6, 8]
    assert first_move(agent_file("    return FIRST + slot\n\nFIRST = 6", ", slot=1")) == 7


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (
            "    if game.turn < 2:\n        return game.legal.argmax()\n    return 3",
            r"line 7, chose the illegal move 'knock'",
        ),
        ("    return 261", "line 5, chose the illegal move 261"),
        ("    return peep(game)\n\ndef peep(game):\n    return game.cards[0, 6]", "mine.py, line 8: IndexError"),
        ("    x = 1\n    return len(open('x').read())", "cannot be compiled by Numba, in mine.py, line 6: .*open"),
        ("    return game.stock", "line 5: Unknown attribute 'stock'. A game has: rules"),
        ("    game.legal[3] = True\n    return 3", "cannot be compiled by Numba, in mine.py, line 5"),
        ("    return 1 // game.turn", "mine.py, line 5: .*divide by zero"),
        ("    return int(game.turn / game.turn)", "mine.py, line 5: .*divide"),
        ("    return down(0)\n\ndef down(n):\n    return 0 if n < 0 else down(n + 1) ** 2", "line 7: RecursionError"),
        (
            "    return far(game.cards)\n\nimport numba\n@numba.njit\ndef far(cards):\n    return cards[0, 10**12]",
            "mine.py, line 10: IndexError",
        ),
        ("    return 'take'", "an integer, on every path.*mine.py, line 3"),
        ("    if game.turn:\n        return 0", "an integer, on every path"),
    ],
)
def test_a_fault_is_named_with_its_line(folder, body, cause):
    with pytest.raises(GolfError, match=cause):
        simulate([agent_file(body), "greedy"], holes=5000, seed=1, threads=2)


def test_recursion_that_ends_is_allowed(folder):
    file = agent_file("    return count(6)\n\ndef count(n):\n    return 0 if n == 0 else 1 + count(n - 1)")
    assert Games(200, seed=1).act(file).tolist() == [6] * 200


def test_a_changed_constant_of_another_module_is_compiled_in(monkeypatch):
    settings = ModuleType("settings")
    monkeypatch.setitem(globals(), "SETTINGS", settings)
    for settings.SLOT in (5, 7):
        assert Games(1, seed=1).act(golfsim.compiled(lambda game: SETTINGS.SLOT))[0] == settings.SLOT


def test_a_fault_is_told_wherever_it_plays(folder):
    file = agent_file("    return 261")
    view = Games(1, seed=1).views()[0][1]
    for play in (
        lambda: simulate(f"{file}:knock_at=3", rules="four-card", holes=10),
        lambda: Games(3).play_out(file),
        lambda: Games(3).act(file),
        lambda: golfsim.advise(view, agent=file),
        lambda: load_agent(f"montecarlo:agent={file}").values(view),
    ):
        with pytest.raises(GolfError, match="line 5, chose the illegal move 261"):
            play()


def test_only_a_plain_function_can_be_compiled():
    for target in (print, lambda: 0, lambda self, game: 0, type("Bot", (), {})):
        with pytest.raises(GolfError, match="a plain function of one game"):
            golfsim.compiled(target)


def test_it_plays_montecarlos_playouts():
    greedy = runpy.run_path(ROOT / "experiments" / "compiled_greedy.py")["choose"]
    agents = [load_agent("montecarlo", rollouts=256, agent=agent) for agent in (greedy, "greedy")]
    assert agents[0].name == "montecarlo:rollouts=256,agent=choose"
    first, second = (Games(6, seed=1).play_out([agent, "expert"]) for agent in agents)
    assert first.tolist() == second.tolist()


def test_weights_play_montecarlos_playouts_and_a_changed_file_is_noticed(folder):
    Path("w.safetensors").write_bytes((SAMPLES / "weights-format-1.safetensors").read_bytes())
    name = "montecarlo:rollouts=64,reads=0,agent=w.safetensors"
    assert figures(compare(name, "greedy", rules="four-card", holes=2, seed=1))["agents"][0] == name
    with pytest.raises(GolfError, match="none for six-card"):
        compare(name, "greedy", holes=2)
    before = fingerprint(parse_agent(name))
    Path("w.safetensors").write_bytes(b"other")
    assert fingerprint(parse_agent(name)) != before
