"""The cards that ship, the tuner, and playing against someone else."""

import json

import pytest

from golfsim import GolfError, Rules, advise, card, compare, load_agent, simulate, study
from golfsim.agents.card.file import SHIPPED_SIZES, read_card, shipped_games
from tests.support import SAMPLES

SIX_CARD = ["six-card", "six-card-knock"]


@pytest.mark.parametrize("players", SHIPPED_SIZES)
@pytest.mark.parametrize("game", shipped_games())
def test_a_table_of_one_card_finishes_its_holes(game, players):
    # Nine cards each leave no low ones to draw, and the short card has no words to spare for that.
    for agent in ["basic"] + ["basic:short=true"] * (game != "nine-card"):
        assert simulate(agent, rules=shipped_games()[game], players=players, holes=2000, seed=2).capped < 12


@pytest.mark.parametrize("path", sorted((SAMPLES / "shipped-0.3.0").glob("*.toml")), ids=lambda path: path.stem)
def test_basic_is_about_as_strong_as_the_card_that_was_worked_out(path):
    old = read_card(path)
    result = compare("basic", path, rules=old.rules, players=old.players, holes=20_000, seed=3)
    least = {"six-card.2": -0.1, "six-card-knock.2": -0.1, "four-card-blind.2": -0.4, "skyjo.2": -0.8}.get(
        path.stem, -0.25
    )
    assert result.margin + 2 * result.margin_se > least


@pytest.mark.parametrize("game", SIX_CARD)
def test_the_short_card_wins_three_games_in_four_against_casual(game):
    short, full = (compare(name, "casual", rules=game, games=8000, seed=3) for name in ("basic:short=true", "basic"))
    assert 0.75 < short.win < full.win


def test_casual_forgets_and_knocks_early():
    rules = "six-card-knock"
    assert compare("casual:forget=0", "casual", rules=rules, holes=20_000, seed=1).margin > 0.5
    assert compare("basic", "casual", rules=rules, holes=20_000, seed=1).margin > 3
    turns = [simulate(name, rules=rules, holes=5000, seed=1).turns for name in ("casual", "basic")]
    assert turns[0] < turns[1]


@pytest.mark.slow
def test_a_card_is_tuned_for_a_familys_table_and_measured_on_fresh_deals(folder):
    family = Rules.load("six-card-knock", jokers=2, values={"X": -5}, penalty="double")
    report = card(rules=family, players=4, agent="expert", holes=12_000, seed=1, out="mine")
    facts, made = report.to_dict(), read_card("mine/card.toml")
    again = compare("mine/card.toml", "expert", rules=family, players=4, holes=40_000, seed=2)
    assert again.margin > -0.5
    assert again.margin == pytest.approx(facts["margin"], abs=4 * facts["margin_se"])
    assert (made.rules, made.cost.margin) == (family, pytest.approx(facts["margin"], abs=1e-4))
    assert report.tables["lines"].set_index("key")["worth_low"]["take_up_to"] > 0.5
    won = report.tables["games"].set_index(["card", "against"])["win"]
    short = compare("mine/card.toml:short=true", "casual", rules=family, players=4, games=4000, seed=2)
    assert short.win == pytest.approx(won["short", "casual"], abs=0.04)
    assert facts["short"] in report.answer
    assert len(facts["short"].split()) <= 60
    assert report.html() == (folder / "mine" / "card.html").read_text(encoding="utf-8")
    assert {"card.toml", "report.html", "lines.csv"} <= set(
        json.loads((folder / "mine/manifest.json").read_text())["files"]
    )


def test_the_knock_study_and_the_card_give_one_rule_on_any_threads():
    options = {"rules": "four-card", "agent": "expert", "holes": 1500, "seed": 3}
    rules = [
        report.tables["rule_of_thumb"]["rule"].item()
        for report in (card(**options, threads=1), study("knock", **options, threads=2))
    ]
    assert rules[0] == rules[1]


def test_advice_against_another_player():
    position = {"me": "A 3 2 / (5) (K) 2", "opponents": "8 ? 4 / (?) (?) ?", "top": "9", "knock": True, "turn": 4}
    position |= {"rules": "six-card-knock", "agent": "expert", "seconds": 0.02, "seed": 1}
    alone, weak = (advise(**position, against=name).to_dict() for name in (None, "random"))
    margins = [{move["move"]: move["margin"] for move in facts["moves"]} for facts in (alone, weak)]
    assert margins[1]["pass"] > margins[0]["pass"] + 5
    assert "expert playing on for you, and random for the others" in weak["method"]
    with pytest.raises(GolfError, match="too slow for playouts"):
        advise(**position, against=load_agent("greedy").act)


@pytest.mark.slow
def test_studies_against_another_player():
    options = {"agent": "expert", "against": "random", "holes": 1000, "seed": 1, "rules": "four-card"}
    source = study("source", **options)
    assert source.to_dict()["against"] == "random"
    assert source.tables["choices"].query("stage == 'all' and positions > 100")["win_after_stock"].min() > 0.65
    tuned = card(**options).to_dict()
    assert (tuned["against"], tuned["margin"] > 8) == ("random", True)
    # Against a weaker player the free agent has a margin of its own, which is no effect of the advice.
    counting = study("claims", **options | {"holes": 400}).tables["trials"].query("claim == 10")
    assert abs(counting["effect"].item()) < 2
