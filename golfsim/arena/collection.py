"""`collect`: every decision of some holes, as a Parquet data set."""

import json
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from golfsim.agents.base import Agent
from golfsim.agents.habits import WithHabits
from golfsim.agents.loader import load_agent
from golfsim.agents.spec import Spec
from golfsim.engine.batch import BatchState, Decision
from golfsim.engine.features.compact import encode_compact
from golfsim.engine.features.margins import Floats, margins
from golfsim.engine.features.observation import encode_flat, encoding_of
from golfsim.engine.rows import Ints
from golfsim.engine.rulebook import most_moves
from golfsim.engine.state import NONE, SLOT
from golfsim.files import atomic
from golfsim.rules.moves import Phase
from golfsim.runs.chunks import AbandonedError, run_chunks
from golfsim.runs.config import Progress, RunConfig
from golfsim.runs.match import Match
from golfsim.safekeeping import check_writable, claimed
from golfsim.stats.sums import Chunk

FORMAT = 1
_USUAL_HOLES = 100_000
_MOST_HOLES_AT_ONCE = 1024
_MOST_BYTES_AT_ONCE = 2**29  # of observations, even if every hole of a chunk ran to the turn cap
_ROW_GROUP_BYTES = 2**24  # at least, as the file's index grows with the number of groups
_PARQUET = {"compression": "lz4", "use_dictionary": False, "write_statistics": ["deal"], "write_batch_size": 2**13}


@dataclass(frozen=True, repr=False)
class Collection:
    """The result of `collect`."""

    config: RunConfig
    agents: list[str]
    path: Path
    holes: int
    steps: int
    capped: int
    seconds: float

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        counts = {name: getattr(self, name) for name in ("agents", "holes", "steps", "capped", "seconds")}
        return self.config.to_dict() | counts | {"file": str(self.path)}

    def __repr__(self) -> str:
        return f"<Collection: {self.steps:,} steps of {self.holes:,} holes in {self.path}; {self.config}>"


class _Step(NamedTuple):
    decision: Decision
    numbers: Ints  # of this move in each hole
    actions: Ints
    values: Floats | None


def run(
    config: RunConfig, specs: Sequence[Spec], path: Path, holes: int | None, observation: str, progress: Progress | None
) -> Collection:
    started, names = time.perf_counter(), [spec.name for spec in specs]
    match = Match(config, [load_agent(spec) for spec in specs])
    collector, default_holes = _Collector(match, observation), min(agent.default_holes for agent in match.agents)
    holes = holes or min(default_holes, _USUAL_HOLES)
    widest = 4 * encoding_of(config.rules, config.players)[1] * most_moves(config.rules, config.players)
    largest = max(min(match.pace.largest, _MOST_HOLES_AT_ONCE, _MOST_BYTES_AT_ONCE // widest), 1)
    # Each step through Python costs the same for few holes as for many, so a fast agent's chunks stay large.
    smallest = min(max(default_holes // 100, 1), largest)
    pace = replace(match.pace, first=min(match.pace.first, largest), smallest=smallest, largest=largest)
    about = {"format": FORMAT, **config.to_dict(), "agents": names, "observation": observation}

    with claimed(path, config.overwrite), atomic(path) as partial, _Writer(partial, about) as writer:

        def fold(chunk: Chunk) -> None:
            writer.add(chunk)
            if progress:
                progress(writer.holes, holes)

        run_chunks(collector.play, fold, range(holes), config.threads, pace)
        check_writable(path, config.overwrite)  # another program may have taken the name since
    return Collection(config, names, path, holes, writer.steps, writer.capped, time.perf_counter() - started)


class _Collector:
    def __init__(self, match: Match, observation: str) -> None:
        self._config, self._agents = match.config, match.agents
        self._encode = encode_compact if observation == "compact" else encode_flat
        self._judges = [self._judge(agent) for agent in self._agents]

    def _judge(self, agent: Agent) -> Agent | None:
        """Habits such as `epsilon` change the moves, and leave the values as they are."""
        inner = agent.inner if isinstance(agent, WithHabits) else agent
        return inner if inner.has_values(self._config.rules, self._config.players) else None

    def play(self, deals: range, stop: threading.Event) -> Chunk:
        config = self._config
        batch = BatchState(config.rules, config.players, len(deals), config.seed)
        batch.seat(self._agents, stops=list(Phase))
        batch.start(batch.everyone, batch.everyone + deals.start)
        lengths, steps = np.zeros(len(deals), np.int64), []
        for decision in batch.decisions():
            if stop.is_set():
                raise AbandonedError
            judge = self._judges[decision.seat]
            actions = self._agents[decision.seat].act(decision.view)
            values = judge.values(decision.view) if judge else None
            steps.append(_Step(decision, lengths[decision.games], actions, values))
            lengths[decision.games] += 1
            batch.move(decision.games, actions)
        truth = batch.truth()
        rows = self._rows(deals, steps, lengths, margins(truth.strokes))
        return Chunk(len(deals), {"rows": rows, "capped": int((truth.closer == NONE).sum())})

    def _rows(self, deals: range, steps: list[_Step], lengths: Ints, returns: Floats) -> pa.Table:
        """In order of deal, and then of move."""
        count, starts, actions = int(lengths.sum()), lengths.cumsum() - lengths, SLOT + self._config.rules.slots
        games, sample = np.repeat(np.arange(len(deals)), lengths), self._encode(steps[0].decision.view[0])
        seats, chosen = np.empty((2, count), np.int8)
        observations, masks = np.empty((count, sample.shape[1]), sample.dtype), np.empty((count, actions), bool)
        values = np.full((count, actions), np.nan, np.float32) if any(self._judges) else None
        for step in steps:
            rows, view = starts[step.decision.games] + step.numbers, step.decision.view
            seats[rows], chosen[rows] = step.decision.seat, step.actions
            observations[rows], masks[rows] = self._encode(view), view.legal
            if values is not None and step.values is not None:
                values[rows] = step.values
        columns = {
            "deal": games + deals.start,
            "step": (np.arange(count) - starts[games]).astype(np.int32),
            "seat": seats,
            "observation": _lists(observations),
            "action_mask": _lists(masks),
            "action": chosen,
            "return": returns[games, seats],
        }
        return pa.table(columns | ({} if values is None else {"action_values": _lists(values)}))


def _lists(rows: Any) -> pa.Array:
    item = pa.field("element", pa.from_numpy_dtype(rows.dtype), nullable=False)
    return pa.FixedSizeListArray.from_arrays(pa.array(rows.ravel()), type=pa.list_(item, rows.shape[1]))


class _Writer:
    """Gathers chunks into row groups, so that no hole is split between two."""

    def __init__(self, path: Path, about: dict[str, Any]) -> None:
        self._path, self._metadata = path, {"golfsim": json.dumps(about)}
        self._file: Any = None
        self._waiting: list[pa.Table] = []
        self.holes = self.steps = self.capped = 0

    def add(self, chunk: Chunk) -> None:
        self._waiting.append(chunk.sums["rows"])
        self.holes += chunk.samples
        self.steps += len(chunk.sums["rows"])
        self.capped += chunk.sums["capped"]
        if sum(rows.nbytes for rows in self._waiting) >= _ROW_GROUP_BYTES:
            self._write()

    def _write(self) -> None:
        rows = pa.concat_tables(self._waiting).replace_schema_metadata(self._metadata)
        self._file = self._file or pq.ParquetWriter(self._path, rows.schema, **_PARQUET)
        self._file.write_table(rows, row_group_size=len(rows))
        self._waiting.clear()

    def __enter__(self) -> "_Writer":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            if self._waiting and not failure:
                self._write()
        finally:
            if self._file:
                self._file.close()
