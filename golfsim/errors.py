"""The exceptions that users meet, and the wording of messages for the terminal, Python and the page."""

import difflib
import enum
import re
import secrets
import shlex
import warnings
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any

MAX_SEED = 2**64 - 1
_LONGEST_QUOTE = 80


class Face(enum.Enum):
    """Where a user meets golfsim. Each has its own way to give an option."""

    TERMINAL = enum.auto()
    PYTHON = enum.auto()
    PAGE = enum.auto()


@dataclass(frozen=True)
class Message:
    """Text that may name options, which each face spells in its own way.

    Build one with `+`, as in `"Pass " + option("overwrite", True) + "."`. An f-string would fix Python's spelling.
    """

    parts: tuple[str | dict[Face, str], ...]

    @classmethod
    def of(cls, text: object) -> "Message":
        return text if isinstance(text, Message) else cls((str(text),))

    @property
    def names_an_option(self) -> bool:
        return not all(isinstance(part, str) for part in self.parts)

    def worded(self, face: Face) -> str:
        return "".join(part if isinstance(part, str) else part[face] for part in self.parts)

    def __add__(self, other: "str | Message") -> "Message":
        return Message(self.parts + Message.of(other).parts)

    def __radd__(self, other: str) -> "Message":
        return Message.of(other) + self

    def __str__(self) -> str:
        return self.worded(Face.PYTHON)


def option(name: str, value: object = None, *, terminal: str = "", python: str = "", page: str = "") -> Message:
    """An option, by its Python name. The keywords replace a face's usual spelling.

    | Call                        | Terminal         | Python           | Page       |
    | `option("holes_left")`      | `--holes-left`   | `holes_left=`    | holes left |
    | `option("holes_left", 0)`   | `--holes-left 0` | `holes_left=0`   | holes left |
    | `option("overwrite", True)` | `--overwrite`    | `overwrite=True` | overwrite  |
    """
    flag = "--" + name.replace("_", "-")
    spellings = {
        Face.TERMINAL: terminal or (flag if value is None or value is True else f"{flag} {shlex.quote(str(value))}"),
        Face.PYTHON: python or (f"{name}=" if value is None else f"{name}={value!r}"),
        Face.PAGE: page or name.replace("_", " "),
    }
    return Message((spellings,))


def typing_tip(text: str | Message) -> Message:
    """Words that help only someone who types their input. The page leaves them out."""
    return Message(({face: "" if face == Face.PAGE else Message.of(text).worded(face) for face in Face},))


class GolfError(ValueError):
    """Bad input: what is wrong, and what to do about it. `str` gives both, in words for a Python caller."""

    def __init__(self, cause: str | Message = "", remedy: str | Message = "") -> None:
        self.cause = Message.of(cause)
        self.remedy = Message.of(remedy)
        super().__init__(self.worded(Face.PYTHON))

    def worded(self, face: Face) -> str:
        """The page has no options to give, so it leaves out a remedy that names one."""
        cause = self.cause.worded(face)
        remedy = "" if face == Face.PAGE and self.remedy.names_an_option else self.remedy.worded(face)
        return f"{cause} {remedy}" if remedy else cause

    def within(self, context: str | Message) -> "GolfError":
        """The same error, after some words that say where it arose, such as `"line 3: "`."""
        return GolfError(context + self.cause, self.remedy)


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
    hint = f"Did you mean '{nearest[0]}'? " if nearest else ""
    return GolfError(f"Unknown {kind} {quoted(name)}.", f"{hint}Choose from: {', '.join(known)}.")


def checked_choice(kind: str, typed: object, choices: Collection[str]) -> str:
    """The one of `choices` that was typed, in any case and with any spaces around it."""
    if (word := str(typed).strip().lower()) not in choices:
        raise unknown(kind, typed, choices)
    return word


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
        raise GolfError(f"It has format {number[1]}, and this golfsim reads {newest}.", "Upgrade golfsim.")


def checked_seed(seed: int | None) -> int:
    """One is drawn if none is given."""
    return secrets.randbits(32) if seed is None else whole_number("seed", seed, 0, MAX_SEED)
