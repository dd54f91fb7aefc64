"""Valuing every move of one game for a person: who plays on, and where each card would go."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from golfsim.advice.question import DEFAULT_SECONDS, Question
from golfsim.agents.base import Agent, check_plays_out
from golfsim.agents.learned.weights import shipped_weights
from golfsim.agents.loader import load_agent, shared_agent
from golfsim.engine.batch import BatchState
from golfsim.engine.determinization import belief_of_cards
from golfsim.engine.exchange import ANY_SEAT
from golfsim.engine.features.margins import Floats
from golfsim.engine.rows import Ints
from golfsim.engine.state import NONE
from golfsim.engine.view import View
from golfsim.rules.cards import HIDDEN
from golfsim.rules.moves import Action, Phase
from golfsim.runs.config import RunConfig
from golfsim.search.evaluation import ONLY_IF_EXACT, Budget, Evaluator, evaluate
from golfsim.search.results import NO_GAME, scoreboard_for
from golfsim.search.symmetry import stand_ins
from golfsim.search.values import MARGIN, RESULTS, MoveValue
from golfsim.solver.solution import solution_of, solves_readily

_FEWEST_FOR_LEARNED = 2500  # playouts
_SMALL_GRID, _ROUGHEST = 6, 0.1  # cards; strokes of standard error on the gap between the best two moves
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
    seconds_wanted: float | None = None  # with about this long, a stronger agent would have played on
    solved: bool = False  # whether the margins and gaps are exact all the same


def analyse(game: View, config: RunConfig, question: Question) -> Analysis:
    """Unless the question names an agent, the strongest that fits the time plays on."""
    expert, twins, standing, seconds = shared_agent("expert"), stand_ins(game), question.standing, question.seconds
    agent = question.agent and load_agent(question.agent)
    if agent:
        check_plays_out(agent, game.rules, game.players)
    scoreboard = scoreboard_for(game.rules, standing.totals, standing.holes_left, expert) if standing else NO_GAME
    by_expert = Evaluator(expert, expert, question.aim, scoreboard, seed=config.seed)
    actions = sorted(set(twins.values()))
    first_look = evaluate(game, by_expert, ONLY_IF_EXACT)
    if first_look.playouts is None:
        return Analysis(first_look.moves, twins, None, 0, _plan(game, expert, by_expert))

    def played_on_by(player: Agent, budget: float, finalists: int = 2) -> Analysis:
        plan = _plan(game, player, by_expert)
        with ThreadPoolExecutor(config.threads, thread_name_prefix="golfsim") as pool:
            evaluator = replace(by_expert, player=player, plan=plan, spread=pool.map if config.threads > 1 else map)
            found = evaluate(game, evaluator, Budget(seconds=budget, finalists=finalists), actions)
        moves = [replace(value, action=twin) for value in found.moves for twin in twins if twins[twin] == value.action]
        return Analysis(moves, twins, player.name, found.playouts.played if found.playouts else 0, plan)

    if (not agent or agent.name == "optimal") and solves_readily(game.rules, game.players):
        solution, optimal = solution_of(game.rules, config.threads), shared_agent("optimal")
        if question.aim != "margin" or not solution.has_values_for(game):
            return played_on_by(optimal, seconds)
        return _with_exact_margins(played_on_by(optimal, seconds, finalists=len(actions)), optimal.values(game)[0])
    if agent or not shipped_weights(game.rules, game.players):
        return played_on_by(agent or expert, seconds)
    # A few of the expert's playouts show how long the rest of the hole is.
    learned, trial = shared_agent("learned"), first_look.playouts
    trial.play(actions[:1], 0, 1)
    policy = learned.policy(game.rules, game.players)
    needed = _FEWEST_FOR_LEARNED * trial.seconds(policy.effort if policy else None) / trial.played
    if needed > seconds:
        return replace(played_on_by(expert, seconds), seconds_wanted=needed)
    analysis = played_on_by(learned, seconds)
    if (error := _error_on_the_gap(analysis, game)) <= _ROUGHEST * max(DEFAULT_SECONDS / seconds, 1) ** 0.5:
        return analysis
    return replace(played_on_by(expert, seconds / 3), seconds_wanted=seconds * (error / _ROUGHEST) ** 2)


def _with_exact_margins(sampled: Analysis, margins: Floats) -> Analysis:
    """The solution holds only margins, so the strokes and chances stay as the playouts found them."""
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


def _error_on_the_gap(analysis: Analysis, game: View) -> float:
    """In a small grid, whose moves lie so close together that noise would cost more than the better play gains."""
    rivals = [move for move in analysis.moves if analysis.stand_ins[move.action] == move.action][1:]
    return rivals[0].gap_se if rivals and game.rules.slots <= _SMALL_GRID else 0


def _plan(game: View, agent: Agent, by_expert: Evaluator) -> Ints | None:
    """Where each card would go. The playouts keep to this, so it is what the values of the two draws assume."""
    if game.phase != Phase.DRAW:
        return None
    plan = np.full((2, len(game.ranks)), NONE)
    for source, rank in [(Action.TAKE, NONE), *((Action.STOCK, rank) for rank in range(len(game.ranks)))]:
        placing = _holding(game, source, rank)
        if rank in (NONE, placing.held[0]):
            plan[source, placing.held[0]] = stand_ins(placing)[_place(placing, agent, by_expert)]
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


def _place(game: View, agent: Agent, by_expert: Evaluator) -> int:
    """The agent's own choice, unless a count or a short search can better it."""
    usual, policy = int(agent.act(game)[0]), agent.policy(game.rules, game.players)
    knows_best = by_expert.aim == "margin" and policy and policy.appraises
    found = evaluate(game, by_expert, ONLY_IF_EXACT if knows_best else _PLANNING)
    return found.best_unless_close(usual, _PLANNING_DOUBT) if found.moves else usual
