"""A solved game: its value, how far that can be trusted, and the policy that plays it."""

import logging
import threading
from dataclasses import dataclass

import numpy as np

from golfsim.engine.features.margins import Floats
from golfsim.engine.policy import Policy
from golfsim.engine.sight import OTHERS
from golfsim.engine.view import View, snapshot_of
from golfsim.machine import usable_cores
from golfsim.rules.model import Rules
from golfsim.rules.moves import Phase
from golfsim.solver import cache
from golfsim.solver.grids import BLANK, Grids, number_grids, place_values
from golfsim.solver.induction import TOLERANCE, Progress, value_last_turns, value_turns
from golfsim.solver.opening import count_opened, value_openings
from golfsim.solver.policy import decide
from golfsim.solver.scope import check_solvable
from golfsim.solver.scope import solves_readily as solves_readily
from golfsim.solver.size import PLAYERS, Size
from golfsim.solver.tables import AT_THE_CAP, Singles, Storage

_EFFORT = 10
_NEAR_ENOUGH = 0.02  # strokes, in the worst position that there is
_WORTH_A_NOTICE = 10**7  # positions

_log = logging.getLogger("golfsim")
_solving = threading.Lock()
_latest: dict[Rules, "Solution"] = {}  # only one is held, as it can take gigabytes


@dataclass(frozen=True, eq=False)
class Solution:
    size: Size
    grids: Grids
    value: float  # the first seat's expected margin under perfect play
    changes: Floats  # as in `Sweeps`
    policy: Policy

    @property
    def converged(self) -> bool:
        """Whether the values stopped depending on the turns left before the cap."""
        return bool(self.changes[-1] <= TOLERANCE)

    def is_exact(self, turns_left: int) -> bool:
        """Whether the policy's values can be called exact, with so many turns left to both players before the cap."""
        if self.size.keeps_every_turn:
            return True
        return self.converged and (turns_left >= len(self.changes) or self.error(turns_left) <= _NEAR_ENOUGH)

    def has_values_for(self, game: View) -> bool:
        """Whether the policy's values are exact in a view of one game, which may have been typed."""
        rules = game.rules
        showing = game.face_up[0, 1].sum()
        if game.phase == Phase.OPEN and showing not in (0, rules.opening_cards):
            return False
        return self.is_exact(self.size.turns - int(snapshot_of(game).read("turns", PLAYERS).sum()))

    def error(self, turns_left: int) -> float:
        """The most that the policy's values can be off, with so many turns left. It is usually far less."""
        swept = len(self.changes)
        if turns_left > swept:
            return float(self.changes[-1] * (turns_left - swept))
        if self.size.keeps_every_turn or turns_left == self.size.turns:
            return 0
        return float(self.changes[max(turns_left - 1, 0) :].sum())


def solution_of(rules: Rules, threads: int | None = None, progress: Progress | None = None) -> Solution:
    """The solution of a two-player game: from memory, from the cache, or worked out now on `threads` or all cores."""
    with _solving:
        if rules not in _latest:
            _latest.clear()
            check_solvable(rules, PLAYERS)
            _latest[rules] = _solve(rules, threads or usable_cores(), progress)
        return _latest[rules]


def is_solving() -> bool:
    return _solving.locked()


def _solve(rules: Rules, threads: int, progress: Progress | None) -> Solution:
    size = Size(rules)
    grids = number_grids(rules)
    storage = _store_grids(grids, size)
    if rules.last_lap:
        value_last_turns(grids, storage, threads)
    sweeps = cache.load(rules)
    if sweeps is None:
        if not progress and size.positions >= _WORTH_A_NOTICE:
            _log.warning("Solving these rules, which can take some minutes. The tables are kept for later runs.")
        sweeps = value_turns(grids, storage, threads, progress)
        cache.save(rules, sweeps)
    swept = np.minimum(np.arange(size.turns), len(sweeps.changes) - 1)
    storage["turns"] = sweeps.turns
    storage["stages"] = np.array([AT_THE_CAP, *swept % len(sweeps.turns)], np.int32)

    opened = storage.fields["opened"] = count_opened(grids)
    storage["openings"] = value_openings(grids, _value_first_draws(grids, storage, slice(opened)))
    value = float(storage["openings"][BLANK, :, BLANK] @ grids.chances)
    policy = Policy(decide, storage.memory, OTHERS, cost=_EFFORT, has_values=True, holds=storage)
    return Solution(size, grids, value, sweeps.changes, policy)


def _store_grids(grids: Grids, size: Size) -> Storage:
    storage = Storage()
    rules = grids.rules
    fields = storage.fields
    fields["ranks"] = len(rules.ranks)
    fields["grids"] = grids.count
    fields["unfinished"] = grids.unfinished
    fields["turn_bytes"] = size.turn_values * np.float32().itemsize
    fields["chance"][: len(rules.ranks)] = grids.chances
    fields["place_value"][: rules.slots] = place_values(rules)
    storage["grid_of_code"] = grids.of_code
    storage["mean_scores"] = grids.mean_scores.astype(np.float32)
    storage["closers_margins"] = grids.closers_margins()
    return storage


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
