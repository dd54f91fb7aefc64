"""What can sit in a seat: a player, and the compiled policy that the loop may call in its place."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from golfsim.engine.jit import address_of
from golfsim.engine.simd import Memory, Struct
from golfsim.rules.model import Rules
from golfsim.rules.moves import Phase

if TYPE_CHECKING:
    from golfsim.engine.rows import Ints
    from golfsim.engine.view import View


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
    cost: float = 1  # roughly how long its turn takes, against the simplest policies
    python_phases: frozenset[Phase] = frozenset()  # the phases in which it waits for a move to be handed in
    has_values: bool = False  # whether it leaves an `ActionValues` in the scratch of the sight
    may_fail: bool = False  # whether it may answer NONE. That game then waits, and the player's `act` says why
    holds: object = None  # whatever the settings point into, kept alive

    @property
    def address(self) -> int:
        return address_of(self.decide)


class Player(Protocol):
    """What the engine needs of an agent."""

    forget: float  # the chance, in each turn, of forgetting a card
    history: bool  # whether its views must have the hole's history
    cache_name: str  # under which facts about its play may be kept, or "" if it may play otherwise next time

    def __hash__(self) -> int: ...

    def policy(self, rules: Rules, players: int) -> Policy | None: ...

    def act(self, view: "View") -> "Ints": ...
