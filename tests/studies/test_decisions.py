import numpy as np
import pandas as pd
import pytest

from golfsim import Action, GolfError, Rules, advise, decisions, load_agent, load_records, simulate

FEW = {"holes": 60, "seed": 1}


@pytest.mark.parametrize(("rules", "players"), [("six-card-knock", 3), ("skyjo", 2), ("four-card-blind", 2)])
def test_it_has_every_move_of_the_holes_that_simulate_plays(folder, rules, players):
    simulate("expert", rules=rules, players=players, record="r.jsonl", **FEW)
    played = load_records("r.jsonl")
    table = decisions("expert", rules=rules, players=players, **FEW)
    assert table["move"].tolist() == played.moves["move"].str.replace("stock .*", "stock", regex=True).tolist()
    assert table["seat"].tolist() == played.moves["seat"].tolist()
    assert table.groupby(["deal", "seat"])["strokes"].first().tolist() == played.holes["strokes"].tolist()
    assert table.attrs["golfsim"]["seed"] == 1


def test_a_row_can_be_put_to_advise():
    table = decisions("expert", rules="six-card-knock", players=3, phase="place", holes=3, seed=1)
    for row in table.query("closer == 0").iloc[::7].itertuples():
        card = {"taken" if row.taken else "drawn": row.held}
        advice = advise(
            row.me, row.opponents, **card, turn=row.turn, rules="six-card-knock", agent="greedy", seconds=0.001
        )
        assert advice.config.players == 3
        assert row.move in advice.moves["move"].tolist()
        assert row.unknown_cards == row.me.count("?")


@pytest.mark.parametrize("agent", ["expert", "random", load_agent("greedy:epsilon=0.3").act])
@pytest.mark.parametrize("preset", ["six-card-knock", "skyjo"])
def test_one_move_played_out_twice_gains_exactly_nothing(preset, agent):
    moves = {"one": "stock", "same": lambda view: np.full(view.n, Action.STOCK)}
    table = decisions(agent, rules=preset, players=3, phase="draw", play_out=moves, holes=8, seed=1)
    assert (table["gain"] == 0).all()
    assert table["margin_one"].abs().mean() > 1


def test_taking_a_low_card_gains_and_the_rows_do_not_depend_on_threads():
    one, two = (decisions("expert", play_out=["Take", "stock"], holes=6000, seed=1, threads=count) for count in (1, 2))
    pd.testing.assert_frame_equal(one, two)
    assert set(one["phase"]) == {"draw"}
    assert one["gain"].equals(one["margin_take"] - one["margin_stock"])
    gains = one.query("not makes_match").groupby("top")["gain"].mean()
    assert gains["2"] > 2 > -2 > gains["Q"]


def test_rows_where_a_move_is_illegal_are_left_out():
    moves = {"first": lambda view: np.full(view.n, Action.SLOT), "discard": "discard"}
    table = decisions("expert", play_out=moves, **FEW)
    assert len(table) > 100
    assert not table["taken"].any()


@pytest.mark.parametrize("name", ["t.csv", "t.parquet"])
def test_a_file_has_the_same_rows_and_is_not_replaced_unasked(folder, name):
    question = {"rules": "skyjo", "players": 3, "phase": "draw", "play_out": "take,stock", "holes": 10, "seed": 1}
    table = decisions("greedy", **question)
    assert decisions("greedy", out=name, **question).to_dict()["decisions"] == len(table)
    stored = pd.read_csv(name, dtype={"top": str}) if name.endswith("csv") else pd.read_parquet(name)
    pd.testing.assert_frame_equal(stored.drop(columns="held"), table.drop(columns="held"), check_dtype=False)
    with pytest.raises(GolfError, match="already exists"):
        decisions("greedy", out=name, **question)


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ({"phase": "drew"}, "Did you mean 'draw'.*open, draw, place"),
        ({"phase": "knock"}, "Unknown phase of six-card"),
        ({"play_out": ["take", "swap a1"]}, "Unknown move 'swap a1'.*stock, take, discard, knock, pass"),
        ({"play_out": ["take", "take"]}, "Two different moves"),
        ({"play_out": ["take", "discard"]}, "never both legal.*stock or take in the draw phase"),
        ({"play_out": ["knock", "pass"], "rules": Rules.load("four-card-blind")}, "stock, take or knock in the draw"),
        ({"play_out": {"a": "take", "b": lambda view: "stock"}}, "The function for b returned 'stock'"),
        ({"holes": 10**7}, "at most 1,000,000 holes"),
        ({"out": "t.xlsx"}, r"\.csv"),
    ],
)
def test_a_bad_question_is_refused_with_the_choices(folder, question, cause):
    with pytest.raises(GolfError, match=cause):
        decisions("greedy", **FEW | question)
