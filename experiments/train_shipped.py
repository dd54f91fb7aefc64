"""Trains the weights that `learned` ships with.

    python experiments/train_shipped.py NAME...

Each takes one core, so several names can run side by side. A run that was stopped carries on.
A name's start must be trained before it. The weights of `learned-v1`, in shipped/v1/, are never touched.
"""

import sys
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from golfsim.agents.learned.weights import HOUSE_RULES, SHIPPED, Weights, layer_widths, load_weights
from golfsim.learning.recipe import Recipe
from golfsim.learning.training import trained
from golfsim.rules.model import DEFAULT_PRESET


class Stage(NamedTuple):
    minutes: float
    start: str | None = None  # shipped weights. A later stage starts from the one before it
    width: int = 64  # of the first layer
    is_long: bool = False


def from_v1(preset: str, minutes: float, more_minutes: float) -> dict[str, list[Stage]]:
    """A large game is slow to learn, so it adds to what learned-v1 knows."""
    return {
        f"{preset}.2": [Stage(minutes, f"v1/{preset}.2-8", is_long=True)],
        f"{preset}.3-8": [Stage(more_minutes, f"{preset}.2", is_long=True)],
    }


# By name, which is the preset and the table sizes.
RECIPES = {
    f"{HOUSE_RULES}.2-8": [Stage(65, width=128), Stage(42, width=128, is_long=True)],
    "six-card-knock.2": [Stage(22), Stage(16, is_long=True)],
    "six-card.2": [Stage(14), Stage(22, width=128, is_long=True)],
    "four-card-open.2": [Stage(10)],
    "four-card-open.3-8": [Stage(2, "four-card-open.2")],
    "six-card-knock.3-8": [Stage(5, "six-card-knock.2")],
    "six-card.3-8": [Stage(4, "six-card.2")],
    "four-card.2-8": [Stage(4, "six-card-knock.3-8")],
    **from_v1("four-card-blind", 3, 3),
    **from_v1("nine-card", 5, 6),
    **from_v1("nine-card-lines", 7, 6),
    **from_v1("skyjo", 7, 6),
    **from_v1("play-nine", 6, 6),
}


def widened(weights: Weights, width: int) -> Weights:
    """The same values from a wider first layer, as nothing listens to the new units yet."""
    tensors, added = dict(weights.tensors), width - layer_widths(weights.tensors)[0]
    fresh = np.random.default_rng(0).normal(0, tensors["traits"].std() / 2, (added, tensors["traits"].shape[1]))
    tensors["traits"] = np.vstack([tensors["traits"], fresh.astype(np.float32)])
    tensors["layers.0.bias"] = np.pad(tensors["layers.0.bias"], (0, added))
    tensors["layers.1.weight"] = np.pad(tensors["layers.1.weight"], ((0, 0), (0, added)))
    return replace(weights, tensors=tensors)


def train_stage(name: str, index: int) -> None:
    (preset, sizes), stage = name.split("."), RECIPES[name][index]
    start = name if index else stage.start
    recipe = Recipe.checked(
        rules=DEFAULT_PRESET if preset == HOUSE_RULES else preset,
        players=range(int(sizes[0]), int(sizes[-1]) + 1),
        minutes=stage.minutes,
        holes=None,
        layers=None if start else (stage.width, 64),
        start=start and SHIPPED / f"{start}.safetensors",
        seed=1 + index,
        threads=1,
    )
    if stage.width > recipe.layers[0]:
        recipe = replace(recipe, start=widened(recipe.start, stage.width), layers=(stage.width, *recipe.layers[1:]))
    recipe = replace(recipe, house_rules=preset == HOUSE_RULES, is_long=stage.is_long)

    def watch(point: dict[str, float]) -> None:
        print(name, {key: round(value, 2) for key, value in point.items()}, flush=True)

    out = f"build/training/{name}.safetensors"
    with trained(recipe, False, out, True, "cpu", None, watch):
        pass
    load_weights(out).save(SHIPPED / f"{name}.safetensors")


if __name__ == "__main__":
    chosen = [argument.partition(":") for argument in sys.argv[1:]]
    if not chosen or not {name for name, _, _ in chosen} <= set(RECIPES):
        sys.exit(f"Name one or more of: {', '.join(RECIPES)}. NAME:2 trains only the second stage.")
    for name, _, only in chosen:
        for index in [int(only) - 1] if only else range(len(RECIPES[name])):
            train_stage(name, index)
