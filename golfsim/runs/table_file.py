"""A large table, written piece by piece as Parquet or CSV."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from golfsim.files import atomic
from golfsim.safekeeping import check_writable, claimed

_ROW_GROUP_BYTES = 2**24  # at least, as a Parquet file's index grows with the number of groups


@contextmanager
def table_file(
    path: Path, overwrite: bool, about: Mapping[str, Any], **parquet_options: Any
) -> Iterator[Callable[[pa.Table], None]]:
    """Gives a function that adds rows. The file appears only once it is whole, and no piece is split between groups.

    A name that ends in .csv gives CSV. Parquet also keeps `about`, as JSON in its metadata.
    """
    with claimed(path, overwrite), atomic(path) as partial, ExitStack() as stack:
        waiting: list[pa.Table] = []
        writer: Any = None

        def write() -> None:
            nonlocal writer
            rows = pa.concat_tables(waiting).replace_schema_metadata({"golfsim": json.dumps(about)})
            waiting.clear()
            if writer is None and path.suffix.lower() == ".csv":
                writer = stack.enter_context(pyarrow.csv.CSVWriter(partial, rows.schema))
            elif writer is None:
                writer = stack.enter_context(pyarrow.parquet.ParquetWriter(partial, rows.schema, **parquet_options))
            writer.write_table(rows, max(len(rows), 1))

        def add(rows: pa.Table) -> None:
            waiting.append(rows)
            if sum(piece.nbytes for piece in waiting) >= _ROW_GROUP_BYTES:
                write()

        yield add
        if waiting:
            write()
        check_writable(path, overwrite)  # another program may have taken the name since
