"""Playing a run's chunks on Dask workers."""

import hashlib
import importlib
import io
import logging
import multiprocessing
import os
import site
import sys
import sysconfig
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from types import ModuleType
from typing import Any

import cloudpickle
import dask
from distributed import Client, KilledWorker, LocalCluster

from golfsim.errors import GolfError, quoted
from golfsim.runs.chunks import Pace, Work, run_chunks, uninterrupted
from golfsim.runs.config import ClusterLike
from golfsim.stats.sums import Chunk
from golfsim.version import __version__

_TASK_SECONDS = 1  # a task costs some milliseconds to send, schedule and fold in
_GROWTH = 8
_MOST_STREAMED = 32_000_000  # bytes that one task sends back
_CONNECT_SECONDS = 4
_SECONDS_WITH_NO_WORKER = 60
_LOOPBACK = "127.0.0.1"
# Dask's watch over itself would take some of the cores that it shares with its workers here.
_QUIET = {
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "5s",
    "distributed.admin.system-monitor.gil.enabled": False,
}

_PYTHON = "{}.{}".format(*sys.version_info)
# As text, since a function's bytecode would crash a worker on another Python, and its name one with no golfsim.
_TASK = "import_module('golfsim.runs.cluster').play_task(*arguments)"

_log = logging.getLogger("golfsim")
_on_this_thread = threading.local()


@contextmanager
def workers_of(cluster: ClusterLike) -> Iterator["Workers"]:
    """The workers of a client, of a scheduler's address, or of `local:N`. Only what is started here is closed."""
    with ExitStack() as stack:
        client: Any = cluster
        if isinstance(cluster, str):
            address = stack.enter_context(_local(int(cluster[6:]))) if cluster.startswith("local:") else cluster
            try:
                client = stack.enter_context(Client(address, timeout=_CONNECT_SECONDS, set_as_default=False))
            except (OSError, ValueError, TypeError, RuntimeError):
                raise GolfError(
                    f"No Dask scheduler answered at {quoted(cluster)}. Check the address, as in tcp://HOST:8786, "
                    "and that `dask scheduler` is running there."
                ) from None
        yield Workers(client)


def _local(processes: int) -> Any:
    if getattr(multiprocessing.current_process(), "_inheriting", False):
        sys.exit(1)  # this is a worker, running a script that has no guard. The script's own process says so
    with dask.config.set(_QUIET):
        try:
            # Left to itself, Dask would serve its dashboard on every address.
            return LocalCluster(
                n_workers=processes,
                threads_per_worker=1,
                host=_LOOPBACK,
                dashboard_address=f"{_LOOPBACK}:0",
                worker_dashboard_address=f"{_LOOPBACK}:0",
                silence_logs=logging.CRITICAL,
                memory_limit=None,
            )
        except RuntimeError:
            raise GolfError(
                "The local workers did not start. Each runs your script's file again, so put the script's work "
                'under the guard `if __name__ == "__main__":`.'
            ) from None


class Workers:
    def __init__(self, client: Any) -> None:
        self._client = client
        with self._explained():
            self._check_workers()

    def _check_workers(self) -> None:
        workers = self._client.get_versions()["workers"]
        for address, versions in workers.items():
            python = ".".join(versions["host"]["python"].split(".")[:2])
            _check_same("Python", python, _PYTHON, f"The worker at {address}")
        for address, version in self._client.run(_version_finder(), workers=list(workers), on_error="ignore").items():
            _check_same("golfsim", version, __version__, f"The worker at {address}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except KilledWorker:
            raise GolfError("The same chunk brought down several workers in turn. See their logs.") from None
        except (CancelledError, OSError) as error:
            raise GolfError(f"The connection to the Dask scheduler was lost ({type(error).__name__}).") from None

    def run(self, work: Work, fold: Callable[[Chunk], None], samples: range, pace: Pace) -> None:
        """Folds in each task's result, in order. Dask plays a lost worker's tasks again elsewhere."""
        if not samples:
            return
        client = self._client
        pickled = _pickled((work, pace))
        size = pace.first
        digest = hashlib.sha256(pickled).hexdigest()
        # As a task's result, and not scattered, it can be made again if the workers that hold it die.
        payload = client.submit(bytes, pickled, key=f"golfsim-work-{digest}")
        pending: deque[Any] = deque()
        try:
            while samples or pending:
                with self._explained():
                    room = 2 * sum(client.nthreads().values()) + 1
                    while samples and len(pending) < room:
                        span, samples = samples[:size], samples[size:]
                        arguments = [_PYTHON, __version__, digest, payload, span.start, span.stop]
                        names = {"import_module": importlib.import_module, "arguments": arguments}
                        pending.append(client.submit(eval, _TASK, names, pure=False))
                    chunk, seconds = self._result(pending.popleft())
                streamed = sum(map(len, chunk.streams.values()))
                growth = min(_TASK_SECONDS / max(seconds, 1e-6), _MOST_STREAMED / max(streamed, 1), _GROWTH)
                size = max(int(chunk.samples * growth), size // 2, pace.smallest)
                size -= size % pace.smallest
                with uninterrupted():
                    fold(chunk)
        finally:
            for future in (*pending, payload):
                future.release()

    def _result(self, future: Any) -> Any:
        # A timeout on `result` could cut a transfer short, and Dask's client fetches nothing more after that.
        is_done = threading.Event()
        future.add_done_callback(lambda _: is_done.set())
        deserted = 0
        while not is_done.wait(timeout=1):
            if self._client.status != "running":
                raise CancelledError
            deserted = 0 if self._client.nthreads() else deserted + 1
            if deserted == _CONNECT_SECONDS:
                _log.warning("The Dask scheduler has no workers yet. Waiting up to a minute for one.")
            if deserted == _SECONDS_WITH_NO_WORKER:
                cause = f"The Dask scheduler has had no workers for {deserted} seconds."
                raise GolfError(f"{cause} Start some with: dask worker ADDRESS")
        try:
            return future.result()
        except (ImportError, TypeError):
            self._check_workers()  # one that has just joined may lack golfsim, or have another play_task
            raise


def _check_same(what: str, theirs: str | None, ours: str, who: str) -> None:
    if theirs != ours:
        found = f"{what} {theirs}" if theirs else f"no {what}"
        raise GolfError(f"{who} has {found}, and this is {ours}. Install this version there, or stop it.")


# An inner function travels as code, so that it runs even where golfsim is missing or of another version.
def _version_finder() -> Callable[[], str | None]:
    def find_version() -> str | None:
        try:
            from golfsim import version
        except ImportError:
            return None
        return version.__version__

    return find_version


def play_task(python: str, version: str, digest: str, pickled: bytes, start: int, stop: int) -> tuple[Chunk, float]:
    """On a worker: plays some samples in the usual chunks. Each thread has its own copy of the agents."""
    _check_same("Python", _PYTHON, python, "A worker that has just joined")
    _check_same("golfsim", __version__, version, "A worker that has just joined")
    if getattr(_on_this_thread, "digest", None) != digest:
        try:
            _on_this_thread.job = cloudpickle.loads(pickled)
            _on_this_thread.digest = digest
        except ImportError as error:
            raise GolfError(f"An agent needs something that a worker lacks: {error}. Install it there.") from None
    work, pace = _on_this_thread.job
    chunks = list[Chunk]()
    started = time.perf_counter()
    run_chunks(work, chunks.append, range(start, stop), 1, pace)
    return Chunk.joining(chunks), time.perf_counter() - started


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, part: Any) -> Any:
        """An agent's neighbour goes whole, even if it is in a cycle of imports or another module has its name."""
        if isinstance(part, ModuleType) and sys.modules.get(part.__name__) is not part:
            return (
                ModuleType,
                (part.__name__,),
                {key: value for key, value in vars(part).items() if key != "__builtins__"},
            )
        return super().reducer_override(part)


def _pickled(job: object) -> bytes:
    """Users' own modules go whole, with what they have loaded, as the workers cannot import them."""
    installed = (*sysconfig.get_paths().values(), *site.getsitepackages(), site.getusersitepackages())
    places = tuple(os.path.join(place, "") for place in installed if place != sys.prefix)
    already = cloudpickle.list_registry_pickle_by_value()
    own = {
        module
        for name, module in list(sys.modules.items())
        if isinstance(file := getattr(module, "__dict__", {}).get("__file__"), str)
        and file.endswith(".py")
        and os.path.isabs(file)
        and not file.startswith(places)
        and name == module.__name__
        and name.partition(".")[0] not in ("golfsim", *already)
    }
    for module in own:
        cloudpickle.register_pickle_by_value(module)
    try:
        _Pickler(pickled := io.BytesIO()).dump(job)
        return pickled.getvalue()
    except Exception as error:  # pickling runs users' code, which may raise anything
        raise GolfError(f"An agent cannot be sent to the workers: {error}. Keep only plain data in it.") from None
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)
