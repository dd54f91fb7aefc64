"""Checking every move and score of a record, by playing it again in the engine."""

import itertools
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from golfsim.engine.batch import BatchState, Decision
from golfsim.engine.games import is_won
from golfsim.engine.rows import Ints
from golfsim.engine.state import HIGHEST_STARTS, NONE
from golfsim.engine.view import View
from golfsim.errors import GolfError, quoted
from golfsim.files import StrPath
from golfsim.records.format import Record, RecordFile
from golfsim.rules.deal import Deal
from golfsim.rules.limits import MAX_GAME_HOLES
from golfsim.rules.moves import parse_move

_BATCH = 1024
_LARGEST_TOTAL = 2**30  # that the engine holds


@dataclass
class Replayed:
    """A record that the engine agrees with, and what replaying it showed."""

    record: Record
    steps: list[tuple[int, str, str]]  # the seat, phase and move of each decision
    closer: int = NONE
    capped: bool = False
    next_starter: int = NONE  # in a whole game
    after_a_gap: bool = False  # the hole before it in its game is missing, so its totals cannot be checked


Observer = Callable[[Decision, Ints, list[Replayed]], None]
"""Is shown each decision, with the moves made and the holes that they belong to."""


def replay_file(file: RecordFile, observer: Observer | None = None) -> Iterator[Replayed]:
    """Each hole in order, once it has been checked. The earliest fault is the one reported."""
    previous = None
    for batch in _batches(file):
        replay = _Replay(file, batch, observer)
        for lane, hole in enumerate(replay.holes):
            if lane in replay.faults:
                raise replay.faults[lane]
            if fault := _game_fault(previous, hole.record):
                raise file.error(hole.record.line, fault)
            hole.after_a_gap = bool(hole.record.hole) and not _follows(previous, hole.record)
            previous = hole
            yield hole


def view_before(path: StrPath, hole: int, move: int) -> View:
    """All that the mover knew at a move of a recorded hole. Both are counted from 1."""
    file = RecordFile(path)
    views: list[View] = []
    records = list(itertools.islice(file, hole - 1, hole))
    if not records:
        raise GolfError(f"There is no hole {hole:,} in {path}.")
    for fault in _Replay(file, records, lambda decision, *_: views.append(decision.view)).faults.values():
        raise fault
    if move > len(views):
        raise GolfError(f"There is no move {move:,}: that hole has moves 1 to {len(views):,}.")
    return views[move - 1]


def _batches(file: RecordFile) -> Iterator[list[Record]]:
    batch: list[Record] = []
    try:
        for record in file:
            alike = batch and record.rules == batch[0].rules and len(record.grids) == len(batch[0].grids)
            if batch and (not alike or len(batch) == _BATCH):
                yield batch
                batch = []
            batch.append(record)
    except GolfError:
        yield from filter(None, [batch])
        raise
    yield batch


def _follows(previous: Replayed | None, record: Record) -> bool:
    if previous is None or record.hole is None:
        return False
    before = previous.record
    same_game = (before.seed, before.game, len(before.grids)) == (record.seed, record.game, len(record.grids))
    return same_game and before.hole == record.hole - 1


def _game_fault(previous: Replayed | None, record: Record) -> str | None:
    """What is wrong with a hole's place in its game, as far as the line before can tell."""
    rules = record.rules
    players = len(record.grids)
    if record.hole is None or record.totals is None:
        return None
    if record.hole and is_won(rules, record.hole, np.array(record.totals)):
        return "by its hole and totals, the game was already over."
    totals = record.totals if record.hole else [0] * players
    starter = record.starter
    if rules.starter == "rotate" or (rules.starter != "closer" and not record.hole):
        starter = record.hole % players
    if previous and _follows(previous, record):
        before = previous.record
        totals = [total + strokes for total, strokes in zip(before.totals or (), before.strokes, strict=True)]
        starter = previous.next_starter
    if record.totals != totals:
        return f"totals is {record.totals}, but the earlier holes add up to {totals}."
    return (
        f"starter is {record.starter}, but it is seat {starter}'s turn to start." if record.starter != starter else None
    )


class _Replay:
    """Replays records of one rule set, one to a lane. A faulty one plays on with any legal moves."""

    def __init__(self, file: RecordFile, records: list[Record], observer: Observer | None) -> None:
        self._observer = observer
        self._file = file
        self._rules = records[0].rules
        players = len(records[0].grids)
        self.holes = [Replayed(record, []) for record in records]
        self.faults: dict[int, GolfError] = {}
        try:
            self._batch = batch = BatchState(self._rules, players, len(records), records[0].line, whole_games=True)
        except GolfError as error:
            raise file.error(records[0].line, error) from None
        self._lay_out()
        for decision in batch.decisions():
            self._step(decision)
        truth = batch.truth()
        results = truth.strokes, truth.closer.tolist(), truth.starter
        for hole, capped in zip(self.holes, truth.capped.tolist(), strict=True):
            hole.capped = capped
        batch.deal_next_holes()
        results_and_next = zip(self.holes, *results, truth.starter.tolist(), strict=True)
        for lane, (hole, strokes, closer, starter, next_starter) in enumerate(results_and_next):
            hole.closer = closer
            hole.next_starter = next_starter
            record = hole.record
            if len(hole.steps) < len(record.moves):
                self._fault(lane, f"{quoted(record.moves[len(hole.steps)])} comes after the end of the hole.", 1)
            elif starter != record.starter:
                self._fault(lane, f"starter is {record.starter}, but seat {starter} shows the highest cards.")
            elif strokes.tolist() != record.strokes:
                self._fault(lane, f"strokes is {record.strokes}, but these moves score {strokes.tolist()}.")

    def _fault(self, lane: int, cause: object, moves_on: int | None = None) -> None:
        hole = self.holes[lane]
        move = None if moves_on is None else len(hole.steps) + moves_on
        self.faults.setdefault(lane, self._file.error(hole.record.line, cause, move))

    def _lay_out(self) -> None:
        dealt = {}
        for lane, hole in enumerate(self.holes):
            try:
                dealt[lane] = Deal(hole.record.grids, hole.record.discard).cards(self._rules)
            except GolfError as error:
                self._fault(lane, error)
        batch = self._batch
        records = [hole.record for hole in self.holes]
        batch.pause_after_each_hole()
        batch.start(batch.everyone, batch.everyone)
        if dealt:
            batch.lay_out(np.array(list(dealt)), list(dealt.values()))
        by_cards = [record.hole == 0 and self._rules.starter == "closer" for record in records]
        batch.choose_starters(
            batch.everyone, np.where(by_cards, HIGHEST_STARTS, [record.starter for record in records])
        )
        holes = np.array([NONE if record.hole is None else min(record.hole, MAX_GAME_HOLES) for record in records])
        totals = np.array([record.totals or [0] * batch.players for record in records], object)
        totals = totals.clip(-_LARGEST_TOTAL, _LARGEST_TOTAL).astype(int)
        batch.place_in_games(batch.everyone, holes, totals)

    def _step(self, decision: Decision) -> None:
        view = decision.view
        lanes = decision.games.tolist()
        phase = decision.snapshot.phase.name.lower()
        actions = view.legal.argmax(axis=1)
        cards = np.full(view.n, NONE)
        for index, lane in enumerate(lanes):
            if lane in self.faults:
                continue
            hole = self.holes[lane]
            try:
                if len(hole.steps) == len(hole.record.moves):
                    raise GolfError("the moves stop before the hole is over.")
                typed = hole.record.moves[len(hole.steps)]
                move, action, card = parse_move(typed, view.phase, self._rules, view.legal[index])
                if move == "stock":
                    raise GolfError("'stock' must name the card drawn, as in 'stock 5'.")
            except GolfError as error:
                self._fault(lane, f"{error}\nSeat {decision.seat} is to move. {view.describe(index)}", 1)
                continue
            actions[index], cards[index] = action, card
            hole.steps.append((decision.seat, phase, sys.intern(move)))  # a long record has few different moves
        if self._observer:
            self._observer(decision, actions, [self.holes[lane] for lane in lanes])
        self._batch.move(decision.games, actions, cards)
        for index in np.flatnonzero((cards != NONE) & (self._batch.truth(decision.games).held != cards)).tolist():
            self._fault(lanes[index], f"the stock has no {view.ranks[cards[index]]} left to draw.", 0)
