"""A chance to close the hole, by knocking or, where nobody knocks, by going out."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from golfsim.engine.features.margins import Floats
from golfsim.engine.rows import Ints
from golfsim.engine.view import Flags
from golfsim.rules.model import Rules
from golfsim.rules.moves import Action, Phase
from golfsim.studies.changes import Change, overruled
from golfsim.studies.facts import GridFacts


@dataclass(frozen=True)
class Chance:
    position: GridFacts
    games: Flags  # where there is a choice
    close: Ints
    play_on: Ints
    known: Ints  # the mover's known strokes on closing
    unknown: Ints  # and how many of their cards they would still not know

    @property
    def own(self) -> Floats:
        """The mover's estimate on closing."""
        return self.known + self.unknown * self.position.mean

    @property
    def lead(self) -> Floats:
        """Over the best opponent."""
        return np.asarray(self.position.estimates[:, 1:].min(axis=1) - self.own)


def closing_phases(rules: Rules) -> tuple[Phase, ...]:
    return {"after-turn": (Phase.KNOCK,), "instead-of-turn": (Phase.DRAW,), "never": (Phase.PLACE, Phase.FLIP)}[
        rules.knock
    ]


def chance_in(position: GridFacts) -> Chance:
    """In one of the `closing_phases`."""
    view = position.view
    closes = position.effects.closes
    passing = np.full(view.n, int(Action.PASS))
    as_it_lies = position.known[:, 0], position.hidden[:, 0]
    if view.rules.knock != "never":
        play_on = passing if view.phase == Phase.KNOCK else _draw_instead(position)
        return Chance(position, closes[:, Action.KNOCK], np.full(view.n, int(Action.KNOCK)), play_on, *as_it_lies)
    close = Action.SLOT + closes[:, Action.SLOT :].argmax(axis=1)
    could_close = closes[position.games, close]
    if view.phase == Phase.FLIP:
        return Chance(position, could_close & view.legal[:, Action.PASS], close, passing, *as_it_lies)
    play_on = position.avoiding(position.closing_slot)
    play_on = np.where(closes[position.games, play_on], position.best_swap(~position.closing_slot), play_on)
    could_play_on = (view.legal & ~closes)[position.games, play_on]
    known = position.known[:, 0] - position.known_gains[position.games, close - Action.SLOT]
    return Chance(position, could_close & could_play_on, close, play_on, known, np.zeros(view.n, np.int64))


def _draw_instead(position: GridFacts) -> Ints:
    """The agent's own draw or, where it would have knocked, the one that gains more."""
    stock_gain = np.maximum(position.gains.max(axis=1) + position.card_value - position.mean, 0)
    better = np.where(position.gains.max(axis=1) > stock_gain, Action.TAKE, Action.STOCK)
    return np.where(position.usual == Action.KNOCK, better, position.usual)


def closes_when(
    rules: Rules, ready: Callable[[Chance], Flags], within: Callable[[Chance], Flags] | None = None
) -> Change:
    """Closes at exactly the chances that are `ready`. Outside `within`, the agent does as it likes."""

    def habit(position: GridFacts) -> Ints:
        chance = chance_in(position)
        decided = chance.games & (within(chance) if within else True)
        return np.where(decided, np.where(ready(chance), chance.close, chance.play_on), position.usual)

    return overruled(habit, *closing_phases(rules))
