"""Valuing every move of one game for a person: who plays on, and where each card would go."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from golfsim.advice.question import Question, Standing
from golfsim.agents.base import Agent, check_plays_out
from golfsim.agents.learned.weights import shipped_weights
from golfsim.agents.loader import load_agent, shared_agent
from golfsim.agents.spec import Spec
from golfsim.engine.batch import BatchState
from golfsim.engine.determinization import belief_of_cards
from golfsim.engine.exchange import ANY_SEAT
from golfsim.engine.features.margins import Floats
from golfsim.engine.rows import Ints
from golfsim.engine.simd import Memory
from golfsim.engine.state import NONE
from golfsim.engine.view import View
from golfsim.rules.cards import HIDDEN
from golfsim.rules.model import Rules
from golfsim.rules.moves import Action, Phase
from golfsim.runs.config import RunConfig
from golfsim.search.evaluation import ONLY_IF_EXACT, Budget, Evaluator, evaluate
from golfsim.search.results import NO_GAME, scoreboard_for
from golfsim.search.symmetry import stand_ins
from golfsim.search.values import MARGIN, RESULTS, MoveValue
from golfsim.solver.solution import solution_of, solves_readily

_TRIAL_SHARE = 0.06  # of the time
_PRECISE_ENOUGH = 0.03  # strokes of standard error on a gap. Beside that, the errors of ply=0 would show
_PLANNING = Budget(playouts=4096)
_PLANNING_DOUBT = 2.5  # standard errors. With fewer, like cards would be sent to different slots by chance
_LAST_RESORT = 1e-9  # a likelihood


@dataclass(frozen=True)
class Analysis:
    moves: list[MoveValue]  # every legal one, best first
    stand_ins: dict[int, int]
    agent: str | None  # who played on; None if it is exact
    playouts: int
    plan: Ints | None  # at a draw, (2, ranks): the action for each card that could be drawn or taken, or else -1
    ply: int | None = None  # if the depth of `learned` was chosen to suit the time
    solved: bool = False  # whether the margins and gaps are exact all the same


@dataclass(frozen=True)
class _Search:
    """What stays the same whoever plays on."""

    game: View
    twins: dict[int, int]
    quickly: Evaluator
    threads: int

    @property
    def actions(self) -> list[int]:
        """One of each set of like moves."""
        return sorted(set(self.twins.values()))

    def plan_by(self, planner: Agent) -> Ints | None:
        return _plan(self.game, planner, self.quickly)

    def played_on_by(self, player: Agent, plan: Ints | None, seconds: float, finalists: int = 2) -> Analysis:
        with ThreadPoolExecutor(self.threads, thread_name_prefix="golfsim") as pool:
            evaluator = replace(self.quickly, player=player, plan=plan, spread=pool.map if self.threads > 1 else map)
            found = evaluate(self.game, evaluator, Budget(seconds=seconds, finalists=finalists), self.actions)
        twins = self.twins
        moves = [replace(value, action=twin) for value in found.moves for twin in twins if twins[twin] == value.action]
        return Analysis(moves, twins, player.name, found.playouts.played if found.playouts else 0, plan)


def analyse(game: View, config: RunConfig, question: Question) -> Analysis:
    """Counts every case if it can. Otherwise the question's agent plays on, or the one with the least error."""
    rules, players = game.rules, game.players
    agent = _named_agent(question.agent, game)
    opponent = _named_agent(question.against, game)
    has_weights = shipped_weights(rules, players) is not None
    quickest = shared_agent("learned:ply=0" if has_weights else "expert")
    scoreboard = _scoreboard(rules, question.standing)
    quickly = Evaluator(quickest, opponent or quickest, question.aim, scoreboard, seed=config.seed, opponent=opponent)
    search = _Search(game, stand_ins(game), quickly, config.threads)

    counted = evaluate(game, quickly, ONLY_IF_EXACT)
    if counted.playouts is None:
        return Analysis(counted.moves, search.twins, None, 0, search.plan_by(quickest))
    if (agent is None or agent.name == "optimal") and solves_readily(rules, players):
        return _by_optimal(search, question)
    if agent is None and has_weights:
        return _by_learned(search, quickest, question.seconds)
    player = agent or shared_agent("expert")
    return search.played_on_by(player, search.plan_by(player), question.seconds)


def _named_agent(spec: Spec | None, game: View) -> Agent | None:
    if not spec:
        return None
    agent = load_agent(spec)
    check_plays_out(agent, game.rules, game.players)
    return agent


def _scoreboard(rules: Rules, standing: Standing | None) -> Memory:
    if standing is None:
        return NO_GAME
    return scoreboard_for(rules, standing.totals, standing.holes_left, shared_agent("expert"))


def _by_optimal(search: _Search, question: Question) -> Analysis:
    """The margins are exact if the solution has them: it holds only margins, and only against perfect play."""
    game = search.game
    solution = solution_of(game.rules, search.threads)
    optimal = shared_agent("optimal")
    plan = search.plan_by(optimal)
    if question.against or question.aim != "margin" or not solution.has_values_for(game):
        return search.played_on_by(optimal, plan, question.seconds)
    sampled = search.played_on_by(optimal, plan, question.seconds, finalists=len(search.actions))
    return _with_exact_margins(sampled, optimal.values(game)[0])


def _by_learned(search: _Search, at_ply_0: Agent, seconds: float) -> Analysis:
    """ply=0 plays on a little worse, so the default depth takes over if a trial shows it has time to be precise."""
    learned = shared_agent("learned")
    plan = search.plan_by(learned)
    trial = search.played_on_by(at_ply_0, plan, seconds * _TRIAL_SHARE)
    slower = _effort(learned, search.game) / _effort(at_ply_0, search.game)
    has_time = _error_on_the_gap(trial) * (_TRIAL_SHARE * slower) ** 0.5 <= _PRECISE_ENOUGH
    found = search.played_on_by(learned if has_time else at_ply_0, plan, seconds * (1 - _TRIAL_SHARE))
    return replace(found, agent=learned.name, ply=int(has_time))


def _effort(agent: Agent, game: View) -> float:
    policy = agent.policy(game.rules, game.players)
    assert policy is not None
    return policy.cost


def _with_exact_margins(sampled: Analysis, margins: Floats) -> Analysis:
    """The strokes and chances stay as the playouts found them."""
    is_margin = np.arange(RESULTS) == MARGIN
    moves = [
        replace(
            move,
            results=np.where(is_margin, margins[move.action], move.results),
            errors=np.where(is_margin, 0, move.errors),
            gap=float(margins.max() - margins[move.action]),
            gap_se=0.0,
        )
        for move in sampled.moves
    ]
    return replace(sampled, moves=sorted(moves, key=lambda move: (move.gap, move.action)), solved=True)


def _error_on_the_gap(analysis: Analysis) -> float:
    """Between the best two moves."""
    rivals = [move for move in analysis.moves if analysis.stand_ins[move.action] == move.action][1:]
    return rivals[0].gap_se if rivals else 0


def _plan(game: View, agent: Agent, quickly: Evaluator) -> Ints | None:
    """Where each card would go. The playouts keep to this, so it is what the values of the two draws assume."""
    if game.phase != Phase.DRAW:
        return None
    plan = np.full((2, len(game.ranks)), NONE)
    for source, rank in [(Action.TAKE, NONE), *((Action.STOCK, rank) for rank in range(len(game.ranks)))]:
        placing = _holding(game, source, rank)
        if rank in (NONE, placing.held[0]):
            plan[source, placing.held[0]] = stand_ins(placing)[_place(placing, agent, quickly)]
    return plan


def _holding(game: View, source: Action, rank: int) -> View:
    """The view after a draw, which gives this rank if the stock could have it."""
    players, slots = np.nonzero(game.cards[0] == HIDDEN)
    leaving_it = belief_of_cards(players, slots, np.where(np.arange(len(game.ranks)) == rank, _LAST_RESORT, 1))
    world = BatchState.from_view(game, 1, "plan", leaving_it)
    world.move(world.everyone, np.array([source], np.int64), np.array([rank]))
    decision = world.waiting(ANY_SEAT, Phase.PLACE)
    assert decision is not None
    return decision.view


def _place(game: View, agent: Agent, quickly: Evaluator) -> int:
    """The agent's own choice, unless a count or a short search can better it."""
    usual, policy = int(agent.act(game)[0]), agent.policy(game.rules, game.players)
    knows_best = quickly.aim == "margin" and policy and policy.has_values
    found = evaluate(game, quickly, ONLY_IF_EXACT if knows_best else _PLANNING)
    return found.best_unless_close(usual, _PLANNING_DOUBT) if found.moves else usual
