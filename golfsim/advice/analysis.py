"""Valuing every move of one game: exactly where that can be done, and otherwise by playouts."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from golfsim.advice.loading import position_of, view_of
from golfsim.advice.question import DEFAULT_SECONDS, Standing
from golfsim.advice.symmetry import stand_ins
from golfsim.agents.base import Agent
from golfsim.agents.learned.weights import shipped_weights
from golfsim.agents.loader import shared_agent
from golfsim.agents.montecarlo import best_unless_close
from golfsim.engine.exchange import Ints
from golfsim.engine.simd import Memory
from golfsim.engine.view import View, snapshot_of
from golfsim.errors import GolfError
from golfsim.rules.cards import HIDDEN
from golfsim.rules.moves import Action, Phase
from golfsim.search.beliefs import belief_of
from golfsim.search.exact import can_enumerate, enumerate_moves
from golfsim.search.playouts import Playouts
from golfsim.search.race import race
from golfsim.search.results import NO_GAME, game_for
from golfsim.search.values import MoveValue

# Time is counted in turns played, and not by the clock, so that a seed repeats the advice on any machine.
_TURN_SECONDS = 3e-9  # on two ordinary cores, for each unit of a policy's effort and each card of a grid
_PLAYOUT_SECONDS = 3e-7  # to set one up and score it
_FEWEST_FOR_LEARNED = 2500  # playouts
_SMALL_GRID, _ROUGHEST = 6, 0.1  # cards; strokes of standard error on the gap between the best two moves
_PLANNING_PLAYOUTS = 4096
_PLANNING_DOUBT = 2.5  # standard errors. With fewer, like cards would be sent to different slots by chance


@dataclass(frozen=True)
class Analysis:
    moves: list[MoveValue]  # every legal one, best first
    stand_ins: dict[int, int]
    agent: str | None  # who played on; None if it is exact
    playouts: int
    plan: Ints | None  # at a draw, (2, ranks): the action for each card that could be drawn, and for the one taken
    hurried: bool = False  # whether a stronger agent would have played on, given more time


def analyse(
    game: View, aim: str, standing: Standing | None, agent: Agent | None, seconds: float, threads: int
) -> Analysis:
    """With no `agent`, the strongest that fits the time plays on."""
    position, expert, twins = snapshot_of(game), shared_agent("expert"), stand_ins(game)
    if agent and not _is_compiled(agent, game):
        raise GolfError(f"{agent.name} is too slow for playouts. Choose learned, expert, greedy or a weights file.")
    belief = belief_of(position, expert)
    future = game_for(game.rules, standing.totals, standing.holes_left, expert) if standing else NO_GAME
    actions = sorted(set(twins.values()))
    if can_enumerate(position, belief):
        return Analysis(
            enumerate_moves(position, belief, aim, future), twins, None, 0, _plan(game, expert, aim, future)
        )

    def played_on_by(player: Agent, budget: float) -> Analysis:
        plan = _plan(game, player, aim, future)
        with ThreadPoolExecutor(threads, thread_name_prefix="golfsim") as pool:
            playouts = Playouts(position, belief, player, future, plan, pool.map if threads > 1 else map)
            values = race(playouts, actions, aim, lambda so_far: _seconds_for(so_far, so_far.policy.effort) / budget, 2)
        moves = [replace(value, action=twin) for value in values for twin in twins if twins[twin] == value.action]
        return Analysis(moves, twins, player.name, playouts.played, plan)

    if agent or not shipped_weights(game.rules, game.players):
        return played_on_by(agent or expert, seconds)
    if not _has_time_for_learned(Playouts(position, belief, expert), actions[0], seconds):
        return replace(played_on_by(expert, seconds), hurried=True)
    analysis = played_on_by(shared_agent("learned"), seconds)
    is_too_rough = _is_too_rough(analysis, game, seconds)
    return replace(played_on_by(expert, seconds / 3), hurried=True) if is_too_rough else analysis


def _is_too_rough(analysis: Analysis, game: View, seconds: float) -> bool:
    """A small grid's moves lie close together, so noise would cost more than the better play gains."""
    rivals = [move for move in analysis.moves if analysis.stand_ins[move.action] == move.action][1:]
    allowed = _ROUGHEST * max(DEFAULT_SECONDS / seconds, 1) ** 0.5
    return game.rules.slots <= _SMALL_GRID and bool(rivals) and rivals[0].gap_se > allowed


def _is_compiled(agent: Agent, game: View) -> bool:
    policy = agent.policy(game.rules, game.players)
    return policy is not None and not policy.leaves


def _seconds_for(playouts: Playouts, effort: float) -> float:
    turns = playouts.turns + playouts.played / 2  # the move asked about is weighed too
    return turns * effort * playouts.position.rules.slots * _TURN_SECONDS + playouts.played * _PLAYOUT_SECONDS


def _has_time_for_learned(trial: Playouts, action: int, seconds: float) -> bool:
    """A few of the expert's playouts show how long the rest of the hole is."""
    trial.play([action], 0, 1)
    policy = shared_agent("learned").policy(trial.position.rules, trial.position.players)
    assert policy is not None
    return seconds * trial.played / _seconds_for(trial, policy.effort) >= _FEWEST_FOR_LEARNED


def _plan(game: View, agent: Agent, aim: str, future: Memory) -> Ints | None:
    """Where each card would go. The playouts keep to this, so it is what the values of the two draws assume."""
    if game.phase != Phase.DRAW:
        return None
    before = position_of(game)
    if not game.stock_size[0]:  # the draw would reshuffle the pile
        before = replace(before, seen=(), stock=before.seen)
    plan = np.full((2, len(game.ranks)), Action.DISCARD, np.int64)
    for rank in sorted(set(before.stock)) or np.flatnonzero(before.unseen).tolist():
        stock = list(before.stock)
        if stock:
            stock.remove(rank)
        drawn = replace(before, phase=Phase.PLACE, held=rank, stock=tuple(stock), peeked=False)
        plan[Action.STOCK, rank] = _place(view_of(drawn, 0), agent, aim, future)
    taken = replace(position_of(game), phase=Phase.PLACE, held=before.top, top=HIDDEN, taken=True, peeked=False)
    placing = view_of(taken, 0)
    plan[Action.TAKE] = _place(placing, agent, aim, future)
    for action, first in stand_ins(placing).items():
        plan[plan == action] = first
    return plan


def _place(game: View, agent: Agent, aim: str, future: Memory) -> int:
    """The agent's own choice, unless a short search can better it."""
    position, expert, usual = snapshot_of(game), shared_agent("expert"), int(agent.act(game)[0])
    belief, policy = belief_of(position, expert), agent.policy(game.rules, game.players)
    if can_enumerate(position, belief):
        return enumerate_moves(position, belief, aim, future)[0].action
    if aim == "margin" and policy and policy.appraises:
        return usual
    legal, playouts = np.flatnonzero(game.legal[0]).tolist(), Playouts(position, belief, expert, future)
    values = race(playouts, legal, aim, lambda so_far: so_far.played / _PLANNING_PLAYOUTS)
    return best_unless_close(values, usual, _PLANNING_DOUBT)
