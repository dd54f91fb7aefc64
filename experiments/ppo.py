"""Masked PPO in one file, on the vector environment. It needs the `train` extra.

    python experiments/ppo.py --minutes 3 --out runs/ppo.safetensors
    golfsim compare experiments/ppo.py:Trained:weights=runs/ppo.safetensors expert

It ends by comparing the trained policy with its opponent, on fresh deals.
"""

import argparse
import time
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

GAMES, STEPS = 1024, 32  # in each round of play
EPOCHS, MINIBATCH = 2, 2048
LEARNING_RATE, CLIP, GAE_LAMBDA, ENTROPY_BONUS = 2e-3, 0.2, 0.8, 0.01
STROKES_TO_A_UNIT = 10  # keeps the values near 1
WIDTH = 128


class Network(nn.Module):
    def __init__(self, inputs: int, actions: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(inputs, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, actions + 1)
        )

    def forward(self, observations: torch.Tensor, masks: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The log-probability of each action, and the value of the position."""
        outputs = self.layers(observations)
        return outputs[:, :-1].masked_fill(masks == 0, -1e9).log_softmax(dim=1), outputs[:, -1]


class Trained:
    """A network as a golfsim agent. `encode` gives it the observations that it was trained on."""

    name = "ppo"

    def __init__(self, weights: str | dict[str, torch.Tensor]) -> None:
        tensors = load_file(weights) if isinstance(weights, str) else weights
        self.network = Network(tensors["layers.0.weight"].shape[1], len(tensors["layers.4.bias"]) - 1)
        self.network.load_state_dict(tensors)

    @torch.no_grad()
    def act(self, view: golfsim.View) -> np.ndarray:
        return self.network(torch.from_numpy(encode(view)), torch.tensor(view.legal))[0].argmax(dim=1).numpy()


def train(rules: str, opponent: str, seed: int, minutes: float = np.inf, rounds: float = np.inf) -> Trained:
    """Trains until the time or the rounds are used up. A run that is limited by rounds repeats exactly."""
    torch.manual_seed(seed)
    env = gymnasium.make_vec("golfsim.envs:Golf-v0", GAMES, rules=rules, opponents=opponent, autoreset_mode="same_step")
    network = Network(env.single_observation_space.shape[0], int(env.single_action_space.n))
    optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE)
    observation, info = env.reset(seed=seed * GAMES)
    started, played = time.monotonic(), 0

    while (progress := max((time.monotonic() - started) / (60 * minutes), played / rounds if rounds else 1)) < 1:
        # Play.
        steps = []
        with torch.no_grad():
            for _ in range(STEPS):
                seen, mask = torch.from_numpy(observation), torch.from_numpy(info["action_mask"])
                log_chances, value = network(seen, mask)
                action = torch.multinomial(log_chances.exp(), 1)
                observation, reward, ended, _, info = env.step(action[:, 0].numpy())
                outcome = torch.tensor(reward / STROKES_TO_A_UNIT, dtype=torch.float32), torch.tensor(~ended)
                steps.append((seen, mask, action, log_chances.gather(1, action)[:, 0], value, *outcome))
            last_value = network(torch.from_numpy(observation), torch.from_numpy(info["action_mask"]))[1]
        seen, masks, actions, old_log_chances, values, rewards, going_on = map(torch.stack, zip(*steps, strict=True))

        # How much better each action did than expected. A hole is short, so nothing is discounted.
        advantages, advantage, next_value = torch.empty_like(values), 0, last_value
        for step in reversed(range(STEPS)):
            surprise = rewards[step] + going_on[step] * next_value - values[step]
            advantage = advantages[step] = surprise + going_on[step] * GAE_LAMBDA * advantage
            next_value = values[step]

        # Learn.
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - progress)
        batch = [
            part.flatten(0, 1) for part in (seen, masks, actions, old_log_chances, advantages, advantages + values)
        ]
        for _ in range(EPOCHS):
            for chosen in torch.randperm(GAMES * STEPS).split(MINIBATCH):
                seen, mask, action, old_log_chance, advantage, target = (part[chosen] for part in batch)
                log_chances, value = network(seen, mask)
                ratio = (log_chances.gather(1, action)[:, 0] - old_log_chance).exp()
                advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
                gain = torch.min(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage).mean()
                entropy = -(log_chances.exp() * log_chances).sum(dim=1).mean()
                loss = -gain + 0.5 * (value - target).square().mean() - ENTROPY_BONUS * entropy
                optimiser.zero_grad()
                loss.backward()
                nn.utils.clip_grad_norm_(network.parameters(), 0.5)
                optimiser.step()

        played += 1
        if played % 20 == 0:
            margins = rewards[~going_on] * STROKES_TO_A_UNIT
            print(
                f"{time.monotonic() - started:4.0f} s, {played * GAMES * STEPS:>11,} steps: margin while exploring "
                f"{margins.mean():+.1f} ± {1.96 * margins.std() / len(margins) ** 0.5:.1f} over {len(margins):,} holes",
                flush=True,
            )
    return Trained(network.state_dict())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rules", default="six-card")
    parser.add_argument("--opponent", default="greedy")
    parser.add_argument("--minutes", type=float, default=3)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, help="a new .safetensors file for the weights")
    options = parser.parse_args()
    if options.out:
        check_writable(options.out, overwrite=False)
    agent = train(options.rules, options.opponent, options.seed, minutes=options.minutes)
    if options.out:
        with atomic(options.out) as partial:
            save_file(agent.network.state_dict(), partial, {"format": "1", "rules": options.rules})
    print(golfsim.compare(agent, options.opponent, rules=options.rules, holes=100_000, seed=options.seed))
