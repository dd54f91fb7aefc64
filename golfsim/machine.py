"""What this computer has room for: its cores, and its memory."""

import os

import numpy as np
import psutil

from golfsim.errors import GolfError

_ALWAYS_FITS = 100_000_000  # bytes


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def check_memory(needed: int, job: str, remedy: str = "") -> None:
    """Refuses at once. `job` starts a sentence, as in "4,096 games"."""
    if needed > _ALWAYS_FITS and (needed > psutil.virtual_memory().total or not _can_reserve(needed)):
        raise GolfError(
            f"{job} would need about {needed / 1e9:,.1f} GB of memory, which is more than there is.", remedy
        )


def _can_reserve(size: int) -> bool:
    """This finds a limit on the process. The pages are never touched, so it costs nothing."""
    try:
        np.empty(size, np.uint8)
    except MemoryError:
        return False
    return True
