"""Where compiled kernels are kept. A file that is damaged is a miss, and one that cannot be written is skipped."""

import functools
import hashlib
import logging
import os
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

from golfsim.files import atomic

_PACKAGE = Path(__file__).parent.parent
_ALSO_DRAWS_ON = {"agents": ["solver"], "learning": ["agents"]}  # besides the engine
_SEAL_BYTES = hashlib.sha256().digest_size
_log = logging.getLogger("golfsim")


def cache_root() -> Path:
    chosen = os.environ.get("GOLFSIM_CACHE_DIR") or os.environ.get("NUMBA_CACHE_DIR")
    return Path(os.path.expanduser(chosen or platformdirs.user_cache_dir("golfsim"))).absolute()


@functools.cache
def _folder_of(package: str) -> Path:
    """A folder named for every source that a package's kernels can draw on.

    Numba alone would miss an edit to a callee in another file.
    """
    digest = hashlib.sha256(f"{numba.__version__} {sys.implementation.cache_tag}".encode())
    packages = ["engine", package, *_ALSO_DRAWS_ON.get(package, [])]
    sources = {path for name in packages for path in (_PACKAGE / name).rglob("*.py")}
    sources |= {_PACKAGE / "rules" / name for name in ("cards.py", "limits.py", "moves.py")}
    for path in sorted(sources):
        digest.update(path.read_bytes())
    return cache_root() / f"{package}-{digest.hexdigest()[:16]}"


class KernelCache(NullCache):  # type: ignore[misc]
    """Stands in for Numba's cache, which has no checksum and would run machine code that had gone bad.

    Each signature, on each kind of processor, has one file: a seal, and then the pickled code.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = f"{function.__module__}.{function.__qualname__}"
        self._closure = [cell.cell_contents for cell in function.__closure__ or ()]
        self._folder = _folder_of(function.__module__.split(".")[1])

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        path = self._path(signature, context.codegen())
        try:
            stored = path.read_bytes()
        except OSError:
            return None
        seal, code = stored[:_SEAL_BYTES], stored[_SEAL_BYTES:]
        return CompileResult._rebuild(context, *pickle.loads(code)) if seal == _seal(path, code) else None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        assert not compiled.library.has_dynamic_globals, "it holds an address that only this process has"
        path, code = self._path(signature, compiled.codegen), dumps(compiled._reduce())
        try:
            with atomic(path) as partial:
                partial.write_bytes(_seal(path, code) + code)
        except OSError as error:
            _warn_once(self._folder.parent, error.strerror)

    def _path(self, signature: Any, codegen: Any) -> Path:
        variant = hashlib.sha256(repr((signature, codegen.magic_tuple())).encode() + dumps(self._closure))
        return self._folder / f"{self._name}.{variant.hexdigest()[:16]}.nbc"


def _seal(path: Path, code: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + code).digest()


@functools.cache
def _warn_once(root: Path, reason: str) -> None:
    _log.warning(
        "%s cannot be written (%s), so every run will compile again. Set GOLFSIM_CACHE_DIR to a folder that can.",
        root,
        reason,
    )
