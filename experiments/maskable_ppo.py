"""Trains sb3-contrib's MaskablePPO, and compares it with its opponent. It needs the `sb3` extra.

    python experiments/maskable_ppo.py --steps 3000000

To score a model in the environment, use sb3_contrib.common.maskable.evaluation.evaluate_policy.
Stable-Baselines3's own evaluate_policy drops the masks without a word.
"""

import argparse

import numpy as np
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecMonitor, VecNormalize

import golfsim
from golfsim.envs import encode, sb3_vec_env


class Trained:
    """A model as a golfsim agent."""

    name = "maskable-ppo"

    def __init__(self, model: MaskablePPO) -> None:
        self.model = model

    def act(self, view: golfsim.View) -> np.ndarray:
        return self.model.predict(encode(view), action_masks=view.legal, deterministic=True)[0]


def train(rules: str, opponent: str, seed: int, steps: int) -> Trained:
    env = VecNormalize(VecMonitor(sb3_vec_env(512, rules=rules, opponents=opponent)), norm_obs=False, gamma=1)
    model = MaskablePPO(
        "MlpPolicy",
        env,
        learning_rate=lambda remaining: 2e-3 * remaining,
        n_steps=32,
        batch_size=1024,
        n_epochs=3,
        gamma=1,
        gae_lambda=0.8,
        ent_coef=0.01,
        seed=seed,
        verbose=1,
        device="cpu",
    )
    return Trained(model.learn(steps, log_interval=20))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rules", default="six-card")
    parser.add_argument("--opponent", default="greedy")
    parser.add_argument("--steps", type=int, default=3_000_000)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    agent = train(options.rules, options.opponent, options.seed, options.steps)
    print(golfsim.compare(agent, options.opponent, rules=options.rules, holes=100_000, seed=options.seed))
