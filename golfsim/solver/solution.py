"""A solved game: its value, how far that can be trusted, and the policy that plays it."""

import logging
import threading
from collections import OrderedDict

import numpy as np

from golfsim.engine.policy import Policy
from golfsim.engine.sight import OTHERS
from golfsim.rules.model import Rules
from golfsim.solver import cache
from golfsim.solver.grids import BLANK, number_grids, place_values
from golfsim.solver.induction import Induction, Progress
from golfsim.solver.opening import count_opened, value_openings
from golfsim.solver.policy import decide
from golfsim.solver.size import Size
from golfsim.solver.tables import AT_THE_CAP

_EFFORT = 25
_KEPT_IN_MEMORY = 2  # solutions
_WORTH_A_NOTICE = 10**7  # positions

_log = logging.getLogger("golfsim")
_solved: OrderedDict[Rules, "Solution"] = OrderedDict()
_solving = threading.Lock()


class Solution:
    """Get one from `solution_of`."""

    def __init__(self, rules: Rules, threads: int, progress: Progress | None = None) -> None:
        self.rules, self.size = rules, Size(rules)
        self.grids = number_grids(rules)
        induction = Induction(self.grids, threads)
        sweeps = cache.load(rules)
        self.was_cached = sweeps is not None
        if sweeps is None:
            if not progress and self.size.positions >= _WORTH_A_NOTICE:
                _log.warning("Solving these rules once, for optimal. To see the progress, run golfsim solve.")
            sweeps = induction.sweep(progress)
            cache.save(rules, sweeps)
        self.changes = sweeps.changes

        turns_left = np.arange(1, self.size.turns + 1)
        stages = np.array([AT_THE_CAP, *(np.minimum(turns_left, self.sweeps) - 1) % len(sweeps.turns)], np.int32)
        induction.attach("turns", sweeps.turns)
        induction.attach("stages", stages)
        induction.attach("grid_of_code", self.grids.of_code)
        opened = count_opened(self.grids)
        openings = value_openings(self.grids, induction.value_turns(stages[-1], opened))
        induction.attach("openings", openings)
        induction.tables.array["opened"] = opened
        induction.tables.array["place_value"][0, : rules.slots] = place_values(rules)

        self.value = float(openings[BLANK, BLANK] @ self.grids.chances)
        self.policy = Policy(decide, induction.tables, OTHERS, effort=_EFFORT, appraises=True, holds=induction)

    @property
    def sweeps(self) -> int:
        return len(self.changes)
