"""A file that a run adds to as it goes, such as a record."""

import os
import zlib
from pathlib import Path

from golfsim.errors import GolfError, option
from golfsim.files import naming_in_errors, write_bytes
from golfsim.safekeeping import check_writable, remember

_CHECKED_BYTES = 65_536


class Spool:
    """It grows by whole pieces. The first replaces whatever was there, if it may."""

    def __init__(self, path: Path, may_replace: bool) -> None:
        self.path = path
        self._length = 0
        self._may_replace = may_replace

    def add(self, piece: bytes) -> None:
        if self._length:
            with naming_in_errors(self.path), self.path.open("ab") as file:
                file.write(piece)
        else:
            check_writable(self.path, self._may_replace or self._starts_as(piece))
            remember(self.path, None)
            write_bytes(self.path, piece)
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
            with naming_in_errors(self.path), self.path.open("r+b") as file:
                os.fsync(file.fileno())
        return self._length

    def checksum(self) -> int:
        """Of the end of what has been written, by which to know the file again."""
        if not self._length:
            return 0
        with self.path.open("rb") as file:
            start = file.seek(max(self._length - _CHECKED_BYTES, 0))
            return zlib.crc32(file.read(self._length - start))

    def carry_on(self, length: int, checksum: int | None) -> None:
        """Cuts the file back to a length that `synced` once gave, if it is still the same file."""
        self._length = length
        if not length:
            return
        if not self.path.is_file() or self.path.stat().st_size < length or checksum not in (None, self.checksum()):
            remedy = "Restore it, or choose another " + option("out") + "."
            raise GolfError(f"{self.path} no longer has all that this run wrote.", remedy)
        remember(self.path, None)
        os.truncate(self.path, length)
