"""What is asked about a position, and how hard to think. Nothing here loads Numba, so mistakes are told at once."""

import numbers
from dataclasses import dataclass

from golfsim.advice.position import Numbers, parse_numbers
from golfsim.agents.spec import Spec
from golfsim.errors import GolfError, checked_choice, option, quoted, whole_number
from golfsim.rules.limits import MAX_GAME_HOLES
from golfsim.rules.model import Rules

AIMS = ("margin", "win", "game")
DEFAULT_SECONDS = 0.9
_MOST_SECONDS = 3600
_LARGEST_TOTAL = 10**7


@dataclass(frozen=True)
class Question:
    aim: str = "margin"
    seconds: float = DEFAULT_SECONDS
    agent: Spec | None = None  # who plays on
    against: Spec | None = None  # who plays on for the opponents, if the agent does not
    totals: tuple[int, ...] | None = None  # before this hole, from the asker on. By default, the view's own
    holes_left: int | None = None  # with `totals`: the holes after this one, or None in a game to a target


def read_aim(aim: str | None, choices: tuple[str, ...] = AIMS) -> str:
    return "margin" if aim is None else checked_choice("aim", aim, choices)


def read_totals(totals: Numbers | None, holes_left: int | None, rules: Rules, players: int) -> tuple[int, ...]:
    """With a check that they and the holes left make a game that is still going on."""
    if totals is None:
        example = option("totals", "40 25") + " and " + option("holes_left", 0)
        raise GolfError("The whole game needs the totals so far, yours first.", "Give them, as in " + example + ".")
    so_far = parse_numbers("totals", totals, players, -_LARGEST_TOTAL, _LARGEST_TOTAL)
    if holes_left is not None:
        whole_number("holes_left", holes_left, 0, MAX_GAME_HOLES)
    elif not rules.target:
        raise GolfError("Say how many holes come after this one, as in " + option("holes_left", 0) + " for the last.")
    elif max(so_far) >= rules.target:
        raise GolfError(f"The game is already over: a total of {max(so_far)} has reached the target of {rules.target}.")
    return so_far


def check_seconds(seconds: float) -> float:
    if not (isinstance(seconds, numbers.Real) and 0 < seconds <= _MOST_SECONDS):
        raise GolfError(f"seconds must be above 0 and at most {_MOST_SECONDS:,}, not {quoted(seconds)}.")
    return float(seconds)
