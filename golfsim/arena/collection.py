"""`collect`: every decision of some holes, as a Parquet data set."""

import threading
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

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
from golfsim.engine.state import SLOT
from golfsim.rules.moves import Phase
from golfsim.runs.chunks import AbandonedError, run_chunks
from golfsim.runs.config import Progress, RunConfig
from golfsim.runs.match import Match
from golfsim.runs.table_file import table_file
from golfsim.stats.sums import Chunk

FORMAT = 1
_USUAL_HOLES = 100_000
_MOST_HOLES_AT_ONCE = 1024
_MOST_BYTES_AT_ONCE = 2**29  # of observations, even if every hole of a chunk ran to the turn cap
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
    started = time.perf_counter()
    names = [spec.name for spec in specs]
    match = Match(config, [load_agent(spec) for spec in specs])
    holes = holes or min(_USUAL_HOLES, *(agent.default_holes for agent in match.agents))
    widest = 4 * encoding_of(config.rules, config.players)[1] * most_moves(config.rules, config.players)
    pace = match.pace_in_python(min(_MOST_HOLES_AT_ONCE, _MOST_BYTES_AT_ONCE // widest))
    about = {"format": FORMAT, **config.to_dict(), "agents": names, "observation": observation}
    counts: Counter[str] = Counter()

    with table_file(path, config.overwrite, about, **_PARQUET) as add:

        def fold(chunk: Chunk) -> None:
            add(chunk.sums["rows"])
            counts.update(holes=chunk.samples, steps=len(chunk.sums["rows"]), capped=chunk.sums["capped"])
            if progress:
                progress(counts["holes"], holes)

        run_chunks(_Collector(match, observation).play, fold, range(holes), config.threads, pace)
    return Collection(config, names, path, holes, counts["steps"], counts["capped"], time.perf_counter() - started)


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
        lengths = np.zeros(len(deals), np.int64)
        steps = []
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
        return Chunk(len(deals), {"rows": rows, "capped": int(truth.capped.sum())})

    def _rows(self, deals: range, steps: list[_Step], lengths: Ints, returns: Floats) -> pa.Table:
        """In order of deal, and then of move."""
        count = int(lengths.sum())
        starts = lengths.cumsum() - lengths
        actions = SLOT + self._config.rules.slots
        games = np.repeat(np.arange(len(deals)), lengths)
        sample = self._encode(steps[0].decision.view[0])
        seats, chosen = np.empty((2, count), np.int8)
        observations = np.empty((count, sample.shape[1]), sample.dtype)
        masks = np.empty((count, actions), bool)
        values = np.full((count, actions), np.nan, np.float32) if any(self._judges) else None
        for step in steps:
            rows = starts[step.decision.games] + step.numbers
            view = step.decision.view
            seats[rows], chosen[rows] = step.decision.seat, step.actions
            observations[rows] = self._encode(view)
            masks[rows] = view.legal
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
