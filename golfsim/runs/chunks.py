"""Splitting a run into chunks, playing them on threads, and stopping cleanly on Ctrl-C."""

import itertools
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass

from golfsim.stats.sums import Chunk

LARGEST_CHUNK = 65_536
_CHUNK_SECONDS = 0.05  # long enough to hide Python's share, and short enough for Ctrl-C
# In a small chunk most lanes stand idle, waiting for its last holes. So slow players have longer, to fill one.
_FULL_CHUNK, _SECONDS_TO_FILL = 2048, 0.25
_CHUNKS_FOR_A_THREAD = 4  # at least, where they are made longer, so that the threads end together
_GROWTH = 4


class AbandonedError(Exception):
    """Ends a chunk whose result nobody wants any more."""


Work = Callable[[range, threading.Event], Chunk]
"""Plays some samples. A slow one raises `AbandonedError` once the event is set."""


@dataclass(frozen=True)
class Pace:
    """The sizes of chunks. They grow until they take a moment each: no result depends on them."""

    first: int
    largest: int
    fixed: bool  # they grow by a set schedule instead, and run on one thread
    smallest: int = 1


def run_chunks(work: Work, fold: Callable[[Chunk], None], samples: range, threads: int, pace: Pace) -> None:
    """Folds in each chunk's result, in order, on this thread."""
    stop = threading.Event()
    size = pace.first
    full = min(_FULL_CHUNK, len(samples) // (_CHUNKS_FOR_A_THREAD * threads))

    def spans() -> Iterator[range]:
        start = samples.start
        while start < samples.stop:
            span = range(start, min(start + size, samples.stop))
            yield span
            start = span.stop

    def timed(span: range) -> Chunk:
        nonlocal size
        started = time.perf_counter()
        result = work(span, stop)
        rate = len(span) / max(time.perf_counter() - started, 1e-6)
        timely = max(rate * _CHUNK_SECONDS, min(rate * _SECONDS_TO_FILL, full))
        grown = len(span) * _GROWTH if pace.fixed else min(len(span) * _GROWTH, int(timely))
        size = min(max(grown, size // 2, pace.smallest), pace.largest)
        return result

    results = map(timed, spans()) if pace.fixed or threads == 1 else _on_threads(timed, spans(), threads)
    try:
        for result in results:
            with uninterrupted():
                fold(result)
    finally:
        stop.set()


def _on_threads(work: Callable[[range], Chunk], spans: Iterator[range], threads: int) -> Iterator[Chunk]:
    pool = ThreadPoolExecutor(threads, thread_name_prefix="golfsim chunks")
    pending: deque[Future[Chunk]] = deque()
    try:
        # The first chunk runs here, where Ctrl-C can stop it if it has to compile.
        yield from map(work, itertools.islice(spans, 1))
        while True:
            pending.extend(pool.submit(work, span) for span in itertools.islice(spans, 2 * threads + 1 - len(pending)))
            if not pending:
                return
            # Windows delivers Ctrl-C only between waits.
            if wait([pending[0]], timeout=0.2).done:
                yield pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Holds Ctrl-C back until the block ends, so that totals and files always agree."""
    on_main = threading.current_thread() is threading.main_thread()
    if not on_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    pressed = threading.Event()
    signal.signal(signal.SIGINT, lambda *_: pressed.set())
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if pressed.is_set():
        raise KeyboardInterrupt
