import json
import re
from functools import partial

import nbformat
import numpy as np
import pandas as pd
import pytest
from nbclient import NotebookClient

from golfsim import GolfError, Rules, card, load_agent, study
from golfsim.agents.card.file import read_card
from golfsim.rules.wording import penalty_words
from golfsim.runs.folder import to_json
from golfsim.studies.knock.gains import PENALTIES
from tests.support import ROOT


def test_the_knock_study(folder):
    report = study("knock", rules="four-card", agent="expert", holes=6000, seed=1, out="run")
    curve, cells, variations = (report.tables[name] for name in ("thresholds", "map", "variations"))
    assert curve["penalised"].iloc[0] < curve["penalised"].iloc[-1]
    assert curve.loc[curve["best"], "margin"].item() == curve["margin"].max()
    assert cells["enough"].equals(cells["positions"] >= 200)
    by_turn = cells[(cells["by"] == "turn") & (cells["level"] == "1") & cells["enough"]]["gain"]
    assert by_turn.iloc[0] < 0 < by_turn.iloc[-1] - by_turn.iloc[0]
    in_order = cells[cells["by"] == "own"].sort_values(["level", "lead"])
    assert list(zip(in_order["level_from"], in_order["lead_from"], strict=True)) == sorted(
        zip(in_order["level_from"], in_order["lead_from"], strict=True)
    )
    assert pd.read_csv(folder / "run" / "map.csv")["lead_from"].tolist()[:5] == [0, 3, 6, 9, 12]
    assert set(variations["value"]) == {*"2345678", "none", "+10", "doubled"}
    leads = variations[variations["aim"] == "total"].set_index("value")["lead"]
    assert leads["none"] < leads["+10"]

    page, files = (
        (folder / "run" / "report.html").read_text(),
        json.loads((folder / "run" / "manifest.json").read_text())["files"],
    )
    chart = report.tables["chart"].query("enough and stage == 'turns 1 to 2' and showing == 'under 5'")["gain"]
    assert chart.iloc[0] > 0 > chart.iloc[-1]
    fates = report.tables["closers"].set_index("by")
    assert (fates["wins"] > 0.6).all()
    assert (fates["wins"] + fates["penalised"]).between(0.85, 1).all()  # the rest are ties
    beaten = report.tables["by_total"].query("enough")["beaten"]
    assert beaten.iloc[0] < 0.2 < beaten.iloc[-1]
    habits = report.tables["habits"].set_index("habit")
    assert habits.loc["card", "games_won"] > habits.loc[["ahead", "never"], "games_won"].max()
    assert habits.loc["card", "beaten"] < habits.loc["ahead", "beaten"]
    assert habits.loc["never", "closes"] < habits.loc["card", "closes"] < habits.loc["ahead", "closes"]
    assert {"thresholds.csv", "thresholds.png", "map.csv", "map.png", "rule_of_thumb.csv"} <= set(files)
    assert page.index("of nine-hole games") < page.index("<img")
    assert all(source.startswith("data:") for source in re.findall(r'(?:src|href)="([^"]*)', page))


@pytest.mark.slow
def test_the_source_study_is_the_same_on_any_threads():
    first, second = (study("source", agent="expert", holes=40_000, seed=1, threads=threads) for threads in (1, 2))
    assert to_json(first.to_dict()) == to_json(second.to_dict())
    gains = first.tables["choices"].query("stage == 'all'").set_index(["top", "makes_pair"])["true_margin_gain"]
    assert gains["Q", False] < 0 < gains["K", False] < gains["2", False]
    assert gains["Q", True] > 0
    rates = first.tables["choices"]
    assert np.allclose(rates["win_if_take"] - rates["win_if_stock"], rates["true_win_gain"])
    assert first.tables["cut_offs"]["value"].between(0, 10).all()


def test_the_table_study():
    tables = study("table", agent="greedy", holes=40_000, seed=1).tables
    rows = tables["by_players"].set_index("players")
    comebacks = tables["comebacks"].query("enough").set_index(["deficit", "holes_left"])["win"]
    small, large = "1\N{EN DASH}5", "16\N{EN DASH}20"
    assert 0.5 > comebacks[small, 8] > comebacks[large, 8] > comebacks[large, 1] > 0
    worths = tables["ranks"].set_index("rank")["worth"]
    assert worths["X"] > 0 < worths["2"] > worths["5"] > worths["Q"] < 0
    wins = tables["ranks"].set_index("rank")["win"]
    assert wins["2"] > 0.5 > wins["Q"]
    assert (rows["first_seat_wins"] > 1 / rows.index).all()
    assert list(rows.index) == list(range(2, 9))
    assert rows.loc[2, "first_seat"] == pytest.approx(1.249, abs=3 * rows.loc[2, "first_seat_se"])
    assert rows.loc[2, "turns_each"] == pytest.approx(14.192 / 2, abs=3 * rows.loc[2, "turns_each_se"])
    assert (rows["luck_in_nine"] < rows["luck_in_a_hole"]).all()


@pytest.mark.slow
def test_a_second_seed_gives_the_same_verdicts_or_is_unsure():
    first, second = (study("claims", agent="expert", holes=3000, seed=seed) for seed in (1, 2))
    verdicts = pd.concat([report.tables["claims"]["verdict"] for report in (first, second)], axis=1, keys=["a", "b"])
    settled = verdicts[(verdicts != "unsure").all(axis=1)]
    assert len(verdicts) == 25
    assert len(settled) >= 8
    assert settled["a"].equals(settled["b"])
    assert "hesitation" in first.answer

    drawn = first.tables["trials"].query("unit == 'strokes a hole' and decides")
    (axes, *_) = first.figures["effects"].axes
    lines = [segment[:, 0] for segment in axes.containers[0].lines[2][0].get_segments()]
    assert np.allclose(lines, 9 * drawn[["joint_low", "joint_high"]])
    assert (drawn.query("verdict == 'wrong'")["joint_high"] < 0).all()


def test_the_default_agent_is_the_strongest_that_fits():
    games = [{"rules": Rules.load(jokers=2)}, {"rules": "skyjo", "players": 8}, {"rules": Rules.load(columns=5)}]
    agents = [study("source", holes=100, seed=1, **game).to_dict()["agents"] for game in games]
    assert agents == [["learned:ply=0"], ["expert"], ["expert"]]


@pytest.mark.slow
def test_expert_stands_in_only_where_grids_are_compared():
    trials = study("claims", holes=100, seed=1).tables["trials"].groupby("claim")["agent"].first()
    assert (trials[4], trials[24], trials[25]) == ("learned:ply=0", "expert", "learned:ply=0")


def test_what_does_not_apply_says_why():
    with pytest.raises(GolfError, match=r"does not apply.*turn_cap = 1 is too few"):
        study("knock", rules=Rules.load(turn_cap=1))
    with pytest.raises(GolfError, match=r"does not apply.*never chooses when to close"):
        study("knock", rules=Rules.load(placed="down"))
    assert "only the bottom row may be opened" in study("table", rules="four-card", holes=100, seed=1).answer
    claims = study("claims", rules="play-nine", agent="greedy", holes=100, seed=1)
    assert "does not apply (there are no Kings)" in claims.answer
    assert "does not apply (nobody knocks)" in claims.answer


NEWER_RULES = Rules.load("four-card", flip_turn=True, locked="face-up", empty_stock="end", closer_scores_zero=True)


@pytest.mark.parametrize(
    ("name", "rules", "players"),
    [
        ("knock", "skyjo", 2),
        (
            "knock",
            Rules.load("four-card", knock="never", placed="down", flip_on_discard="optional", decks=1, turn_cap=9),
            3,
        ),
        ("source", Rules.load("four-card-blind", peek_cost=1), 8),
        ("source", Rules.load(columns=2, deck={"5": 20}, turn_cap=2), 2),
        ("table", Rules.load("nine-card", decks=1), 4),
        ("claims", Rules.load("four-card-blind", opening_cards=0, turn_cap=9), 3),
        *((name, NEWER_RULES, 2) for name in ("knock", "source", "table", "claims")),
        ("source", Rules.load(locked="column"), 2),
    ],
)
@pytest.mark.slow
def test_any_rules_at_the_smallest_size(name, rules, players):
    report = study(name, rules=rules, players=players, agent="greedy", holes=100, seed=1)
    assert not re.search(r"\bnan\b", re.sub('base64,[^"]*', "", report.html()))


SMALL = {"agent": "greedy", "holes": 100, "seed": 1, "threads": 1}


@pytest.mark.filterwarnings("ignore:Nobody can ever close")
@pytest.mark.parametrize(
    ("run", "rules", "said", "unsaid"),
    [
        (partial(study, "knock"), {"knock": "after-turn", "deck": {"5": 30}}, "too few chances", "on a total of under"),
        (partial(study, "source"), {"deck": {"5": 15, "6": 15}, "values": {"5": 0, "6": 0}}, "the same", "too few"),
        (partial(study, "table"), {"deck": {"5": 20}}, "neither luck nor skill", "Luck makes"),
        (partial(study, "table"), {"opening_cards": 0}, "as no card is opened", "best card"),
        (card, {"turn_cap": 1}, "Nobody can ever close", "Go out"),
    ],
)
def test_where_there_is_no_answer_a_study_says_why(run, rules, said, unsaid):
    answer = run(rules=rules, **SMALL).answer
    assert said in answer
    assert unsaid not in answer


def test_shares_of_a_few_games_stay_within_0_and_100():
    rules = Rules.load("six-card-knock", opening_cards=0, peek_cost=50)
    report = study("table", rules=rules, **SMALL)
    shares = report.tables["by_players"].filter(regex="^(luck|holes_won|games_won).*_(low|high)$")
    assert ((shares >= 0) & (shares <= 1)).all(axis=None)
    for share, width in re.findall(r"([\d.]+)% <small>± ([\d.]+)", report.html()):
        assert float(width) <= float(share) <= 100 - float(width)
    assert re.search(r"% \([\d.]+ to [\d.]+\) of nine-hole games", report.answer)


def test_claims_about_the_cards_that_are_left_mean_nothing_with_an_endless_deck():
    claims = study("claims", rules="four-card-open", **SMALL).tables["trials"]
    assert set(claims[claims["reason"].str.contains("endless")]["claim"]) == {10, 13, 19}


def test_the_variation_with_no_penalty_has_none():
    house = Rules.load("four-card-open", penalty="worst", penalty_extra=5)
    varied = {name: Rules.load(house, **changes) for name, changes in PENALTIES.items()}
    assert not varied["none"].penalises
    assert penalty_words(varied["+10"]) == "adds 10"


def test_a_penalty_that_an_agent_cannot_play_under_is_left_out_of_the_chart():
    report = study("knock", rules="four-card", against="basic", **SMALL)
    tried = report.tables["variations"].query("varied == 'penalty'")["value"].unique().tolist()
    assert len(tried) < len(PENALTIES)
    _, by_penalty = report.figures["variations"].axes
    assert [label.get_text() for label in by_penalty.get_yticklabels()] == tried


def test_the_rule_for_closing_names_the_opponent_that_it_met():
    report = study("knock", rules="four-card", against="expert", **SMALL)
    assert report.tables["rule_of_thumb"]["against"].item() == "expert"


def test_a_card_and_a_users_name_as_text(folder):
    agent = load_agent("greedy")
    agent.name = "=<script>$a^{$"
    card(rules="four-card", agent=agent, holes=2000, seed=1, out="run")
    page = (folder / "run" / "card.html").read_text()
    assert all(heading in page for heading in ("Draw", "Place", "Knock"))
    assert "<script>" not in page
    assert "=&lt;script&gt;" in page
    assert read_card("run/card.toml").cost.against == agent.name
    assert study("source", agent=agent, holes=100, seed=1).html().count("<script>") == 0


@pytest.mark.parametrize("path", sorted((ROOT / "notebooks").glob("*.ipynb")), ids=lambda path: path.stem)
@pytest.mark.slow
def test_the_notebooks_run_at_a_small_size(path, folder):
    notebook = nbformat.read(path, as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert any(cell.outputs for cell in code)
    code[0].source, replaced = re.subn(r"(?m)^SCALE = .*", "SCALE = 0.01", code[0].source)
    assert replaced == 1
    NotebookClient(notebook, resources={"metadata": {"path": str(folder)}}).execute()


def test_a_card_speaks_of_matches_only_where_there_are_any():
    page = card(rules="four-card-blind", agent="expert", holes=100, seed=1).html()
    assert not re.search("match|pair", page, re.IGNORECASE)
