"""How kernels are compiled, and where the compiled code is kept."""

import functools
import hashlib
import logging
import os
import tempfile
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from llvmlite.binding import get_host_cpu_name
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

F = TypeVar("F", bound=Callable[..., Any])

_PACKAGE = Path(__file__).parent.parent
_OPTIONS = {"error_model": "numpy", "_nrt": False}
_ALSO_DRAWS_ON = {"agents": ["solver"], "learning": ["agents"]}  # besides the engine
_log = logging.getLogger("golfsim")


class _Inner(CPUDispatcher):  # type: ignore[misc]
    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        # Numba would compile a copy for each constant that a caller passes.
        return super().get_call_template(tuple(map(numba.types.unliteral, arguments)), keywords)


def _inner(function: F, **options: bool) -> F:
    options |= {"nopython": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(F, _Inner(function, locals={}, targetoptions=_OPTIONS | options))


def kernel(function: F) -> F:
    """A step that only other kernels call."""
    return _inner(function)


def inline(function: F) -> F:
    """A small kernel that is copied into its callers, so that its vectors stay in registers."""
    return _inner(function, forceinline=True)


def entry(function: F) -> F:
    """A kernel that Python calls. It is cached, and runs without the GIL."""
    return cast(F, _cached(function, functools.partial(numba.njit, nogil=True, no_cfunc_wrapper=True)))


def address_of(function: Callable[[int, int, int], None]) -> int:
    """Compiles a function of three addresses, for kernels to reach through `call`."""
    with global_compiler_lock:
        return int(_c_function(function).address)


@functools.cache
def _c_function(function: Callable[[int, int, int], None]) -> Any:
    return _cached(function, functools.partial(numba.cfunc, "void(int64, int64, int64)"))


def _cached(function: Callable[..., Any], decorator: Callable[..., Any]) -> Any:
    folder = _cache_folder(function.__module__.split(".")[1])
    # Numba reads this setting as it decorates, so other people's functions are not affected.
    with global_compiler_lock:
        theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder or "")
        try:
            return decorator(cache=folder is not None, **_OPTIONS)(function)
        finally:
            numba.config.CACHE_DIR = theirs


def cache_root() -> Path:
    chosen = os.environ.get("GOLFSIM_CACHE_DIR") or os.environ.get("NUMBA_CACHE_DIR")
    return Path(chosen or platformdirs.user_cache_dir("golfsim"))


@functools.cache
def _cache_folder(package: str) -> Path | None:
    """A folder named for every source that a package's kernels can draw on, if it can be written.

    Numba alone would miss an edit to a callee in another file.
    """
    # Machines that share a home folder get one each, so that they do not race to write the same files.
    digest = hashlib.sha256(f"{numba.__version__} {numba.config.CPU_NAME or get_host_cpu_name()}".encode())
    packages = ["engine", package, *_ALSO_DRAWS_ON.get(package, [])]
    sources = {path for name in packages for path in (_PACKAGE / name).rglob("*.py")}
    sources |= {_PACKAGE / "rules" / name for name in ("cards.py", "limits.py", "moves.py")}
    for path in sorted(sources):
        digest.update(path.read_bytes())
    folder = cache_root() / f"{package}-{digest.hexdigest()[:16]}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains the wait, once, when one of our kernels was not in the cache."""

    def __init__(self) -> None:
        self._unsaid = threading.Semaphore()

    def on_start(self, started: Any) -> None:
        ours = started.data["dispatcher"].py_func.__module__.startswith("golfsim.")
        if ours and self._unsaid.acquire(blocking=False):
            if _cache_folder("engine"):
                _log.warning("Compiling kernels for this job, and keeping them. It can take up to half a minute.")
            else:
                _log.warning(
                    "Compiling kernels. %s cannot be written, so every run will do this: "
                    "set GOLFSIM_CACHE_DIR to a folder that can.",
                    cache_root(),
                )

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
