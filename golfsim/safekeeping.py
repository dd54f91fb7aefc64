"""Which files a command may write: never one of its inputs, one that a user has changed, or one that another run has.

`--overwrite` replaces only what golfsim wrote and nobody has changed since, or a file that golfsim never wrote.
"""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from golfsim.errors import GolfError, option
from golfsim.files import cache_root, is_input, make_folder, remove_leftovers, write_text

OVERWRITE = option("overwrite", True)
CARRY_ON = "Once that is mended, run the same command again to carry on."  # after a fault of the disk
_MOST_REMEMBERED = 1000  # files
_PATIENCE = 0.2  # seconds. filelock clears the lock of a dead process at one try, and takes it at the next
# On a disk with no flock, filelock writes its process's number in the lock. Otherwise a lock is empty.
_LOCK_CONTENT = re.compile(rb"\Z|[0-9]+\r?\n|filelock")


def check_writable(path: Path, overwrite: bool) -> None:
    """Refuses, before any work is done, a file that could not or should not be written."""
    if os.path.isdir(path):
        raise GolfError(f"{path} is a folder.", "Give the name of a file.")
    if os.path.exists(path) and not os.path.isfile(path):
        raise GolfError(f"{path} is not a plain file.", "Give the name of a file.")
    if is_input(path):
        raise GolfError(f"{path} is one of this run's inputs, so it cannot be an output too.", "Choose another name.")
    if os.path.lexists(path) and not overwrite:
        raise GolfError(f"{path} already exists.", "Choose another name, or pass " + OVERWRITE + ".")
    if path.exists() and _stamps().get(os.path.realpath(path)) not in (None, _stamp(path)):
        raise changed_since_written(path)
    _check_folder(path.parent)


def changed_since_written(path: Path) -> GolfError:
    cause = f"{path} has changed since golfsim wrote it, so it will not be replaced."
    return GolfError(cause, "Move it or delete it, or write somewhere else.")


def _check_folder(folder: Path) -> None:
    nearest = next(place for place in (folder, *folder.absolute().parents) if os.path.lexists(place))
    if not os.path.isdir(nearest):
        what = "a file" if os.path.exists(nearest) else "a link to nothing"
        raise GolfError(f"{nearest} is {what}, so it cannot hold results.", "Choose a folder.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise GolfError(f"Cannot write in {nearest}.", "Choose another folder.")


@contextmanager
def claimed(path: Path, overwrite: bool) -> Iterator[None]:
    """Keeps the name of an output file for one run, from before its work until the file is written."""
    check_writable(path, overwrite)
    with exclusive(path.with_name(f".{path.name}.lock"), path):
        remove_leftovers(path.parent, [path.name])
        before = _stamp(path)
        try:
            yield
        finally:
            if _stamp(path) != before:
                remember(path, _stamp(path))


@contextmanager
def exclusive(lock: Path, output: Path) -> Iterator[None]:
    """Holds the lock of an output, or refuses if another run has it. It is released however the process ends."""
    import filelock  # slow to import

    if lock.is_symlink() or lock.is_dir() or not _could_be_a_lock(lock):
        raise GolfError(f"golfsim needs the name {lock} for a lock, and did not make what is there.", "Move it.")
    make_folder(lock.parent)
    try:
        held = filelock.FileLock(lock, timeout=_PATIENCE).acquire()
    except filelock.Timeout:
        raise GolfError(f"Another run is writing to {output}.", "Wait for it, or choose another name.") from None
    with held:
        try:
            yield
        finally:
            with suppress(OSError):  # Windows removes it on release instead
                lock.unlink()


def _could_be_a_lock(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as file:
        return bool(_LOCK_CONTENT.match(file.read(100)))
    return True


# A results folder has a manifest, which tells if one of its files has changed. A file that stands alone has nowhere
# to keep that, so its size and time are kept in the cache.


def _stamp(path: Path) -> list[int] | None:
    return [path.stat().st_size, path.stat().st_mtime_ns] if path.is_file() else None


def _stamps() -> dict[str, list[int] | None]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads((cache_root() / "written.json").read_bytes()))
    return {}


def remember(path: Path, stamp: list[int] | None) -> None:
    """Notes how golfsim left a file or, with None, that it is still adding to it."""
    name = os.path.realpath(path)
    others = [entry for entry in _stamps().items() if entry[0] != name]
    with suppress(OSError):  # the run has no need of the cache
        remove_leftovers(cache_root(), ["written.json"])
        write_text(cache_root() / "written.json", json.dumps([*others[-_MOST_REMEMBERED:], (name, stamp)]))
