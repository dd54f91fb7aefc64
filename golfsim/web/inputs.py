"""Checking what a browser sends."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import BaseModel, ConfigDict, ValidationError

from golfsim.errors import GolfError, quoted


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


@contextmanager
def opening(what: str) -> Iterator[None]:
    """Blames a link or a saved game for any refusal inside."""
    try:
        yield
    except GolfError as error:
        raise GolfError(f"This {what} cannot be opened. {error}") from None
    except ValidationError as failure:
        field = quoted(failure.errors()[0]["loc"][0])
        raise GolfError(f"This {what} cannot be opened. It is damaged, in its {field}.") from None
