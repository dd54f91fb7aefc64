"""The table of match equities, against whole games played."""

import numpy as np
import pandas as pd
import pytest

from golfsim import Rules, advise, simulate


def share_won(totals):
    is_lowest = totals == totals.min(axis=1, keepdims=True)
    return (is_lowest[:, 0] / is_lowest.sum(axis=1)).mean()


@pytest.mark.parametrize(
    ("agents", "totals", "game"),
    [
        (["expert", "expert"], [40, 25], {"game_holes": 5}),
        (["expert", "casual"], [0, 0], {"game_holes": 9}),
        (["expert"] * 4, [20, 30, 25, 45], {"game_holes": 4}),
        (["expert", "greedy"], [50, 30], {"target": 100}),
        (["expert"] * 3, [35, 50, 45], {"target": 100}),
    ],
)
def test_the_chance_of_winning_is_that_of_games_played(folder, agents, totals, game):
    players = len(agents)
    simulate(agents, rules=Rules.load(game_holes=16), games=12_000, seed=1, out="run", parquet=True)
    strokes = pd.read_parquet("run/holes.parquet")["strokes"].to_numpy().reshape(-1, 16, players)
    running = strokes.cumsum(axis=1) + totals
    if "target" in game:
        ends = (running.max(axis=2) >= game["target"]).argmax(axis=1)
    else:
        ends = np.full(len(running), game["game_holes"] - 1)
    played = share_won(running[np.arange(len(running)), ends])

    # Before anyone has opened, the only thing known of the hole is its top discard, which is a middling one.
    blank = "? ? ? / ? ? ?"
    question = {"totals": totals, "holes_left": game["game_holes"] - 1 if "game_holes" in game else None}
    question |= {"agent": agents[0], "against": agents[1], "aim": "game", "starter": 0, "seconds": 0.05, "seed": 1}
    advice = advise(blank, [blank] * (players - 1), top="6", opening=True, rules=Rules.load(**game), **question)
    assert advice.moves["game_win"].iloc[0] == pytest.approx(played, abs=0.025)
