"""Trains the weights that `learned` ships with.

    python experiments/train_shipped.py [NAME...]

Each takes one core, so several names can run side by side. A run that was stopped carries on.
"""

import sys

import golfsim
from golfsim.agents.weights import SHIPPED

WIDE, NARROW = (128, 64), (64, 64)
# By name: the minutes, the layers, and the weights to start from. A name is the preset and the table sizes.
RECIPES = {
    "six-card.2": (18, WIDE, None),
    "six-card-knock.2": (26, WIDE, None),
    "six-card.3-8": (3, NARROW, None),
    "six-card-knock.3-8": (5, NARROW, None),
    "four-card.2-8": (2.5, NARROW, "six-card-knock.3-8"),
    "four-card-blind.2-8": (2.5, NARROW, "four-card.2-8"),
    "nine-card.2-8": (3, NARROW, "six-card.3-8"),
    "nine-card-lines.2-8": (5, NARROW, "six-card-knock.3-8"),
    "skyjo.2-8": (4, NARROW, None),
    "play-nine.2-8": (3, NARROW, None),
}

for name in sys.argv[1:] or RECIPES:
    (preset, sizes), (minutes, layers, start) = name.split("."), RECIPES[name]
    training = golfsim.train(
        rules=preset,
        players=range(int(sizes[0]), int(sizes[-1]) + 1),
        minutes=minutes,
        layers=layers,
        start=start and SHIPPED / f"{start}.safetensors",
        seed=1,
        threads=1,
        out=f"build/training/{name}.safetensors",
        overwrite=True,
        watch=lambda point, name=name: print(name, {key: round(value, 2) for key, value in point.items()}, flush=True),
    )
    SHIPPED.mkdir(exist_ok=True)
    training.path.replace(SHIPPED / training.path.name)
