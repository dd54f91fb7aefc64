"""A solved game: its value, how far that can be trusted, and the policy that plays it."""

import logging
import math
import threading
from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from golfsim.engine.features.margins import Floats
from golfsim.engine.policy import Policy
from golfsim.engine.sight import OTHERS
from golfsim.engine.view import View, snapshot_of
from golfsim.machine import usable_cores
from golfsim.rules.model import Rules
from golfsim.rules.moves import Phase
from golfsim.rules.wording import counted
from golfsim.solver import cache
from golfsim.solver.compact import policy as compact_policy
from golfsim.solver.compact.solving import fill_tables
from golfsim.solver.compact.tables import CompactTables
from golfsim.solver.grids import BLANK, Grids, number_grids, place_values
from golfsim.solver.induction import TOLERANCE, Progress, value_last_turns, value_turns
from golfsim.solver.opening import count_opened, value_openings
from golfsim.solver.policy import decide
from golfsim.solver.scope import check_solvable, is_compact
from golfsim.solver.size import PLAYERS, Size
from golfsim.solver.tables import AT_THE_CAP, Singles, Storage, Tables

_EFFORT = 10  # a policy's cost, with a table of every position
_SEARCHING = 100  # and with compact tables
_FAR_FROM_THE_CAP = 40  # turns left to both players
_NEAR_ENOUGH = 0.02  # strokes, in the worst position that there is
_WORTH_A_NOTICE = 10**7  # positions
_POSITIONS_A_MINUTE = 10**8  # on one core, in the slowest game of those that docs/solving.md times

_log = logging.getLogger("golfsim")
_solving = threading.Lock()
_latest: dict[Rules, "Solution"] = {}  # only one is held, as it can take gigabytes


@dataclass(frozen=True, eq=False)
class Solution(ABC):
    size: Size
    grids: Grids
    value: float  # the first seat's expected margin under perfect play
    policy: Policy
    sweeps: int
    largest_change: float  # in the last sweep
    converged: bool  # whether the values stopped changing

    @abstractmethod
    def error(self, turns_left: int) -> float:
        """How far the policy's values can be off, with so many turns left to both players before the cap."""

    @abstractmethod
    def is_exact(self, turns_left: int) -> bool:
        """Whether the policy's values can be called exact then."""

    def has_values_for(self, game: View) -> bool:
        """Whether the policy's values are exact in a view of one game, which may have been typed."""
        rules = game.rules
        showing = game.face_up[0, 1].sum()
        if game.phase == Phase.OPEN and showing not in (0, rules.opening_cards):
            return False
        return self.is_exact(self.size.turns - int(snapshot_of(game).read("turns", PLAYERS).sum()))


@dataclass(frozen=True, eq=False)
class FullSolution(Solution):
    """From a table of every position, worked back from the turn cap."""

    changes: Floats  # as in `Sweeps`

    def error(self, turns_left: int) -> float:
        """A strict bound. The true error is usually far less."""
        if turns_left > self.sweeps:
            return self.largest_change * (turns_left - self.sweeps)
        if self.size.keeps_every_turn or turns_left == self.size.turns:
            return 0
        return float(self.changes[max(turns_left - 1, 0) :].sum())

    def is_exact(self, turns_left: int) -> bool:
        if self.size.keeps_every_turn:
            return True
        return self.converged and (turns_left >= self.sweeps or self.error(turns_left) <= _NEAR_ENOUGH)


@dataclass(frozen=True, eq=False)
class CompactSolution(Solution):
    """From compact tables, which take the turn cap to be far off."""

    mean_change: float  # in the last sweep
    step: float  # the strokes to which values are rounded

    def error(self, turns_left: int) -> float:
        """An allowance for the rounding and the sweeps not made. It is no proven bound."""
        return self.step + self.mean_change

    def is_exact(self, turns_left: int) -> bool:
        return self.converged and turns_left >= _FAR_FROM_THE_CAP


def solution_of(
    rules: Rules, threads: int | None = None, progress: Progress | None = None, *, is_asked: bool = False
) -> Solution:
    """The solution of a two-player game: from memory, from the cache, or worked out now on `threads` or all cores.

    A solve of more than some minutes is refused unless it `is_asked` for by name.
    """
    threads = threads or usable_cores()
    with _solving:
        if rules not in _latest:
            _latest.clear()
            check_solvable(rules, PLAYERS, threads, is_asked=is_asked)
            grids = number_grids(rules)
            if is_compact(rules):
                _latest[rules] = _solve_compactly(grids, threads, progress, is_asked)
            else:
                _latest[rules] = _solve_in_full(grids, threads, progress)
        return _latest[rules]


def is_solving() -> bool:
    return _solving.locked()


def _solve_in_full(grids: Grids, threads: int, progress: Progress | None) -> FullSolution:
    rules = grids.rules
    size = Size(rules)
    storage = _store_grids(Tables, grids)
    storage.fields["turn_bytes"] = size.turn_values * np.float32().itemsize
    storage["mean_scores"] = grids.mean_scores.astype(np.float32)
    storage["closers_margins"] = grids.closers_margins()
    if rules.last_lap:
        value_last_turns(grids, storage, threads)
    sweeps = cache.load(rules)
    if sweeps is None:
        if not progress and size.positions >= _WORTH_A_NOTICE:
            wait = counted(math.ceil(size.positions / _POSITIONS_A_MINUTE), "minute")
            _log.warning("Solving these rules, which usually takes under %s. The tables are kept for later runs.", wait)
        sweeps = value_turns(grids, storage, threads, progress)
        cache.save(rules, sweeps)
    changes = sweeps.changes
    swept = np.minimum(np.arange(size.turns), len(changes) - 1)
    storage["turns"] = sweeps.turns
    storage["stages"] = np.array([AT_THE_CAP, *swept % len(sweeps.turns)], np.int32)
    return FullSolution(
        size,
        grids,
        value=_store_openings(grids, storage, _value_first_draws(grids, storage, slice(count_opened(grids)))),
        policy=Policy(decide, storage.memory, OTHERS, cost=_EFFORT, has_values=True, holds=storage),
        sweeps=len(changes),
        largest_change=float(changes[-1]),
        converged=bool(changes[-1] <= TOLERANCE),
        changes=changes,
    )


def _solve_compactly(grids: Grids, threads: int, progress: Progress | None, is_asked: bool) -> CompactSolution:
    storage = _store_grids(CompactTables, grids)
    iteration = fill_tables(grids, storage, threads, progress, is_asked)
    opened = count_opened(grids)
    first_draws = np.empty((opened, opened, len(grids.chances)), np.float32)
    compact_policy.value_turns(storage.memory.address, first_draws)
    return CompactSolution(
        Size(grids.rules),
        grids,
        value=_store_openings(grids, storage, first_draws),
        policy=Policy(compact_policy.decide, storage.memory, OTHERS, cost=_SEARCHING, has_values=True, holds=storage),
        **iteration._asdict(),
    )


def _store_grids(layout: type[Tables], grids: Grids) -> Storage:
    storage = Storage(layout)
    rules = grids.rules
    fields = storage.fields
    fields["ranks"] = len(rules.ranks)
    fields["grids"] = grids.count
    fields["unfinished"] = grids.unfinished
    fields["opened"] = count_opened(grids)
    fields["chance"][: len(rules.ranks)] = grids.chances
    fields["place_value"][: rules.slots] = place_values(rules)
    storage["grid_of_code"] = grids.of_code
    return storage


def _store_openings(grids: Grids, storage: Storage, first_draws: Singles) -> float:
    """Gives the value of the game."""
    storage["openings"] = value_openings(grids, first_draws)
    return float(storage["openings"][BLANK, :, BLANK] @ grids.chances)


def _value_first_draws(grids: Grids, storage: Storage, opened: slice) -> Singles:
    """(mover's grid, other grid, top): the mover's margin at the first draw of a hole."""
    rules = grids.rules

    def best_draws(turns: Singles) -> Singles:
        return np.maximum(turns[..., :1], turns[..., 1 : 1 + len(rules.ranks)])

    values = best_draws(storage["turns"][storage["stages"][-1], opened, opened])
    if rules.knock != "instead-of-turn":
        return values
    if rules.last_lap:
        return np.maximum(values, -best_draws(storage["last_turns"][opened, opened]).swapaxes(0, 1))
    return np.asarray(np.maximum(values, storage["closers_margins"][opened, opened, None]))
