"""Compact tables, on packs so short that a table of every position can check them."""

import logging
import shutil
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from golfsim import Games, GolfError, Rules, advise, simulate, solve
from golfsim.engine.view import snapshot_of
from golfsim.solver import scope, solution
from golfsim.solver.compact import needs, stage
from golfsim.solver.compact.needs import Needs
from tests.solver.naive import Recursion
from tests.support import wander

FULL_GAME = Rules.load("six-card", decks="endless")
SHORT = Rules.load(FULL_GAME, deck=dict.fromkeys(["A", "10", "J", "Q"], 4))
SQUARE = Rules.load(FULL_GAME, columns=2, deck=dict.fromkeys(["A", "5", "10", "J", "K"], 4))
VARIANTS = {
    "three alike": SHORT,
    "two alike": SQUARE,
    "a joker and uneven counts": Rules.load(FULL_GAME, deck={"5": 3, "10": 4, "J": 2}, jokers=1, opening_cards=1),
    "rows match, and a J keeps its value": Rules.load(
        SQUARE, matches=["row", "column"], match_keeps=["J"], match_score=-2, opening_slots="bottom"
    ),
    "blind, on 3 by 2": Rules.load(FULL_GAME, rows=3, columns=2, deck=dict.fromkeys("A9JQ", 1), opening_cards=0),
}


@pytest.fixture
def afresh(monkeypatch):
    """Solves any game compactly, with nothing held in memory, and tells how many values it worked out."""

    def afresh(rules, threads=1, progress=None):
        monkeypatch.setattr(scope, "_READY_BYTES", 0)
        solution._latest.clear()
        done = [0]
        found = solution.solution_of(rules, threads, progress or (lambda so_far, _: done.append(so_far)), is_asked=True)
        assert isinstance(found, solution.CompactSolution)
        return SimpleNamespace(value=found.value, solution=found, waves=len(done) - 1)

    return afresh


def files_of(rules):
    return {path.name: path.read_bytes() for path in Needs(rules).folder.iterdir()}


@pytest.mark.parametrize("name", VARIANTS)
def test_it_agrees_with_a_table_of_every_position(name, afresh):
    rules = VARIANTS[name]
    full = solution.solution_of(rules)
    compact = afresh(rules).solution
    assert compact.value == pytest.approx(full.value, abs=min(0.002, compact.error(200)))
    assert compact.converged

    games, generator, errors = Games(300, rules=rules, seed=1), np.random.default_rng(1), []
    while not games.over.all():
        actions = np.zeros(games.n, int)
        for index, view in games.views():
            true, found = (snapshot_of(view).action_values(each.policy).action for each in (full, compact))
            errors.append(np.abs(true - found)[view.legal])
            actions[index] = wander(view, generator)
        games.step(actions)
    errors = np.concatenate(errors)
    assert errors.mean() < 0.001
    assert errors.max() < 0.04


@pytest.mark.slow
def test_it_agrees_with_the_plain_recursion(afresh):
    """Which counts back from a cap that these holes hardly ever reach."""
    rules = Rules.load(FULL_GAME, columns=2, deck={"A": 1, "9": 1}, opening_slots="bottom")
    assert afresh(rules).value == pytest.approx(Recursion(Rules.load(rules, turn_cap=9)).game_value(), abs=0.002)


def test_optimal_earns_the_value_and_grades_others(afresh):
    in_full = solve("expert", rules=SHORT, holes=4000, seed=1).agents["loss"][0]
    value = afresh(SHORT).value
    seat = simulate("optimal", rules=SHORT, holes=100_000, seed=1).summary.iloc[0]
    assert seat["margin"] == pytest.approx(value, abs=4 * seat["margin_se"])
    solved = solve(["expert", "optimal"], rules=SHORT, holes=4000, seed=1)
    assert solved.agents["loss"].tolist() == pytest.approx([in_full, 0], abs=0.03)
    assert "rounded to" in solved.method[0]
    assert "too many positions to try them all" in solved.report.html()
    assert advise("A A 10 / A A ?", "J Q ? / ? ? ?", drawn="10", rules=SHORT, agent="optimal", seconds=0.02).exact


def test_the_tables_do_not_depend_on_the_threads(afresh, monkeypatch):
    monkeypatch.setattr(stage, "_WAVE", 128)
    rules = Rules.load(FULL_GAME, deck=dict.fromkeys(["A", "5", "10", "J"], 4))
    afresh(rules, threads=1)
    on_one = files_of(rules)
    shutil.rmtree(Needs(rules).folder)
    afresh(rules, threads=3)
    assert files_of(rules) == on_one


def test_a_stopped_solve_carries_on_to_the_same_tables(afresh):
    whole = afresh(SQUARE)
    unbroken = files_of(SQUARE)
    shutil.rmtree(Needs(SQUARE).folder)
    waves = iter(range(12))

    def stop_soon(*_):
        if next(waves, None) is None:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        afresh(SQUARE, progress=stop_soon)
    assert afresh(SQUARE).waves <= whole.waves - 11  # a sweep is at most two waves here
    assert files_of(SQUARE) == unbroken
    assert afresh(SQUARE).waves == 0


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("2-1.stock", lambda whole: whole[:100] + bytes([whole[100] ^ 1]) + whole[101:]),
        ("1-1.blind", lambda whole: whole[: len(whole) // 2]),
        ("2-2.stock", lambda whole: whole.replace(b"]]\n", b"1]]\n")),
        ("3-1.blind", lambda whole: b""),
    ],
)
def test_only_a_damaged_stage_is_solved_again(name, damage, afresh, caplog):
    first = afresh(SQUARE)
    whole = files_of(SQUARE)
    (Needs(SQUARE).folder / name).write_bytes(damage(whole[name]))
    assert 0 < afresh(SQUARE).waves < first.waves / 2
    assert f"{name} is damaged" in caplog.text
    assert files_of(SQUARE) == whole


def test_only_solve_starts_a_long_solve_or_finishes_one(afresh, monkeypatch, caplog):
    monkeypatch.setattr(needs, "_LONG", 0)
    monkeypatch.setattr(scope, "_READY_BYTES", 0)
    with pytest.raises(GolfError, match=r"has not been solved here.*run: golfsim solve --rules six-card --set"):
        simulate("optimal", rules=SQUARE, holes=10)
    with caplog.at_level(logging.WARNING):
        solve(rules=SQUARE)
    assert "GB of memory" in caplog.text
    assert "100% solved" in caplog.text
    solution._latest.clear()
    assert simulate("optimal", rules=SQUARE, holes=10).holes == 10

    solution._latest.clear()
    (Needs(SQUARE).folder / "2-1.stock").unlink()
    with pytest.raises(GolfError, match="only partly solved"):
        simulate("optimal", rules=SQUARE, holes=10)


def test_nothing_chooses_optimal_for_the_full_game():
    assert not scope.solves_readily(FULL_GAME, 2)


def test_a_full_cache_never_drops_compact_tables(afresh, monkeypatch):
    afresh(SQUARE)
    kept = files_of(SQUARE)
    monkeypatch.setattr(solution.cache, "_MOST_BYTES", 0)
    solve(rules=Rules.load(SQUARE, deck={"A": 1, "5": 1}, last_lap=True))
    assert files_of(SQUARE) == kept


@pytest.mark.parametrize(
    ("memory", "free_memory", "disk", "cause"),
    [
        (8e9, 8e9, 1e12, r"about 1[01]\.\d GB of memory, which is more than there is"),
        (1e12, 5e9, 1e12, r"GB of memory, and only 5\.0 GB is free"),
        (1e12, 1e12, 3e9, r"about 9\.\d GB of disk in .*, which has 3\.0 GB free"),
    ],
)
def test_it_refuses_at_once_without_room(memory, free_memory, disk, cause, monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=memory, available=free_memory))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=disk))
    monkeypatch.setattr("golfsim.machine._can_reserve", lambda _: True)
    with pytest.raises(GolfError, match=cause):
        solve(rules=FULL_GAME, threads=2)


def test_a_large_game_that_is_not_plain_is_refused_by_its_key():
    with pytest.raises(GolfError, match="cannot allow for last_lap = true"):
        solve(rules=Rules.load(FULL_GAME, last_lap=True))


def test_a_small_plain_game_that_does_not_fit_blames_no_key(monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=2e8))
    with pytest.raises(GolfError, match=r"more than there is\. The nearest game"):
        solve(rules=SQUARE)
