"""A row for each hole and seat, as Parquet.

A Parquet file cannot be added to, so the rows are spooled as Arrow streams, and turned into one at the end.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from golfsim.engine.features.margins import win_shares
from golfsim.files import atomic
from golfsim.rules.limits import MAX_GAME_HOLES
from golfsim.runs.config import RunConfig
from golfsim.runs.folder import to_json
from golfsim.runs.match import Played

PARQUET_FORMAT = 1
_ROW_GROUP = 250_000  # the file's index grows with the number of groups


def spooled_rows(played: Played, names: Sequence[str]) -> bytes:
    rows = _rows(played, names)
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, rows.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as stream:
        stream.write_table(rows)
    return bytes(sink.getvalue())


def write_parquet(spool: Path, config: RunConfig, names: Sequence[str], path: Path) -> None:
    metadata = {"golfsim": to_json({"format": PARQUET_FORMAT, **config.to_dict(), "agents": list(names)})}
    with ExitStack() as stack:
        writer = None
        for group in _row_groups(spool):
            rows = group.replace_schema_metadata(metadata)
            writer = writer or stack.enter_context(pq.ParquetWriter(stack.enter_context(atomic(path)), rows.schema))
            writer.write_table(rows)


def _row_groups(spool: Path) -> Iterator[pa.Table]:
    waiting: list[pa.Table] = []
    with pa.OSFile(str(spool.absolute())) as file:
        while file.tell() < file.size():
            waiting.append(pa.ipc.open_stream(file).read_all())
            if sum(map(len, waiting)) >= _ROW_GROUP or file.tell() == file.size():
                yield pa.concat_tables(waiting)
                waiting.clear()


def _rows(played: Played, names: Sequence[str]) -> pa.Table:
    players = len(names)
    outcomes = played.outcomes
    seats = np.tile(np.arange(players, dtype=np.int8), len(outcomes))
    deals = played.deals.repeat(players)
    closer = outcomes["closer"].repeat(players)
    agents = list(dict.fromkeys(names))
    games = {} if played.bounds is None else {"game": deals // MAX_GAME_HOLES, "hole": deals % MAX_GAME_HOLES}
    return pa.table(
        {
            "deal": deals,
            **games,
            "seat": seats,
            "agent": pa.DictionaryArray.from_arrays(np.array([agents.index(name) for name in names])[seats], agents),
            "strokes": outcomes["strokes"][:, :players].ravel(),
            "win": win_shares(outcomes["strokes"][:, :players]).ravel(),
            "turns": outcomes["turns"][:, :players].ravel(),
            "takes": outcomes["takes"][:, :players].ravel(),
            "started": outcomes["starter"].repeat(players) == seats,
            "closed": closer == seats,
            "penalised": (closer == seats) & (outcomes["penalised"].repeat(players) != 0),
            "capped": outcomes["capped"].repeat(players) != 0,
        }
    )
