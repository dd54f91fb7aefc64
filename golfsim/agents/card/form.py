"""What the forms of a card share. Nothing here loads Numba."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field

from golfsim.rules.fields import Whole
from golfsim.rules.model import Rules
from golfsim.rules.wording import why_holes_cannot_end

# These keep every sum of a card within 16 bits.
MOST_STROKES = 100
MOST_IN_ALL = 1000

Strokes = Annotated[Whole, Field(ge=-MOST_STROKES, le=MOST_STROKES)]
Extra = Annotated[Whole, Field(ge=0, le=MOST_STROKES)]
Total = Annotated[Whole, Field(ge=-MOST_IN_ALL, le=MOST_IN_ALL)]


class Form(BaseModel):
    """All that a card's moves depend on. Each field's docstring is its comment in card.toml."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    def changed(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


def can_close(rules: Rules) -> bool:
    return why_holes_cannot_end(rules) is None
