"""Self-play PPO in one file, on `golfsim.Games`. One policy plays every seat. It needs the `train` extra.

    python experiments/self_play_ppo.py --minutes 10 --out runs/self-play.safetensors
    golfsim benchmark experiments/self_play_ppo.py:Trained:weights=runs/self-play.safetensors --only six-card

It ends by comparing the policy with `greedy`, which it has never met.
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import nn

import golfsim
from golfsim.envs import encode, observation_layout
from golfsim.files import atomic
from golfsim.safekeeping import check_writable


@dataclass(frozen=True)
class Settings:
    holes: int = 2048
    """In each round of play. Every move is learnt from once, as new moves cost less than a second pass."""
    minibatch: int = 1024
    width: int = 128
    learning_rate: float = 2e-3
    """It falls to 0 in a straight line, and so does the bonus."""
    entropy_bonus: float = 0.05
    clip: float = 0.2
    gae_lambda: float = 0.5
    """Low, as a hole's result is mostly luck, and the next position's value holds little."""
    strokes_to_a_unit: float = 5
    """Keeps the values near 1."""


USUAL = Settings()
NUMBERS = ("phase", "values", "face_up", "peeked", "taken", "card_value", "gains", "estimates", "closer", "turns")


class Features:
    """The observation's numbers, and which cards are alike, in place of its ranks. That is a quarter as many inputs."""

    def __init__(self, rules: golfsim.Rules, players: int) -> None:
        self.rules = rules
        self.layout = observation_layout(rules, players)
        self.numbers = np.r_[*(self.layout[name].slice for name in NUMBERS if name in self.layout)]
        self.labels = np.arange(1, len(rules.ranks) + 1, dtype=np.float32)  # so an unknown card is 0
        self.strokes = np.array([0, *(rules.values[rank] / 10 for rank in rules.ranks)], np.float32)

    def __call__(self, observations: np.ndarray) -> torch.Tensor:
        count = len(observations)
        cards, top, held = (self.ranks(observations, name) for name in ("cards", "top", "held"))
        grids = cards.reshape(count, -1, self.rules.rows, self.rules.columns)
        is_paired = (grids == np.roll(grids, 1, axis=2)).reshape(count, -1) & (cards > 0)
        lone = np.where(is_paired | (cards == 0), -1, cards)
        in_play = np.where(held > 0, held, top)
        mine, next_players = lone[:, : self.rules.slots], lone[:, self.rules.slots : 2 * self.rules.slots]
        would_feed = sum(mine == next_players[:, [slot]] for slot in range(self.rules.slots)) * (mine > 0)
        parts = [observations[:, self.numbers], is_paired, lone == in_play, would_feed, self.strokes[in_play]]
        return torch.from_numpy(np.hstack(parts, dtype=np.float32))

    def ranks(self, observations: np.ndarray, name: str) -> np.ndarray:
        field = self.layout[name]
        one_hot = observations[:, field.slice].reshape(-1, len(self.labels))
        return (one_hot @ self.labels).astype(np.int8).reshape(len(observations), -1)


class Network(nn.Module):
    def __init__(self, inputs: int, width: int, actions: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, width), nn.ReLU(), nn.Linear(width, actions + 1)
        )

    def forward(self, features: torch.Tensor, legal: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The log-probability of each action, and the mover's expected margin."""
        outputs = self.layers(features)
        return outputs[:, :-1].masked_fill(~legal, -30).log_softmax(dim=1), outputs[:, -1]


class Trained:
    """A network as a golfsim agent, which makes its likeliest move."""

    name = "self-play ppo"

    def __init__(self, weights: str | dict[str, torch.Tensor]) -> None:
        tensors = load_file(weights) if isinstance(weights, str) else weights
        width, self.inputs = tensors["layers.0.weight"].shape
        self.network = Network(self.inputs, width, len(tensors["layers.4.bias"]) - 1)
        self.network.load_state_dict(tensors)

    @torch.no_grad()
    def act(self, view: golfsim.View) -> np.ndarray:
        seen = encode(view)
        is_format_1 = seen.shape[1] == self.inputs  # which reads the whole observation
        features = torch.from_numpy(seen) if is_format_1 else Features(view.rules, view.players)(seen)
        log_chances, _ = self.network(features, torch.tensor(view.legal))
        return np.where(view.legal, log_chances, -np.inf).argmax(axis=1)


@torch.no_grad()
def play(games: golfsim.Games, network: Network, features: Features, settings: Settings) -> list[torch.Tensor]:
    """Plays new holes to their end. For each move: what was seen, what was done, and how well that turned out."""
    games.reset()
    moves = []
    margins = np.zeros((games.n, games.players), np.float32)
    unfinished = games
    holes = np.arange(games.n)
    while True:
        seen = features(unfinished.observe())
        legal = torch.from_numpy(unfinished.legal)
        log_chances, value = network(seen, legal)
        action = (log_chances.exp() * legal / torch.rand_like(log_chances).log().neg()).argmax(dim=1, keepdim=True)
        moves.append((holes, unfinished.mover, seen, legal, action, log_chances.gather(1, action)[:, 0], value))
        margins[holes] += unfinished.step(action[:, 0].numpy())
        going_on = ~unfinished.over
        if not going_on.any():
            break
        if not going_on.all():
            holes = holes[going_on]
            unfinished = unfinished[going_on]

    # A hole is short, so nothing is discounted. With no secrets, one player's value is the other's too, reversed.
    is_open = games.players == 2 and not games.rules.has_secrets
    returns = margins / settings.strokes_to_a_unit
    batch = []
    for holes, seats, *move, value in reversed(moves):
        target = torch.from_numpy(returns[holes, seats])
        batch.append((*move, target - value, target))
        returns[holes, seats] = value + settings.gae_lambda * (target - value)
        if is_open:
            returns[holes, 1 - seats] = -returns[holes, seats]
    return [torch.cat(part) for part in zip(*batch, strict=True)]


def learn(
    network: Network, optimiser: torch.optim.Optimizer, batch: list[torch.Tensor], settings: Settings, pace: float
) -> None:
    optimiser.param_groups[0]["lr"] = pace * settings.learning_rate
    order = torch.randperm(len(batch[0]))
    spread = batch[-2].std()
    minibatches = max(len(order) // settings.minibatch, 1)
    for seen, legal, action, old_log_chance, advantage, target in zip(
        *(part[order].chunk(minibatches) for part in batch), strict=True
    ):
        log_chances, value = network(seen, legal)
        ratio = (log_chances.gather(1, action)[:, 0] - old_log_chance).exp()
        clipped = ratio.clamp(1 - settings.clip, 1 + settings.clip)
        gain = torch.min(ratio * advantage, clipped * advantage).mean() / spread
        entropy = -(log_chances.exp() * log_chances).sum(dim=1).mean()
        loss = -gain + (value - target).square().mean() - pace * settings.entropy_bonus * entropy
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()


def train(
    rules: str,
    seed: int,
    minutes: float = np.inf,
    steps: float = np.inf,
    watch: Callable[[int, Trained], None] | None = None,
    settings: Settings = USUAL,
) -> Trained:
    """Trains until the time or the steps are used up. `watch` is given the steps so far, and the agent."""
    torch.manual_seed(seed)
    games = golfsim.Games(settings.holes, rules, seed=seed)
    features = Features(games.rules, games.players)
    network = Network(features(games.observe()).shape[1], settings.width, games.legal.shape[1])
    optimiser = torch.optim.Adam(network.parameters(), fused=True)
    started = time.monotonic()
    played = 0
    while (progress := max((time.monotonic() - started) / (60 * minutes), played / steps)) < 1:
        batch = play(games, network, features, settings)
        learn(network, optimiser, batch, settings, pace=1 - progress)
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
            save_file(agent.network.state_dict(), partial, {"format": "2", "rules": options.rules})
    print("\n", golfsim.compare(agent, "greedy", rules=options.rules, holes=100_000, seed=options.seed + 1))
