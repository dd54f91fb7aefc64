"""Which games are refused, and how solved ones are kept."""

import os
import shlex
import subprocess
import sys

import pytest
from hypothesis import given, settings

from golfsim import GolfError, Rules, solve
from golfsim.cli.options import load_rules
from golfsim.solver import cache, solution
from golfsim.solver.scope import check_solvable
from golfsim.solver.size import Size
from tests.solver.games import SMALL
from tests.support import tables

OPEN = Rules.load("four-card-open")


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"decks": 4}, "decks = 4"),
        ({"opening": "peek"}, 'opening = "peek"'),
        ({"placed": "down"}, 'placed = "down"'),
        ({"peek_cost": 1}, "peek_cost = 1"),
        ({"remove_matches": True}, "remove_matches = true"),
        ({"columns": 3}, r"columns = 3 .* would need about [\d,.]+ GB"),
    ],
)
def test_a_refusal_names_the_key_and_the_nearest_game(changes, cause):
    with pytest.raises(GolfError, match=f"{cause}.*: golfsim solve --rules four-card-open$"):
        solve(rules=Rules.load(OPEN, **changes))


@settings(max_examples=60)
@given(tables())
def test_the_game_that_is_suggested_can_be_pasted_and_solved(table):
    try:
        check_solvable(*table)
    except GolfError as error:
        words = shlex.split(str(error).partition("can be is: ")[2])
        check_solvable(load_rules(words[3], words[5::2]), 2)


def test_a_refusal_loads_nothing_slow():
    script = """
import contextlib, sys, golfsim
for rules in ("six-card", golfsim.Rules.load("six-card", decks="endless", columns=4)):
    with contextlib.suppress(golfsim.GolfError):
        golfsim.solve(rules=rules)
assert not {"numba", "pandas"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_sizes_of_known_games():
    six_card = Rules.load("six-card", decks="endless")
    assert [Size(rules).unfinished for rules in (OPEN, six_card)] == [1379, 68_719]


def solve_afresh(rules=SMALL, threads=1):
    """Its value, and how many sweeps were made for it."""
    solution._latest.clear()
    sweeps = []
    return solution.solution_of(rules, threads, lambda *done: sweeps.append(done)).value, len(sweeps)


def test_tables_are_kept_and_do_not_depend_on_the_threads():
    rules = Rules.load(SMALL, deck=dict.fromkeys("A359K", 1), turn_cap=4)
    value, sweeps = solve_afresh(rules)
    tables = cache.load(rules).turns[..., :6]
    assert (sweeps, solve_afresh(Rules.load(rules, game_holes=3))) == (8, (value, 0))
    cache.path_of(rules).unlink()
    assert solve_afresh(rules, threads=3) == (value, 8)
    assert (cache.load(rules).turns[..., :6] == tables).all()


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: whole[: len(whole) // 2],
        lambda whole: whole[:-9000] + bytes([whole[-9000] ^ 1]) + whole[-8999:],
        lambda whole: whole.replace(b'"changes": [', b'"changes":[ '),
        lambda whole: b"",
    ],
)
def test_a_damaged_table_is_solved_again(damage, caplog):
    first, path = solve_afresh(), cache.path_of(SMALL)
    path.write_bytes(damage(path.read_bytes()))
    assert solve_afresh() == first
    assert "damaged" in caplog.text
    assert solve_afresh() == (first[0], 0)


def test_the_tables_of_other_rules_or_another_format_are_not_used(monkeypatch):
    first, other = solve_afresh(), Rules.load(SMALL, penalty=3)
    cache.path_of(other).write_bytes(cache.path_of(SMALL).read_bytes())
    assert solve_afresh(other)[0] != first[0]
    monkeypatch.setattr(cache, "FORMAT", cache.FORMAT + 1)
    assert solve_afresh() == first


def test_a_cache_that_cannot_be_written_costs_only_time(solutions, caplog):
    solutions.parent.write_text("a file")
    assert solve_afresh() == solve_afresh()
    assert "GOLFSIM_CACHE_DIR" in caplog.text


def test_a_solve_with_no_progress_bar_says_how_long_it_takes(solutions, monkeypatch, caplog):
    monkeypatch.setattr(solution, "_WORTH_A_NOTICE", 1)
    solution._latest.clear()
    solution.solution_of(SMALL)
    assert "takes under 1 minute." in caplog.text


def test_a_full_cache_drops_the_tables_unused_for_longest(solutions, monkeypatch):
    games = [Rules.load(SMALL, turn_cap=2, penalty=penalty) for penalty in (1, 2, 3)]
    for rules in games[:2]:
        solve_afresh(rules)
    os.utime(cache.path_of(games[1]), (0, 0))
    monkeypatch.setattr(cache, "_MOST_BYTES", 2.5 * cache.path_of(games[0]).stat().st_size)
    solve_afresh(games[2])
    assert [cache.path_of(rules).exists() for rules in games] == [True, False, True]
