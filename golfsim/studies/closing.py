"""A chance to close the hole, by knocking or, where nobody knocks, by going out."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from golfsim.engine.features.margins import Floats
from golfsim.engine.rows import Ints
from golfsim.engine.view import Flags
from golfsim.rules.model import Rules
from golfsim.rules.moves import Action, Phase
from golfsim.studies.facts import GridFacts
from golfsim.studies.lab import Change, overruled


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


def chance_in(position: GridFacts) -> Chance | None:
    view, rules = position.view, position.view.rules
    if rules.knock != "never":
        games, close = view.legal[:, Action.KNOCK], np.full(view.n, int(Action.KNOCK))
        if not games.any():
            return None
        play_on = np.full(view.n, int(Action.PASS)) if view.phase == Phase.KNOCK else _draw_instead(position)
        return Chance(position, games, close, play_on, position.known[:, 0], position.hidden[:, 0])
    close = Action.SLOT + view.face_up[:, 0].argmin(axis=1)
    if view.phase == Phase.FLIP:
        games = view.legal[:, Action.PASS] & (position.face_down[:, 0] == 1) & (view.closer < 0)
        return Chance(
            position, games, close, np.full(view.n, int(Action.PASS)), position.known[:, 0], position.hidden[:, 0]
        )
    play_on = position.avoiding(position.closing_slot)
    if rules.flip_on_discard == "forced":  # a discard would turn the last card up
        play_on = np.where(play_on == Action.DISCARD, position.best_swap(~position.closing_slot), play_on)
    games = position.closing_slot.any(axis=1) & (play_on != close) & view.legal[position.games, play_on]
    known = position.known[:, 0] - position.known_gains[position.games, close - Action.SLOT]
    return Chance(position, games, close, play_on, known, np.zeros(view.n, np.int64))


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
        if chance is None:
            return position.usual
        decided = chance.games & (within(chance) if within else True)
        return np.where(decided, np.where(ready(chance), chance.close, chance.play_on), position.usual)

    return overruled(habit, *closing_phases(rules))
