"""Holds `exploit` against OpenSpiel's exact best response, in a tiny game with a peek and a knock.

    python experiments/exact_response.py

It writes results/exact/responses.csv, in about three minutes of one core. It needs the `openspiel` and `train` extras.
"""

from pathlib import Path

import pandas as pd
import pyspiel
from cfr import SMALLEST
from open_spiel.python.algorithms.best_response import BestResponsePolicy
from open_spiel.python.policy import Policy

import golfsim
from golfsim.envs import openspiel_game
from golfsim.learning.lookahead import search_gain
from golfsim.runs.config import RunConfig
from golfsim.runs.folder import save_file

# With a second King, what a player does says something of the card that they peeked at.
TINY = golfsim.Rules.load(SMALLEST, deck={"K": 2, "9": 8}, knock="after-turn", penalty=10, penalty_on_tie=True)
TARGETS = ("greedy:knock_at=25",)  # which knocks once it knows of a King in its grid
SEED = 1
UNTRAINED_HOLES = 4  # so that it is the search that is checked, and not the network
SEARCH_SECONDS = 20


class AsPolicy(Policy):
    """A golfsim agent that never moves by chance."""

    def __init__(self, game: pyspiel.Game, agent: str) -> None:
        super().__init__(game, [0, 1])
        self.agent = golfsim.load_agent(agent)
        self.known: dict[str, int] = {}

    def action_probabilities(self, state: pyspiel.State, player_id: int | None = None) -> dict[int, float]:
        seen = state.information_state_string(state.current_player())
        if seen not in self.known:
            batch = state.node.batch
            view = batch.waiting(state.current_player(), golfsim.Phase(batch.truth().phase[0])).view
            self.known[seen] = int(self.agent.act(view)[0])
        return {self.known[seen]: 1.0}


def exact_gain(agent: str, rules: golfsim.Rules) -> float:
    """The best response's margin, as the mean of the two seats."""
    game = openspiel_game(rules)
    policy = AsPolicy(game, agent)
    start = game.new_initial_state()
    return sum(BestResponsePolicy(game, seat, policy, start).value(start) for seat in (0, 1)) / 2


def measure(target: str) -> dict[str, object]:
    response = golfsim.train(rules=TINY, holes=UNTRAINED_HOLES, seed=SEED, threads=1).agent
    alone = golfsim.compare(response, target, rules=TINY, holes=200_000, seed=SEED, threads=1)
    config = RunConfig.checked(TINY, 2, SEED, 1)
    gain = search_gain(response, golfsim.load_agent(target), config, SEARCH_SECONDS, None)
    found = golfsim.exploit(target, rules=TINY, minutes=1, holes=200_000, seed=SEED, threads=1).to_dict()
    row = {"agent": target, "seed": SEED, "exact": exact_gain(target, TINY)}
    row |= {"untrained": alone.margin, "untrained_se": alone.margin_se, "searched_holes": 2 * gain.samples}
    row |= gain.columns("untrained_search")
    row |= {key: value for key, value in found.items() if "margin" in key or key == "holes"}
    print(row, flush=True)
    return row


if __name__ == "__main__":
    path = Path(__file__).parent.parent / "results" / "exact" / "responses.csv"
    save_file(path, pd.DataFrame(map(measure, TARGETS)))
