"""Trains the weights that `learned` ships with.

    python experiments/train_shipped.py NAME...

Each takes one core, so several names can run side by side. A run that was stopped carries on.
A name's start must be trained before it. The weights of `learned-v1`, in shipped/v1/, are never touched.
"""

import sys
from dataclasses import replace

import numpy as np

from golfsim.agents.learned.weights import HOUSE_RULES, SHIPPED, Weights, load_weights
from golfsim.learning.recipe import Recipe
from golfsim.learning.training import trained
from golfsim.rules.model import DEFAULT_PRESET

CHANGE_KEPT = 0.3  # of a training that starts from learned-v1
WIDE, NARROW = (128, 64), (64, 64)
# By name, which is the preset and the table sizes: the layers, the weights to start from, and each stage's minutes.
# A later stage starts from the one before it.
RECIPES = {
    f"{HOUSE_RULES}.2-8": (WIDE, None, [65, 50]),
    "six-card-knock.2": (NARROW, None, [22]),
    "six-card.2": (NARROW, None, [14]),
    "four-card-open.2": (NARROW, None, [10]),
    "four-card-open.3-8": (NARROW, "four-card-open.2", [2]),
    "six-card-knock.3-8": (NARROW, "six-card-knock.2", [5]),
    "six-card.3-8": (NARROW, "six-card.2", [4]),
    "four-card.2-8": (NARROW, "six-card-knock.3-8", [4]),
    "four-card-blind.2-8": (NARROW, "v1/four-card-blind.2-8", [5]),
    "nine-card.2-8": (NARROW, "v1/nine-card.2-8", [7]),
    "nine-card-lines.2-8": (NARROW, "v1/nine-card-lines.2-8", [7]),
    "skyjo.2-8": (NARROW, "v1/skyjo.2-8", [7]),
    "play-nine.2-8": (NARROW, "v1/play-nine.2-8", [6]),
}


def near_its_start(weights: Weights, start: Weights) -> Weights:
    """Minutes of a large game teach more noise than skill, so only some of the change to the network is kept."""
    tensors = dict(weights.tensors) | {"traits": weights.tensors["traits"] * np.float32(CHANGE_KEPT)}
    for name, before in start.tensors.items():
        tensors[name] = tensors[name].copy()
        tensors[name][: len(before)] = before + CHANGE_KEPT * (tensors[name][: len(before)] - before)
    return replace(weights, tensors=tensors, recipe=weights.recipe | {"change_kept": CHANGE_KEPT})


def train_stage(name: str, stage: int) -> None:
    (preset, sizes), (layers, start, minutes) = name.split("."), RECIPES[name]
    start = name if stage else start
    recipe = Recipe.checked(
        rules=DEFAULT_PRESET if preset == HOUSE_RULES else preset,
        players=range(int(sizes[0]), int(sizes[-1]) + 1),
        minutes=minutes[stage],
        holes=None,
        layers=layers,
        start=start and SHIPPED / f"{start}.safetensors",
        seed=1 + stage,
        threads=1,
    )

    def watch(point: dict[str, float]) -> None:
        print(name, {key: round(value, 2) for key, value in point.items()}, flush=True)

    out = f"build/training/{name}.safetensors"
    with trained(replace(recipe, house_rules=preset == HOUSE_RULES), False, out, True, "cpu", None, watch):
        pass
    weights = load_weights(out)
    (near_its_start(weights, recipe.start) if str(start).startswith("v1/") else weights).save(
        SHIPPED / f"{name}.safetensors"
    )


if __name__ == "__main__":
    chosen = [argument.partition(":") for argument in sys.argv[1:]]
    if not chosen or not {name for name, _, _ in chosen} <= set(RECIPES):
        sys.exit(f"Name one or more of: {', '.join(RECIPES)}. NAME:2 trains only the second stage.")
    for name, _, only in chosen:
        for index in [int(only) - 1] if only else range(len(RECIPES[name][2])):
            train_stage(name, index)
