"""Reading text as people save it, and writing files so that nothing is lost."""

import io
import json
import os
import re
import secrets
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from golfsim.errors import GolfError

StrPath = str | os.PathLike[str]
_CHECKED_BYTES = 65_536


@contextmanager
def open_text(path: StrPath) -> Iterator[TextIO]:
    """Opens UTF-8 or UTF-16 text, with or without a byte-order mark, and with any line ends.

    A stray byte, such as an accent in a comment saved in a Windows code page, reads as U+FFFD.
    """
    try:
        file = Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        raise GolfError(f"Cannot read {path}: {error.strerror}.") from None
    with file:
        encoding = json.detect_encoding(file.peek(4)[:4])
        yield io.TextIOWrapper(file, encoding=encoding, errors="replace")


def check_writable(path: Path, overwrite: bool) -> None:
    """Refuses, before any work is done, a file that could not or should not be written."""
    if os.path.isdir(path):
        raise GolfError(f"{path} is a folder. Give the name of a file.")
    if os.path.exists(path) and not os.path.isfile(path):
        raise GolfError(f"{path} is not a plain file. Give the name of a file.")
    if os.path.lexists(path) and not overwrite:
        raise GolfError(f"{path} already exists. Choose another name, or pass --overwrite.")
    _check_folder(path.parent)


def _check_folder(folder: Path) -> None:
    nearest = next(place for place in (folder, *folder.absolute().parents) if os.path.lexists(place))
    if not os.path.isdir(nearest):
        what = "a file" if os.path.exists(nearest) else "a link to nothing"
        raise GolfError(f"{nearest} is {what}, so it cannot hold results. Choose a folder.")
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise GolfError(f"Cannot write in {nearest}. Choose another folder.")


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    """Names the file in an error, which a full disk does not."""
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


def _make_folder(folder: Path) -> None:
    missing = [place for place in (folder, *folder.parents) if not place.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    for place in missing:
        sync_folder(place.parent)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Gives a temporary path to write, which becomes `path` only if the block succeeds."""
    partial = path.with_name(f".{path.stem}.{secrets.token_hex(4)}.partial{path.suffix}")
    with _writing(path):
        _make_folder(path.parent)
        try:
            yield partial
            with partial.open("r+b") as file:
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    sync_folder(path.parent)


def intended_name(name: str) -> str:
    """What a temporary file of `atomic`, left by a kill, was to be called. Any other name is given back."""
    return re.sub(r"^\.(.+)\.[0-9a-f]{8}\.partial((?:\.[^.]+)?)$", r"\1\2", name)


def remove_leftovers(folder: Path, names: Collection[str]) -> None:
    """Removes what a kill left of the writing of these files."""
    for path in folder.glob(".*.partial*"):
        if intended_name(path.name) in set(names) - {path.name}:
            path.unlink()


@contextmanager
def exclusive(path: Path, refusal: str) -> Iterator[None]:
    """Holds the lock of a job that keeps a checkpoint, or refuses if another has it.

    The system releases it however the process ends.
    """
    import filelock  # slow to import

    if path.is_symlink() or path.is_dir() or (path.exists() and path.stat().st_size):
        raise GolfError(f"golfsim needs the name {path} for a lock, and did not make what is there. Move it.")
    _make_folder(path.parent)
    try:
        held = filelock.FileLock(path, timeout=0).acquire()
    except filelock.Timeout:
        raise GolfError(refusal) from None
    with held:
        try:
            yield
        except OSError as error:
            error.add_note("Once that is mended, run the same command again to carry on.")
            raise
        finally:
            with suppress(OSError):  # Windows removes it on release instead
                path.unlink()


class Spool:
    """A file that grows by whole pieces. The first replaces whatever was there."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._length = 0
        self._may_replace = True

    def add(self, piece: bytes) -> None:
        if self._length:
            with _writing(self.path), self.path.open("ab") as file:
                file.write(piece)
        else:
            check_writable(self.path, self._may_replace or self._starts_as(piece))
            with atomic(self.path) as partial:
                partial.write_bytes(piece)
        self._length += len(piece)

    def _starts_as(self, piece: bytes) -> bool:
        """Whether an earlier start of the same run wrote the file."""
        if not self.path.is_file():
            return False
        with self.path.open("rb") as file:
            return piece.startswith(file.read(len(piece)))

    def synced(self) -> int:
        """Its length, all of which would now survive a loss of power."""
        if self._length:
            with _writing(self.path), self.path.open("r+b") as file:
                os.fsync(file.fileno())
        return self._length

    def checksum(self) -> int:
        """Of the end of what has been written, by which to know the file again."""
        if not self._length:
            return 0
        with self.path.open("rb") as file:
            start = file.seek(max(self._length - _CHECKED_BYTES, 0))
            return zlib.crc32(file.read(self._length - start))

    def carry_on(self, length: int, checksum: int | None, may_replace: bool) -> None:
        """Cuts the file back to a length that `synced` once gave, if it is still the same file."""
        self._length = length
        self._may_replace = may_replace
        remove_leftovers(self.path.parent, [self.path.name])
        if not length:
            return
        if not self.path.is_file() or self.path.stat().st_size < length or checksum not in (None, self.checksum()):
            raise GolfError(f"{self.path} no longer has all that this run wrote. Restore it, or choose another --out.")
        os.truncate(self.path, length)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")
