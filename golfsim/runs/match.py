"""Playing one chunk of holes or games with seated agents."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from golfsim.agents.base import Agent
from golfsim.engine.batch import BatchState
from golfsim.engine.census import Census
from golfsim.engine.games import is_won
from golfsim.engine.queue import Outcome
from golfsim.engine.rows import Ints
from golfsim.engine.simd import LANES, Memory
from golfsim.engine.state import NONE
from golfsim.games.transcript import transcripts
from golfsim.rules.limits import MAX_GAME_HOLES
from golfsim.runs.chunks import LARGEST_CHUNK, AbandonedError, Pace
from golfsim.runs.config import RunConfig
from golfsim.stats.sums import Sums
from golfsim.stats.tally import Tally

_PYTHON_LANES = 8192  # enough to hide the cost of a call to `act`, and few enough to stay in cache
_CHUNKS_IN_PYTHON = 80  # to an agent's default holes, which take a few seconds
_USUAL_GAME_TO_TARGET = 16
_TALLY_PARTS = ("samples", "sums", "products", "stock_endings")
_ROWLESS_CHUNKS = 16  # times as large, as they take no memory


@dataclass(frozen=True)
class Played:
    """A chunk's holes, in order of deal."""

    span: range
    outcomes: Any  # `Outcome` rows, if they were asked for
    transcripts: list[dict[str, Any]]  # likewise
    bounds: Ints | None = None  # for whole games, where each one's holes start, and the last one's end

    @property
    def deals(self) -> Ints:
        numbers = self.outcomes["ticket"].astype(np.int64) + self.span.start
        return np.asarray(numbers if self.bounds is None else numbers * MAX_GAME_HOLES + self.outcomes["hole"])


@dataclass(frozen=True)
class Match:
    """Agents in their seats, ready to play any samples: single holes or, with `whole_games`, games."""

    config: RunConfig
    agents: Sequence[Agent]
    whole_games: bool = False
    transcribed: bool = False
    rows: bool = True  # whether each hole's outcome is wanted, and not only a census
    rotation: int = 0  # each agent sits this many seats on from its place in the list
    showing: int = 0  # counts the times that the agents have met these deals, so that each has new labels

    @property
    def pace(self) -> Pace:
        rules = self.config.rules
        fixed = any(agent.fixed_batch for agent in self.agents)
        first = 64 if fixed else min(agent.default_holes for agent in self.agents) // 5000
        largest = min(agent.fixed_batch or LARGEST_CHUNK for agent in self.agents) // (16 if self.transcribed else 1)
        largest *= 1 if self.rows or fixed or self.whole_games else _ROWLESS_CHUNKS
        if self.whole_games:
            holes = _USUAL_GAME_TO_TARGET if rules.target else rules.game_holes
            first, largest = first // holes, 4 * largest // max(holes, 4)
        return Pace(max(min(first, largest), 1), max(largest, 1), fixed)

    def pace_in_python(self, most_holes: int) -> Pace:
        """For holes that stop for Python. A stop costs the same for few holes as for many, so chunks stay large."""
        pace = self.pace
        largest = max(min(pace.largest, most_holes), 1)
        smallest = min(max(min(agent.default_holes for agent in self.agents) // _CHUNKS_IN_PYTHON, 1), largest)
        return replace(pace, first=min(pace.first, largest), smallest=smallest, largest=largest)

    def play(self, span: range, stop: threading.Event, census: Census | None = None) -> Played:
        rules, players = self.config.rules, self.config.players
        seated = [self.agents[(seat - self.rotation) % players] for seat in range(players)]
        compiled = all((policy := agent.policy(rules, players)) and not policy.python_phases for agent in seated)
        size = len(span) if self.transcribed else min(len(span), LANES if compiled else _PYTHON_LANES)
        batch = BatchState(
            rules, players, size, self.config.seed, self.showing * players + self.rotation, self.whole_games
        )
        batch.seat(seated)
        batch.collect(len(span) * self.rows, census)

        def unless_abandoned() -> None:
            if stop.is_set():
                raise AbandonedError

        if self.transcribed:
            written = _transcribed(batch, span, unless_abandoned)
        else:
            written = []
            batch.queue(span)
            batch.play(unless_abandoned)
        unless_abandoned()
        return (_in_order if self.whole_games and self.rows else Played)(span, batch.outcomes, written)

    def play_from_every_seat(self, span: range, stop: threading.Event) -> list[Played]:
        """The same deals, once for each rotation of the seats."""
        return [replace(self, rotation=rotation).play(span, stop) for rotation in range(self.config.players)]


def _transcribed(batch: BatchState, span: range, between: Callable[[], None]) -> list[dict[str, Any]]:
    batch.keep_history()
    batch.pause_after_each_hole()
    batch.start(batch.everyone, np.array(span) * (MAX_GAME_HOLES if batch.whole_games else 1))
    written = []
    while len(playing := np.flatnonzero(~batch.truth().over)):
        batch.play(between)
        written += transcripts(batch, playing)
        batch.deal_next_holes()
    return sorted(written, key=lambda hole: hole["deal"])


def _in_order(span: range, outcomes: Any, written: list[dict[str, Any]]) -> Played:
    bounds = np.append(0, np.bincount(outcomes["ticket"]).cumsum())
    order = np.empty(len(outcomes), np.int64)
    order[bounds[outcomes["ticket"]] + outcomes["hole"]] = np.arange(len(outcomes))
    # As plain bytes, which NumPy moves far faster than rows of fields.
    rows = outcomes.view(np.uint8).reshape(len(outcomes), -1).take(order, axis=0)
    return Played(span, rows.view(outcomes.dtype)[:, 0], written, bounds)


@dataclass(frozen=True)
class Score:
    """The tallies of some samples: by the hole and, for whole games, by the game."""

    holes: Tally
    games: Tally | None

    @classmethod
    def of(cls, config: RunConfig, rotations: Sequence[Played], owners: Sequence[int]) -> "Score":
        bounds = [played.bounds for played in rotations if played.bounds is not None]
        games = Tally.of([_game_outcomes(config, played) for played in rotations], owners) if bounds else None
        return cls(Tally.of([played.outcomes for played in rotations], owners, bounds), games)

    def sums(self) -> Sums:
        tallies = {"holes": self.holes} | ({"games": self.games} if self.games else {})
        return {
            f"{name} {part}": np.array(getattr(tally, part), object, ndmin=1)
            for name, tally in tallies.items()
            for part in _TALLY_PARTS
        }

    @classmethod
    def from_sums(cls, sums: Sums, players: int) -> "Score":
        def tally(name: str) -> Tally:
            (samples,) = sums[f"{name} samples"]
            (stock_endings,) = sums.get(f"{name} stock_endings", [0])
            return Tally(players, samples, sums[f"{name} sums"], sums[f"{name} products"], stock_endings)

        return cls(tally("holes"), tally("games") if "games sums" in sums else None)

    def counts(self) -> dict[str, int]:
        games = {"games": self.games.holes, "games_cut_off": self.games.capped} if self.games else {}
        return {"holes": self.holes.holes, "capped": self.holes.capped} | games


def _game_outcomes(config: RunConfig, played: Played) -> Any:
    """An `Outcome` row for each whole game: its totals, its winners, and no closer if it was cut off."""
    assert played.bounds is not None
    by_seat = played.outcomes["strokes"].T[: config.players]
    totals = np.array([np.add.reduceat(strokes, played.bounds[:-1]) for strokes in by_seat]).T
    games = Memory(Outcome, len(totals)).array
    games["strokes"][:, : config.players] = totals
    winners = np.packbits(totals == totals.min(axis=1, keepdims=True), axis=1, bitorder="little")
    games["winners"] = winners[:, 0].view(np.int8)
    games["capped"] = ~is_won(config.rules, np.diff(played.bounds), totals)
    games["closer"] = np.where(games["capped"], NONE, 0)
    return games
