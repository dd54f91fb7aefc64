"""A user's compiled function as an agent."""

import functools
import sys
from types import FrameType
from typing import Any, NoReturn

import numpy as np

from golfsim.agents.base import CompiledAgent
from golfsim.agents.compiled.game import Shown, Table, in_python, parts_for, show, table_for
from golfsim.agents.compiled.jitting import in_plain_python, lane_loop
from golfsim.agents.user_errors import blaming
from golfsim.engine.legality import find_legal
from golfsim.engine.policy import Policy
from golfsim.engine.rows import Ints
from golfsim.engine.rulebook import Rulebook
from golfsim.engine.sight import Sight
from golfsim.engine.simd import at, call, local, no_lanes, where
from golfsim.engine.state import NONE, SLOT
from golfsim.engine.view import View, illegal_move, snapshot_of
from golfsim.errors import GolfError
from golfsim.rules.model import Rules

_COST = 3


class CompiledFunction(CompiledAgent):
    default_holes = 1_000_000

    def __init__(self, name: str, function: "functools.partial[int]") -> None:
        super().__init__()
        self.name, self._function = name, function

    def compile(self, rules: Rules, players: int) -> Policy:
        try:
            loop = lane_loop(self._function)
        except GolfError as error:
            raise GolfError(f"The agent {self.name} {error}") from error.__cause__
        table = table_for(rules, players, loop.function.address, loop.reads)
        return Policy(decide, table, parts_for(loop.reads), cost=_COST, may_fail=True, holds=loop)

    def act(self, view: View) -> Ints:
        actions = super().act(view)
        if (failed := actions == NONE).any():
            self._explain(View(snapshot_of(view)), int(failed.argmax()))
        return actions

    def _explain(self, view: View, index: int) -> NoReturn:
        """Compiled code keeps no lines, so the function is run again in plain Python, on the game that it failed in."""
        function = in_plain_python(self._function)
        code = function.func.__code__
        profiler = sys.getprofile()
        lines = []

        def note_return(frame: FrameType, event: str, _: Any) -> None:
            if event == "return" and frame.f_code is code:
                lines.append(frame.f_lineno)

        try:
            # NumPy only warns of a division by 0, where compiled code raises.
            with blaming(self.name, "failed"), np.errstate(divide="raise", invalid="raise"):
                sys.setprofile(note_return)
                action = int(function(in_python(view, index)))
        except GolfError as error:
            raise GolfError(f"{error}\n{view.describe(index)}") from error.__cause__
        finally:
            sys.setprofile(profiler)
        if 0 <= action < view.legal.shape[1] and view.legal[index, action]:
            raise GolfError(
                f"The agent {self.name} failed, or chose an illegal move, only when compiled. Take any randomness "
                f"from game.noise, and do not write to the game.\n{view.describe(index)}"
            )
        place = f"in {code.co_filename}, line {lines[-1]}"
        raise GolfError(f"The agent {self.name}, {place}, chose {illegal_move(view, index, action)}")


def decide(rules_address: int, sight_address: int, table_address: int) -> None:
    rules = at(Rulebook, rules_address, 0)
    sight = at(Sight, sight_address, 0)
    table = at(Table, table_address, 0)
    shown = local(Shown)
    find_legal(rules, sight)
    show(rules, sight, table.reads, shown)
    call(table.function, table, sight, shown)
    is_legal = no_lanes()
    for action in range(SLOT + rules.slots):
        is_legal |= sight.legal[action] & (sight.action == action)
    sight.action = where(is_legal, sight.action, NONE)
