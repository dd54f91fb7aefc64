"""Ways of making an agent follow a piece of advice, or do the opposite.

Cards are named by their strokes: low is at most 3, middling 4 to 7, and high 8 or more.
"""

import copy
import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np

from golfsim.agents.loader import load_agent
from golfsim.engine import rows
from golfsim.engine.rows import Ints
from golfsim.engine.view import Flags, View, snapshot_of
from golfsim.rules.model import Rules
from golfsim.rules.moves import Action, Phase
from golfsim.studies.changes import Change, Overruled, overruled
from golfsim.studies.facts import GridFacts

LOW, MIDDLING, HIGH, TEN = 3, 7, 8, 10

Condition = Callable[[GridFacts], Any]  # true or false for each game
Slots = Callable[[GridFacts], Flags]  # for each game and slot


def everywhere(position: GridFacts) -> bool:
    return True


def _chosen(position: GridFacts, slots: Slots, games: Condition) -> Flags:
    return np.asarray(slots(position) & np.reshape(games(position), (-1, 1)) & (position.gains > -np.inf))


def swaps_into(slots: Slots, games: Condition = everywhere, takes: bool = False) -> Change:
    """In these games, puts the card in one of these slots if there is one. With `takes`, it takes a discard for it."""

    def habit(position: GridFacts) -> Ints:
        chosen = _chosen(position, slots, games)
        return np.where(
            chosen.any(axis=1), position.best_swap(chosen) if position.placing else Action.TAKE, position.usual
        )

    return overruled(habit, Phase.PLACE, *[Phase.DRAW] * takes)


def keeps_out_of(slots: Slots, games: Condition = everywhere) -> Change:
    """In these games, never puts the card in these slots, nor takes a discard that gains nowhere else."""

    def habit(position: GridFacts) -> Ints:
        chosen = _chosen(position, slots, games)
        if position.placing:
            return position.avoiding(chosen)
        pointless = chosen.any(axis=1) & (np.where(chosen, -np.inf, position.gains).max(axis=1) <= 0)
        return np.where(pointless & (position.usual == Action.TAKE), Action.STOCK, position.usual)

    return overruled(habit, Phase.DRAW, Phase.PLACE)


def draws(action: Action, games: Condition) -> Change:
    def habit(position: GridFacts) -> Ints:
        return np.where(games(position) & (position.usual != Action.KNOCK), action, position.usual)

    return overruled(habit, Phase.DRAW)


def plain(position: GridFacts) -> Flags:
    """The card completes no match."""
    return ~position.pairs


def staying_in(position: GridFacts) -> Flags:
    """Slots where a swap does not go out, which is a decision of its own."""
    return ~position.closing_slot


def unknown(position: GridFacts) -> Flags:
    return position.unknown & staying_in(position)


def loose(lowest: float = -np.inf, highest: float = np.inf, face_down: bool = False) -> Slots:
    """Known cards in no match, with strokes in a range, and worse than the card in hand."""

    def slots(position: GridFacts) -> Flags:
        value = position.slot_value
        fits = (lowest <= value) & (value <= highest) & (value > position.card_value[:, None]) & ~position.paired
        return np.asarray(fits & staying_in(position) & ~(position.view.face_up[:, 0] & face_down))

    return slots


def holding(lowest: float, highest: float) -> Condition:
    return lambda position: (lowest <= position.card_value) & (position.card_value <= highest) & plain(position)


def pairing(lowest: float, highest: float) -> Slots:
    return lambda p: p.pairing & ((lowest <= p.card_value) & (p.card_value <= highest))[:, None] & staying_in(p)


def kings(position: GridFacts) -> Flags:
    return np.asarray(position.mine == position.view.ranks.index("K"))


def best_gain(position: GridFacts) -> Any:
    return position.gains.max(axis=1)


def feeding(avoid: bool, most_cost: float) -> Change:
    """Throws, or avoids throwing, a card that would pair a 4 or more of the next player's, up to a cost."""

    def habit(position: GridFacts) -> Ints:
        view, columns = position.view, position.view.rules.columns
        theirs = view.cards[:, 1]
        thrown = np.column_stack([position.mine, position.card])
        wanted = (
            (theirs >= 0) & (theirs != np.roll(theirs, columns, axis=1)) & (view.values[np.maximum(theirs, 0)] > LOW)
        )
        feeds = ((thrown[:, :, None] == theirs[:, None]) & wanted[:, None]).any(axis=2)
        gains = np.column_stack(
            [
                np.where(staying_in(position), position.gains, -np.inf),
                np.where(view.legal[:, Action.DISCARD], 0, -np.inf),
            ]
        )
        usual = np.where(position.usual == Action.DISCARD, -1, position.usual - Action.SLOT)
        others = np.where(feeds != avoid, gains, -np.inf)
        cost = np.nan_to_num(gains[position.games, usual], neginf=np.nan) - others.max(axis=1)
        instead = np.where(
            others.argmax(axis=1) == view.rules.slots, Action.DISCARD, Action.SLOT + others.argmax(axis=1)
        )
        return np.where((feeds[position.games, usual] == avoid) & (cost <= most_cost), instead, position.usual)

    return overruled(habit, Phase.PLACE)


def pays_to_look(position: GridFacts) -> Ints:
    """At one unknown card, on the first turn."""
    wanted = position.view.legal[:, Action.SLOT :] & position.unknown & (position.view.turn == 0)[:, None]
    return np.where(wanted.any(axis=1), Action.SLOT + wanted.argmax(axis=1), position.usual)


def forgetting(chance: float) -> Change:
    return lambda agent: load_agent(agent, forget=chance)


def _shown(alter: Callable[[View], View]) -> Change:
    """Decides on an altered view, which holds nothing more than the true one."""
    return lambda agent: Overruled(agent, lambda position: agent.act(alter(position.view)), list(Phase))


def _without_counting(view: View) -> View:
    snapshot = snapshot_of(view)
    in_sight = np.column_stack([view.cards.reshape(view.n, -1), view.top, view.held])
    seen = np.column_stack([(in_sight == rank).sum(axis=1) for rank in range(len(view.ranks))])
    altered = dataclasses.replace(snapshot, sights=copy.copy(snapshot.sights))
    rows.write(
        altered.sights, "unseen", altered.spots, view.rules.counts(view.players) - seen * (not view.rules.endless)
    )
    return View(altered)


not_counting = _shown(_without_counting)


def believing(rules: Rules) -> Change:
    """Plays as it would under other rules, which have the same cards and moves."""
    return _shown(lambda view: View(dataclasses.replace(snapshot_of(view), rules=rules)))
