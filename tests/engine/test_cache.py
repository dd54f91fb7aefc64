"""The cache of compiled code, through kernels that compile at once."""

import ctypes
import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest
from numba.core import event

from golfsim.engine import cache, jit

DAMAGE = {
    "empty": lambda stored: b"",
    "cut short": lambda stored: stored[:1000],
    "garbage": lambda stored: bytes(reversed(stored)),
    "one bit": lambda stored: stored[:700] + bytes([stored[700] ^ 1]) + stored[701:],
}


def doubled(number):
    return 2 * number


def idle(first, second, third):
    pass


def use_entry():
    assert jit.entry(doubled)(21) == 42


def use_policy():
    compiled = jit._c_function.__wrapped__(idle)
    ctypes.CFUNCTYPE(None, *[ctypes.c_int64] * 3)(compiled.address)(0, 0, 0)


def compiles(use):
    with event.install_recorder("numba:run_pass") as passes:
        use()
    return bool(passes.buffer)


@pytest.fixture
def kept(tmp_path, monkeypatch):
    monkeypatch.setenv("GOLFSIM_CACHE_DIR", str(tmp_path))
    return tmp_path / "kernels"


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("use", [use_entry, use_policy])
def test_a_damaged_file_is_a_miss_and_is_replaced(kept, use, damage):
    assert [compiles(use), compiles(use)] == [True, False]
    (file,) = kept.iterdir()
    file.write_bytes(DAMAGE[damage](file.read_bytes()))
    assert [compiles(use), compiles(use)] == [True, False]


def test_a_full_disk_is_told_once_and_leaves_nothing(kept, monkeypatch, caplog):
    def fill(path, content):
        path.touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", fill)
    use_entry()
    use_policy()
    assert caplog.text.count("cannot be written (No space left on device)") == 1
    assert list(kept.iterdir()) == []


def test_a_folder_that_is_lost_in_mid_run(kept, caplog):
    kernel = jit.entry(doubled)
    assert kernel(1) == 2
    kept.rename(kept.with_name("gone"))
    kept.touch()
    assert kernel(1.5) == 3
    assert "GOLFSIM_CACHE_DIR" in caplog.text


@pytest.mark.parametrize(
    ("arguments", "start"),
    [
        (["-m", "golfsim", "simulate", "--holes", "1"], "Error: NUMBA_DISABLE_JIT is set"),
        (["-c", "import golfsim; golfsim.score('5 K 7 / 5 3 7')"], "Traceback"),
    ],
)
def test_numba_with_compiling_turned_off_is_named(arguments, start):
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    done = subprocess.run([sys.executable, *arguments], env=environment, capture_output=True, text=True)
    assert done.stderr.startswith(start)
    assert "Error: NUMBA_DISABLE_JIT is set" in done.stderr.rpartition("golfsim.errors")[2]


STEP = 1


@jit.kernel
def stepped(number):
    return number + STEP


def twice_stepped(number):
    return stepped(stepped(number))


def test_a_key_is_of_the_code_as_it_is_loaded_with_all_that_it_calls(monkeypatch):
    before = cache.key_of(twice_stepped)
    monkeypatch.setitem(globals(), "DAMAGE", None)
    assert cache.key_of(twice_stepped) == before
    monkeypatch.setitem(globals(), "STEP", 2)
    assert cache.key_of(twice_stepped) != before


def test_old_kernels_and_the_leftovers_of_a_kill_go(kept):
    old, fresh = (kept.with_name("engine-0123456789abcdef") / "golfsim.old.nbc", kept / "golfsim.fresh.nbc")
    partials = [kept / f".golfsim.a.{writer:08x}abcd.partial.nbc" for writer in (2**30, os.getpid())]
    for path in (old, fresh, *partials):
        path.parent.mkdir(exist_ok=True)
        path.touch()
    os.utime(old, (0, 0))
    use_entry()
    assert [path.exists() for path in (old.parent, fresh, *partials)] == [False, True, False, True]


def test_a_policy_is_known_to_be_cached_once_it_is_compiled():
    assert not jit.is_cached(idle)
    use_policy()
    assert jit.is_cached(idle)
