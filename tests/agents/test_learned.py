import json

import numpy as np
import pytest
import safetensors.numpy

from golfsim import Action, Games, GolfError, Rules, compare, load_agent, simulate
from golfsim.agents.default import default_agent, why_not_learned
from golfsim.agents.learned.coverage import FAMILIES
from golfsim.agents.learned.weights import SHIPPED, load_weights, shipped_weights
from golfsim.learning.tables import draw_family_table, draw_table
from golfsim.rules.model import PRESETS
from golfsim.search.equity import Standing
from golfsim.search.worlds import sample_worlds
from tests.support import SAMPLES, typed_view

STORED = SAMPLES / "weights-format-1.safetensors"
HOUSE_RULES_SAMPLE = SAMPLES / "weights-format-2.safetensors"


def test_shipped_weights_cover_every_preset_and_table_within_16_mb():
    weights = [shipped_weights(Rules.load(preset), players) for preset in PRESETS for players in range(2, 9)]
    assert not any(each.house_rules or each.family for each in weights)
    assert sum(path.stat().st_size for path in SHIPPED.rglob("*.safetensors")) < 16_000_000


@pytest.mark.parametrize("preset", PRESETS)
def test_learned_beats_expert_and_does_not_stall(preset):
    holes = {"four-card-blind": 24_000, "skyjo": 600}.get(preset, 2000)
    result = compare("learned", "expert", rules=preset, holes=holes, seed=1)
    assert result.margin > 2 * result.margin_se
    assert simulate("learned", rules=preset, players=3, holes=128, seed=1).capped == 0


@pytest.mark.slow
@pytest.mark.parametrize("preset", FAMILIES)
def test_at_a_family_table_it_never_stalls_and_beats_expert_or_gives_way_to_it(preset):
    rules, players = draw_family_table(np.random.default_rng(1), Rules.load(preset))
    table = {"rules": rules, "players": players, "seed": 1}
    assert shipped_weights(rules, players).family
    result = compare("learned", "expert", holes=20_000 if rules.slots == 4 else 2000, **table)
    # The table drawn for six-card-knock has a 5 worth -5 and three players, and there it loses by about 0.5.
    if preset == "six-card-knock":
        assert default_agent(rules, players) == "expert"
    else:
        assert result.margin > 2 * result.margin_se
    assert [simulate(f"learned:ply={ply}", holes=64, **table).capped for ply in (0, 1)] == [0, 0]


@pytest.mark.slow
def test_advice_uses_expert_where_learned_loses_to_it():
    rules, players = draw_table(np.random.default_rng(0))  # in which a 10 is worth -13
    assert compare("learned", "expert", rules=rules, players=players, holes=1200, seed=1).margin < 0
    assert default_agent(rules, players) == "expert"
    assert "not shown to beat expert" in why_not_learned(rules, players)
    assert default_agent(Rules.load(jokers=2), 2) == "learned"


@pytest.mark.parametrize("rank", ["7", "8", "10", "Q"])
def test_with_jokers_it_takes_a_card_for_a_line(rank):
    view = typed_view(
        f"{rank} 2 ? / ? ? ? / ? ? ?", "5 A ? / ? ? ? / ? ? ?", Rules.load("nine-card", jokers=2), top=rank
    )
    assert (load_agent("learned").act(view) == Action.TAKE).mean() > 0.9


@pytest.mark.parametrize("ply", [0, 1])
def test_the_aim_changes_nothing_in_a_single_hole(ply):
    for_the_game, for_the_margin = (
        simulate(f"learned:ply={ply},aim={aim}", rules="six-card-knock", holes=1000, seed=1).summary["strokes"]
        for aim in ("game", "margin")
    )
    assert for_the_game.equals(for_the_margin)


@pytest.mark.parametrize("ply", [0, 1, pytest.param(2, marks=pytest.mark.slow)])
def test_it_does_not_risk_a_won_game_on_a_knock(ply):
    """This knock gains strokes. But from 10 ahead on the last hole, the penalty is the likeliest way to lose."""
    view = typed_view("A 3 2 / (2) (K) A", "9 ? 8 / (?) (?) 6", "six-card-knock", top="Q", knock=True, turn=5)[0]
    agent = load_agent("learned", ply=ply)

    def with_totals(*totals):
        worlds = next(sample_worlds(view, None, 1, Standing(totals, holes_left=0))[:64].forks(1))
        return next(worlds.decisions()).view[0]

    ahead, level = with_totals(50, 60), with_totals(50, 50)
    assert (agent.act(view)[0], agent.act(level)[0], agent.act(ahead)[0]) == (Action.KNOCK, Action.KNOCK, Action.PASS)
    assert agent.values(ahead).argmax() == Action.KNOCK


@pytest.mark.slow
def test_playing_for_the_game_wins_more_games():
    result = compare("learned:ply=0", "learned:ply=0,aim=margin", rules="six-card-knock", games=16_000, seed=1)
    assert result.to_dict()["win_low"] > 0.5


@pytest.mark.parametrize("preset", ["six-card", "six-card-knock"])
def test_its_direct_choice_is_close_behind(preset):
    assert compare("learned:ply=0", "learned", rules=preset, holes=20_000, seed=1).margin > -0.3


@pytest.mark.slow
def test_a_deeper_search_loses_less_to_perfect_play():
    games, optimal = Games(150, "four-card-open", seed=1), load_agent("optimal")
    rough = {ply: load_agent(HOUSE_RULES_SAMPLE, ply=ply) for ply in (1, 2)}
    lost = dict.fromkeys(rough, 0)
    while not games.over.all():
        for _, view in games.views():
            exact = optimal.values(view)
            for ply, agent in rough.items():
                lost[ply] += (exact.max(axis=1) - exact[np.arange(view.n), agent.act(view)]).sum()
        games.step(games.act(optimal))
    assert lost[2] < 0.9 * lost[1]


@pytest.mark.parametrize("ply", [0, 1, 2])
@pytest.mark.parametrize("preset", ["six-card", "six-card-knock", "nine-card-lines"])
@pytest.mark.slow
def test_it_makes_the_move_that_it_values_most_on_any_number_of_threads(preset, ply):
    agent, games = load_agent("learned", ply=ply), Games(1 if ply == 2 else 100, preset, seed=1)
    while not games.over.all():
        actions, playing = games.act(agent), ~games.over
        if preset != "six-card" or ply == 2:  # where it screens its moves, which test_screening.py holds to account
            assert np.array_equal(actions[playing], games.values(agent).argmax(axis=1)[playing])
        games.step(actions)
    one, two = (simulate(agent, rules=preset, holes=2 if ply == 2 else 1500, seed=1, threads=n) for n in (1, 2))
    assert one.summary.equals(two.summary)


@pytest.mark.parametrize("ply", [0, 1])
@pytest.mark.parametrize("preset", PRESETS)
def test_a_hole_goes_the_same_way_whatever_is_played_beside_it(preset, ply):
    agent = load_agent("learned", ply=ply)
    compiled, in_python = (
        simulate(form, rules=preset, players=3, holes=150, seed=1).summary["strokes"].tolist()
        for form in (agent, agent.act)
    )
    assert compiled == in_python


def test_it_never_plays_another_games_strategy():
    with pytest.raises(
        GolfError, match=r"no weights for six-card with jokers = 5.*more than 4 jokers(.|\n)*train .*--set jokers=5"
    ):
        simulate("learned", rules=Rules.load(jokers=5), holes=1)
    with pytest.raises(GolfError, match="learned-v1 has no weights"):
        simulate("learned-v1", rules=Rules.load(jokers=2), holes=1)
    with pytest.raises(GolfError, match="format 1 weights, which lack ply=0"):
        simulate(f"{STORED}:ply=0", rules="four-card", holes=1)
    for game in ({"rules": "six-card"}, {"rules": "four-card", "players": 3}):
        with pytest.raises(GolfError, match="has weights for four-card, at 2 players, and none for"):
            compare(STORED, "greedy", holes=10, **game)
    assert simulate("learned", rules=Rules.load(game_holes=2), games=1).holes == 2


def rewritten(tensors=dict, about=dict):
    stored = load_weights(STORED)
    account = {"format": 1, "rules": stored.rules.model_dump(), "players": [2], "recipe": {}}
    return safetensors.numpy.save(tensors(stored.tensors), {"golfsim": json.dumps(about(account))})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: b"", "damaged, or is not a safetensors file"),
        (lambda: STORED.read_bytes()[:-100], "damaged, or is not a safetensors file"),
        (lambda: b"\x80\x04cos\nsystem\n." * 9, "damaged, or is not a safetensors file"),
        (lambda: safetensors.numpy.save({"x": np.zeros(3)}), "not made by golfsim"),
        (lambda: rewritten(about=lambda about: about | {"format": 4}), "format 4.*Upgrade"),
        (lambda: rewritten(about=lambda about: about | {"players": 2}), "account of its rules and training is damaged"),
        (lambda: rewritten(lambda old: old | {"tokens": old["tokens"][:5]}), "float32 tensor tokens"),
        (lambda: rewritten(lambda old: old | {"heads.bias": old["heads.bias"] * np.nan}), "heads.bias is damaged"),
    ],
)
def test_bad_weights_name_their_fault(folder, content, cause):
    (folder / "bad.safetensors").write_bytes(content())
    with pytest.raises(GolfError, match=f"bad.safetensors.*{cause}"):
        load_agent("bad.safetensors")


@pytest.mark.slow
def test_it_wins_more_games_to_a_target_or_else_plays_for_the_margin():
    agents = "learned:ply=0", "learned:ply=0,aim=margin"
    assert compare(*agents, rules=Rules.load(target=100), games=20_000, seed=1).to_dict()["win_low"] > 0.5
    assert compare(*agents, rules=Rules.load("six-card-knock", target=100), games=500, seed=1).margin == 0
