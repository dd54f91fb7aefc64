"""A table with a row for each decision of some holes. `golfsim.decisions` gives it out, and studies add it up."""

import threading
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from golfsim.agents.base import Agent
from golfsim.engine.batch import BatchState, Decision
from golfsim.engine.features.margins import margins, win_shares
from golfsim.engine.rows import Ints
from golfsim.engine.view import Flags
from golfsim.rules.moves import Phase
from golfsim.runs.chunks import AbandonedError
from golfsim.runs.config import RunConfig
from golfsim.search.results import MARGIN, STROKES, WIN
from golfsim.search.rollout import rollout
from golfsim.search.worlds import TrueWorlds
from golfsim.studies.facts import GridFacts

_RESULTS = {"margin": MARGIN, "strokes": STROKES, "win": WIN}
_LEAST_FULL = 0.75


class DecisionPoint(GridFacts):
    """A decision that some holes have reached, with the moves that their agent makes."""

    def __init__(self, batch: BatchState, decision: Decision, usual: Ints) -> None:
        super().__init__(decision.view, usual)
        self._batch = batch
        self._decision = decision

    def true_cards(self) -> Ints:
        """(n, players, slots), from the mover on. They are for a study's eyes, and never for an agent's."""
        return np.roll(self._batch.truth(self._decision.games).cards, -self._decision.seat, 1)


@dataclass(frozen=True)
class Rows:
    """What is wanted of a decision point. Each array has an entry for every one of its games."""

    wanted: Flags | bool = True
    columns: Mapping[str, Any] = field(default_factory=dict)  # besides the plain facts
    play_out: Mapping[str, Any] = field(default_factory=dict)  # none or two moves. A row needs both to be legal


@dataclass(frozen=True)
class Query:
    phases: Collection[Phase]
    rows_of: Callable[[DecisionPoint], Rows]


@dataclass(frozen=True)
class DecisionTable:
    rows: pd.DataFrame | None  # in the order played, a phase at a time. None if no hole came to such a phase
    capped: int  # holes


def decision_table(
    config: RunConfig,
    seated: Sequence[Agent],
    deals: range,
    query: Query,
    stop: threading.Event,
    seats: Collection[int] | None = None,
    salt: int = 0,
) -> DecisionTable:
    """Plays some deals.

    Args:
        config: The rules, the players and the seed.
        seated: An agent for each seat.
        deals: Their numbers.
        query: Which decisions get a row, and what is in it.
        stop: Abandons the work once it is set.
        seats: Whose decisions are wanted. By default, everyone's.
        salt: The first of the labels that these holes and their copies use. No two copies of a hole share one, so no
            agent can remember its cards from another.
    """
    holes = _Holes(config, seated, deals, query.phases, salt)
    parts: list[dict[str, Any]] = []
    for decision in holes.decisions():
        if stop.is_set():
            raise AbandonedError
        point = DecisionPoint(holes.batch, decision, seated[decision.seat].act(decision.view))
        if seats is None or decision.seat in seats:
            asked = query.rows_of(point)
            games = _games_wanted(point, asked)
            worlds = TrueWorlds(holes.batch, decision.games[games], decision.seat, salt + 1 + 2 * len(parts))
            columns = {"deal": holes.deals[decision.games], "seat": decision.seat, **plain_facts(point)}
            columns |= asked.columns
            part = {name: np.broadcast_to(column, point.view.n)[games] for name, column in columns.items()}
            moves = {name: np.broadcast_to(move, point.view.n)[games] for name, move in asked.play_out.items()}
            parts.append(part | (played_out(worlds, moves, seated) if moves else {}))
        holes.batch.move(decision.games, point.usual)

    truth = holes.batch.truth(np.argsort(holes.deals))
    capped = int(truth.capped.sum())
    if not parts:
        return DecisionTable(None, capped)
    joined = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    mover = joined["deal"] - deals.start, joined["seat"]
    endings = {"margin": margins(truth.strokes), "strokes": truth.strokes, "win": win_shares(truth.strokes)}
    joined |= {name: by_seat[mover] for name, by_seat in endings.items()}
    return DecisionTable(pd.DataFrame(joined, copy=False), capped)


class _Holes:
    """A batch whose unfinished holes are moved together from time to time, as a block costs the same however full."""

    def __init__(
        self, config: RunConfig, seated: Sequence[Agent], deals: range, stops: Collection[Phase], salt: int
    ) -> None:
        self.deals = np.array(deals)  # of each game of the batch
        self.batch = BatchState(config.rules, config.players, len(deals), config.seed, salt)
        self.batch.seat(seated, stops)
        self.batch.start(self.batch.everyone, self.deals)
        self._seated = seated
        self._stops = stops

    def decisions(self) -> Iterator[Decision]:
        together = self.batch.size
        while together:
            for decision in self.batch.decisions():
                yield decision
                if np.count_nonzero(~self.batch.truth().over) < together * _LEAST_FULL:
                    break
            over = self.batch.truth().over
            order = np.argsort(over, kind="stable")
            together = int(np.count_nonzero(~over))
            self.deals = self.deals[order]
            self.batch = self.batch.clone(order)
            self.batch.seat(self._seated, self._stops)


def _games_wanted(point: DecisionPoint, asked: Rows) -> Ints:
    legal = point.view.legal
    wanted = np.broadcast_to(asked.wanted, point.view.n)
    for move in asked.play_out.values():
        wanted = wanted & (legal & (np.arange(legal.shape[1]) == np.reshape(move, (-1, 1)))).any(axis=1)
    return np.flatnonzero(wanted)


def plain_facts(point: GridFacts) -> dict[str, Any]:
    """Numbers to group by. The manual's page on studies says what each is."""
    view = point.view
    return {
        "turn": view.turn + 1,
        "phase": np.int8(view.phase),
        "move": point.usual,
        "taken": view.taken,
        "closer": np.maximum(view.closer, 0),
        "known_strokes": point.known[:, 0],
        "unknown_cards": point.hidden[:, 0],
        "face_down": point.face_down[:, 0],
        "estimate": point.estimates[:, 0],
        "opponent_strokes": point.known[:, 1:].min(axis=1),
        "opponent_face_down": point.rival_face_down,
        "lead": point.lead,
        "card_strokes": point.card_value,
        "makes_match": point.pairs,
    }


def played_out(worlds: TrueWorlds, moves: Mapping[str, Ints], seated: Sequence[Agent]) -> dict[str, Any]:
    """The columns of two moves, each played out on the same cards."""
    played = rollout(worlds, list(moves.values()), seated)
    columns = {
        f"{result}_{name}": played.results[index, :, place]
        for index, name in enumerate(moves)
        for result, place in _RESULTS.items()
    }
    return columns | {"gain": played.margins[0] - played.margins[1]}
