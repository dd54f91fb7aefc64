"""A finished hole, looked back on: what each of the person's decisions lost."""

from dataclasses import dataclass

import numpy as np

from golfsim.advice.grading import judge_for, losses
from golfsim.agents.base import Agent
from golfsim.engine.view import View
from golfsim.interactive.seen import Event
from golfsim.search.evaluation import Budget, Evaluator, evaluate
from golfsim.search.symmetry import stand_ins
from golfsim.stats.estimates import Estimate

SECONDS = 4  # of playouts for a whole hole, where the judge has no values
_MOST_SECONDS_EACH = 0.2


@dataclass(frozen=True)
class Verdict:
    view: View
    played: int
    best: int
    loss: float  # strokes
    half_width: float = 0  # of its 95% interval, where it comes from playouts
    playouts: int = 0


def verdicts(events: list[Event], seed: int) -> list[Verdict]:
    """On each of the person's moves at which there was a choice, by the judge that `review` has."""
    moves = [(event.view, event.action) for event in events if event.view and event.view.legal.sum() > 1]
    if not moves:
        return []
    rules, players = moves[0][0].rules, moves[0][0].players
    judge = judge_for(rules, players)
    if judge.has_values(rules, players):
        return [_by_values(view, action, judge) for view, action in moves]
    budget = Budget(seconds=min(SECONDS / len(moves), _MOST_SECONDS_EACH), finalists=2)
    return [_by_playouts(view, action, Evaluator(judge, judge, seed=seed), budget) for view, action in moves]


def _by_values(view: View, played: int, judge: Agent) -> Verdict:
    loss = float(losses(view, np.array([played]), judge)[0])
    return Verdict(view, played, int(judge.values(view)[0].argmax()), loss)


def _by_playouts(view: View, played: int, evaluator: Evaluator, budget: Budget) -> Verdict:
    twins = stand_ins(view)
    actions = sorted(set(twins.values()))
    if len(actions) == 1:
        return Verdict(view, played, played, 0)
    found = evaluate(view, evaluator, budget, actions)
    move = next(move for move in found.moves if move.action == twins[played])
    half_width = Estimate(move.gap, move.gap_se, move.samples).half_width if move.gap_se else 0
    playouts = found.playouts.played if found.playouts else 0
    return Verdict(view, played, found.moves[0].action, float(move.gap), float(half_width), playouts)
