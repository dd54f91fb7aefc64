"""Valuing every move of one game: exactly where that can be done, and otherwise by playouts."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from golfsim.advice.loading import position_of, view_of
from golfsim.advice.question import Standing
from golfsim.advice.symmetry import stand_ins
from golfsim.agents.base import Agent
from golfsim.agents.loader import shared_agent
from golfsim.agents.montecarlo import best_unless_close
from golfsim.agents.search.beliefs import doubts_of
from golfsim.agents.search.exact import can_enumerate, enumerate_moves
from golfsim.agents.search.playouts import Playouts
from golfsim.agents.search.race import race
from golfsim.agents.search.results import NO_GAME, game_for
from golfsim.agents.search.values import MoveValue
from golfsim.agents.weights import shipped_weights
from golfsim.engine.exchange import Ints
from golfsim.engine.simd import Memory
from golfsim.engine.view import View, snapshot_of
from golfsim.errors import GolfError
from golfsim.rules.cards import HIDDEN
from golfsim.rules.moves import Action, Phase

# Time is counted in turns played, and not by the clock, so that a seed repeats the advice on any machine.
_TURN_SECONDS = 3e-9  # on two ordinary cores, for each unit of a policy's effort and each card of a grid
_PLAYOUT_SECONDS = 3e-7  # to set one up and score it
_FEWEST_FOR_LEARNED = 1500  # playouts. With fewer, their noise would cost more than the better play gains
_PLANNING_PLAYOUTS = 4096


@dataclass(frozen=True)
class Analysis:
    moves: list[MoveValue]  # every legal one, best first
    stand_ins: dict[int, int]
    agent: str | None  # who played on; None if it is exact
    playouts: int
    plan: Ints | None  # at a draw, (2, ranks): the action for each card that could be drawn, and for the one taken


def analyse(
    game: View, aim: str, standing: Standing | None, agent: Agent | None, seconds: float, threads: int
) -> Analysis:
    """With no `agent`, the strongest that fits the time plays on."""
    position, expert, twins = snapshot_of(game), shared_agent("expert"), stand_ins(game)
    if agent and not _is_compiled(agent, game):
        raise GolfError(f"{agent.name} is too slow for playouts. Choose learned, expert, greedy or a weights file.")
    doubts = doubts_of(position, expert)
    future = game_for(game.rules, standing.totals, standing.holes_left, expert) if standing else NO_GAME
    actions, exact = sorted(set(twins.values())), can_enumerate(position, doubts)
    agent = expert if exact else agent or _strongest(Playouts(position, doubts, expert), actions[0], seconds)
    plan = _plan(game, agent, aim, future) if game.phase == Phase.DRAW else None
    if exact:
        return Analysis(enumerate_moves(position, doubts, aim, future), twins, None, 0, plan)
    with ThreadPoolExecutor(threads, thread_name_prefix="golfsim") as pool:
        spread: Callable[..., Iterable[Any]] = pool.map if threads > 1 else map
        playouts = Playouts(position, doubts, agent, future, plan, spread)
        values = race(playouts, actions, aim, lambda so_far: _seconds_for(so_far, so_far.policy.effort) / seconds, 2)
    moves = [replace(value, action=twin) for value in values for twin in twins if twins[twin] == value.action]
    return Analysis(moves, twins, agent.name, playouts.played, plan)


def _is_compiled(agent: Agent, game: View) -> bool:
    policy = agent.policy(game.rules, game.players)
    return policy is not None and not policy.leaves


def _seconds_for(playouts: Playouts, effort: float) -> float:
    turns = playouts.turns + playouts.played / 2  # the move asked about is weighed too
    return turns * effort * playouts.position.rules.slots * _TURN_SECONDS + playouts.played * _PLAYOUT_SECONDS


def _strongest(trial: Playouts, action: int, seconds: float) -> Agent:
    """A few of the expert's playouts show how long the rest of the hole is."""
    rules, players = trial.position.rules, trial.position.players
    if not shipped_weights(rules, players):
        return trial.agent
    trial.play([action], 0, 1)
    learned = shared_agent("learned")
    policy = learned.policy(rules, players)
    assert policy is not None
    return (
        learned if seconds * trial.played / _seconds_for(trial, policy.effort) >= _FEWEST_FOR_LEARNED else trial.agent
    )


def _plan(game: View, agent: Agent, aim: str, future: Memory) -> Ints:
    """Where each card would go. The playouts keep to this, so it is what the values of the two draws assume."""
    before = position_of(game)
    if not game.stock_size[0]:  # the draw would reshuffle the pile
        before = replace(before, seen=(), stock=before.seen)
    plan = np.full((2, len(game.ranks)), Action.DISCARD, np.int64)
    for rank in sorted(set(before.stock)) or np.flatnonzero(before.unseen).tolist():
        stock = list(before.stock)
        if stock:
            stock.remove(rank)
        drawn = replace(before, phase=Phase.PLACE, held=rank, stock=tuple(stock), peeked=False)
        plan[Action.STOCK, rank] = _place(view_of(drawn, rank), agent, aim, future)
    taken = replace(position_of(game), phase=Phase.PLACE, held=before.top, top=HIDDEN, taken=True, peeked=False)
    placing = view_of(taken, 0)
    plan[Action.TAKE] = _place(placing, agent, aim, future)
    for action, first in stand_ins(placing).items():
        plan[plan == action] = first
    return plan


def _place(game: View, agent: Agent, aim: str, future: Memory) -> int:
    """The agent's own choice, unless a short search can better it."""
    position, expert, usual = snapshot_of(game), shared_agent("expert"), int(agent.act(game)[0])
    doubts, policy = doubts_of(position, expert), agent.policy(game.rules, game.players)
    if can_enumerate(position, doubts):
        return enumerate_moves(position, doubts, aim, future)[0].action
    if aim == "margin" and policy and policy.appraises:
        return usual
    legal, playouts = np.flatnonzero(game.legal[0]).tolist(), Playouts(position, doubts, expert, future)
    return best_unless_close(race(playouts, legal, aim, lambda so_far: so_far.played / _PLANNING_PLAYOUTS), usual)
