"""Playing one chunk of holes or games with seated agents."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from golfsim.agents.base import Agent
from golfsim.engine.batch import BatchState
from golfsim.engine.exchange import Ints
from golfsim.engine.games import first_tees, is_won, next_tees
from golfsim.engine.queue import Outcome
from golfsim.engine.simd import LANES, Memory
from golfsim.engine.state import NONE
from golfsim.rules.limits import MAX_GAME_HOLES
from golfsim.runs.chunks import LARGEST_CHUNK, AbandonedError, Pace
from golfsim.runs.config import RunConfig
from golfsim.runs.transcript import Transcript
from golfsim.stats.sums import Sums
from golfsim.stats.tally import Tally

_PYTHON_LANES = 8192  # enough to hide the cost of a call to `act`, and few enough to stay in cache
_USUAL_GAME_TO_TARGET = 16
_TALLY_PARTS = ("samples", "sums", "products")
_ROWLESS_CHUNKS = 16  # times as large, as they take no memory


@dataclass(frozen=True)
class Played:
    """A chunk's holes, in order of deal."""

    span: range
    outcomes: Any  # `Outcome` rows, if they were asked for
    transcripts: list[dict[str, Any]]  # if they were asked for
    tees: Any = None  # for whole games, `HoleStart` rows
    bounds: Ints | None = None  # for whole games, where each one's holes start, and the last one's end

    @property
    def deals(self) -> Ints:
        return np.arange(self.span.start, self.span.stop) if self.tees is None else self.tees["deal"]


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
        rules, fixed = self.config.rules, any(agent.fixed_batch for agent in self.agents)
        first = 64 if fixed else min(agent.default_holes for agent in self.agents) // 5000
        largest = min(agent.fixed_batch or LARGEST_CHUNK for agent in self.agents) // (16 if self.transcribed else 1)
        largest *= 1 if self.rows or fixed else _ROWLESS_CHUNKS
        if self.whole_games:
            holes = _USUAL_GAME_TO_TARGET if rules.target else rules.game_holes
            first, largest = first // holes, 4 * largest // max(holes, 4)
        return Pace(max(min(first, largest), 1), max(largest, 1), fixed)

    def play(self, span: range, stop: threading.Event, census: Memory | None = None) -> Played:
        if not self.whole_games:
            return Played(span, *self._play_holes(len(span), span.start, None, stop, census))
        rounds, tees = [], first_tees(self.config.rules, np.arange(span.start, span.stop))
        while len(tees.array):
            outcomes, transcripts = self._play_holes(len(tees.array), 0, tees, stop, census)
            rounds.append((tees.array, outcomes, transcripts))
            tees = next_tees(self.config.rules, self.config.players, tees.array, outcomes)
        all_tees, all_outcomes, all_transcripts = zip(*rounds, strict=True)
        deals = np.concatenate([part["deal"] for part in all_tees])
        order = np.argsort(deals, kind="stable")
        transcripts = [transcript for part in all_transcripts for transcript in part]
        return Played(
            span,
            _joined(all_outcomes, order),
            [transcripts[index] for index in order] if transcripts else [],
            _joined(all_tees, order),
            np.searchsorted(deals[order], np.arange(span.start, span.stop + 1) * MAX_GAME_HOLES),
        )

    def _play_holes(
        self, holes: int, first_deal: int, tees: Memory | None, stop: threading.Event, census: Memory | None
    ) -> tuple[Any, list[dict[str, Any]]]:
        rules, players = self.config.rules, self.config.players
        seated = [self.agents[(seat - self.rotation) % players] for seat in range(players)]
        policies = [None if self.transcribed else agent.policy(rules, players) for agent in seated]
        compiled = all(policy and not policy.leaves for policy in policies)
        lanes = holes if self.transcribed else LANES if compiled else min(holes, _PYTHON_LANES)
        batch = BatchState(rules, players, lanes, self.config.seed, salt=self.showing * players + self.rotation)
        for seat, agent in enumerate(seated):
            batch.seat(seat, policies[seat], agent.forget)
        outcomes = batch.queue(holes, first_deal, tees, census, self.rows)
        batch.advance()
        transcript = Transcript(batch, holes) if self.transcribed else None
        for decision in batch.decisions():
            if stop.is_set():
                raise AbandonedError
            actions = seated[decision.seat].act(decision.view)
            batch.move(decision.lanes, actions)
            if transcript:
                transcript.add(decision, actions)
        if stop.is_set():
            raise AbandonedError
        return outcomes, transcript.holes if transcript else []


def _joined(parts: Sequence[Any], order: Ints) -> Any:
    # As plain bytes, which NumPy moves far faster than rows of fields, and with their padding.
    rows = np.concatenate([part.view(np.uint8).reshape(len(part), -1) for part in parts])
    return rows.take(order, axis=0).view(parts[0].dtype)[:, 0]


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
            (samples,), *parts = (sums[f"{name} {part}"] for part in _TALLY_PARTS)
            return Tally(players, samples, *parts)

        return cls(tally("holes"), tally("games") if "games sums" in sums else None)

    def counts(self) -> dict[str, int]:
        games = {"games": self.games.holes, "games_cut_off": self.games.capped} if self.games else {}
        return {"holes": self.holes.holes, "capped": self.holes.capped} | games


def _game_outcomes(config: RunConfig, played: Played) -> Any:
    """An `Outcome` row for each whole game: its totals, its winners, and no closer if it was cut off."""
    assert played.bounds is not None
    last = played.bounds[1:] - 1
    totals = (played.tees["totals"][last] + played.outcomes["strokes"][last])[:, : config.players]
    games = Memory(Outcome, len(last)).array
    games["strokes"][:, : config.players] = totals
    winners = np.packbits(totals == totals.min(axis=1, keepdims=True), axis=1, bitorder="little")
    games["winners"] = winners[:, 0].view(np.int8)
    games["closer"] = np.where(is_won(config.rules, np.diff(played.bounds), totals), 0, NONE)
    return games
