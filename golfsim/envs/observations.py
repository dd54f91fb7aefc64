"""The forms that an observation can take."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from golfsim.engine.features.compact import compact_layout, encode_compact
from golfsim.engine.features.observation import Field, encode_flat, flat_layout
from golfsim.engine.history import WENT, History
from golfsim.engine.rulebook import most_moves
from golfsim.engine.state import NONE, SLOT
from golfsim.engine.view import View
from golfsim.games.arguments import one_of
from golfsim.rules.model import DEFAULT_PRESET, Rules, RulesLike, checked_table
from golfsim.rules.moves import Phase

FORMS = ("flat", "dict", "history", "compact")
DICT_FORMS = ("dict", "history")

Histories = NDArray[np.int8]
"""(games, the most moves of a hole, 6): the fields of a `History` in order, with -1 past the last move."""


def checked_form(observation: object) -> str:
    return one_of("observation", observation, FORMS)


def observation_layout(
    rules: RulesLike = DEFAULT_PRESET, players: int = 2, observation: str = "flat"
) -> dict[str, Field]:
    """Each named part of an observation, in order.

    Args:
        rules: A preset's name, a rule file, or `Rules`.
        players: From 2 to 8.
        observation: `"compact"`, or `"flat"`, which is also the `obs` of the two dicts.
    """
    return (compact_layout if checked_form(observation) == "compact" else flat_layout)(*checked_table(rules, players))


def encode(view: View, observation: str = "flat") -> Any:
    """An agent's `view` as the environments would give it with this `observation`, with a row for each game."""
    form = checked_form(observation)
    rows = encode_compact(view) if form == "compact" else encode_flat(view)
    histories = padded(view.history, view.rules, view.players) if form == "history" else None
    return assembled(form, rows, view.legal, histories)


def assembled(form: str, rows: Any, masks: Any, histories: Histories | None) -> Any:
    """The keys are those that Tianshou looks for."""
    if form not in DICT_FORMS:
        return rows
    return {"obs": rows, "mask": masks.astype(np.int8)} | ({} if histories is None else {"history": histories})


def of_game(observations: Any, game: Any) -> Any:
    """One game's, or some games' if chosen as from an array."""
    return (
        {key: rows[game] for key, rows in observations.items()}
        if isinstance(observations, dict)
        else observations[game]
    )


def padded(history: History, rules: Rules, players: int) -> Histories:
    histories = np.full((len(history.length), most_moves(rules, players), WENT + 1), NONE, np.int8)
    for field, part in enumerate(history[: WENT + 1]):
        histories[:, : part.shape[1], field] = part
    return histories


def row_space(form: str, rules: Rules, players: int) -> "spaces.Box[Any]":
    """Of the array that is the whole observation, or its `obs`."""
    fields = observation_layout(rules, players, form).values()
    dtype = np.uint8 if form == "compact" else np.float32
    sizes = [field.slice.stop - field.slice.start for field in fields]
    low, high = np.repeat(np.array([(field.low, field.high) for field in fields], dtype), sizes, axis=0).T
    return spaces.Box(low, high, dtype=dtype)


def space_of(form: str, rules: Rules, players: int) -> "spaces.Space[Any]":
    rows = row_space(form, rules, players)
    actions = SLOT + rules.slots
    ranks = len(rules.ranks)
    if form not in DICT_FORMS:
        return rows
    parts: dict[str, spaces.Space[Any]] = {"obs": rows, "mask": spaces.Box(0, 1, (actions,), np.int8)}
    if form == "history":
        highest = np.array([players, len(Phase), actions, ranks, ranks, ranks], np.int8) - 1
        parts["history"] = spaces.Box(NONE, np.tile(highest, (most_moves(rules, players), 1)), dtype=np.int8)
    return spaces.Dict(parts)
