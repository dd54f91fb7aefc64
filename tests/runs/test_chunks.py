import pytest

from golfsim.runs import chunks
from golfsim.runs.chunks import Pace, run_chunks
from golfsim.stats.sums import Chunk


def sizes_of_chunks(monkeypatch, holes, holes_a_second):
    """By a clock that only the work moves."""
    sizes = []
    monkeypatch.setattr(chunks.time, "perf_counter", lambda: sum(sizes) / holes_a_second)

    def work(span, stop):
        sizes.append(len(span))
        return Chunk(len(span), {}, {})

    run_chunks(work, lambda chunk: None, range(holes), 1, Pace(first=16, largest=65_536, fixed=False))
    assert sum(sizes) == holes
    return sizes


@pytest.mark.parametrize(
    ("holes", "holes_a_second", "largest"),
    [
        (100_000, 200_000, 10_000),  # a moment's worth
        (100_000, 20_000, 2048),  # enough to fill the lanes
        (100_000, 2000, 500),  # as many as Ctrl-C can wait for
        (1000, 2000, 250),  # a share of a short run
    ],
)
def test_chunks_grow_to_suit_the_players(monkeypatch, holes, holes_a_second, largest):
    assert max(sizes_of_chunks(monkeypatch, holes, holes_a_second)) == pytest.approx(largest, abs=1)
