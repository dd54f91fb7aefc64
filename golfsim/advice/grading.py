"""What each decision of a batch lost, against the best move for what its player knew."""

import numpy as np

from golfsim.advice.symmetry import stand_ins
from golfsim.agents.base import Agent
from golfsim.agents.learned.weights import shipped_weights
from golfsim.agents.loader import shared_agent
from golfsim.engine.exchange import Ints
from golfsim.engine.simd import LANES
from golfsim.engine.view import View, snapshot_of
from golfsim.rules.model import Rules
from golfsim.search.beliefs import belief_of
from golfsim.search.exact import can_enumerate, enumerate_moves
from golfsim.search.playouts import Playouts
from golfsim.search.race import race
from golfsim.search.values import MARGIN, Floats

_SEARCH_PLAYOUTS = 4096
_CHECKING_BLOCKS = 16
_FRESH_BLOCKS = 2**20  # where the worlds start that no search has met


def judge_for(rules: Rules, players: int) -> Agent:
    return shared_agent("learned" if shipped_weights(rules, players) else "expert")


def losses(view: View, actions: Ints, judge: Agent) -> Floats:
    """By the judge's own values if it has any, and otherwise by its playouts."""
    policy = judge.policy(view.rules, view.players)
    if policy and policy.appraises:
        worth = snapshot_of(view).action_values(policy).action
        return np.asarray(worth.max(axis=1) - worth[np.arange(view.n), actions])
    return np.array([_by_playouts(view[index], action, judge) for index, action in enumerate(actions.tolist())])


def _by_playouts(game: View, action: int, judge: Agent) -> float:
    """The best of noisy values looks better than it is, so its lead is measured again on fresh worlds."""
    position, twins = snapshot_of(game), stand_ins(game)
    if len(moves := sorted(set(twins.values()))) == 1:
        return 0
    belief = belief_of(position, judge)
    if can_enumerate(position, belief):
        return next(move.gap for move in enumerate_moves(position, belief, "margin") if move.action == action)
    playouts = Playouts(position, belief, judge)
    best = race(playouts, moves, "margin", lambda so_far: so_far.played / _SEARCH_PLAYOUTS)[0].action
    if best == twins[action]:
        return 0
    better, played = playouts.play([best, action], _FRESH_BLOCKS, _CHECKING_BLOCKS)[..., MARGIN].sum(axis=1)
    return float(better - played) / (_CHECKING_BLOCKS * LANES)
