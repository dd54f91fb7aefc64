"""SOAP (Vyas and others, 2024): Adam, run in the eigenvectors of each matrix's gradient covariances.

The inputs here overlap a great deal and the targets have little noise, which is where plain Adam is slowest.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM, _MEMORY = 0.9, 0.99
_REFRESH_STEPS = 25
_EPSILON = 1e-7


class Soap(torch.optim.Optimizer):
    def __init__(self, parameters: Iterable[Tensor]) -> None:
        super().__init__(parameters, {"lr": 0.0})

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for parameter in group["params"]:
            if parameter.grad is not None:
                gradient = parameter.grad.view(len(parameter), -1)
                state = self.state[parameter] = self.state[parameter] or _first_state(gradient)
                parameter.sub_(_direction(gradient, state).view_as(parameter), alpha=group["lr"])


def _first_state(gradient: Tensor) -> dict[str, Tensor]:
    state = {"step": torch.zeros(1), "mean": torch.zeros_like(gradient), "square": torch.zeros_like(gradient)}
    for side, size in zip(("left", "right"), gradient.shape, strict=True):
        state[side] = gradient.new_zeros(size, size)
        state[f"{side}_axes"] = torch.eye(size, device=gradient.device)
    return state


def _direction(gradient: Tensor, state: dict[str, Tensor]) -> Tensor:
    step = int(state["step"].add_(1))
    left, right = state["left_axes"], state["right_axes"]
    turned = left.T @ gradient @ right
    state["mean"].lerp_(turned, 1 - _MOMENTUM)
    state["square"].lerp_(turned.square_(), 1 - _MEMORY)
    spread = state["square"].sqrt().add_(_EPSILON)
    correction = (1 - _MEMORY**step) ** 0.5 / (1 - _MOMENTUM**step)
    direction = left @ (state["mean"] / spread) @ right.T
    state["left"].addmm_(gradient, gradient.T, beta=_MEMORY)
    state["right"].addmm_(gradient.T, gradient, beta=_MEMORY)
    if step % _REFRESH_STEPS == 1:
        _refresh(state)
    return direction.mul_(correction)


def _refresh(state: dict[str, Tensor]) -> None:
    """One step of power iteration, which keeps each axis near its old place, so that its variance still holds."""
    mean = state["left_axes"] @ state["mean"] @ state["right_axes"].T
    for dimension, side in enumerate(("left", "right")):
        axes = state[f"{side}_axes"]
        stretched = state[side] @ axes
        order = (axes * stretched).sum(dim=0).argsort(descending=True, stable=True)
        state["square"] = state["square"].index_select(dimension, order)
        state[f"{side}_axes"] = torch.linalg.qr(stretched[:, order]).Q.contiguous()
    state["mean"] = state["left_axes"].T @ mean @ state["right_axes"]
