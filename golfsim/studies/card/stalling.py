"""A table at which everyone plays one card must still finish its holes."""

from golfsim.agents.card.agent import CardPlayer
from golfsim.agents.card.numbers import UNKNOWN_COUNTS, Card, Numbers
from golfsim.engine.batch import BatchState
from golfsim.engine.simd import LANES
from golfsim.studies.card.space import Space

_HOLES = 1024
_MOST_CAPPED = 2
_SEED = 2**40 + 2
_MOST_RAISES = 8


def unstalled(space: Space, numbers: Numbers) -> Numbers:
    """Once the low cards are all in the grids, nobody turns a card up unless unknown ones count for more."""
    if space.rules.knock != "never" or numbers.patience is None or numbers.patience >= space.rules.turn_cap:
        return numbers
    keys = [key for key in UNKNOWN_COUNTS[2:] if key in space.keys]
    raised = numbers
    for _ in range(_MOST_RAISES * bool(keys)):
        if _capped(space, raised) <= _MOST_CAPPED:
            return raised
        least = min(getattr(raised, key) for key in keys) + space.step
        raised = raised.changed(**{key: space.within(key, max(getattr(raised, key), least)) for key in keys})
    return numbers


def _capped(space: Space, numbers: Numbers) -> int:
    batch = BatchState(space.rules, space.players, LANES, _SEED)
    batch.seat([CardPlayer(Card(space.rules, space.players, numbers))] * space.players)
    batch.collect(_HOLES)
    batch.queue(range(_HOLES))
    batch.play()
    return int((batch.outcomes["closer"] < 0).sum())
