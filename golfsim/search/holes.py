"""Playing some whole holes at once, to learn how agents fare under the rules at hand."""

from collections.abc import Sequence
from typing import Any

from golfsim.engine.batch import BatchState
from golfsim.engine.policy import Player
from golfsim.engine.simd import LANES
from golfsim.rules.model import Rules


def play_holes(seated: Sequence[Player], rules: Rules, seed: int, deals: range) -> Any:
    """An `Outcome` row for each deal, in order. Seat 0 starts every hole."""
    batch = BatchState(rules, len(seated), LANES, seed)
    batch.seat(seated)
    batch.collect(len(deals))
    batch.queue(deals)
    batch.play()
    return batch.outcomes
