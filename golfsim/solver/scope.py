"""Which games can be solved. Nothing here loads Numba, so a refusal comes at once."""

from collections.abc import Iterator
from typing import Any

from golfsim.errors import GolfError
from golfsim.machine import check_memory
from golfsim.rules.cards import JOKER
from golfsim.rules.model import Rules
from golfsim.rules.understood import ORIGINAL_KEYS, as_setting, untaught_keys
from golfsim.rules.wording import as_options, listed
from golfsim.shell import command_line
from golfsim.solver.compact.needs import Needs
from golfsim.solver.size import PLAYERS, Size

UNDERSTOOD = ORIGINAL_KEYS | {"closer_scores_zero"}  # `_faults` refuses some values of these
_READY_BYTES = 3 * 10**9  # what a game may need, and still be solved without being asked for
_MODEST_BYTES = 2 * 10**9  # what a game that is suggested may need
_FAR_CAP = 50  # turns each. Compact tables take no account of the cap
_MOST_ENTRIES = 2**31  # of a table, as kernels index it in 32 bits


def is_solvable(rules: Rules, players: int) -> bool:
    """Whether the game is of the right kind, whatever its size."""
    return players == PLAYERS and not _faults(rules)


def solves_readily(rules: Rules, players: int) -> bool:
    """Whether a command that can do without the solution should use it.

    It depends on the game alone, and never on the cache or the computer, so that a seed gives one answer everywhere.
    """
    return is_solvable(rules, players) and Size(rules).peak_bytes <= _READY_BYTES


def is_compact(rules: Rules) -> bool:
    """Whether a solvable game gets compact tables: if it is large, and of the plain kind that they can hold."""
    return not solves_readily(rules, PLAYERS) and not _beyond_compact(rules)


def check_solvable(rules: Rules, players: int, threads: int = 1, *, is_asked: bool = True) -> None:
    """Refuses a game that cannot be solved here, and names the nearest that can. See `solution_of` for `is_asked`."""
    size = Size(rules)
    if not is_solvable(rules, players):
        reasons = [f"players is {players}, and it takes {PLAYERS}"] * (players != PLAYERS)
        reasons += [f"{as_setting(rules, key)} {why}" for key, _, why in _faults(rules)]
        raise GolfError(f"This game cannot be solved: {'; '.join(reasons)}. {_suggestion(rules)}")
    needs = Needs(rules, threads) if is_compact(rules) else None
    if needs and needs.seems_solved:
        return
    try:
        _check_room(size, needs)
    except GolfError as error:
        raise GolfError(f"{error} {_suggestion(rules)}") from None
    if needs:
        needs.check_asked(is_asked)


def _check_room(size: Size, needs: Needs | None) -> None:
    rules = size.rules
    if needs:
        needs.check_room()
        entries = size.layouts
    else:
        obstacles = [as_setting(rules, key) for key in _beyond_compact(rules)]
        why = f"Compact tables need far less, but cannot allow for {listed(obstacles)}." if obstacles else ""
        check_memory(size.peak_bytes, _job(size), why)
        entries = max(size.stages * size.unfinished**2, size.layouts)
    if entries >= _MOST_ENTRIES:
        raise GolfError(f"{_job(size)} would need tables longer than the solver can index.")


def _beyond_compact(rules: Rules) -> list[str]:
    """The keys that compact tables do not allow for. They know only a draw, a swap and going out."""
    plain = {
        "knock": "never",
        "last_lap": False,
        "put_back": False,
        "flip_on_discard": "never",
        "penalty": "none",
        "penalty_extra": 0,
        "closer_bonus": 0,
        "closer_scores_zero": False,
    }
    keys = [key for key, value in plain.items() if getattr(rules, key) != value]
    return keys + ["turn_cap"] * (rules.turn_cap < _FAR_CAP)


def _faults(rules: Rules) -> list[tuple[str, Any, str]]:
    """Each key that stands in the way, the value that would do, and why."""
    checks = [
        (not rules.endless, "decks", "endless", "makes every card gone matter"),
        (rules.opening == "peek" and rules.opening_cards > 0, "opening", "flip", "gives players private cards"),
        (rules.placed == "down", "placed", "up", "gives players private cards"),
        (rules.peek_cost > 0, "peek_cost", 0, "gives players private cards"),
        (rules.remove_matches, "remove_matches", False, "takes cards off the grid"),
    ]
    faults = [(key, value, why) for at_fault, key, value, why in checks if at_fault]
    for key in untaught_keys(rules, UNDERSTOOD):
        default = type(rules).model_fields[key].get_default(call_default_factory=True)
        faults.append((key, default, "is a rule that the solver does not know"))
    return faults


def _job(size: Size) -> str:
    rules = size.rules
    keys = [f"rows = {rules.rows}", f"columns = {rules.columns}", f"{len(rules.ranks)} ranks in deck"]
    keys += [f"turn_cap = {rules.turn_cap}"] * size.keeps_every_turn
    return f"With {listed(keys)}, solving {size.positions:,} positions"


def _suggestion(rules: Rules) -> str:
    changes = {key: value for key, value, _ in _faults(rules)}
    if "opening" in changes:
        changes["opening_cards"] = min(rules.opening_cards, rules.slots - 1)
    nearest = next(game for game in _ever_smaller(Rules.load(rules, **changes)) if _is_modest(game))
    return f"The nearest game that can be is: {command_line('solve', *as_options(nearest))}"


def _is_modest(rules: Rules) -> bool:
    return Size(rules).peak_bytes <= _MODEST_BYTES


def _ever_smaller(rules: Rules) -> Iterator[Rules]:
    """The rules themselves, then with a far turn cap, then on 2 by 2, and then with fewer and fewer ranks."""
    yield rules
    yield (rules := Rules.load(rules, turn_cap=max(rules.turn_cap, Rules.load().turn_cap)))
    most_opened = 3 if rules.opening_slots in ("any", "corners") else 2
    rules = Rules.load(
        rules,
        rows=2,
        columns=2,
        opening_cards=min(rules.opening_cards, most_opened),
        multi_match={columns: bonus for columns, bonus in rules.multi_match.items() if int(columns) <= 2},
    )
    while True:
        yield rules
        dropped = [rank for rank in rules.deck if rank != JOKER][-1]
        rules = Rules.load(
            rules,
            deck={rank: count for rank, count in rules.deck.items() if rank != dropped},
            match_keeps=[rank for rank in rules.match_keeps if rank != dropped],
            match_values={rank: value for rank, value in rules.match_values.items() if rank != dropped},
        )
