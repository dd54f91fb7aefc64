"""Measures results/exact/tree-search.csv and tree-search.json: the exact loss and the speed of agents/tree_search.py.

    python experiments/search_check.py [losses|speed ...]

It takes about ten minutes of one core, and needs the `train` and `openspiel` extras.
"""

import dataclasses
import runpy
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import self_play_ppo
import torch
from open_spiel.python.algorithms import ismcts, mcts

import golfsim
from golfsim.envs import openspiel_game
from golfsim.runs.folder import save_file, to_json

ROOT = Path(__file__).parent.parent
FOLDER = ROOT / "results" / "exact"
TREE_SEARCH = runpy.run_path(str(ROOT / "agents" / "tree_search.py"))
PPO_WEIGHTS = ROOT / "results" / "benchmark" / "self-play-ppo.safetensors"
GAME = "four-card-open"
SEED = 2  # the search's constants were tuned on other deals
HOLES = {0: 40_000, 16: 20_000, 64: 20_000, 256: 6000, 1024: 2000}  # by simulations
TIMED_SIMULATIONS = 256


def by_network() -> object:
    """An evaluator from the self-play baseline's policy and value."""
    network = self_play_ppo.Trained(str(PPO_WEIGHTS)).network
    features = self_play_ppo.Features(golfsim.Rules.load(GAME), 2)

    @torch.no_grad()
    def outputs(games: golfsim.Games) -> tuple[torch.Tensor, torch.Tensor]:
        return network(features(games.observe()), torch.from_numpy(games.legal))

    def policy(games: golfsim.Games) -> np.ndarray:
        return outputs(games)[0].exp().numpy() + 0.05  # as PPO ends all but sure of every move

    def value(games: golfsim.Games) -> np.ndarray:
        margins = outputs(games)[1].numpy()[:, None] * self_play_ppo.USUAL.strokes_to_a_unit
        return np.where(games.mover[:, None] == [0, 1], margins, -margins)

    return TREE_SEARCH["Evaluator"](policy, value)


def exact_loss(evaluator: object, simulations: int) -> dict[str, float]:
    def act(view: golfsim.View) -> np.ndarray:
        return TREE_SEARCH["search"](view, evaluator, simulations)

    graded = golfsim.solve(act, rules=GAME, holes=HOLES[simulations], seed=SEED, threads=1)
    return graded.agents.filter(regex="^(loss|holes)").iloc[0].to_dict()


def losses() -> None:
    evaluators = {
        "playouts by `expert`": TREE_SEARCH["by_playout"]("expert"),
        "playouts by `greedy`": TREE_SEARCH["by_playout"]("greedy"),
        "the PPO network": by_network(),
    }
    rows = []
    for name, evaluator in evaluators.items():
        for simulations in HOLES:
            row = {"evaluator": name, "simulations": simulations, "seed": SEED}
            rows.append(row | exact_loss(evaluator, simulations))
            print(rows[-1], flush=True)
    save_file(FOLDER / "tree-search.csv", pd.DataFrame(rows))


def ours_a_second(roots: int, searches: int) -> float:
    """It counts the playouts that are made, as a search may leave some of its budget unused."""
    games = golfsim.Games(roots, GAME, seed=SEED)
    for _ in range(4):
        games.step(games.act("random"))
    ((_, view),) = games.views()
    by_playout = TREE_SEARCH["by_playout"]("random")
    playouts = []

    def value(leaves: golfsim.Games) -> np.ndarray:
        playouts.append(leaves.n)
        return by_playout.value(leaves)

    TREE_SEARCH["search"](view, by_playout, TIMED_SIMULATIONS)  # so that compiling is not timed
    counting = dataclasses.replace(by_playout, value=value)
    started = time.process_time()
    for _ in range(searches):
        TREE_SEARCH["search"](view, counting, TIMED_SIMULATIONS)
    return sum(playouts) / (time.process_time() - started)


def openspiels_a_second(roots: int = 3) -> float:
    game = openspiel_game(GAME)
    random = np.random.RandomState(SEED)
    bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, random), 10, TIMED_SIMULATIONS, random_state=random)
    seconds = 0.0
    for _ in range(roots):
        state = game.new_initial_state()
        while len(state.history()) < 9 + 4:
            state.apply_action(random.choice(state.legal_actions()))
        started = time.process_time()
        bot.step(state)
        seconds += time.process_time() - started
    return roots * TIMED_SIMULATIONS / seconds


def speed() -> None:
    """Both search a hole's first draw, with one random playout for each simulation."""
    rates = {
        "openspiel": openspiels_a_second(),
        "one_game": ours_a_second(roots=1, searches=200),
        "batch": ours_a_second(roots=1024, searches=4),
    }
    save_file(FOLDER / "tree-search.json", to_json(rates | {"simulations": TIMED_SIMULATIONS}) + "\n")
    print(rates, flush=True)


if __name__ == "__main__":
    torch.set_num_threads(1)
    parts = {part.__name__: part for part in (losses, speed)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
