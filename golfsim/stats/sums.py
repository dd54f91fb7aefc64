"""What a run adds up. Sums are exact, so they are the same however the run was split or interrupted."""

from dataclasses import dataclass, field
from typing import Any

Sums = dict[str, Any]
"""NumPy arrays by name. One that could outgrow 64 bits holds Python's ints."""


def added(first: Sums, second: Sums) -> Sums:
    return first | {name: first[name] + entry if name in first else entry for name, entry in second.items()}


@dataclass(frozen=True)
class Chunk:
    """What some samples gave."""

    samples: int
    sums: Sums
    streams: dict[str, bytes] = field(default_factory=dict)  # to be added to files, by the name of their spool
    lists: dict[str, list[Any]] = field(default_factory=dict)  # a few notes each, as JSON could hold them

    @classmethod
    def joining(cls, chunks: list["Chunk"]) -> "Chunk":
        sums: Sums = {}
        for chunk in chunks:
            sums = added(sums, chunk.sums)
        streams = {name: b"".join(chunk.streams[name] for chunk in chunks) for name in chunks[0].streams}
        lists: dict[str, list[Any]] = {}
        for chunk in chunks:
            lists = added(lists, chunk.lists)
        return cls(sum(chunk.samples for chunk in chunks), sums, streams, lists)


@dataclass
class Total:
    """How far one stage of a run has got. Chunks are added in order, so it covers the first `samples`."""

    samples: int = 0
    seconds: float = 0
    sums: Sums = field(default_factory=dict)
    spooled: dict[str, int] = field(default_factory=dict)  # each spool's length and checksum
    lists: dict[str, list[Any]] = field(default_factory=dict)
