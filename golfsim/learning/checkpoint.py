"""A training in progress. Its checkpoint is a weights file with more in it, so it can be played as it is."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import torch

from golfsim.agents.learned.weights import Weights, load_weights
from golfsim.errors import GolfError
from golfsim.learning.model import ValueNetwork
from golfsim.learning.recipe import Recipe
from golfsim.version import __version__

Point = dict[str, float]
"""A row of the learning curve."""

_MOMENTS = ("step", "exp_avg", "exp_avg_sq")


@dataclass
class Run:
    recipe: Recipe
    network: ValueNetwork
    optimiser: torch.optim.Optimizer
    seconds: float = 0
    holes: int = 0  # learnt from
    dealt: int = 0
    curve: list[Point] = field(default_factory=list)

    @property
    def weights(self) -> Weights:
        recipe = self.recipe
        account = {"version": __version__, "threads": recipe.config.threads, "seconds": self.seconds}
        account |= {"holes": self.holes, "method": "TD(lambda) on afterstates"}
        if recipe.start:
            account["start_recipe"] = {key: value for key, value in recipe.start.recipe.items() if key != "progress"}
        return Weights(self.network.export(), recipe.config.rules, recipe.players, recipe.to_dict() | account)

    def save(self, path: Path) -> None:
        weights, state = self.weights, {}
        for name, parameter in self.network.named_parameters():
            for part, value in {"value": parameter, **self.optimiser.state[parameter]}.items():
                state[f"training.{name}.{part}"] = value.detach().cpu().numpy()
        progress = {"progress": {"dealt": self.dealt, "curve": self.curve}}
        replace(weights, tensors={**weights.tensors, **state}, recipe=weights.recipe | progress).save(path)

    def load(self, path: Path) -> None:
        saved = load_weights(path)
        try:
            for name, parameter in self.network.named_parameters():
                parameter.data.copy_(torch.tensor(saved.tensors[f"training.{name}.value"]))
                if f"training.{name}.step" in saved.tensors:
                    self.optimiser.state[parameter] = {
                        part: torch.tensor(saved.tensors[f"training.{name}.{part}"], device=parameter.device)
                        for part in _MOMENTS
                    }
            progress: dict[str, Any] = saved.recipe["progress"]
            self.seconds, self.holes = float(saved.recipe["seconds"]), int(saved.recipe["holes"])
            self.dealt, self.curve = int(progress["dealt"]), list(progress["curve"])
        except (KeyError, TypeError, ValueError, RuntimeError):
            raise GolfError(f"{path} is not a whole checkpoint. Delete it to start again.") from None
