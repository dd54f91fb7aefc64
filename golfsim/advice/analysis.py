"""Valuing every move of a position for a person: who plays on, and where each card would go."""

import enum
import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np

from golfsim.advice.judge import glance
from golfsim.advice.question import Question
from golfsim.agents.base import Agent, check_plays_out
from golfsim.agents.default import default_agent
from golfsim.agents.loader import load_agent, shared_agent
from golfsim.agents.spec import Spec
from golfsim.engine.evidence import MODELS
from golfsim.engine.exchange import ANY_SEAT
from golfsim.engine.rows import Ints
from golfsim.engine.simd import LANES
from golfsim.engine.state import NONE
from golfsim.engine.view import View, snapshot_of
from golfsim.rules.model import Rules
from golfsim.rules.moves import Action, Phase
from golfsim.runs.config import RunConfig
from golfsim.search.equity import NO_GAME, MatchEquity, Standing, match_equity
from golfsim.search.evaluation import evaluate
from golfsim.search.last_turn import is_last_turn
from golfsim.search.race import Budget, Evaluator
from golfsim.search.results import BEATEN, GAME, GOES_ON, MARGIN, STROKES, WIN
from golfsim.search.symmetry import twins_of
from golfsim.search.values import Evaluation, MoveValue
from golfsim.search.worlds import SampledWorlds, sample_worlds
from golfsim.solver.solution import solution_of
from golfsim.stats.estimates import Estimate

_TRIAL_SHARE = 0.06  # of the time
_PRECISE_ENOUGH = 0.03  # strokes of standard error on a gap. Beside that, the errors of ply=0 would show
_PLANNING = Budget(playouts=4096)
_PLANNING_DOUBT = 2.5  # standard errors. With fewer, like cards would be sent to different slots by chance
_PLANNING_WORLDS = 4 * LANES  # enough that each card that could be in the stock is there in some


class Method(enum.Enum):
    COUNT = enum.auto()  # of every way that the cards could lie, on the last turn
    LAST_TURN = enum.auto()  # the same, over a sample of the ways
    SOLUTION = enum.auto()  # for the margins. The other figures are from playouts
    PLAYOUTS = enum.auto()


@dataclass(frozen=True)
class Option:
    """A legal move, and how the hole is expected to end after it."""

    action: int
    twin: int  # the first action that is the same in all but name
    margin: Estimate
    strokes: Estimate
    win: Estimate
    beaten: Estimate  # the chance of closing the hole and being beaten
    game_win: Estimate | None
    gap: Estimate  # its shortfall from the best move, in the aim
    strokes_behind: Estimate  # the same in the margin, whatever the aim
    playouts: int


@dataclass(frozen=True)
class Analysis:
    view: View
    question: Question
    standing: Standing | None
    options: tuple[Option, ...]  # best first
    plan: Ints | None  # at a draw, (2, ranks): the action for each card that could be drawn or taken, or else -1
    method: Method
    player: str | None  # who played on
    playouts: int

    @property
    def best(self) -> Option:
        return self.options[0]

    @property
    def distinct(self) -> list[Option]:
        """One of each set of like moves, best first."""
        return [option for option in self.options if option.twin == option.action]

    @property
    def is_exact(self) -> bool:
        """Whether the ranking rests on nothing that was sampled or modelled."""
        uses_table = self.question.aim == "game" and any(
            option.game_win and option.game_win.se for option in self.options
        )
        return self.method == Method.SOLUTION or (self.method == Method.COUNT and not uses_table)

    @property
    def after_take(self) -> int | None:
        """Where the top discard would go."""
        return None if self.plan is None else int(self.plan[Action.TAKE, self.view.top[0]])

    def option(self, action: int) -> Option | None:
        return next((option for option in self.options if option.action == action), None)


def seated_for(question: Question, rules: Rules, players: int) -> tuple[Agent, ...]:
    """Who is taken to have played the hole so far, and to play the game's later holes, from the asker on."""
    usual = shared_agent(default_agent(rules, players, may_solve=False))
    usual.policy(rules, players)  # before anything else is compiled, as `learned` has the rest done on a second core
    return usual, *[_named(question.against, rules, players) or usual] * (players - 1)


def _named(spec: Spec | None, rules: Rules, players: int) -> Agent | None:
    if spec is None:
        return None
    agent = shared_agent(spec.name) if spec.built_in and not spec.parameters else load_agent(spec)
    check_plays_out(agent, rules, players)
    return agent


def analyse(view: View, question: Question, config: RunConfig) -> Analysis:
    """`view` has one game, or the completions of a typed position."""
    rules, players = view.rules, view.players
    named = _named(question.agent, rules, players)
    player = named or shared_agent(default_agent(rules, players))
    search = _Search.of(view, question, config, named)
    if is_last_turn(view):
        found = search.play(player, None, question.seconds)
        return search.analysis(found, Method.LAST_TURN if found.moves[0].worlds else Method.COUNT)
    plan = search.plan_by(player)
    is_perfect = player.name == "optimal" and question.aim == "margin" and not question.against
    if is_perfect and solution_of(rules, config.threads).has_values_for(view):
        return search.solved(player, plan)
    seconds = question.seconds
    if named is None and player.name == "learned":
        player = search.learned_to_suit(plan, seconds * _TRIAL_SHARE)
        seconds *= 1 - _TRIAL_SHARE
    return search.analysis(search.play(player, plan, seconds), Method.PLAYOUTS, player.name)


def _seated(player: Agent, question: Question, opponent: Agent, players: int) -> tuple[Agent, ...]:
    return player, *[opponent if question.against else player] * (players - 1)


@dataclass(frozen=True)
class _Search:
    """What stays the same whoever plays on."""

    question: Question
    config: RunConfig
    standing: Standing | None
    worlds: SampledWorlds
    twins: dict[int, int]
    opponent: Agent  # whose habits the worlds follow
    equity: MatchEquity

    @classmethod
    def of(cls, view: View, question: Question, config: RunConfig, named: Agent | None) -> "_Search":
        me, *opponents = seated_for(question, view.rules, view.players)
        standing = _standing(view, question)
        equity = NO_GAME
        if standing:
            equity = match_equity(standing, _seated(named or me, question, opponents[0], view.players), view.rules)
        worlds = sample_worlds(view, opponents[0], config.seed, standing if question.aim == "game" else None)
        return cls(question, config, standing, worlds, twins_of(view), opponents[0], equity)

    def _evaluator(self, player: Agent) -> Evaluator:
        seated = _seated(player, self.question, self.opponent, self.config.players)
        return Evaluator(seated, self.question.aim, self.equity)

    def play(self, player: Agent, plan: Ints | None, seconds: float, finalists: int = 2) -> Evaluation:
        with ThreadPoolExecutor(self.config.threads, thread_name_prefix="golfsim") as pool:
            evaluator = replace(self._evaluator(player), plan=plan, spread=pool.map if self.config.threads > 1 else map)
            budget = Budget(seconds=seconds, finalists=finalists)
            return evaluate(self.worlds, evaluator, budget, sorted(set(self.twins.values())))

    def learned_to_suit(self, plan: Ints | None, trial_seconds: float) -> Agent:
        """ply=0 plays on a little worse, so the default depth is chosen if a trial shows it has time to be precise."""
        at_ply_0 = shared_agent("learned:ply=0")
        learned = shared_agent("learned")
        rules, players = self.config.rules, self.config.players
        fast, slow = (policy.cost for agent in (at_ply_0, learned) if (policy := agent.policy(rules, players)))
        _, *rivals = self.play(at_ply_0, plan, trial_seconds).moves
        error = rivals[0].margin_gap_se * math.sqrt(_TRIAL_SHARE * slow / fast) if rivals else 0
        return learned if error <= _PRECISE_ENOUGH else at_ply_0

    def solved(self, optimal: Agent, plan: Ints | None) -> Analysis:
        """The solution holds only margins, so the strokes and chances are from playouts."""
        found = self.play(optimal, plan, self.question.seconds, finalists=len(self.twins))
        sampled = self.analysis(found, Method.SOLUTION, optimal.name)
        margins = optimal.values(self.worlds.view)[0]
        options = [
            replace(
                option,
                margin=Estimate.exactly(margins[option.twin]),
                gap=Estimate.exactly(margins.max() - margins[option.twin]),
            )
            for option in sampled.options
        ]
        return replace(sampled, options=tuple(sorted(options, key=lambda option: (option.gap.mean, option.action))))

    def plan_by(self, planner: Agent) -> Ints | None:
        """Where each card would go. The playouts keep to this, so it is what the values of the two draws assume."""
        view = self.worlds.view
        if view.phase != Phase.DRAW:
            return None
        plan = np.full((2, len(view.ranks)), NONE)
        draws = [(Action.TAKE, int(view.top[0])), *((Action.STOCK, rank) for rank in range(len(view.ranks)))]
        for source, rank in draws:
            if holding := self._holding(source, rank):
                plan[source, rank] = twins_of(holding)[self._place(holding, planner)]
        return plan

    def _holding(self, source: Action, rank: int) -> View:
        """The view after a draw that gives this rank. It has no games if no draw could."""
        worlds = next(replace(self.worlds, belief=None)[:_PLANNING_WORLDS].forks(1))
        worlds.move(worlds.everyone, np.full(worlds.size, int(source)), np.full(worlds.size, rank))
        decision = worlds.waiting(ANY_SEAT, Phase.PLACE)
        assert decision is not None
        return decision.view[np.flatnonzero(decision.view.held == rank)[: self.worlds.view.n]]

    def _place(self, view: View, planner: Agent) -> int:
        """The planner's own choice, unless a short search can better it."""
        usual = glance(view, planner).best
        if self.question.aim == "margin" and planner.has_values(view.rules, view.players):
            return usual
        quickest = shared_agent(default_agent(view.rules, view.players, may_solve=False, fastest=True))
        worlds = sample_worlds(view, self.opponent, self.config.seed, Standing.in_view(view))
        return evaluate(worlds, self._evaluator(quickest), _PLANNING).best_unless_close(usual, _PLANNING_DOUBT)

    def analysis(self, found: Evaluation, method: Method, player: str | None = None) -> Analysis:
        options = [
            self._option(action, value, found.moves[0])
            for value in found.moves
            for action, twin in self.twins.items()
            if twin == value.action
        ]
        return Analysis(
            self.worlds.view, self.question, self.standing, tuple(options), found.plan, method, player, found.playouts
        )

    def _option(self, action: int, value: MoveValue, best: MoveValue) -> Option:
        view = self.worlds.view
        equity = self.equity
        samples = MODELS if self.worlds.are_modelled or is_last_turn(view) else LANES
        widest = max(int(np.ptp(view.values)), 1)

        def estimate(mean: float, error: float, size: int, is_share: bool = False) -> Estimate:
            """Where every sample agreed, a rare case could still differ by `size`."""
            mean = min(max(mean, 0), 1) if is_share else mean
            if not (value.worlds or error):
                return Estimate.exactly(mean)
            found = Estimate(float(mean), float(error), samples, is_share)
            return found.allowing_for_unmet(size, value.worlds or 2**30)

        results, errors = value.results, value.errors
        table_error = equity.error_of(results[GAME]) * results[GOES_ON]
        aim = self.question.aim
        gap_error = math.hypot(value.gap_se, value.gap * equity.sample_error * results[GOES_ON] * (aim == "game"))
        game_win = estimate(results[GAME], math.hypot(errors[GAME], table_error), 1, is_share=True)
        return Option(
            action=action,
            twin=value.action,
            margin=estimate(results[MARGIN], errors[MARGIN], widest),
            strokes=estimate(results[STROKES], errors[STROKES], widest),
            win=estimate(results[WIN], errors[WIN], 1, is_share=True),
            beaten=estimate(results[BEATEN], errors[BEATEN], 1, is_share=True),
            game_win=game_win if self.standing else None,
            gap=Estimate.exactly(0)
            if value is best
            else estimate(value.gap, gap_error, widest if aim == "margin" else 1),
            strokes_behind=estimate(best.results[MARGIN] - results[MARGIN], value.margin_gap_se, widest),
            playouts=value.worlds,
        )


def _standing(view: View, question: Question) -> Standing | None:
    """The question's or, if it aims at the game and gives none, the view's own."""
    if question.totals is None:
        return Standing.in_view(view) if question.aim == "game" else None
    starters = np.maximum(snapshot_of(view).read("starter"), 0)
    return Standing(question.totals, question.holes_left, int(np.bincount(starters).argmax()))
