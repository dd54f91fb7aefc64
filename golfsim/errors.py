"""The exceptions that users meet, and help with wording them."""

import difflib
import re
import secrets
import warnings
from collections.abc import Iterable
from typing import Any

MAX_SEED = 2**64 - 1
_LONGEST_QUOTE = 80


class GolfError(ValueError):
    """Bad input. The message names the cause and the fix, and is fit to show as it is."""


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a run. `result` covers what was played, and is None if nothing was."""

    def __init__(self, result: Any) -> None:
        super().__init__()
        self.result = result


def warn(message: str) -> None:
    """Tells of input that is allowed, but will not do what it seems to. The message is fit to show as it is."""
    warnings.warn(message, stacklevel=2)


def quoted(value: object) -> str:
    """A user's value, short and free of control characters, for a message."""
    text = repr(value)
    return text if len(text) <= _LONGEST_QUOTE else text[:_LONGEST_QUOTE] + "..."


def unknown(kind: str, name: object, choices: Iterable[str]) -> GolfError:
    """The error for a name that is none of `choices`, with the nearest one suggested."""
    known = list(choices)
    nearest = difflib.get_close_matches(str(name).lower()[:_LONGEST_QUOTE], known, n=1, cutoff=0.5)
    hint = f" Did you mean '{nearest[0]}'?" if nearest else ""
    return GolfError(f"Unknown {kind} {quoted(name)}.{hint} Choose from: {', '.join(known)}.")


def whole_number(name: str, value: object, lowest: int, highest: int) -> int:
    """`value` as an int, if it is a whole number within the limits."""
    try:
        number = int(value)  # type: ignore[call-overload]
    except (TypeError, ValueError, OverflowError):
        number = None
    if number is None or number != value or isinstance(value, bool) or not lowest <= number <= highest:
        raise GolfError(f"{name} must be a whole number from {lowest:,} to {highest:,}, not {quoted(value)}.")
    return int(number)


def checked_flag(name: str, value: object) -> bool:
    """Refuses text such as "no", which Python would take for true."""
    if value not in (True, False, None):
        raise GolfError(f"{name} must be True or False, not {quoted(value)}.")
    return bool(value)


def check_format(found: object, newest: int) -> None:
    """Refuses the `format` field of anything stored, unless this release reads it. 1.0 and "1" are 1."""
    number = re.fullmatch(r"\s*([1-9][0-9]{0,8})(\.0*)?\s*", str(found))
    if not number:
        raise GolfError(f"It is damaged: its format is {quoted(found)}, and should be a number such as {newest}.")
    if int(number[1]) > newest:
        raise GolfError(f"It has format {number[1]}, and this golfsim reads {newest}. Upgrade golfsim.")


def checked_seed(seed: int | None) -> int:
    """One is drawn if none is given."""
    return secrets.randbits(32) if seed is None else whole_number("seed", seed, 0, MAX_SEED)
