"""A table at which everyone plays one card must still finish its holes."""

import itertools
import math
from collections.abc import Iterable
from typing import TypeVar

from golfsim.agents.card.agent import CardPlayer
from golfsim.agents.card.chart import Chart, Short
from golfsim.agents.card.form import MOST_IN_ALL, can_close
from golfsim.agents.card.numbers import Card
from golfsim.search.holes import play_holes
from golfsim.studies.card.space import Space

_HOLES = 4096
_MOST_CAPPED = 8
_SEED = 2**40 + 2  # the same for every run, so that it adds no noise
_MOST_STEPS = 30
_LATE_TURN = 7  # for each card of the grid. It is late because whoever ends a long wait loses by it
_LATEST = 0.75  # of the turn cap

Lined = TypeVar("Lined", Chart, Short)


def unstalled_chart(space: Space, chart: Chart) -> Chart:
    """A knock table's last column is raised. Where nobody knocks, the tables get a last column for a late turn."""
    if space.rules.knock == "never":
        late_turn = min(_LATE_TURN * space.rules.slots, math.ceil(_LATEST * space.rules.turn_cap))
        return _first_to_finish(space, chart, [chart.changed(late_turn=late_turn)])
    lowest = min(row[-1] for row in chart.limits)
    raised = [tuple((*row[:-1], max(row[-1], least)) for row in chart.limits) for least in _above(space, lowest)]
    return _first_to_finish(space, chart, (chart.changed(limits=limits) for limits in raised))


def unstalled_short(space: Space, short: Short) -> Short:
    key = "close_at" if space.rules.knock == "never" else "sure_at"
    return _first_to_finish(space, short, (short.changed(**{key: most}) for most in _above(space, getattr(short, key))))


def _above(space: Space, limit: int) -> range:
    return range(limit + space.step, MOST_IN_ALL, space.step)[:_MOST_STEPS]


def _first_to_finish(space: Space, numbers: Lined, bolder: Iterable[Lined]) -> Lined:
    """If none will, as under a low turn cap, the card stays as it is."""
    tries = itertools.chain([numbers], bolder) if can_close(space.rules) else ()
    return next((each for each in tries if _capped(space, each) <= _MOST_CAPPED), numbers)


def _capped(space: Space, numbers: Chart | Short) -> int:
    seated = [CardPlayer(Card(space.rules, space.players, numbers))] * space.players
    return int(play_holes(seated, space.rules, _SEED, range(_HOLES))["capped"].sum())
