"""What each decision of a batch lost, against the best move for what its player knew."""

import functools
import heapq
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from golfsim.agents.base import Agent
from golfsim.agents.learned.agent import Learned
from golfsim.agents.learned.weights import shipped_weights
from golfsim.agents.loader import shared_agent
from golfsim.engine.batch import Decision
from golfsim.engine.features.margins import Floats
from golfsim.engine.rows import Ints
from golfsim.engine.simd import LANES
from golfsim.engine.view import View
from golfsim.records.replay import Replayed
from golfsim.rules.model import Rules
from golfsim.rules.moves import Phase, move_name
from golfsim.runs.config import Progress
from golfsim.search.evaluation import Budget, Evaluator, evaluate
from golfsim.search.symmetry import stand_ins
from golfsim.search.values import MARGIN
from golfsim.solver.solution import solves_readily

_SEARCH = Budget(playouts=4096)
_CHECKING_BLOCKS = 16
_SLIGHT = 0.05  # strokes
_FRESH_BLOCKS = 2**20  # where the worlds start that no search has met


def judge_for(rules: Rules, players: int) -> Agent:
    if solves_readily(rules, players):
        return shared_agent("optimal")
    return _thorough_learned() if shipped_weights(rules, players) else shared_agent("expert")


@functools.cache
def _thorough_learned() -> Agent:
    """It tries every card of a draw, as people reach odd positions, in which the network's own value of one is poor."""
    agent = Learned(thorough=True)
    agent.name = "learned"
    return agent


def losses(view: View, actions: Ints, judge: Agent) -> Floats:
    """By the judge's own values if it has any, and otherwise by its playouts."""
    policy = judge.policy(view.rules, view.players)
    if policy and policy.has_values:
        worth = judge.values(view)
        return np.asarray(worth.max(axis=1) - worth[np.arange(view.n), actions])
    return np.array([_by_playouts(view[index], action, judge) for index, action in enumerate(actions.tolist())])


def _by_playouts(game: View, action: int, judge: Agent) -> float:
    """The best of noisy values looks better than it is, so its lead is measured again on fresh worlds."""
    twins = stand_ins(game)
    if len(moves := sorted(set(twins.values()))) == 1:
        return 0
    found = evaluate(game, Evaluator(judge, judge), _SEARCH, moves)
    playouts, best = found.playouts, found.moves[0].action
    if playouts is None:
        return next(move.gap for move in found.moves if move.action == action)
    if best == twins[action]:
        return 0
    better, played = playouts.play([best, action], _FRESH_BLOCKS, _CHECKING_BLOCKS)[..., MARGIN].sum(axis=1)
    return float(better - played) / (_CHECKING_BLOCKS * LANES)


@dataclass(order=True, frozen=True)
class Suspect:
    loss: float
    line: int
    number: int  # of the move, from 1
    move: str = field(compare=False)
    game: View = field(compare=False)


class Grader:
    """Follows a replay. Every seat is graded, as skill is the difference between them."""

    def __init__(self, seat: int, keep: int, moves: int, progress: Progress | None) -> None:
        self._seat, self._keep, self._moves, self._progress = seat, keep, moves, progress
        self.lost: dict[int, Any] = {}  # by line: (players, phases)
        self.decisions = dict.fromkeys(Phase, 0)
        self.suspects: list[Suspect] = []
        self.judges: set[str] = set()
        self._graded = 0

    def __call__(self, decision: Decision, actions: Ints, holes: Sequence[Replayed]) -> None:
        view, seat = decision.view, decision.seat
        judge = judge_for(view.rules, view.players)
        self.judges.add(judge.name)
        self.decisions[view.phase] += view.n * (seat == self._seat)
        for index, (hole, loss) in enumerate(zip(holes, losses(view, actions, judge).tolist(), strict=True)):
            line = hole.record.line
            self.lost.setdefault(line, np.zeros((view.players, len(Phase))))[seat, view.phase] += loss
            is_full = len(self.suspects) == self._keep
            if seat == self._seat and self._keep and loss > (self.suspects[0].loss if is_full else _SLIGHT):
                move = move_name(int(actions[index]), view.phase, view.rules.columns)
                suspect = Suspect(loss, line, len(hole.steps), move, view[index])
                (heapq.heapreplace if is_full else heapq.heappush)(self.suspects, suspect)
        self._graded += view.n
        if self._progress:
            self._progress(self._graded, self._moves)
