"""The memory, disk and time that a compact solve needs. Nothing here loads Numba, so a refusal comes at once."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import psutil

from golfsim.errors import GolfError
from golfsim.machine import check_memory
from golfsim.rules.model import Rules
from golfsim.rules.wording import as_options, counted
from golfsim.shell import command_line
from golfsim.solver.labels import label_of, place_of
from golfsim.solver.size import Size
from golfsim.solver.symmetry import share_left_by_renaming

FORMAT = "compact 1"  # raise it whenever the same rules would give other tables
TASKS_IN_A_WAVE = 16  # and so the most threads. Longer waves read staler values, and take more sweeps
USUAL_SWEEPS = 8  # of a stage

_VALUE_BYTES = 2
_TABLES = 2
_HELD_AT_ONCE = 2.2  # times one table: a stage's blocks and those that it reads, with their transposed copies
_THREAD_BYTES = 160  # for each grid and card
_SECONDS_A_VALUE = 300e-9  # in one sweep, on a core of an AMD EPYC (Zen 3)
_LONG = 5 * 10**8  # bytes of one table, beyond which solving takes more than some minutes


@dataclass(frozen=True)
class Needs:
    rules: Rules
    threads: int = 1

    @property
    def label(self) -> str:
        return label_of(self.rules, FORMAT)

    @property
    def folder(self) -> Path:
        return place_of(self.label)

    @property
    def is_long(self) -> bool:
        """Whether only `solve` may start it."""
        return self._table_bytes > _LONG

    @property
    def memory_bytes(self) -> int:
        size = Size(self.rules)
        for_a_thread = _THREAD_BYTES * size.unfinished * (len(self.rules.ranks) + 1)
        return int(_HELD_AT_ONCE * self._table_bytes + self.busy_threads * for_a_thread + size.setup_bytes)

    @property
    def disk_bytes(self) -> int:
        return _TABLES * self._table_bytes

    @property
    def bytes_on_disk(self) -> int:
        return sum(path.stat().st_size for path in self.folder.glob("[!.]*"))

    @property
    def seems_solved(self) -> bool:
        """Whether the last stage has been finished. Its files, and all the others, are still to be checked."""
        return (self.folder / f"{self.rules.slots}-{self.rules.slots}.blind").is_file()

    def notice(self, share_left: float) -> str:
        return (
            f"Solving this game takes {self._sentence(share_left)}. The tables go in {self.folder}, and stay until you "
            "delete them. If it is stopped, the same command carries on."
        )

    def check_asked(self, is_asked: bool) -> None:
        if self.is_long and not is_asked:
            state = "is only partly solved" if self.bytes_on_disk else "has not been solved here"
            command = command_line("solve", *as_options(self.rules))
            raise GolfError(f"This game {state}. The whole takes {self._sentence(1)}. To solve it, run: {command}")

    def check_room(self) -> None:
        job = f"Solving {Size(self.rules).positions:,} positions"
        check_memory(self.memory_bytes, job)
        if (free := psutil.virtual_memory().available) < self.memory_bytes:
            wanted = _gigabytes(self.memory_bytes)
            raise GolfError(f"{job} would need about {wanted} of memory, and only {_gigabytes(free)} is free.")
        nearest = next(place for place in (self.folder, *self.folder.parents) if place.exists())
        unwritten = self.disk_bytes - self.bytes_on_disk
        if (free := shutil.disk_usage(nearest).free) < unwritten:
            raise GolfError(
                f"{job} would need about {_gigabytes(unwritten)} of disk in {self.folder.parent}, which has "
                f"{_gigabytes(free)} free. Set GOLFSIM_CACHE_DIR to a folder with room."
            )

    @property
    def busy_threads(self) -> int:
        return min(self.threads, TASKS_IN_A_WAVE)

    @property
    def _table_bytes(self) -> int:
        return int(Size(self.rules).unfinished ** 2 * share_left_by_renaming(self.rules)) * _VALUE_BYTES

    def _sentence(self, share_left: float) -> str:
        seconds = share_left * USUAL_SWEEPS * _SECONDS_A_VALUE * self._table_bytes / _VALUE_BYTES / self.busy_threads
        minutes = max(round(seconds / 60), 1)
        return (
            f"about {_gigabytes(self.memory_bytes)} of memory, {_gigabytes(self.disk_bytes)} of disk, and "
            f"{counted(minutes, 'minute')} on {counted(self.busy_threads, 'thread')}"
        )


def _gigabytes(size: float) -> str:
    return f"{size / 1e9:,.1f} GB"
