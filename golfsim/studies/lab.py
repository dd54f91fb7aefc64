"""The experiments that every study is made of.

A **duel** plays a changed agent among its opponents, on duplicate deals, and a **contest** is many duels at once. A
**watch** follows an agent's play, and can fork any position to play out two moves on the same cards. **Games** are
played whole. The opponents are unchanged copies of the agent, unless the study is against another.
"""

import copy
import itertools
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from golfsim.agents.base import Agent
from golfsim.agents.learned.agent import V1_HOLES, Learned
from golfsim.agents.learned.weights import shipped_weights
from golfsim.agents.loader import load_agent
from golfsim.agents.optimal import Optimal
from golfsim.agents.spec import Spec, parse_agent
from golfsim.engine.batch import BatchState, Decision
from golfsim.engine.features.margins import Floats, margins, win_shares
from golfsim.engine.policy import Policy
from golfsim.engine.rows import Ints
from golfsim.engine.view import Flags, View
from golfsim.rules.model import Rules
from golfsim.rules.moves import Phase
from golfsim.runs.chunks import AbandonedError
from golfsim.runs.config import Progress, RunConfig
from golfsim.runs.duplicate import deals_for
from golfsim.runs.match import Match
from golfsim.runs.runner import Runner
from golfsim.search.results import MARGIN, STROKES, WIN
from golfsim.solver.solution import solves_readily
from golfsim.stats.jackknife import MOST_BATCHES, Batched
from golfsim.stats.sums import Chunk
from golfsim.studies.facts import GridFacts
from golfsim.studies.request import FEWEST_HOLES, Request

Ledger = dict[str, Batched]
Change = Callable[[Agent], Agent]
Habit = Callable[[GridFacts], Ints]

FRESH_DEALS = 2**50  # where the deals start that nothing is chosen on
_AT_ONCE = 16_384
_EXPERTS_HOLES = 2_000_000  # the usual sizes are for an agent as fast as this
_LEAST_FOR_LEARNED = 0.1  # of `Lab.effort`
_SPEED_GAINED = 0.8  # a power. A study's own steps take as long for a faster network
_OF_ONE_TABLE = ("knock", "source")  # studies whose main findings need no other number of players
_STAND_IN_SHARE = 2  # expert then plays this many times fewer than usual, to leave time for the rest


@dataclass(frozen=True)
class Sizes:
    """The holes of one experiment that let a study end in its time, with `expert` and with `learned-v1`."""

    usual: int
    trained: int


class Overruled(Agent):
    """An agent whose moves a habit may change."""

    def __init__(self, inner: Agent, habit: Habit, phases: Sequence[Phase]) -> None:
        self.inner, self.habit, self.phases = inner, habit, phases
        self.default_holes, self.fixed_batch, self.forget = inner.default_holes, inner.fixed_batch, inner.forget
        self.history = inner.history

    def policy(self, rules: Rules, players: int) -> Policy | None:
        policy = self.inner.policy(rules, players)
        return policy and replace(policy, python_phases=frozenset(self.phases))

    def act(self, view: View) -> Ints:
        usual = self.inner.act(view)
        return np.array(self.habit(GridFacts(view, usual)), np.int64) if view.phase in self.phases else usual


def overruled(habit: Habit, *phases: Phase) -> Change:
    return lambda agent: Overruled(agent, habit, phases)


def unchanged(agent: Agent) -> Agent:
    return agent


def weaker_than(spec: Spec) -> Spec:
    """The opponent against which an agent's skill is measured."""
    return parse_agent("random" if spec.name == "greedy" else "greedy")


def _is_trained(agent: Agent) -> bool:
    return isinstance(getattr(agent, "inner", agent), Learned)


def _results(strokes: Ints, seat: int) -> Floats:
    """A column for each of MARGIN, STROKES and WIN."""
    return np.column_stack([margins(strokes)[:, seat], strokes[:, seat], win_shares(strokes)[:, seat]])


def _merge(ledger: Ledger, more: Ledger) -> None:
    ledger.update({name: ledger[name] + entry if name in ledger else entry for name, entry in more.items()})


@dataclass(frozen=True)
class Moment:
    """A decision that a watch has reached in some holes."""

    position: GridFacts
    _batch: BatchState
    _decision: Decision
    _agents: list[Agent]
    _batches: Ints
    _size: int
    _ledger: Ledger
    _salts: Iterator[int]  # each copy of a hole gets a new label, so that no agent can remember its cards

    def play_out(self, games: Flags, *moves: Any) -> list[Floats]:
        """The mover's results in these games after each of some moves, with the agent playing on."""
        results = []
        for actions in moves:
            branch = self._batch.branch(self._decision.games[games], next(self._salts))
            branch.seat(self._agents)
            branch.move(branch.everyone, np.array(np.broadcast_to(actions, games.shape)[games], np.int64))
            branch.play()
            results.append(_results(branch.truth().strokes, self._decision.seat))
        return results

    def true_cards(self) -> Ints:
        """(n, players, slots), from the mover on. For the study's eyes only."""
        return np.roll(self._batch.truth(self._decision.games).cards, -self._decision.seat, 1)

    def note(
        self, name: str, games: Any, values: Any, cells: tuple[Ints, ...] = (), shape: tuple[int, ...] = ()
    ) -> None:
        """Adds a value for each of some games, in a cell of a table if `cells` says which."""
        _merge(self._ledger, {name: Batched.of(values, self._batches[games], self._size, cells, shape)})


@dataclass
class _Account:
    """What a study has done so far."""

    progress: Progress | None
    planned: int = 0
    done: int = 0
    played: int = 0
    capped: int = 0


class Lab:
    expert = parse_agent("expert")

    def __init__(self, request: Request, runner: Runner, sizes: Sizes, progress: Progress | None) -> None:
        self.config, self.chosen_rules, self.runner = runner.config, request.chosen_rules, runner
        self.account, self._asked_holes, self._sizes = _Account(progress), request.holes, sizes
        self.against, self.chosen_agent = request.against, request.agent is not None
        self._use(request.agent or parse_agent(self._strongest(request.name)))
        self.under()  # which refuses an agent that cannot play here

    def _strongest(self, study: str) -> str:
        """Of those that fit the time. Noise is a study's largest error, so `learned` plays at its fastest depth."""
        config = self.config
        if study in _OF_ONE_TABLE and solves_readily(config.rules, config.players):
            return "optimal"
        has_time = self.effort(config) >= _LEAST_FOR_LEARNED
        return "learned:ply=0" if has_time and shipped_weights(config.rules, config.players) else "expert"

    def _use(self, spec: Spec) -> None:
        self.spec, self._results = spec, dict[tuple[str, RunConfig], Ledger]()
        agent = load_agent(spec)
        self.is_trained = _is_trained(agent)
        self.suits_one_game = self.is_trained or isinstance(getattr(agent, "inner", agent), Optimal)
        self.opponent = self.against or spec
        self.holes = min(self.holes_with(each, self._sizes) for each in (spec, self.opponent))

    def holes_with(self, spec: Spec, sizes: Sizes) -> int:
        """Of one experiment in which this agent plays."""
        agent = load_agent(spec)
        usual = sizes.usual * min(agent.default_holes / _EXPERTS_HOLES, 1)
        trained = sizes.trained * (agent.default_holes / V1_HOLES) ** _SPEED_GAINED
        holes = int((trained if _is_trained(agent) else usual) * self.effort(self.config))
        return self._asked_holes or max(holes, FEWEST_HOLES // 10)

    @cached_property
    def for_other_rules(self) -> "Lab":
        """The lab for experiments that change the rules. Weights and tables suit one game, so `expert` stands in."""
        if not self.suits_one_game:
            return self
        lab = copy.copy(self)
        lab._sizes = replace(self._sizes, usual=self._sizes.usual // _STAND_IN_SHARE)
        lab._use(self.expert)
        return lab

    @cached_property
    def at_full_strength(self) -> "Lab":
        """The lab for the few figures that say what advice costs: `learned` plays, unless an agent was named."""
        if (
            self.chosen_agent
            or self.spec.name == "optimal"
            or not shipped_weights(self.config.rules, self.config.players)
        ):
            return self
        lab = copy.copy(self)
        lab._use(parse_agent("learned"))
        return lab

    @staticmethod
    def effort(config: RunConfig) -> float:
        """The share of the holes of a two-player game on six cards that take as long under this setting."""
        return min((6 / config.rules.slots) ** 2 * 2 / config.players, 1)

    def plan(self, experiments: int) -> None:
        self.account.planned += experiments

    def under(self, rules: Rules | None = None, players: int | None = None) -> RunConfig:
        """Another setting, if the table can be dealt and the agents can play there."""
        config = self.config.under(rules, players)
        for spec in (self.spec, self.opponent):
            load_agent(spec).policy(config.rules, config.players)
        return config

    def count(self, played: int, capped: float) -> None:
        self.account.played += played
        self.account.capped += int(capped)

    def duel(
        self,
        change: Change,
        holes: float,
        config: RunConfig | None = None,
        fresh: bool = False,
        opponent: Spec | None = None,
        of_closer: bool = False,
    ) -> Ledger:
        """The changed agent's margin, win, strokes and more, by the hole.

        `fresh` uses other deals, and `of_closer` also counts the holes that it closes and wins.
        """
        config = config or self.config
        others = [load_agent(opponent or self.opponent) for _ in range(config.players - 1)]
        match = Match(config, [change(load_agent(self.spec)), *others], showing=self.account.done)
        deals = max(deals_for(int(holes), config.players), 2)
        size = min(deals, MOST_BATCHES)

        def work(span: range, stop: threading.Event) -> Ledger:
            ledger: Ledger = {}
            for seat, played in enumerate(match.play_from_every_seat(span, stop)):
                outcomes, results = played.outcomes, _results(played.outcomes["strokes"][:, : config.players], seat)
                measures = {
                    "margin": results[:, MARGIN],
                    "margin_squared": results[:, MARGIN] ** 2,
                    "strokes": results[:, STROKES],
                    "win": results[:, WIN],
                    "closes": outcomes["closer"] == seat,
                    "penalised": (outcomes["closer"] == seat) & (outcomes["penalised"] != 0),
                    "capped": outcomes["closer"] < 0,
                }
                measures |= {"closes_and_wins": measures["closes"] * measures["win"]} if of_closer else {}
                _merge(
                    ledger, {name: Batched.of(values, played.deals % size, size) for name, values in measures.items()}
                )
            return ledger

        ledger = self._run(work, range(FRESH_DEALS * fresh, FRESH_DEALS * fresh + deals), match)
        self.count(ledger["capped"].size, ledger["capped"].sums.sum())
        return ledger

    def contest(self, agents: Sequence[Agent], rivals: Sequence[Agent], deals: range) -> Ledger:
        """The margin and strokes of each agent, in a cell of its own, at a table of each rival in turn."""
        players, size = self.config.players, min(len(deals), MOST_BATCHES)
        tables = [
            [Match(self.config, [agent, *[rival] * (players - 1)], showing=showing) for rival in rivals]
            for showing, agent in enumerate(agents, self.account.done << 8)
        ]

        def work(span: range, stop: threading.Event) -> Ledger:
            totals = np.zeros((3, len(agents), len(span)), np.int64)
            for index, matches in enumerate(tables):
                for match in matches:
                    for seat, played in enumerate(match.play_from_every_seat(span, stop)):
                        strokes = played.outcomes["strokes"]
                        totals[0, index] += sum(strokes[:, other] for other in range(players) if other != seat)
                        totals[1, index] += strokes[:, seat]
                        totals[2, index] += played.outcomes["closer"] < 0
            batches = np.array(span) % size
            others, own, capped = (
                np.array([np.bincount(batches, row, size) for row in part], float) for part in totals
            )
            counts = np.tile(np.bincount(batches, minlength=size) * float(players * len(rivals)), (len(agents), 1))
            # The margin's sums stay whole, and so exact, with each hole counted once for each opponent.
            margin = Batched(others - (players - 1) * own, (players - 1) * counts)
            return {"margin": margin, "strokes": Batched(own, counts), "capped": Batched(capped, counts)}

        ledger = self._run(work, deals, tables[0][0])
        self.count(ledger["capped"].size, ledger["capped"].sums.sum())
        return ledger

    def watch(
        self,
        observer: Callable[[Moment], None],
        phases: Sequence[Phase],
        holes: float,
        config: RunConfig | None = None,
        of_opponents: bool = False,
    ) -> Ledger:
        """What an observer notes in some phases of the agent's play or, if they differ from it, of its opponents'."""
        config, count = config or self.config, max(int(holes), 2)
        agents = [load_agent(self.opponent if seat else self.spec) for seat in range(config.players)]
        size, rotations = min(count, MOST_BATCHES), config.players if self.against else 1
        first_salt = (1 + self.account.done) << 32

        def work(span: range, stop: threading.Event) -> Ledger:
            salts, ledger = itertools.count(first_salt), Ledger()
            for own_seat in range(rotations):
                seated = [agents[seat - own_seat] for seat in range(config.players)]
                batch = BatchState(config.rules, config.players, len(span), config.seed, next(salts))
                batch.seat(seated, stops=phases)
                batch.start(batch.everyone, np.array(span))
                for decision in batch.decisions():
                    if stop.is_set():
                        raise AbandonedError
                    position = GridFacts(decision.view, seated[decision.seat].act(decision.view))
                    if rotations == 1 or (decision.seat == own_seat) != of_opponents:
                        batches = (span.start + decision.games) % size
                        observer(Moment(position, batch, decision, seated, batches, size, ledger, salts))
                    batch.move(decision.games, position.usual)
                _merge(ledger, {"capped": Batched.of(batch.truth().closer < 0, np.zeros(len(span), int), 1)})
            return ledger

        ledger = self._run(work, range(count), Match(config, agents))
        self.count(count * rotations, ledger["capped"].sums.sum())
        return ledger

    def games(self, noting: Callable[[Ints, Ints, int], Ledger], count: float, config: RunConfig) -> Ledger:
        """What is noted of whole games of a fixed length.

        `noting` is given the (games, holes, players) strokes from the agent on, each game's batch, and the batches.
        """
        agents = [load_agent(self.opponent if seat else self.spec) for seat in range(config.players)]
        match = Match(config, agents, whole_games=True, showing=self.account.done)
        deals = max(deals_for(int(count), config.players if self.against else 1), 2)
        size, players = min(deals, MOST_BATCHES), config.players

        def work(span: range, stop: threading.Event) -> Ledger:
            ledger: Ledger = {}
            rotations = match.play_from_every_seat(span, stop) if self.against else [match.play(span, stop)]
            for seat in range(players):  # among copies, every seat of one game is the agent's
                strokes = rotations[seat % len(rotations)].outcomes["strokes"][:, :players]
                by_game = np.roll(strokes, -seat, axis=1).reshape(len(span), -1, players)
                _merge(ledger, noting(by_game, np.array(span) % size, size))
            capped = np.concatenate([played.outcomes["closer"] < 0 for played in rotations])
            return ledger | {"capped": Batched.of(capped, np.zeros(len(capped), int), 1)}

        ledger = self._run(work, range(deals), match)
        self.count(ledger["capped"].size, ledger["capped"].sums.sum())
        return ledger

    def remembered(self, name: str, config: RunConfig, experiment: Callable[[], Ledger]) -> Ledger:
        """Runs an experiment only once for a setting."""
        if (name, config) not in self._results:
            self._results[name, config] = experiment()
        return self._results[name, config]

    def step(self, done: int = 1, total: int = 1) -> None:
        """Reports part of an experiment, or counts one as finished."""
        account = self.account
        if account.progress:
            account.progress(account.done * total + done, max(account.planned, account.done + 1) * total)
        account.done += done == total

    def _run(self, work: Callable[[range, threading.Event], Ledger], deals: range, match: Match) -> Ledger:
        def chunk(span: range, stop: threading.Event) -> Chunk:
            ledger = work(span, stop)
            return Chunk(len(span), {name: np.stack([entry.sums, entry.counts]) for name, entry in ledger.items()})

        # Each step through Python costs the same for few holes as for many, so chunks stay large.
        first = size = min(_AT_ONCE, match.pace.largest, max(match.agents[0].default_holes // 100, 1))
        if self.is_trained:  # its experiments are a few chunks, and the first of them is played alone
            first, size = 1, min(_AT_ONCE // 4, -(-len(deals) // 2))
        sums = self.runner.add_up(
            chunk, deals, replace(match.pace, first=first, smallest=size, largest=size), self.step
        )
        return {name: Batched(*entry) for name, entry in sums.items()}
