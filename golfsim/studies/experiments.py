"""The experiments that every study is made of.

A **watch** adds up a table of decisions. A **duel** plays a changed agent among its opponents, on duplicate deals, and
a **contest** is many duels at once. **Games** are played whole, and a duel can be of games too.
"""

import math
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from golfsim.agents.base import Agent
from golfsim.agents.loader import load_agent
from golfsim.agents.spec import Spec
from golfsim.engine.features.margins import margins, win_shares
from golfsim.engine.rows import Ints
from golfsim.rules.limits import MAX_GAME_HOLES
from golfsim.rules.model import Rules
from golfsim.runs.chunks import Pace
from golfsim.runs.config import Progress, RunConfig
from golfsim.runs.duplicate import deals_for
from golfsim.runs.match import Match, Played
from golfsim.runs.runner import Runner
from golfsim.stats.estimates import Estimate
from golfsim.stats.jackknife import Batched, estimate_of
from golfsim.stats.sums import Chunk, added
from golfsim.studies.changes import Change
from golfsim.studies.decision_table import Query, decision_table
from golfsim.studies.participants import Participants, Sizes
from golfsim.studies.request import USUAL_GAME

Measurements = dict[str, Batched]

FRESH_DEALS = 2**50  # where the deals start that nothing is chosen on
ENOUGH = 200  # positions or games, for a figure to be given
_MOST_HOLES_AT_ONCE = 16_384
_LONGEST_CHUNK = 4  # times the smallest, so that a slow agent still shows progress and keeps checkpoints
_CAPPED = "capped"


@dataclass
class Meter:
    """What a study has done so far."""

    progress: Progress | None = None
    planned: int = 0  # experiments
    done: int = 0
    holes: int = 0
    capped: int = 0

    def step(self, done: int = 1, total: int = 1) -> None:
        """Reports part of an experiment, or counts one as finished."""
        if self.progress:
            self.progress(self.done * total + done, max(self.planned, self.done + 1) * total)
        self.done += done == total


@dataclass(frozen=True)
class Experiments:
    runner: Runner
    config: RunConfig
    participants: Participants
    sizes: Sizes
    asked_holes: int | None = None  # in place of the sizes
    rules_were_chosen: bool = True  # and are not the study's own
    meter: Meter = field(default_factory=Meter)

    @cached_property
    def holes(self) -> int:
        """Of one experiment."""
        return self.holes_with(self.sizes, self.participants.agent, self.participants.opponent)

    def holes_with(self, sizes: Sizes, *specs: Spec) -> int:
        return self.asked_holes or min(sizes.holes_for(spec, self.config) for spec in specs)

    def at(self, rules: Rules | None = None, players: int | None = None) -> "Experiments":
        """At another table. It is refused if that cannot be dealt, or if the agents cannot play there."""
        config = self.config.under(rules, players)
        for spec in (self.participants.agent, self.participants.opponent):
            load_agent(spec).policy(config.rules, config.players)
        return replace(self, config=config, asked_holes=self.holes)

    def with_rules(self, **changes: object) -> "Experiments":
        """Under changed rules, for as many holes. `expert` takes the place of weights that do not suit them."""
        rules = Rules.load(self.config.rules, **changes)
        return self.played_by(self.participants.for_other_rules(self.config.under(rules))).at(rules)

    def played_by(self, participants: Participants) -> "Experiments":
        """For as many holes."""
        return replace(self, participants=participants, asked_holes=self.holes)

    def at_full_strength(self) -> "Experiments":
        return replace(self, participants=self.participants.at_full_strength(self.config))

    def watch(
        self, query: Query, tally: Callable[[pd.DataFrame], Measurements], holes: float, of_opponents: bool = False
    ) -> Measurements:
        """Adds up the agent's decisions or, if they play otherwise, its opponents'. It is empty if there were none."""
        agents = self._agents()
        # `work` may be sent to a cluster, so it must not hold `self`.
        config, against, experiment = self.config, self.participants.against, self.meter.done
        players = range(config.players)

        def work(deals: range, stop: threading.Event) -> Iterable[Measurements]:
            for own_seat in players if against else [0]:
                seated = [agents[seat - own_seat] for seat in players]
                seats = [seat for seat in players if (seat == own_seat) != of_opponents] if against else None
                salt = (experiment * len(players) + own_seat + 1) << 32
                table = decision_table(config, seated, deals, query, stop, seats, salt)
                yield {_CAPPED: Batched.of(np.arange(len(deals)) < table.capped, np.array(deals))}
                yield {} if table.rows is None else tally(table.rows)

        return self._add_up(work, range(max(int(holes), 2)), Match(self.config, agents))

    def duel(self, change: Change, holes: float, fresh: bool = False, opponent: Spec | None = None) -> Measurements:
        """The changed agent's margin, win, strokes and more, by the hole. `fresh` deals are used for no choice."""
        players = self.config.players
        agent, *others = self._agents(opponent)
        match = Match(self.config, [change(agent), *others], showing=self.meter.done)

        def work(deals: range, stop: threading.Event) -> Iterable[Measurements]:
            for seat, played in enumerate(match.play_from_every_seat(deals, stop)):
                yield _fortunes(played, seat, players, played.deals)

        first = FRESH_DEALS if fresh else 0
        return self._add_up(work, range(first, first + max(deals_for(int(holes), players), 2)), match)

    def duel_of_games(self, change: Change, holes: float) -> Measurements:
        """A duel in nine-hole games, on fresh deals. It also has `game_win`, by the game."""
        config = self.config.under(Rules.load(self.config.rules, game_holes=USUAL_GAME, target=0))
        players = config.players
        agent, *others = self._agents()
        match = Match(config, [change(agent), *others], whole_games=True, showing=self.meter.done)

        def work(games: range, stop: threading.Event) -> Iterable[Measurements]:
            for seat, played in enumerate(match.play_from_every_seat(games, stop)):
                totals = played.outcomes["strokes"][:, :players].reshape(len(games), USUAL_GAME, players).sum(axis=1)
                yield {"game_win": Batched.of(win_shares(totals)[:, seat], np.array(games))}
                yield _fortunes(played, seat, players, np.repeat(games, USUAL_GAME))

        first = FRESH_DEALS // MAX_GAME_HOLES
        return self._add_up(work, range(first, first + max(deals_for(int(holes / USUAL_GAME), players), 2)), match)

    def contest(self, agents: Sequence[Agent], rivals: Sequence[Agent], deals: range) -> list[Batched]:
        """The margin of each agent, over a table of each rival in turn."""
        players = self.config.players
        tables = [
            [Match(self.config, [agent, *[rival] * (players - 1)], showing=showing) for rival in rivals]
            for showing, agent in enumerate(agents, self.meter.done << 8)
        ]
        holes = players * len(rivals)  # of each deal, for each agent

        def work(span: range, stop: threading.Event) -> Iterable[Measurements]:
            for index, matches in enumerate(tables):
                lead = np.zeros(len(span), np.int64)  # over all the opponents together
                capped = np.zeros(len(span), np.int64)
                for match in matches:
                    for seat, played in enumerate(match.play_from_every_seat(span, stop)):
                        strokes = played.outcomes["strokes"]
                        lead += sum(strokes[:, other] for other in range(players)) - players * strokes[:, seat]
                        capped += played.outcomes["capped"]
                numbers = np.arange(span.start, span.stop)
                yield {str(index): Batched.of(lead / (players - 1) / holes, numbers, weights=holes)}
                yield {_CAPPED: Batched.of(capped / holes, numbers, weights=holes)}

        measured = self._add_up(work, deals, tables[0][0])
        return [measured[str(index)] for index in range(len(agents))]

    def games(self, tally: Callable[[Ints, Ints], Measurements], count: float) -> Measurements:
        """Adds up games of a fixed length, from their (games, holes, players) strokes, the agent's first, and deals."""
        players = self.config.players
        against = self.participants.against
        match = Match(self.config, self._agents(), whole_games=True, showing=self.meter.done)

        def work(deals: range, stop: threading.Event) -> Iterable[Measurements]:
            rotations = match.play_from_every_seat(deals, stop) if against else [match.play(deals, stop)]
            for played in rotations:
                yield {_CAPPED: Batched.of(played.outcomes["capped"], played.deals)}
            for seat in range(players):  # among copies, every seat of one game is the agent's
                strokes = rotations[seat % len(rotations)].outcomes["strokes"][:, :players]
                yield tally(np.roll(strokes, -seat, axis=1).reshape(len(deals), -1, players), np.array(deals))

        return self._add_up(work, range(max(deals_for(int(count), players if against else 1), 2)), match)

    def _agents(self, opponent: Spec | None = None) -> list[Agent]:
        opponents = [opponent or self.participants.opponent] * (self.config.players - 1)
        return [load_agent(spec) for spec in (self.participants.agent, *opponents)]

    def _add_up(
        self, work: Callable[[range, threading.Event], Iterable[Measurements]], deals: range, match: Match
    ) -> Measurements:
        def chunk(span: range, stop: threading.Event) -> Chunk:
            sums: dict[str, np.ndarray] = {}
            for measured in work(span, stop):
                sums = added(sums, {name: np.stack([each.sums, each.counts]) for name, each in measured.items()})
            return Chunk(len(span), sums)

        pace = match.pace_in_python(min(_MOST_HOLES_AT_ONCE, -(-len(deals) // 2)))
        sums = self.runner.add_up(chunk, deals, _in_even_shares(pace, len(deals), self.config.threads), self.meter.step)
        measured = {name: Batched(*entry) for name, entry in sums.items()}
        capped = measured.pop(_CAPPED)
        self.meter.holes += capped.size
        self.meter.capped += round(capped.sums.sum())
        return measured


def _in_even_shares(pace: Pace, deals: int, threads: int) -> Pace:
    """Each chunk ends in a few long holes that leave lanes idle. So the threads get few chunks, and as many each."""
    if pace.fixed:
        return pace
    largest = min(pace.largest, _LONGEST_CHUNK * pace.smallest)
    chunks = threads * math.ceil(deals / (largest * threads))
    size = math.ceil(deals / chunks)
    return replace(pace, first=min(pace.first, size), smallest=size, largest=size)


def _fortunes(played: Played, seat: int, players: int, samples: Ints) -> Measurements:
    """`samples` numbers each hole's deal, or its game."""
    outcomes = played.outcomes
    strokes = outcomes["strokes"][:, :players]
    margin = margins(strokes)[:, seat]
    win = win_shares(strokes)[:, seat]
    closes = outcomes["closer"] == seat
    figures = {
        "margin": margin,
        "margin_squared": margin**2,
        "strokes": strokes[:, seat],
        "win": win,
        "closes": closes,
        "closes_and_wins": closes * win,
        "closes_and_loses": closes & (win == 0),
        "penalised": closes & (outcomes["penalised"] != 0),
        _CAPPED: outcomes["capped"],
    }
    return {name: Batched.of(values, samples) for name, values in figures.items()}


def beaten(duel: Measurements) -> Estimate:
    """Of the holes that the changed agent closed, the share that someone else won."""
    closes = duel["closes"]
    if np.count_nonzero(closes.sums) < 2:
        return Estimate(math.nan, math.nan, 0)
    return estimate_of(np.divide, duel["closes_and_loses"], closes, is_share=True)


def score_step(rules: Rules) -> int:
    """The strokes between neighbouring thresholds or bins: 1 in the six-card games."""
    values = [rules.values[rank] for rank in rules.ranks]
    return max(round(rules.slots * (max(values) - min(values)) / 72), 1)
