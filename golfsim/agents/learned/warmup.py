"""A first use of `learned` compiles on two cores: its policy here, and the engine and the search in another process."""

import functools
import os
import subprocess
import sys

from golfsim.agents.learned.decision import decide
from golfsim.engine.jit import address_of, is_cached
from golfsim.machine import usable_cores


@functools.cache
def compile_the_policy() -> None:
    if usable_cores() == 1 or is_cached(decide):
        return
    # It leaves its kernels in the cache. If it fails, they are compiled here when they are needed.
    rehearsal = subprocess.Popen(
        [sys.executable, "-m", "golfsim.agents.rehearsal"],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "PYTHONSAFEPATH": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        address_of(decide)
        rehearsal.wait()
    finally:
        rehearsal.kill()
