"""The two networks in PyTorch. `agents.learned` runs the same sums without it."""

import itertools
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from golfsim.agents.learned import inputs
from golfsim.agents.learned.inputs import MOVE_INPUTS, NETWORK_INPUTS, POSITION_INPUTS
from golfsim.agents.learned.rule_features import (
    rank_sd,
    rule_traits,
    token_traits,
)
from golfsim.agents.learned.weights import Tensors, policy_widths
from golfsim.learning.examples import Afterstates, Choices
from golfsim.rules.model import Rules
from golfsim.rules.moves import Phase

POLICY_WIDTHS = (40, 32)
_BY_RANK = ("tokens", "layers.0.weight")


class PolicyHead(nn.Module):
    """Gives what each of some moves is worth beyond its lead."""

    def __init__(self, readers: int, judges: int) -> None:
        super().__init__()
        self.position = _matrix(readers, POSITION_INPUTS)
        self.context = _matrix(judges + 1, readers)
        self.move = _matrix(judges, MOVE_INPUTS)
        self.output = nn.Parameter(torch.zeros(inputs.MOVE_KINDS, judges + 1))

    def forward(self, position: Tensor, moves: Tensor) -> Tensor:
        """(n, POSITION_INPUTS) and (n, moves, MOVE_INPUTS) give (n, moves)."""
        context = functional.linear(functional.linear(position, self.position).relu(), self.context)[:, None]
        judges = (context[..., :-1] + functional.linear(moves, self.move)).relu()
        output = moves[..., inputs.MOVE_NUMBERS :] @ self.output
        return context[..., -1] + (judges * output[..., :-1]).sum(dim=-1) + output[..., -1]


class Network(nn.Module):
    """Gives what an afterstate is worth beyond its lead, in units of a card's spread."""

    def __init__(self, widths: Sequence[int], start: Tensors | None = None) -> None:
        super().__init__()
        start = start or {}
        self.traits = _matrix(widths[0], NETWORK_INPUTS)
        first = nn.ParameterDict({"bias": torch.zeros(widths[0])})
        self.layers = nn.ModuleList([first, *(nn.Linear(*sizes) for sizes in itertools.pairwise(widths))])
        self.heads = nn.Linear(widths[-1], inputs.STAGES)
        nn.init.zeros_(self.heads.weight)  # so that it starts by playing for the lead alone
        nn.init.zeros_(self.heads.bias)
        self.policy = PolicyHead(*(policy_widths(start) if "traits" in start else POLICY_WIDTHS))
        # The first layer of format 1 weights stays as it is, and the new one learns what to add to it.
        self._by_rank = {name: start[name] for name in _BY_RANK if name in start}
        if start:
            self._start_from(start)

    @torch.no_grad()
    def _start_from(self, tensors: Tensors) -> None:
        self.traits.zero_()
        for name, parameter in self.named_parameters():
            if name in tensors:
                # Format 1 has no output for a draw, which starts as that of the moment before one.
                rows = [*range(len(tensors[name])), inputs.TO_DRAW][: len(parameter)]
                parameter.copy_(torch.tensor(tensors[name][rows]))

    def forward(self, features: Tensor, stage: Tensor) -> tuple[Tensor, Tensor]:
        """The values, and the first layer's activity."""
        first, *later = self.layers
        hidden = functional.linear(features[:, :NETWORK_INPUTS], self.traits, first.get_parameter("bias"))
        if self._by_rank:
            hidden = hidden + features[:, NETWORK_INPUTS:]
        activity = hidden = hidden.relu()
        for layer in later:
            hidden = layer(hidden).relu()
        return self.heads(hidden).gather(1, stage[:, None])[:, 0], activity

    def export(self) -> Tensors:
        """The tensors that an agent plays with."""
        return self._by_rank | {name: value.cpu().numpy().copy() for name, value in self.state_dict().items()}

    def value_rows(self, rows: Afterstates, rules: Rules, players: int) -> list[Tensor]:
        """The features, the stage and the target of each afterstate, in terms that are the same under any rules."""
        tokens = torch.from_numpy(rows.tokens)
        of_rules = _of_rules(rules, players, len(rows.lead))
        traits = functional.embedding_bag(tokens, torch.from_numpy(token_traits(rules, players)).float(), mode="sum")
        parts = [traits, torch.from_numpy(rows.numbers[:, inputs.NETWORK_NUMBERS]), of_rules]
        if self._by_rank:
            by_token, by_number = (torch.tensor(self._by_rank[name]) for name in _BY_RANK)
            numbers = torch.from_numpy(rows.numbers[:, inputs.FORMAT_1_NUMBERS])
            parts.append(functional.embedding_bag(tokens, by_token, mode="sum") + numbers @ by_number.T)
        target = (rows.margin - rows.lead) / rank_sd(rules)
        return [torch.cat(parts, dim=1), torch.from_numpy(rows.stage), torch.from_numpy(target)]


def choice_rows(choices: Choices, rules: Rules, players: int) -> list[Tensor]:
    """The position, the two moves, and their leads and margins in units."""
    phases = np.eye(len(Phase), dtype=np.float32)
    kinds = np.eye(inputs.MOVE_KINDS, dtype=np.float32)
    position = torch.from_numpy(np.hstack([choices.position[:, : inputs.SURPLUS], phases[choices.phase]]))
    return [
        torch.cat([position, _of_rules(rules, players, len(position))], dim=1),
        torch.from_numpy(np.concatenate([choices.moves, kinds[choices.kinds]], axis=2)),
        *(torch.from_numpy(strokes / rank_sd(rules)) for strokes in (choices.leads, choices.margins)),
    ]


def _of_rules(rules: Rules, players: int, count: int) -> Tensor:
    return torch.from_numpy(rule_traits(rules, players)).float().expand(count, -1)


def _matrix(rows: int, columns: int) -> nn.Parameter:
    return nn.Linear(columns, rows, bias=False).weight  # type: ignore[return-value]
