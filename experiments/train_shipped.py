"""Trains the weights that `learned` ships with.

    python experiments/train_shipped.py NAME...

Each takes one core, so several names can run side by side. A run that was stopped carries on.
New weights go in shipped/, where `learned` looks first. Those in shipped/v1/ are only ever read.
"""

import sys
from dataclasses import replace
from pathlib import Path

import golfsim
from golfsim.agents.learned.weights import SHIPPED, SHIPPED_V1, load_weights

WIDE, NARROW = (128, 64), (64, 64)
# By name, which is the preset and the table sizes: the layers, the weights to start from, and each stage's minutes.
# A later stage starts from the one before it.
RECIPES = {
    "six-card.2": (WIDE, None, [18]),
    "six-card-knock.2": (WIDE, None, [26, 16, 9]),
    "six-card.3-8": (NARROW, None, [3]),
    "six-card-knock.3-8": (NARROW, None, [5]),
    "four-card.2-8": (NARROW, "six-card-knock.3-8", [2.5]),
    "four-card-blind.2-8": (NARROW, None, [9]),
    "four-card-open.2-8": (NARROW, "four-card.2-8", [4]),
    "nine-card.2-8": (NARROW, "six-card.3-8", [3]),
    "nine-card-lines.2-8": (NARROW, "six-card-knock.3-8", [5]),
    "skyjo.2-8": (NARROW, None, [4]),
    "play-nine.2-8": (NARROW, None, [3]),
}
AVERAGED = {("six-card-knock.2", 2)}  # stages whose end is averaged with their start, which takes out some noise


def newest_weights(name: str) -> Path:
    newer = SHIPPED / f"{name}.safetensors"
    return newer if newer.exists() else SHIPPED_V1 / newer.name


def train_stage(name: str, stage: int) -> None:
    (preset, sizes), (layers, start, minutes) = name.split("."), RECIPES[name]
    start = name if stage else start
    training = golfsim.train(
        rules=preset,
        players=range(int(sizes[0]), int(sizes[-1]) + 1),
        minutes=minutes[stage],
        layers=layers,
        start=start and newest_weights(start),
        seed=1 + stage,
        threads=1,
        out=f"build/training/{name}.safetensors",
        overwrite=True,
        watch=lambda point: print(name, {key: round(value, 2) for key, value in point.items()}, flush=True),
    )
    weights = load_weights(training.path)
    if (name, stage) in AVERAGED:
        before = load_weights(newest_weights(name)).tensors
        tensors = {key: (tensor + before[key]) / 2 for key, tensor in weights.tensors.items()}
        weights = replace(weights, tensors=tensors, recipe=weights.recipe | {"averaged_with_start": True})
    weights.save(SHIPPED / training.path.name)


if __name__ == "__main__":
    if not sys.argv[1:] or not set(sys.argv[1:]) <= set(RECIPES):
        sys.exit(f"Name one or more of: {', '.join(RECIPES)}")
    for chosen in sys.argv[1:]:
        for index in range(len(RECIPES[chosen][2])):
            train_stage(chosen, index)
