"""Where compiled kernels are kept. A file that is damaged is a miss, and one that cannot be written is skipped."""

import functools
import hashlib
import logging
import os
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import CodeType
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

from golfsim.files import cache_root, tidied, write_bytes
from golfsim.loaded_code import PLAIN_TYPES, CodeDigest

_ENGINE = Path(__file__).parent
# These teach Numba new types and passes, which no kernel names. So they are known by their text, read as they load.
_COMPILER_SOURCES = [_ENGINE / "compiler.py", _ENGINE / "jit.py", *sorted((_ENGINE / "simd").glob("*.py"))]
_COMPILER = (
    sys.implementation.cache_tag,
    numba.__version__,
    llvmlite.__version__,
    hashlib.sha256(b"".join(path.read_bytes() for path in _COMPILER_SOURCES)).digest(),
)
_SEAL_BYTES = hashlib.sha256().digest_size
_log = logging.getLogger("golfsim")


class _KernelDigest(CodeDigest):
    def follows(self, module: str) -> bool:
        if module.startswith("golfsim."):
            return not module.startswith("golfsim.engine.simd")
        return super().follows(module)

    def persistent_id(self, part: Any) -> Any:
        if type(part) in PLAIN_TYPES:
            return None
        if isinstance(part, np.dtype | CodeType):
            return _in_brief(part)
        # Numba numbers its types in the order in which a process meets them.
        return part.name if isinstance(part, numba.types.Type) else super().persistent_id(part)


@functools.cache
def _in_brief(part: "np.dtype[Any] | CodeType") -> bytes:
    """Every command starts by working out its kernels' keys, and most kernels share their structs and helpers."""
    if isinstance(part, CodeType):
        constants = [_in_brief(each) if isinstance(each, CodeType) else each for each in part.co_consts]
        return repr((part.co_code, part.co_names, constants)).encode()
    fields = [(name, _in_brief(kind), offset) for name, (kind, offset, *_) in (part.base.fields or {}).items()]
    return hashlib.sha256(repr((part.base.str, part.shape, fields)).encode()).digest()


def key_of(function: Callable[..., Any]) -> str:
    """A digest of a kernel, of those that it calls and of their constants and structs, as this process has them.

    Numba's own key is one file's date, so it would miss an edit to a callee in another file.
    """
    digest = _KernelDigest()
    digest.add((_COMPILER, function))
    digest.add_all_that_is_used()
    assert digest.is_complete, f"{function.__qualname__} uses a global that cannot be pickled"
    return digest.hexdigest()


class KernelCache(NullCache):  # type: ignore[misc]
    """Replaces Numba's cache, which has no checksum and would run machine code that had gone bad.

    Each signature, on each kind of processor, has one file: a seal, and then the pickled code.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def has(self, signature: Any, codegen: Any) -> bool:
        return self._path(signature, codegen).exists()

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        path = self._path(signature, context.codegen())
        with suppress(OSError):
            stored = path.read_bytes()
            seal, code = stored[:_SEAL_BYTES], stored[_SEAL_BYTES:]
            if seal == _seal(path, code):
                _note_use(path)
                return CompileResult._rebuild(context, *pickle.loads(code))
        _explain_the_wait()
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        assert not compiled.library.has_dynamic_globals, "it holds an address that only this process has"
        path = self._path(signature, compiled.codegen)
        code = dumps(compiled._reduce())
        try:
            write_bytes(path, _seal(path, code) + code)
        except OSError as error:
            _warn_once(cache_root(), error.strerror)

    def _path(self, signature: Any, codegen: Any) -> Path:
        variant = repr((key_of(self._function), signature, codegen.magic_tuple()))
        name = f"{self._function.__module__}.{self._function.__qualname__}"
        return _tidied_folder(cache_root()) / f"{name}.{hashlib.sha256(variant.encode()).hexdigest()[:16]}.nbc"


@functools.cache
def _tidied_folder(root: Path) -> Path:
    # Up to 0.3.0, each version of the sources had a folder of its own.
    for folder in root.glob("*-" + "[0-9a-f]" * 16):
        with suppress(OSError):  # it stays if anything is left in it
            tidied(folder).rmdir()
    return tidied(root / "kernels")


def _note_use(path: Path) -> None:
    with suppress(OSError):  # a cache that cannot be written can still be read
        os.utime(path)


@functools.cache
def _explain_the_wait() -> None:
    _log.warning("Compiling kernels for this job, and keeping them. It takes 5 to 20 seconds.")


def _seal(path: Path, code: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + code).digest()


@functools.cache
def _warn_once(root: Path, reason: str) -> None:
    _log.warning(
        "%s cannot be written (%s), so every run will compile again. Set GOLFSIM_CACHE_DIR to a folder that can.",
        root,
        reason,
    )
