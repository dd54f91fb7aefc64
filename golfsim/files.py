"""Reading text as people save it, and writing files so that nothing is lost."""

import io
import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from golfsim.errors import GolfError

StrPath = str | os.PathLike[str]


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
    if path.is_dir():
        raise GolfError(f"{path} is a folder. Give the name of a file.")
    if path.exists() and not path.is_file():
        raise GolfError(f"{path} is not a plain file. Give the name of a file.")
    if path.exists() and not overwrite:
        raise GolfError(f"{path} already exists. Choose another name, or pass --overwrite.")
    _check_folder(path.parent)


def _check_folder(folder: Path) -> None:
    nearest = next(place for place in (folder, *folder.absolute().parents) if os.path.exists(place))
    if not nearest.is_dir():
        raise GolfError(f"{nearest} is a file, so it cannot hold results. Choose a folder.")
    if not os.access(nearest, os.W_OK):
        raise GolfError(f"Cannot write in {nearest}. Choose another folder.")


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Gives a temporary path to write, which becomes `path` only if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.stem}.{secrets.token_hex(4)}.partial{path.suffix}")
    try:
        yield partial
        with partial.open("r+b") as file:
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def exclusive(path: Path, refusal: str) -> Iterator[None]:
    """Holds a lock that the system releases however the process ends, or refuses if another has it."""
    import filelock  # slow to import

    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        held = filelock.FileLock(path, timeout=0).acquire()
    except filelock.Timeout:
        raise GolfError(refusal) from None
    with held:
        try:
            yield
        finally:
            with suppress(OSError):  # Windows removes it on release instead
                path.unlink()


class Spool:
    """A file that grows by whole pieces. The first replaces whatever was there."""

    def __init__(self, path: Path) -> None:
        self.path, self._length = path, 0

    def add(self, piece: bytes) -> None:
        if self._length:
            with self.path.open("ab") as file:
                file.write(piece)
        else:
            with atomic(self.path) as partial:
                partial.write_bytes(piece)
        self._length += len(piece)

    def synced(self) -> int:
        """Its length, all of which would now survive a loss of power."""
        if self._length:
            with self.path.open("r+b") as file:
                os.fsync(file.fileno())
        return self._length

    def cut_to(self, length: int) -> None:
        """Carries on from a length that `synced` once gave."""
        if length and not (self.path.is_file() and self.path.stat().st_size >= length):
            raise GolfError(f"{self.path} has lost some of what this run wrote. Restore it, or choose another --out.")
        if length:
            os.truncate(self.path, length)
        self._length = length


def write_text(path: Path, text: str) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")
