"""Gradient descent on the latest examples: the network on what afterstates were worth, and its policy head on it."""

import torch
from torch import Tensor
from torch.nn import functional

from golfsim.learning.examples import Afterstates, Choices
from golfsim.learning.model import Network, choice_rows
from golfsim.learning.recipe import Recipe
from golfsim.learning.soap import Soap
from golfsim.rules.model import Rules

_LEARNING_RATE = 4e-3  # from nothing
BATCH = 1024
REUSE = 1.5  # times that each example is learnt from, on average
QUIET = 0.001  # the cost of a unit's activity. The agent skips silent units, so this buys speed
_CLOSE_CALL = 0.12  # units. The policy head learns most from gaps of about this size
_LEVEL_WEIGHT = 0.02  # of the policy head's values themselves, beside the gaps between them
_NOISE_FLOOR = 0.2  # of the mean squared error, so that no stage counts for everything
_LEAST_NOISE = 0.01  # squared units
_REMEMBERED = 250_000  # examples


class _Replay:
    """The latest rows of some columns."""

    def __init__(self, size: int, device: torch.device) -> None:
        self._size = size
        self._device = device
        self._added = 0
        self._columns: list[Tensor] = []

    def add(self, columns: list[Tensor]) -> None:
        if not self._columns:
            self._columns = [new.new_empty((self._size, *new.shape[1:]), device=self._device) for new in columns]
        places = torch.arange(self._added, self._added + len(columns[0]), device=self._device) % self._size
        for kept, new in zip(self._columns, columns, strict=True):
            kept.index_copy_(0, places, new.to(self._device))
        self._added += len(places)

    def sample(self) -> list[Tensor]:
        """Early in a training the old rows were made by a much worse network, so fewer are in use."""
        in_use = min(self._added, self._size, (self._size + self._added) // 5)
        rows = ((self._added - 1 - torch.randint(in_use, (BATCH,))) % self._size).to(self._device)
        return [column.index_select(0, rows) for column in self._columns]


class Learner:
    def __init__(self, network: Network, recipe: Recipe) -> None:
        """Where the table changes, it remembers more rounds and less of each, or it would forget the other tables."""
        self.network = network
        self.optimiser = Soap(network.parameters())
        self._thinning = 2 if recipe.has_many_tables else 1
        remembered = _REMEMBERED * _variety(recipe)
        start = recipe.start.tensors if recipe.start else {}
        self._rate = recipe.tuning.rate if start else _LEARNING_RATE
        self._policy_rate = recipe.tuning.rate if "traits" in start else _LEARNING_RATE
        self._afterstates, self._choices = (_Replay(remembered, network.traits.device) for _ in range(2))

    def learn(self, afterstates: Afterstates, choices: Choices, rules: Rules, players: int, pace: float) -> float:
        """Takes some steps, at that share of the full rate. Gives the network's error before them, in units."""
        kept = afterstates.only(slice(None, None, self._thinning))
        features, stage, target = (
            row.to(self.network.traits.device) for row in self.network.value_rows(kept, rules, players)
        )
        with torch.no_grad():
            errors = (self.network(features, stage)[0] - target).square()
        self._afterstates.add([features, stage, target, _sample_weights(stage, errors)])
        self._choices.add(choice_rows(choices, rules, players))
        self.optimiser.param_groups[0]["lr"] = pace * self._rate
        for _ in range(_steps_for(len(afterstates.lead))):
            self._step_on_values()
        self.optimiser.param_groups[0]["lr"] = pace * self._policy_rate
        for _ in range(_steps_for(len(choices.phase))):
            self._step_on_choices()
        return float(errors.mean().sqrt())

    def _step_on_values(self) -> None:
        features, stage, target, weights = self._afterstates.sample()
        values, activity = self.network(features, stage)
        error = ((values - target).square() * weights).sum() / weights.sum()
        self._descend(error + QUIET * activity.mean())

    def _step_on_choices(self) -> None:
        position, moves, leads, margins = self._choices.sample()
        values = leads + self.network.policy(position, moves)
        gap, true_gap = (pairs[:, 0] - pairs[:, 1] for pairs in (values, margins))
        preference = functional.binary_cross_entropy_with_logits(gap / _CLOSE_CALL, (true_gap / _CLOSE_CALL).sigmoid())
        self._descend(preference + _LEVEL_WEIGHT * functional.mse_loss(values, margins))

    def _descend(self, loss: Tensor) -> None:
        self.optimiser.zero_grad()
        loss.backward()  # type: ignore[no-untyped-call]
        self.optimiser.step()


def _steps_for(examples: int) -> int:
    return max(round(REUSE * examples / BATCH), 1) if examples else 0


def _sample_weights(stage: Tensor, errors: Tensor) -> Tensor:
    """A weight for each example. An opening, or a table with huge stakes, is mostly luck and would drown the rest."""
    by_stage = stage.bincount(errors) / stage.bincount().clamp(min=1)
    overall = errors.mean() + _LEAST_NOISE
    return overall.sqrt() / (by_stage[stage] + _NOISE_FLOOR * overall)


def _variety(recipe: Recipe) -> int:
    """How many times as many examples it takes to span the recipe's tables as to span one."""
    if recipe.house_rules:
        return 16
    if recipe.family:
        return 6
    return 4 if recipe.has_many_tables else 1
