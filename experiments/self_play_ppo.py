"""Self-play PPO in one file, on `golfsim.Games`. One policy plays every seat. It needs the `train` extra.

    python experiments/self_play_ppo.py --minutes 10 --out runs/self-play.safetensors
    golfsim benchmark experiments/self_play_ppo.py:Trained:weights=runs/self-play.safetensors --only six-card

It ends by comparing the policy with `greedy`, which it has never met.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import nn

import golfsim
from golfsim.envs import encode
from golfsim.files import atomic
from golfsim.safekeeping import check_writable

HOLES = 1024  # in each round of play
EPOCHS, MINIBATCH = 2, 2048
LEARNING_RATE, CLIP, GAE_LAMBDA, ENTROPY_BONUS = 2e-3, 0.2, 0.7, 0.01
STROKES_TO_A_UNIT = 10  # keeps the values near 1
WIDTH = 128


class Network(nn.Module):
    def __init__(self, inputs: int, actions: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(inputs, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU(), nn.Linear(WIDTH, actions + 1)
        )

    def forward(self, observations: torch.Tensor, legal: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The log-probability of each action, and the mover's expected margin."""
        outputs = self.layers(observations)
        return outputs[:, :-1].masked_fill(~legal, -1e9).log_softmax(dim=1), outputs[:, -1]


class Trained:
    """A network as a golfsim agent, which makes its likeliest move."""

    name = "self-play ppo"

    def __init__(self, weights: str | dict[str, torch.Tensor]) -> None:
        tensors = load_file(weights) if isinstance(weights, str) else weights
        self.network = Network(tensors["layers.0.weight"].shape[1], len(tensors["layers.4.bias"]) - 1)
        self.network.load_state_dict(tensors)

    @torch.no_grad()
    def act(self, view: golfsim.View) -> np.ndarray:
        return self.network(torch.from_numpy(encode(view)), torch.tensor(view.legal))[0].argmax(dim=1).numpy()


@torch.no_grad()
def play(games: golfsim.Games, network: Network) -> list[torch.Tensor]:
    """Plays new holes to their end. For each move: what was seen, what was done, and how well that turned out."""
    games.reset()
    moves, margins = [], np.zeros((games.n, games.players))
    while len(live := np.flatnonzero(~games.over)):
        seen, legal = torch.from_numpy(games.observe()[live]), torch.from_numpy(games.legal[live])
        log_chances, value = network(seen, legal)
        action = torch.multinomial(log_chances.exp(), 1)
        moves.append((live, games.mover[live], seen, legal, action, log_chances.gather(1, action)[:, 0], value))
        actions = np.zeros(games.n, int)
        actions[live] = action[:, 0]
        margins += games.step(actions)

    # Each seat has its own chain of decisions, which ends in its margin. A hole is short, so nothing is discounted.
    returns, batch = torch.tensor(margins / STROKES_TO_A_UNIT, dtype=torch.float32), []
    for live, seats, *move, value in reversed(moves):
        target = returns[live, seats]
        batch.append((*move, target - value, target))
        returns[live, seats] = value + GAE_LAMBDA * (target - value)
    return [torch.cat(part) for part in zip(*batch, strict=True)]


def learn(network: Network, optimiser: torch.optim.Optimizer, batch: list[torch.Tensor]) -> None:
    for _ in range(EPOCHS):
        for chosen in torch.randperm(len(batch[0])).chunk(max(len(batch[0]) // MINIBATCH, 1)):
            seen, legal, action, old_log_chance, advantage, target = (part[chosen] for part in batch)
            log_chances, value = network(seen, legal)
            ratio = (log_chances.gather(1, action)[:, 0] - old_log_chance).exp()
            advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
            gain = torch.min(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage).mean()
            entropy = -(log_chances.exp() * log_chances).sum(dim=1).mean()
            loss = -gain + 0.5 * (value - target).square().mean() - ENTROPY_BONUS * entropy
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 0.5)
            optimiser.step()


def train(
    rules: str,
    seed: int,
    minutes: float = np.inf,
    steps: float = np.inf,
    watch: Callable[[int, Trained], None] | None = None,
) -> Trained:
    """Trains until the time or the steps are used up. `watch` is given the steps so far, and the agent."""
    torch.manual_seed(seed)
    games = golfsim.Games(HOLES, rules, seed=seed)
    network = Network(games.observe().shape[1], games.legal.shape[1])
    optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE)
    started, played = time.monotonic(), 0
    while (progress := max((time.monotonic() - started) / (60 * minutes), played / steps)) < 1:
        batch = play(games, network)
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - progress)
        learn(network, optimiser, batch)
        played += len(batch[0])
        if watch:
            watch(played, Trained(network.state_dict()))
    return Trained(network.state_dict())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rules", default="six-card")
    parser.add_argument("--minutes", type=float, default=10)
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
