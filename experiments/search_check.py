"""Measures results/exact/tree-search.csv and tree-search.json: the exact loss and the speed of agents/tree_search.py.

    python experiments/search_check.py [losses|speed ...]

It takes about five minutes of one core, and needs the `train` and `openspiel` extras.
"""

import functools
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
SEED = 1
SIMULATIONS = (0, 16, 64, 256)
HOLES = {0: 10_000, 16: 2000, 64: 1500, 256: 800}
TIMED_SIMULATIONS = 96


def by_network() -> object:
    """An evaluator from the self-play baseline's policy and value."""
    network = self_play_ppo.Trained(str(PPO_WEIGHTS)).network
    features = self_play_ppo.Features(golfsim.Rules.load(GAME), 2)

    @torch.no_grad()
    def evaluate(games: golfsim.Games) -> tuple[np.ndarray, np.ndarray]:
        log_chances, value = network(features(games.observe()), torch.from_numpy(games.legal))
        priors = log_chances.exp().numpy() + 0.05  # as PPO ends all but sure of every move
        return priors, value.numpy() * self_play_ppo.USUAL.strokes_to_a_unit

    return evaluate


def losses() -> None:
    evaluators = {
        "playouts by `greedy`": (TREE_SEARCH["by_playout"]("greedy"), 35),
        "the PPO network": (by_network(), 8),
    }
    rows = []
    for name, (evaluate, doubt) in evaluators.items():
        for simulations in SIMULATIONS:
            act = functools.partial(TREE_SEARCH["search"], evaluate=evaluate, simulations=simulations, doubt=doubt)
            graded = golfsim.solve(lambda view, act=act: act(view), holes=HOLES[simulations], seed=SEED, threads=1)
            loss = graded.agents.filter(regex="^(loss|holes)").iloc[0].to_dict()
            rows.append({"evaluator": name, "doubt": doubt, "simulations": simulations, "seed": SEED} | loss)
            print(rows[-1], flush=True)
    save_file(FOLDER / "tree-search.csv", pd.DataFrame(rows))


def ours_a_second(roots: int) -> float:
    games = golfsim.Games(roots, GAME, seed=SEED)
    for _ in range(4):
        games.step(games.act("random"))
    ((_, view),) = games.views()
    search = functools.partial(TREE_SEARCH["search"], view, TREE_SEARCH["by_playout"]("random"), doubt=35)
    search(simulations=6)
    started = time.process_time()
    search(simulations=TIMED_SIMULATIONS)
    return roots * TIMED_SIMULATIONS / (time.process_time() - started)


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
    rates = {"openspiel": openspiels_a_second(), "one_game": ours_a_second(1), "batch": ours_a_second(1024)}
    save_file(FOLDER / "tree-search.json", to_json(rates | {"simulations": TIMED_SIMULATIONS}) + "\n")
    print(rates, flush=True)


if __name__ == "__main__":
    torch.set_num_threads(1)
    parts = {part.__name__: part for part in (losses, speed)}
    for chosen in sys.argv[1:] or parts:
        parts[chosen]()
