"""The one judge of a decision: behind hints, `review`, the page, and the grades of `solve`.

In a solved game its figures are exact. Otherwise a network only suggests the best move. Playouts settle its close
calls, and then fresh playouts measure what the move played gave up, so that the network is judged like anyone else.
"""

import functools
from dataclasses import dataclass

import numpy as np

from golfsim.agents.base import Agent
from golfsim.agents.default import default_agent
from golfsim.agents.learned.agent import Learned
from golfsim.agents.loader import shared_agent
from golfsim.engine.features.margins import Floats
from golfsim.engine.rows import Ints
from golfsim.engine.simd import LANES
from golfsim.engine.view import View
from golfsim.rules.model import Rules
from golfsim.search.close_calls import CloseCalls
from golfsim.search.equity import NO_GAME, MatchEquity, Standing, match_equity
from golfsim.search.evaluation import evaluate
from golfsim.search.last_turn import is_last_turn
from golfsim.search.race import Budget, Evaluator
from golfsim.search.results import GAME, MARGIN, RESULTS
from golfsim.search.rollout import Counting, rollout
from golfsim.search.symmetry import twins_of
from golfsim.search.worlds import SampledWorlds, sample_worlds
from golfsim.solver.choice import TIE

THOROUGH = 2048  # worlds for a measurement, in a game or two
BRISK = 128  # the same, in a long record
_NETWORK_ERROR = 0.06  # in standard deviations of a card
_REACH = 0.12  # likewise
_USUAL_COST = 4000  # of a playout by `learned` in a six-card game for two, as `Judge` counts it
_LEAST_SEARCH = 2048  # playouts, for a judge with no values
_FRESH_WORLDS = 2**26  # where those start that no search has met
_REDEALS = 8
_GLANCED_AT = 64  # of the completions of a typed position
_CLEARLY = 2  # standard errors


@dataclass(frozen=True)
class Glance:
    """An agent's opinion of a position, with no search."""

    best: int
    margins: Floats | None  # by action, if it values its moves


def glance(view: View, agent: Agent) -> Glance:
    """Over the completions of a typed position, it is the mean, or else the move chosen most often."""
    view = view[:_GLANCED_AT]
    if agent.has_values(view.rules, view.players):
        margins = agent.values(view).mean(axis=0)
        return Glance(int(agent.act(view)[0] if view.n == 1 else margins.argmax()), margins)
    return Glance(int(np.bincount(agent.act(view)).argmax()), None)


@dataclass(frozen=True)
class Grades:
    """Of one decision in each of some games. Noise can make a small loss negative."""

    best: Ints
    loss: Floats  # strokes, beside the move with the best margin
    loss_se: Floats
    game_loss: Floats  # of the chance to win the game, beside `best`. It is 0 unless the game was aimed at
    playouts: Ints


@dataclass(frozen=True)
class _Grade:
    """One game's entry in `Grades`."""

    best: int
    loss: float = 0
    loss_se: float = 0
    game_loss: float = 0
    playouts: int = 0


class Judge:
    def __init__(self, rules: Rules, players: int, name: str | None = None, worlds: int = THOROUGH) -> None:
        """By default it is the strongest agent for the table. `worlds` shrinks where playouts are slow."""
        self.name = name or default_agent(rules, players)
        self.is_exact = self.name == "optimal"
        self.agent = _thorough_learned() if self.name == "learned" else shared_agent(self.name)
        self._rules = rules
        self._seated = (shared_agent("learned:ply=0") if self.name == "learned" else self.agent,) * players
        self._model = shared_agent(default_agent(rules, players, may_solve=False))  # as the adviser's is
        policy = self._seated[0].policy(rules, players)
        slowness = max((policy.cost if policy else 1) * players * rules.slots**2 / _USUAL_COST, 1)
        self._worlds = max(int(worlds / slowness) // LANES, 1) * LANES
        rounds = tuple(self._worlds // part for part in (8, 8, 4, 2) if self._worlds % (part * LANES) == 0)
        self._close_calls = CloseCalls(
            _NETWORK_ERROR * rules.card_sd, _REACH * rules.card_sd, rounds or (self._worlds,)
        )

    def grade(self, view: View, played: Ints, seed: int = 0, for_the_game: bool = False) -> Grades:
        """What each move gave up, from what its player knew."""
        loss, loss_se, game_loss = np.zeros((3, view.n))
        grades = Grades(played.copy(), loss, loss_se, game_loss, playouts=np.zeros(view.n, np.int64))
        doubtful = view.legal.sum(axis=1) > 1
        values = self.agent.values(view) if self.agent.has_values(view.rules, view.players) else None
        if values is not None:
            shortfall = values.max(axis=1) - values[np.arange(view.n), played]
            is_worse = shortfall > 2 * TIE
            grades.best[is_worse] = values.argmax(axis=1)[is_worse]
            grades.loss[is_worse] = shortfall[is_worse]
            if self.is_exact and not for_the_game:
                return grades
            is_close = np.isin(np.arange(view.n), self._close_calls.exist(values))
            doubtful &= is_worse | is_close | (view.closer == 1) | (for_the_game and _are_near_the_end(view))
        for game in np.flatnonzero(doubtful).tolist():
            own = None if values is None else values[game]
            grade = self._examine(view[game], played[game], own, seed, for_the_game)
            grades.best[game] = grade.best
            grades.game_loss[game] = grade.game_loss
            grades.playouts[game] = grade.playouts
            if not self.is_exact:
                grades.loss[game] = grade.loss
                grades.loss_se[game] = grade.loss_se
        return grades

    def _examine(self, game: View, played: int, values: Floats | None, seed: int, for_the_game: bool) -> _Grade:
        twins = twins_of(game)
        moves = sorted(set(twins.values()))
        if len(moves) == 1:
            return _Grade(played)
        standing = Standing.in_view(game)
        equity = match_equity(standing, (self._model,) * game.players, self._rules) if for_the_game else NO_GAME
        # Each position has worlds of its own, so that the errors of a hole's decisions do not add up.
        own_seed = f"{seed} {game.describe()}"
        worlds = sample_worlds(game, self._model, own_seed)
        search = Budget(playouts=max(4 * self._worlds, _LEAST_SEARCH))
        own = twins[played]
        is_at_stake = for_the_game and standing.is_near_the_end(self._rules)
        in_game = sample_worlds(game, self._model, own_seed, standing) if is_at_stake else worlds
        by_game = evaluate(in_game, Evaluator(self._seated, "game", equity), search, moves) if is_at_stake else None

        if is_last_turn(game):
            by_margin = evaluate(worlds, Evaluator(self._seated, "margin", equity), search, moves)
            counted = by_game or by_margin
            game_loss = counted.moves[0].results[GAME] - counted.of(own).results[GAME]
            return _Grade(counted.moves[0].action, by_margin.of(own).gap, by_margin.of(own).gap_se, game_loss)
        if values is None:
            best = evaluate(worlds, Evaluator(self._seated), search, moves).moves[0].action
        elif self.is_exact:
            best = twins[int(values.argmax())]
        else:
            best = twins[int(self._close_calls.settle(values, functools.partial(self._gaps, worlds)).argmax())]
        best_for_game = by_game.best_unless_close(own, _CLEARLY) if by_game else best
        if own == best == best_for_game:
            return _Grade(played)
        gains = self._gains(worlds, own, best, equity)
        game_gains = self._gains(in_game, own, best_for_game, equity) if is_at_stake else gains
        strokes_se = gains[:, MARGIN].std() / self._worlds**0.5
        playouts = 2 * self._worlds * ((own != best) + (is_at_stake and own != best_for_game))
        return _Grade(best_for_game, gains[:, MARGIN].mean(), strokes_se, game_gains[:, GAME].mean(), playouts)

    def _gaps(self, worlds: SampledWorlds, moves: Ints, which: slice) -> Floats:
        return rollout(worlds[which], moves, self._seated, Counting.quietest(self._seated, self._rules, _REDEALS)).gaps

    def _gains(self, worlds: SampledWorlds, played: int, better: int, equity: MatchEquity) -> Floats:
        """(worlds, results). The worlds are fresh, as the best of noisy values looks better than it is."""
        if played == better:
            return np.zeros((self._worlds, RESULTS))
        fresh = worlds[_FRESH_WORLDS : _FRESH_WORLDS + self._worlds]
        counting = Counting.quietest(self._seated, self._rules, _REDEALS, equity)
        as_played, otherwise = rollout(fresh, [played, better], self._seated, counting).results
        return np.asarray(otherwise - as_played)


def _are_near_the_end(view: View) -> Ints:
    return np.array([Standing.in_view(view[game]).is_near_the_end(view.rules) for game in range(view.n)])


@functools.cache
def _thorough_learned() -> Agent:
    """It tries every card of a draw, as people reach odd positions, in which the network's own value of one is poor."""
    agent = Learned(thorough=True)
    agent.name = "learned"
    return agent
