"""Waiting for what is measured once for a table."""

import threading
from collections import OrderedDict
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from golfsim import Rules
from golfsim.agents.loader import shared_agent
from golfsim.search import measured as measuring
from golfsim.search.measured import is_measuring, measured

RULES = Rules.load("four-card")
PATIENCE = 10  # seconds


@pytest.fixture(autouse=True)
def nothing_is_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(measuring, "cache_root", lambda: tmp_path)
    monkeypatch.setattr(measuring, "_recent", OrderedDict())


def count_seats(seated, rules):
    return {"seats": np.array(len(seated))}


def test_only_a_real_wait_is_told(caplog):
    seated = [shared_agent("greedy")] * 2
    for _ in range(2):
        measured(count_seats, seated, RULES, "Wait.")
        measuring._recent.clear()  # as in a later run, which finds it in the cache
    assert caplog.messages == ["Wait."]


def test_what_is_known_does_not_wait_for_what_is_being_measured():
    seated = [shared_agent("greedy")] * 2
    started, may_end = threading.Event(), threading.Event()

    def slow(*_):
        started.set()
        may_end.wait(2 * PATIENCE)
        return {}

    measured(count_seats, seated, RULES)
    with ThreadPoolExecutor(2) as pool:
        waiting = pool.submit(measured, slow, seated, RULES)
        try:
            assert started.wait(PATIENCE)
            assert is_measuring()
            assert pool.submit(measured, count_seats, seated, RULES).result(PATIENCE)["seats"] == 2
        finally:
            may_end.set()
        waiting.result()
    assert not is_measuring()
