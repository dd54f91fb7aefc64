"""Checking what a browser sends."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from golfsim.errors import GolfError


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


@contextmanager
def opening(what: str) -> Iterator[None]:
    """Blames a link or a saved game for any refusal inside, whose own words are for those who type such things."""
    try:
        yield
    except (GolfError, ValidationError):
        raise GolfError(f"This {what} cannot be opened. It is damaged, or was cut short.") from None


def check_not_newer(what: str, stored: Any, newest: int) -> None:
    found = stored.get("format") if isinstance(stored, dict) else None
    if isinstance(found, int) and found > newest:
        raise GolfError(f"This {what} cannot be opened. It is from a newer golfsim, so upgrade this one.")
