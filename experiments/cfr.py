"""OpenSpiel's CFR+ on the smallest Golf that still has a peek and a knock. It needs the `openspiel` extra.

    python experiments/cfr.py

Exploitability is what a best response would gain, in strokes a hole. At 0 the play is a Nash equilibrium.
"""

from collections.abc import Iterator

import pyspiel
from open_spiel.python.algorithms.gambit import export_gambit

import golfsim
from golfsim.envs import openspiel_game

# The smallest grid, and the fewest cards that can deal it. One King is the least that makes a peek worth having.
SMALLEST = golfsim.Rules.load(
    "four-card", deck={"K": 1, "9": 9}, opening_cards=1, knock="instead-of-turn", turn_cap=1, matches=[], penalty=5
)


def exploitabilities(iterations: int) -> Iterator[float]:
    """After each iteration. The tree is copied into C++ first, as each iteration walks all of it."""
    game = pyspiel.load_efg_game(export_gambit(openspiel_game(SMALLEST)))
    solver = pyspiel.CFRPlusSolver(game)
    for _ in range(iterations):
        solver.evaluate_and_update_policy()
        yield pyspiel.exploitability(game, solver.average_policy())


if __name__ == "__main__":
    for iteration, exploitability in enumerate(exploitabilities(256), start=1):
        if iteration.bit_count() == 1:
            print(f"{iteration:4} iterations: exploitability {exploitability:.5f}", flush=True)
