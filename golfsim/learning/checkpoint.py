"""A training in progress. Its checkpoint is a weights file with more in it, so it can be played as it is."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import torch

from golfsim.agents.learned.weights import Tensors, Weights, load_weights
from golfsim.errors import GolfError
from golfsim.learning.learner import Learner
from golfsim.learning.model import Network
from golfsim.learning.recipe import Recipe
from golfsim.version import __version__

Point = dict[str, float]
"""A row of the learning curve."""

_OPTIMISER = "soap"  # begins the names of its tensors


@dataclass
class Run:
    recipe: Recipe
    learner: Learner
    seconds: float = 0
    holes: int = 0  # learnt from
    dealt: int = 0
    curve: list[Point] = field(default_factory=list)

    @classmethod
    def begun(cls, recipe: Recipe, device: str, tensors: Tensors | None = None) -> "Run":
        network = Network(recipe.layers, tensors or (recipe.start.tensors if recipe.start else None)).to(device)
        return cls(recipe, Learner(network, recipe))

    @classmethod
    def resumed(cls, recipe: Recipe, device: str, path: Path) -> "Run":
        """The optimiser starts afresh where an older format had another one, or a narrower tensor."""
        saved = load_weights(path)
        try:
            run = cls.begun(recipe, device, saved.tensors)
            for name, parameter in run.learner.network.named_parameters():
                prefix = f"{_OPTIMISER}.{name}."
                state = {
                    key.removeprefix(prefix): torch.tensor(tensor, device=device)
                    for key, tensor in saved.tensors.items()
                    if key.startswith(prefix)
                }
                if state and state["mean"].numel() == parameter.numel():
                    run.learner.optimiser.state[parameter] = state
            progress = saved.recipe["progress"]
            run.seconds = float(saved.recipe["seconds"])
            run.holes = int(saved.recipe["holes"])
            run.dealt = int(progress["dealt"])
            run.curve = list(progress["curve"])
        except (KeyError, TypeError, ValueError, RuntimeError):
            raise GolfError(f"{path} is not a whole checkpoint. Delete it to start again.") from None
        return run

    @property
    def weights(self) -> Weights:
        recipe = self.recipe
        account = {"version": __version__, "threads": recipe.config.threads, "seconds": self.seconds}
        account |= {"holes": self.holes, "method": "TD(lambda) on afterstates"}
        if recipe.start:
            account["start_recipe"] = {key: value for key, value in recipe.start.recipe.items() if key != "progress"}
        tensors = self.learner.network.export()
        return Weights(
            tensors, recipe.config.rules, recipe.players, recipe.to_dict() | account, recipe.house_rules, recipe.family
        )

    def save(self, path: Path) -> None:
        weights = self.weights
        state = {}
        for name, parameter in self.learner.network.named_parameters():
            for part, value in self.learner.optimiser.state[parameter].items():
                state[f"{_OPTIMISER}.{name}.{part}"] = value.contiguous().cpu().numpy()
        progress = {"progress": {"dealt": self.dealt, "curve": self.curve}}
        replace(weights, tensors={**weights.tensors, **state}, recipe=weights.recipe | progress).save(path)
