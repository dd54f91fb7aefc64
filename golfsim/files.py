"""Reading text as people save it, and writing a file whole or not at all."""

import functools
import io
import json
import os
import re
import secrets
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import TextIO

import platformdirs

from golfsim.errors import GolfError

StrPath = str | os.PathLike[str]

# The first eight digits are the number of the process that is writing it.
_PARTIAL = re.compile(r"\.(?P<stem>.+)\.(?P<writer>[0-9a-f]{8})(?:[0-9a-f]{4})?\.partial(?P<suffix>(?:\.[^.]+)?)")
_UNUSED_SECONDS = 30 * 24 * 3600

_inputs: ContextVar[set[str] | None] = ContextVar("inputs", default=None)


def cache_root() -> Path:
    """The folder for whatever golfsim could make again."""
    chosen = os.environ.get("GOLFSIM_CACHE_DIR") or os.environ.get("NUMBA_CACHE_DIR")
    return Path(os.path.expanduser(chosen or platformdirs.user_cache_dir("golfsim"))).absolute()


@contextmanager
def noting_inputs() -> Iterator[None]:
    """Keeps a list of the files that a command reads, so that it never writes over one. It decorates each command."""
    outer = _inputs.get()
    token = _inputs.set(set() if outer is None else outer)
    try:
        yield
    finally:
        _inputs.reset(token)


def note_input(path: StrPath) -> None:
    if (inputs := _inputs.get()) is not None:
        inputs.add(os.path.abspath(path))


def is_input(path: Path) -> bool:
    """Whether the running command has read this file, under any of its names."""
    return path.exists() and any(os.path.exists(read) and path.samefile(read) for read in _inputs.get() or ())


@contextmanager
def open_text(path: StrPath) -> Iterator[TextIO]:
    """Opens UTF-8 or UTF-16 text, with or without a byte-order mark, and with any line ends.

    A stray byte, such as an accent in a comment saved in a Windows code page, reads as U+FFFD.
    """
    try:
        file = Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise GolfError(f"Cannot read {path}: {error.strerror}.") from None
    note_input(path)
    with file:
        encoding = json.detect_encoding(file.peek(4)[:4])
        yield io.TextIOWrapper(file, encoding=encoding, errors="replace")


@contextmanager
def naming_in_errors(path: Path) -> Iterator[None]:
    """The error of a full disk names no file by itself."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, os.strerror(error.errno) if error.errno else str(error), str(path)) from error


def sync_folder(folder: Path) -> None:
    """Makes the names that were added, changed or removed in it survive a loss of power."""
    with suppress(OSError):  # Windows and some network disks have no such call
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def make_folder(folder: Path) -> None:
    missing = [place for place in (folder, *folder.parents) if not place.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    for place in missing:
        sync_folder(place.parent)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Gives a temporary path to write, which becomes `path` only if the block succeeds.

    It is absolute, as PyArrow and pandas would take `run-23:40/a` for a URI, and `~/a` for the home folder.
    """
    partial = path.absolute().with_name(f".{path.stem}.{os.getpid():08x}{secrets.token_hex(2)}.partial{path.suffix}")
    with naming_in_errors(path):
        make_folder(path.parent)
        try:
            yield partial
            with partial.open("r+b") as file:
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    sync_folder(path.parent)


def write_bytes(path: Path, content: bytes) -> None:
    with atomic(path) as partial:
        partial.write_bytes(content)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def remove_leftovers(folder: Path, names: Collection[str] = ("*",)) -> None:
    """Removes the temporary files that killed processes left of these files. A name may be a pattern."""
    for path in folder.glob(".*.partial*"):
        if parts := _PARTIAL.fullmatch(path.name):
            intended = Path(parts["stem"] + parts["suffix"])
            is_named = any(intended.name == name or intended.match(name) for name in names)
            if is_named and not _is_running(int(parts["writer"], 16)):
                with suppress(OSError):  # another process may be doing the same
                    path.unlink()


def _is_running(process: int) -> bool:
    import psutil  # only where there are leftovers, as it is slow to import

    return process in psutil.pids()


@functools.cache
def tidied(folder: Path) -> Path:
    """A folder of the cache, less the leftovers of kills and those of golfsim's files that have lain unused a month."""
    remove_leftovers(folder)
    for path in folder.glob("golfsim.*"):
        with suppress(OSError):  # another process may be doing the same
            if time.time() - path.stat().st_mtime > _UNUSED_SECONDS:
                path.unlink()
    return folder
