"""Each of these starts a new process, which compiles afresh."""

import json
import os
import subprocess
import sys

import pytest

import golfsim

SCRIPT = """
import golfsim, json
print(json.dumps(golfsim.simulate(rules="play-nine", holes=3000, seed=1).to_dict()["seats"]))
"""


def run(script, **environment):
    command = [sys.executable, "-c", script]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, check=True)


@pytest.mark.slow
def test_a_processor_with_no_wide_vectors_gets_the_same_result():
    expected = golfsim.simulate(rules="play-nine", holes=3000, seed=1).to_dict()["seats"]
    assert json.loads(run(SCRIPT, NUMBA_CPU_NAME="generic").stdout) == expected


def test_it_runs_where_the_cache_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    done = run(
        "import golfsim; print(golfsim.score('5 K 7 / 5 3 7'))", GOLFSIM_CACHE_DIR=str(tmp_path / "file" / "cache")
    )
    assert done.stdout == "3\n"
    assert "cannot be written" in done.stderr


def test_it_says_when_it_compiles_and_new_rules_need_no_compile(tmp_path):
    first = run("import golfsim; golfsim.score('5 K 7 / 5 3 7')", GOLFSIM_CACHE_DIR=str(tmp_path))
    second = run("import golfsim; golfsim.score('5 K / 5 3', 'four-card')", GOLFSIM_CACHE_DIR=str(tmp_path))
    assert "Compiling" in first.stderr
    assert second.stderr == ""


def test_other_code_in_the_process_is_left_as_it_was(tmp_path):
    (tmp_path / "mine.py").write_text("import golfsim\n@golfsim.compiled\ndef act(game): return game.legal.argmax()")
    run(f"""
import gc, mimetypes, os, signal, sys
import numba, numpy as np
from numba.core import event

def state():
    listeners = {{kind: len(found) for kind, found in event._registered.items() if found}}
    handlers = signal.getsignal(signal.SIGINT), sys.excepthook, gc.isenabled(), numba.types.Function.get_call_type
    return listeners, handlers, dict(os.environ), sys.path[:], sys.meta_path[:], np.random.get_state()[2], np.geterr()

before = state()
import golfsim, golfsim.web.app
golfsim.simulate([{str(tmp_path / "mine.py")!r}, "greedy"], holes=10)
assert golfsim.engine.jit.entry(eval(f"lambda: {{os.getpid()}}"))() == os.getpid()  # which no cache has
assert state() == before
assert not [name for name in sys.modules if name.startswith("golfsim_agent")]

@numba.experimental.jitclass([("count", numba.int64)])
class Counter:
    def __init__(self):
        self.count = 1

assert Counter().count == 1
""")


def kernels_used_by(script):
    watching = """
from golfsim.engine.cache import KernelCache
load = KernelCache.load_overload
KernelCache.load_overload = lambda self, *given: print(self._function.__qualname__, given[0]) or load(self, *given)
"""
    return set(run(watching + script).stdout.splitlines())


@pytest.mark.slow
def test_the_rehearsal_compiles_all_that_advice_needs_but_the_policy():
    rehearsed = kernels_used_by("from golfsim.agents.rehearsal import rehearse; rehearse()")
    advice = "import golfsim; golfsim.advise('5 ? ? / K ? ?', '9 3 ? / ? ? ?', top=4, seconds=0.01)"
    assert len(rehearsed) > 10
    assert kernels_used_by(advice) <= rehearsed  # both have a policy called `decide`
