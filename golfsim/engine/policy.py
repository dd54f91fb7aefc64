"""A compiled policy, as the loop calls it."""

from collections.abc import Callable
from dataclasses import dataclass

from golfsim.engine.jit import address_of
from golfsim.engine.simd import Memory, Struct
from golfsim.rules.moves import Phase


class Settings(Struct):
    """Stands for the struct of a policy's own settings."""

    first: int


@dataclass(frozen=True)
class Policy:
    """`decide` is given the addresses of the rulebook, a sight and `settings`, and sets `sight.action`."""

    decide: Callable[[int, int, int], None]
    settings: Memory
    parts: int = 0  # of the sight
    opens_blind: bool = False  # whether it needs none of those parts to choose its opening
    effort: float = 1  # roughly how long its turn takes, against the simplest policies
    leaves: frozenset[Phase] = frozenset()  # the phases in which it waits for a move to be handed in
    appraises: bool = False  # whether it leaves an `ActionValues` in its notes
    holds: object = None  # whatever the settings point into, kept alive

    @property
    def address(self) -> int:
        return address_of(self.decide)
