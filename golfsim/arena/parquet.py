"""A row for each hole and seat, streamed to Parquet."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from golfsim.arena.folder import to_json
from golfsim.arena.playing import Played
from golfsim.arena.request import Setting
from golfsim.engine.state import NONE
from golfsim.files import atomic
from golfsim.rules.limits import MAX_GAME_HOLES

PARQUET_FORMAT = 1
_ROW_GROUP = 250_000  # the file's index grows with the number of groups


@contextmanager
def parquet_writer(path: Path, setting: Setting, names: Sequence[str]) -> Iterator[Callable[[Played], None]]:
    """The file appears only if the block succeeds and some holes were written."""
    metadata = {"golfsim": to_json({"format": PARQUET_FORMAT, **setting.to_dict(), "agents": list(names)})}
    waiting: list[pa.Table] = []
    writers: list[pq.ParquetWriter] = []

    def flush() -> None:
        table = pa.concat_tables(waiting).replace_schema_metadata(metadata)
        if not writers:
            writers.append(stack.enter_context(pq.ParquetWriter(stack.enter_context(atomic(path)), table.schema)))
        writers[0].write_table(table)
        waiting.clear()

    def write(played: Played) -> None:
        waiting.append(_rows(played, names))
        if sum(map(len, waiting)) >= _ROW_GROUP:
            flush()

    with ExitStack() as stack:
        yield write
        if waiting:
            flush()


def _rows(played: Played, names: Sequence[str]) -> pa.Table:
    players, outcomes = len(names), played.outcomes
    seats, deals = np.tile(np.arange(players, dtype=np.int8), len(outcomes)), played.deals.repeat(players)
    closer = outcomes["closer"].repeat(players)
    won = (outcomes["winners"][:, None] >> np.arange(players)) & 1
    agents = list(dict.fromkeys(names))
    games = {} if played.tees is None else {"game": deals // MAX_GAME_HOLES, "hole": deals % MAX_GAME_HOLES}
    return pa.table(
        {
            "deal": deals,
            **games,
            "seat": seats,
            "agent": pa.DictionaryArray.from_arrays(np.array([agents.index(name) for name in names])[seats], agents),
            "strokes": outcomes["strokes"][:, :players].ravel(),
            "win": (won / won.sum(axis=1, keepdims=True)).ravel(),
            "turns": outcomes["turns"][:, :players].ravel(),
            "takes": outcomes["takes"][:, :players].ravel(),
            "started": outcomes["starter"].repeat(players) == seats,
            "closed": closer == seats,
            "penalised": (closer == seats) & (outcomes["penalised"].repeat(players) != 0),
            "capped": closer == NONE,
        }
    )
