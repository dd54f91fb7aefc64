"""The value network in PyTorch. `agents.learned.network` runs the same sums without it."""

import itertools
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from golfsim.agents.learned import inputs
from golfsim.agents.learned.weights import Tensors
from golfsim.rules.limits import MAX_RANKS
from golfsim.rules.model import Rules


class ValueNetwork(nn.Module):
    """Gives what an afterstate is worth beyond its lead, in units of a card's spread."""

    traits: Tensor

    def __init__(self, rules: Rules, widths: Sequence[int]) -> None:
        super().__init__()
        self.register_buffer("traits", torch.tensor(_pair_traits(rules), dtype=torch.float32), persistent=False)
        self.tokens = nn.Parameter(torch.zeros(inputs.TOKENS, widths[0]))
        self.shared = nn.Parameter(torch.zeros(2, self.traits.shape[1], widths[0]))
        self.layers = nn.ModuleList(nn.Linear(*sizes) for sizes in itertools.pairwise([inputs.NUMBERS, *widths]))
        self.heads = nn.Linear(widths[-1], inputs.STAGES)
        nn.init.zeros_(self.heads.weight)  # so that it starts by playing for the lead alone
        nn.init.zeros_(self.heads.bias)

    def rows(self) -> Tensor:
        """Each token's row. Pairs of cards also share rows for their traits, so a rare pair learns from others."""
        pairs = (self.traits @ self.shared).flatten(0, 1)
        return self.tokens + functional.pad(pairs, (0, 0, 0, inputs.TOKENS - len(pairs)))

    def forward(self, tokens: Tensor, numbers: Tensor, stage: Tensor) -> tuple[Tensor, Tensor]:
        """The values, and the first layer's activity."""
        first = hidden = (self.layers[0](numbers) + functional.embedding_bag(tokens, self.rows(), mode="sum")).relu()
        for layer in list(self.layers)[1:]:
            hidden = layer(hidden).relu()
        return self.heads(hidden).gather(1, stage[:, None])[:, 0], first

    def export(self) -> Tensors:
        """The tensors that an agent plays with."""
        tensors = {name: value for name, value in self.state_dict().items() if name != "shared"}
        return {
            name: value.detach().cpu().numpy().copy() for name, value in (tensors | {"tokens": self.rows()}).items()
        }

    def start_from(self, tensors: Tensors) -> None:
        own = {name: torch.tensor(tensors[name]) for name in self.state_dict() if name != "shared"}
        self.load_state_dict(own | {"shared": torch.zeros_like(self.shared)})


def _pair_traits(rules: Rules) -> np.ndarray:
    """For each pair of marks: the ranks and the kinds of mark in it, its strokes, and whether it matches."""
    marks = np.arange(inputs.MARKS)
    ranks = np.eye(MAX_RANKS)[marks % MAX_RANKS] * (marks < inputs.UNKNOWN)[:, None]
    kinds = np.eye(2 + inputs.MARKS - inputs.UNKNOWN)[np.maximum(marks // MAX_RANKS, marks - inputs.UNKNOWN + 2)]
    values = np.array([rules.values[rank] for rank in rules.ranks], float)
    strokes = ranks[:, : len(values)] @ (values - values.mean()) / max(values.std(), 1)
    high, low = np.tril_indices(inputs.MARKS)
    both_kinds = (kinds[high, :, None] * kinds[low, None, :]).reshape(inputs.PAIRS, -1)
    matched, total = (ranks[high] * ranks[low]).sum(axis=1, keepdims=True), (strokes[high] + strokes[low])[:, None]
    apart = np.abs(strokes[high] - strokes[low])[:, None]
    return np.hstack([ranks[high] + ranks[low], both_kinds, both_kinds * total, matched, matched * total, apart])
