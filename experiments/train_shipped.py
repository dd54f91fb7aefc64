"""Trains the weights that `learned` ships with.

    python experiments/train_shipped.py NAME...

Each takes one core, so several names can run side by side. A run that was stopped carries on.
A name's start must be trained before it. The weights of `learned-v1`, in shipped/v1/, are never touched.
"""

import sys
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from golfsim.agents.learned import inputs
from golfsim.agents.learned.weights import FAMILY, HOUSE_RULES, SHIPPED, Weights, load_weights
from golfsim.learning.recipe import Recipe, Tuning
from golfsim.learning.training import trained
from golfsim.rules.model import DEFAULT_PRESET


class Stage(NamedTuple):
    minutes: float
    start: str | None = None  # shipped weights. A later stage starts from the one before it
    width: int = 64  # of the first layer, where there is no start
    tuning: Tuning = Tuning()


BOLD = Tuning(rate=2.5e-3, trace_decay=0.2)  # where few cards are private, or none
BLIND = Tuning(trace_decay=0.9)


def from_v1(preset: str, minutes: float, more_minutes: float) -> dict[str, list[Stage]]:
    """A large game is slow to learn, so it adds to what learned-v1 knows."""
    return {
        f"{preset}.2": [Stage(minutes, f"v1/{preset}.2-8", tuning=BOLD)],
        f"{preset}.3-8": [Stage(more_minutes, f"{preset}.2", tuning=BOLD)],
    }


def family(preset: str, *minutes: float, start: str = "2", tuning: Tuning = BOLD) -> dict[str, list[Stage]]:
    """It starts from the preset's own weights. Any later stage refines the first, more gently."""
    gentle = replace(tuning, rate=tuning.rate * 0.6)
    later = [Stage(more, tuning=gentle) for more in minutes[1:]]
    return {f"{FAMILY}{preset}.2-8": [Stage(minutes[0], f"{preset}.{start}", tuning=tuning), *later]}


# By name, which is the preset and the table sizes.
RECIPES = {
    f"{HOUSE_RULES}.2-8": [Stage(65, width=128)],
    "six-card-knock.2": [Stage(22)],
    "six-card.2": [Stage(14)],
    "four-card-open.2": [Stage(10)],
    "four-card-open.3-8": [Stage(2, "four-card-open.2")],
    "six-card-knock.3-8": [Stage(5, "six-card-knock.2")],
    "six-card.3-8": [Stage(4, "six-card.2"), Stage(8, tuning=BOLD)],
    "four-card.2-8": [Stage(4, "six-card-knock.3-8")],
    "four-card-blind.2": [Stage(3.5, "v1/four-card-blind.2-8", tuning=BLIND)],
    "four-card-blind.3-8": [Stage(4, "four-card-blind.2", tuning=BLIND)],
    **from_v1("nine-card", 5, 6),
    **from_v1("nine-card-lines", 7, 6),
    **from_v1("skyjo", 7, 6),
    **from_v1("play-nine", 6, 6),
    **family("six-card", 15),
    **family("six-card-knock", 15, 24, tuning=Tuning(rate=2.5e-3)),
    **family("four-card", 9, 6, start="2-8", tuning=Tuning(rate=2.5e-3)),
    **family("four-card-open", 6),
    **family("four-card-blind", 12, 11, tuning=Tuning(rate=2e-3, trace_decay=0.8)),
    **family("nine-card", 20, 13),
    **family("nine-card-lines", 20),
}


def with_a_joker(weights: Weights) -> Weights:
    """A first layer that names each rank has never met a joker. So it is given the rows of the lowest card."""
    ranks = weights.rules.ranks
    lowest, next_lowest = np.argsort([weights.rules.values[rank] for rank in ranks])[:2]
    tokens = weights.tensors["tokens"].copy()

    def pair(one: int, other: int) -> int:
        return max(one, other) * (max(one, other) + 1) // 2 + min(one, other)

    for face in (0, inputs.KNOWN):
        for mark in range(inputs.MARKS):
            rank = mark % inputs.KNOWN if mark < inputs.UNKNOWN else None
            like = next_lowest if rank == lowest else lowest  # or the two would seem to match
            beside = mark - len(ranks) + lowest if rank == len(ranks) else mark
            for first in (inputs.MY_PAIR, inputs.THEIR_PAIR):
                tokens[first + pair(face + len(ranks), mark)] = tokens[first + pair(face + like, beside)]
    for first in (inputs.THEIR_TAKE, inputs.THEIR_DISCARD, inputs.TOP, inputs.DRAWN):
        tokens[first + 1 + len(ranks)] = tokens[first + 1 + lowest]
    return replace(weights, tensors={**weights.tensors, "tokens": tokens})


def train_stage(name: str, index: int) -> None:
    (preset, sizes), stage = name.split("."), RECIPES[name][index]
    start = name if index else stage.start
    recipe = Recipe.checked(
        rules=DEFAULT_PRESET if preset == HOUSE_RULES else preset.removeprefix(FAMILY),
        players=range(int(sizes[0]), int(sizes[-1]) + 1),
        minutes=stage.minutes,
        holes=None,
        layers=None if start else (stage.width, 64),
        start=start and SHIPPED / f"{start}.safetensors",
        seed=1 + index,
        threads=1,
    )
    recipe = replace(recipe, house_rules=preset == HOUSE_RULES, family=preset.startswith(FAMILY), tuning=stage.tuning)
    if recipe.family and not index and "tokens" in recipe.start.tensors:
        recipe = replace(recipe, start=with_a_joker(recipe.start))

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
