"""The two experiments that every study is made of.

A **duel** plays a changed agent among unchanged ones, on duplicate deals. A **watch** follows an
agent's play against itself, and can fork any position to play out two moves on the same cards.
"""

import itertools
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from golfsim.agents.base import Agent
from golfsim.agents.loader import load_agent
from golfsim.agents.search.values import MARGIN, RESULTS, STROKES, WIN, Floats
from golfsim.arena.chunks import AbandonedError, run_chunks
from golfsim.arena.duplicate import deals_for
from golfsim.arena.playing import Match
from golfsim.arena.request import Progress, Setting
from golfsim.engine.exchange import Ints
from golfsim.engine.policy import Policy
from golfsim.engine.tables import Decision, Tables
from golfsim.engine.view import Flags, View
from golfsim.rules.model import Rules
from golfsim.rules.moves import Phase
from golfsim.studies.batches import MOST_BATCHES, Batched
from golfsim.studies.position import Position
from golfsim.studies.request import FEWEST_HOLES, Request

Ledger = dict[str, Batched]
Change = Callable[[Agent], Agent]
Habit = Callable[[Position], Ints]

_FRESH_DEALS = 2**50  # where the deals start that nothing is chosen on
_AT_ONCE = 16_384
_EXPERTS_HOLES = 2_000_000  # the default sizes are for an agent as fast as this


def _leaving(agent: Agent, setting: tuple[Rules, int], phases: Iterable[Phase]) -> Policy | None:
    """The agent's policy, which stops for Python in these phases only."""
    policy = agent.policy(*setting)
    return policy and replace(policy, leaves=frozenset(phases))


class Overruled(Agent):
    """An agent whose moves a habit may change."""

    def __init__(self, inner: Agent, habit: Habit, phases: Sequence[Phase]) -> None:
        self.inner, self.habit, self.phases = inner, habit, phases
        self.default_holes, self.fixed_batch, self.forget = inner.default_holes, inner.fixed_batch, inner.forget

    def policy(self, rules: Rules, players: int) -> Policy | None:
        return _leaving(self.inner, (rules, players), self.phases)

    def act(self, view: View) -> Ints:
        usual = self.inner.act(view)
        return np.array(self.habit(Position(view, usual)), np.int64) if view.phase in self.phases else usual


def overruled(habit: Habit, *phases: Phase) -> Change:
    return lambda agent: Overruled(agent, habit, phases)


def unchanged(agent: Agent) -> Agent:
    return agent


def _results(strokes: Ints, seat: int) -> Floats:
    results, mine, players = np.empty((len(strokes), RESULTS)), strokes[:, seat], strokes.shape[1]
    lowest = strokes == strokes.min(axis=1, keepdims=True)
    results[:, MARGIN] = (strokes.sum(axis=1) - players * mine) / (players - 1)
    results[:, STROKES], results[:, WIN] = mine, lowest[:, seat] / lowest.sum(axis=1)
    return results


def _merge(ledger: Ledger, more: Ledger) -> None:
    ledger.update({name: ledger[name] + entry if name in ledger else entry for name, entry in more.items()})


@dataclass(frozen=True)
class Moment:
    """A decision that a watch has reached in some holes."""

    position: Position
    _tables: Tables
    _decision: Decision
    _agents: list[Agent]
    _batches: Ints
    _size: int
    _ledger: Ledger
    _salts: Iterator[int]  # each copy of a hole gets a new label, so that no agent can remember its cards

    def play_out(self, games: Flags, *moves: Any) -> list[Floats]:
        """The mover's results in these games after each of some moves, with the agent playing on."""
        lanes, results = self._decision.lanes[games], []
        for actions in moves:
            fork = self._tables.fork(lanes, salt=next(self._salts))
            for seat, agent in enumerate(self._agents):
                fork.seat(seat, agent.policy(fork.rules, fork.players), agent.forget)
            copies = np.arange(len(lanes))
            fork.move(copies, np.array(np.broadcast_to(actions, games.shape)[games], np.int64))
            for decision in fork.decisions():
                fork.move(decision.lanes, self._agents[decision.seat].act(decision.view))
            results.append(_results(fork.read("strokes", copies, fork.players), self._decision.seat))
        return results

    def true_cards(self) -> Ints:
        """(n, players, slots), from the mover on. For the study's eyes only."""
        tables = self._tables
        return np.roll(
            tables.read("card", self._decision.lanes, tables.players, tables.rules.slots), -self._decision.seat, 1
        )

    def note(
        self, name: str, games: Any, values: Any, cells: tuple[Ints, ...] = (), shape: tuple[int, ...] = ()
    ) -> None:
        """Adds a value for each of some games, in a cell of a table if `cells` says which."""
        _merge(self._ledger, {name: Batched.of(values, self._batches[games], self._size, cells, shape)})


class Lab:
    def __init__(self, request: Request, default_holes: int, progress: Progress | None) -> None:
        self.setting, self.spec, self.chosen_rules, self._progress = (
            request.setting,
            request.agent,
            request.chosen_rules,
            progress,
        )
        speed = min(load_agent(self.spec).default_holes / _EXPERTS_HOLES, 1)
        self.holes = request.holes or max(int(default_holes * speed * self.effort(self.setting)), FEWEST_HOLES // 10)
        self._planned = self._done = self.played = self.capped = 0
        self._results: dict[tuple[str, Setting], Ledger] = {}

    @staticmethod
    def effort(setting: Setting) -> float:
        """The share of the holes of a two-player game on six cards that take as long under this setting."""
        return min((6 / setting.rules.slots) ** 2 * 2 / setting.players, 1)

    def plan(self, experiments: int) -> None:
        self._planned += experiments

    def under(self, rules: Rules | None = None, players: int | None = None) -> Setting:
        setting = self.setting
        return Setting.checked(rules or setting.rules, players or setting.players, setting.seed, setting.threads)

    def duel(
        self, change: Change, holes: float, setting: Setting | None = None, fresh: bool = False, opponent: Any = None
    ) -> Ledger:
        """The changed agent's margin, win, strokes and more, by the hole. `fresh` uses other deals."""
        setting = setting or self.setting
        others = [load_agent(opponent or self.spec) for _ in range(setting.players - 1)]
        match, deals = (
            Match(setting, [change(load_agent(self.spec)), *others]),
            max(deals_for(int(holes), setting.players), 2),
        )
        size, showing = min(deals, MOST_BATCHES), self._done

        def work(span: range, stop: threading.Event) -> Ledger:
            ledger: Ledger = {}
            for seat in range(setting.players):
                played = replace(match, rotation=seat, showing=showing).play(span, stop)
                outcomes, results = played.outcomes, _results(played.outcomes["strokes"][:, : setting.players], seat)
                measures = {
                    "margin": results[:, MARGIN],
                    "margin_squared": results[:, MARGIN] ** 2,
                    "strokes": results[:, STROKES],
                    "win": results[:, WIN],
                    "closes": outcomes["closer"] == seat,
                    "penalised": (outcomes["closer"] == seat) & (outcomes["penalised"] != 0),
                    "capped": outcomes["closer"] < 0,
                }
                _merge(
                    ledger, {name: Batched.of(values, played.deals % size, size) for name, values in measures.items()}
                )
            return ledger

        ledger = self._run(work, range(_FRESH_DEALS * fresh, _FRESH_DEALS * fresh + deals), match)
        self.played, self.capped = self.played + ledger["capped"].size, self.capped + int(ledger["capped"].sums.sum())
        return ledger

    def watch(
        self, observer: Callable[[Moment], None], phases: Sequence[Phase], holes: float, setting: Setting | None = None
    ) -> Ledger:
        """What an observer notes in some phases of the agent's play against itself."""
        setting, count = setting or self.setting, max(int(holes), 2)
        agents, size = [load_agent(self.spec) for _ in range(setting.players)], min(count, MOST_BATCHES)
        first_salt = (1 + self._done) << 32

        def work(span: range, stop: threading.Event) -> Ledger:
            salts, lanes = itertools.count(first_salt), np.arange(len(span))
            tables = Tables(setting.rules, setting.players, len(span), setting.seed, next(salts))
            ledger: Ledger = {}
            for seat, agent in enumerate(agents):
                tables.seat(seat, _leaving(agent, (setting.rules, setting.players), phases), agent.forget)
            tables.deal(lanes, span.start + lanes)
            for decision in tables.decisions():
                if stop.is_set():
                    raise AbandonedError
                position = Position(decision.view, agents[decision.seat].act(decision.view))
                if position.view.phase in phases:
                    observer(
                        Moment(
                            position,
                            tables,
                            decision,
                            agents,
                            (span.start + decision.lanes) % size,
                            size,
                            ledger,
                            salts,
                        )
                    )
                tables.move(decision.lanes, position.usual)
            return ledger | {"capped": Batched.of(tables.read("closer", lanes) < 0, lanes * 0, 1)}

        ledger = self._run(work, range(count), Match(setting, agents))
        self.played, self.capped = self.played + count, self.capped + int(ledger["capped"].sums.sum())
        return ledger

    def remembered(self, name: str, setting: Setting, experiment: Callable[[], Ledger]) -> Ledger:
        """Runs an experiment only once for a setting."""
        if (name, setting) not in self._results:
            self._results[name, setting] = experiment()
        return self._results[name, setting]

    def step(self, done: int = 1, total: int = 1) -> None:
        """Reports part of an experiment, or counts one as finished."""
        if self._progress:
            self._progress(self._done * total + done, max(self._planned, self._done + 1) * total)
        self._done += done == total

    def _run(self, work: Callable[[range, threading.Event], Ledger], deals: range, match: Match) -> Ledger:
        ledger: Ledger = {}
        pace = match.pace
        # Each step through Python costs the same for few holes as for many, so chunks stay large.
        size = min(_AT_ONCE, pace.largest, max(match.agents[0].default_holes // 100, 1))

        def fold(chunk: tuple[Ledger, range]) -> None:
            _merge(ledger, chunk[0])
            self.step(chunk[1].stop - deals.start, len(deals))

        run_chunks(
            lambda span, stop: (work(span, stop), span),
            fold,
            deals,
            self.setting.threads,
            replace(pace, first=size, smallest=size, largest=size),
        )
        return ledger
