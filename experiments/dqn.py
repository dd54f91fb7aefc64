"""Double DQN with action masks in one file, on the vector environment. It needs the `train` extra.

    python experiments/dqn.py --minutes 5 --out runs/dqn.safetensors
    golfsim benchmark experiments/dqn.py:Trained:weights=runs/dqn.safetensors --only six-card

It trains against `expert`, and ends by comparing the result with `greedy`.
"""

import argparse
import copy
import time
from collections.abc import Callable
from pathlib import Path

import gymnasium
import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import nn

import golfsim
from golfsim.envs import encode
from golfsim.files import atomic
from golfsim.safekeeping import check_writable

GAMES, REMEMBERED_STEPS = 256, 512  # the replay buffer holds that many steps of every game
BATCH, LEARNING_RATE, TARGET_RATE = 512, 1e-3, 0.02
FIRST_EPSILON, LAST_EPSILON = 0.3, 0.03
STROKES_TO_A_UNIT = 10  # keeps the values near 1
WIDTH = 128


class Network(nn.Module):
    def __init__(self, inputs: int, actions: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(inputs, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, actions + 1)
        )

    def forward(self, observations: torch.Tensor, legal: torch.Tensor) -> torch.Tensor:
        """Each action's value: that of the position, plus the action's advantage over the other legal ones."""
        outputs = self.layers(observations)
        advantages = outputs[:, :-1]
        mean = (advantages * legal).sum(dim=1, keepdim=True) / legal.sum(dim=1, keepdim=True)
        return (outputs[:, -1:] + advantages - mean).masked_fill(~legal, -torch.inf)


class Trained:
    """A network as a golfsim agent."""

    name = "dqn"

    def __init__(self, weights: str | dict[str, torch.Tensor]) -> None:
        tensors = load_file(weights) if isinstance(weights, str) else weights
        self.network = Network(tensors["layers.0.weight"].shape[1], len(tensors["layers.4.bias"]) - 1)
        self.network.load_state_dict(tensors)

    @torch.no_grad()
    def act(self, view: golfsim.View) -> np.ndarray:
        return self.network(torch.from_numpy(encode(view)), torch.tensor(view.legal)).argmax(dim=1).numpy()


def train(
    rules: str,
    seed: int,
    minutes: float = np.inf,
    steps: float = np.inf,
    watch: Callable[[int, Trained], None] | None = None,
) -> Trained:
    """Trains until the time or the steps are used up. `watch` is given the steps so far, and the agent."""
    torch.manual_seed(seed)
    options = {"rules": rules, "opponents": "expert", "observation": "dict", "autoreset_mode": "same_step"}
    env = gymnasium.make_vec("golfsim.envs:Golf-v0", GAMES, **options)
    observation, _ = env.reset(seed=seed * GAMES)
    inputs, choices = observation["obs"].shape[1], observation["mask"].shape[1]
    network = Network(inputs, choices)
    target_network = copy.deepcopy(network)
    optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE, fused=True)

    # The buffer is a ring, in which a step's outcome is the next row's observation.
    seen, legal = (
        torch.zeros(REMEMBERED_STEPS, GAMES, inputs),
        torch.zeros(REMEMBERED_STEPS, GAMES, choices, dtype=torch.bool),
    )
    actions, rewards = torch.zeros(REMEMBERED_STEPS, GAMES, dtype=torch.long), torch.zeros(REMEMBERED_STEPS, GAMES)
    going_on = torch.zeros(REMEMBERED_STEPS, GAMES)
    started, step = time.monotonic(), 0

    while (progress := max((time.monotonic() - started) / (60 * minutes), step * GAMES / steps)) < 1:
        # Play one step in every game.
        now = step % REMEMBERED_STEPS
        seen[now], legal[now] = torch.from_numpy(observation["obs"]), torch.from_numpy(observation["mask"])
        with torch.no_grad():
            best = network(seen[now], legal[now]).argmax(dim=1)
        exploring = torch.rand(GAMES) < FIRST_EPSILON + progress * (LAST_EPSILON - FIRST_EPSILON)
        actions[now] = torch.where(exploring, (legal[now] * (1 + torch.rand(GAMES, choices))).argmax(dim=1), best)
        observation, reward, ended, _, _ = env.step(actions[now].numpy())
        rewards[now], going_on[now] = torch.from_numpy(reward / STROKES_TO_A_UNIT), torch.from_numpy(~ended)
        step += 1
        if step == 1:
            continue

        # Learn from earlier ones. A hole is short, so nothing is discounted.
        times, games = (
            torch.randint(max(step - REMEMBERED_STEPS, 0), step - 1, (BATCH,)),
            torch.randint(GAMES, (BATCH,)),
        )
        then, after = (times % REMEMBERED_STEPS, games), ((times + 1) % REMEMBERED_STEPS, games)
        with torch.no_grad():
            following = seen[after], legal[after]
            chosen = network(*following).argmax(dim=1, keepdim=True)
            target = rewards[then] + going_on[then] * target_network(*following).gather(1, chosen)[:, 0]
        value = network(seen[then], legal[then]).gather(1, actions[then][:, None])[:, 0]
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - progress)
        optimiser.zero_grad()
        nn.functional.mse_loss(value, target).backward()
        optimiser.step()
        with torch.no_grad():
            for old, new in zip(target_network.parameters(), network.parameters(), strict=True):
                old.lerp_(new, TARGET_RATE)
        if watch and step % 100 == 0:
            watch(step * GAMES, Trained(network.state_dict()))
    return Trained(network.state_dict())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rules", default="six-card")
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, help="a new .safetensors file for the weights")
    options = parser.parse_args()
    if options.out:
        check_writable(options.out, overwrite=False)
    agent = train(
        options.rules, options.seed, options.minutes, watch=lambda steps, _: print(f"{steps:,} steps", end="\r")
    )
    if options.out:
        with atomic(options.out) as partial:
            save_file(agent.network.state_dict(), partial, {"format": "1", "rules": options.rules})
    print("\n", golfsim.compare(agent, "greedy", rules=options.rules, holes=100_000, seed=options.seed + 1))
