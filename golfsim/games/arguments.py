"""Checking what `Games` and the environments are both given."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from golfsim.engine.batch import BYTES_FOR_A_GAME, Cards
from golfsim.engine.features.observation import encoding_of
from golfsim.engine.rows import Ints
from golfsim.engine.rulebook import most_moves
from golfsim.engine.view import Flags
from golfsim.errors import GolfError, quoted, unknown
from golfsim.machine import check_memory
from golfsim.rules.deal import Deal
from golfsim.rules.model import Rules

MAX_GAMES = 2**24
_BYTES_FOR_A_MOVE = 16  # in the log, and in what is read from it
_LARGEST_DEAL = 2**52  # which leaves room to number the holes of a whole game


def one_of(kind: str, value: object, choices: Sequence[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise unknown(kind, value, choices)
    return str(value)


def chosen_cards(chosen: Any, rules: Rules, players: int) -> Cards:
    deal = Deal.of(chosen)
    cards = deal.cards(rules)
    if len(deal.grids) != players:
        raise GolfError(f"The deal has {len(deal.grids)} grids, but there are {players} players.")
    return cards


def is_whole_game(episode: object) -> bool:
    return one_of("episode", episode, ("hole", "game")) == "game"


def check_room(games: int, rules: Rules, players: int, history: bool) -> None:
    """Refuses more games than would fit in memory, with an observation of each."""
    log = _BYTES_FOR_A_MOVE * most_moves(rules, players) if history else 0
    needed = games * (BYTES_FOR_A_GAME + log + 4 * encoding_of(rules, players)[1])
    check_memory(needed, f"{games:,} games of these rules", "Ask for fewer at once.")


def one_for_each(name: str, given: Any, games: int) -> list[Any]:
    """A list with an item for each game, or with one for all."""
    items = list(given) if isinstance(given, list | tuple) or np.ndim(given) == 1 else [given]
    if len(items) not in (1, games):
        raise GolfError(f"{len(items)} {name} cannot start {games} games. Give one for each, or one for all.")
    return items


def chosen_deals(deals: Any, games: int, rules: Rules, players: int) -> tuple[Ints, list[Cards]]:
    """Each game's deal number; and the cards of each, or of all, if any were chosen."""
    if deals is None:
        return np.arange(games), []
    if isinstance(deals[0] if isinstance(deals, list | tuple) and deals else deals, Deal | Mapping):
        return np.arange(games), [chosen_cards(deal, rules, players) for deal in one_for_each("deals", deals, games)]
    numbers = _as_array(deals)
    is_right = numbers.dtype.kind in "iu" and numbers.shape in ((), (1,), (games,))
    if not (is_right and 0 <= numbers.min() <= numbers.max() < _LARGEST_DEAL):
        raise GolfError(
            f"deals has a Deal or a number from 0 to {_LARGEST_DEAL - 1:,} for each of the {games:,} games, "
            f"or one for all, not {quoted(deals)}."
        )
    return np.broadcast_to(numbers, games).astype(np.int64), []


def game_mask(mask: object, games: int) -> Flags:
    flags = _as_array(mask)
    if flags.dtype != bool or flags.shape != (games,):
        raise GolfError(f"A mask is a boolean array of shape ({games},), not {quoted(mask)}.")
    return np.asarray(flags)


def game_indices(which: object, games: int) -> Ints:
    """The games that an index, a slice, indices or booleans choose."""
    chooser = which if isinstance(which, slice) else _as_array(which)
    try:
        indices = np.arange(games)[chooser]
    except (IndexError, TypeError, ValueError) as error:
        raise GolfError(f"{quoted(which)} does not choose among {games:,} games: {error}.") from None
    if isinstance(which, bool | tuple) or np.ndim(indices) > 1 or not 1 <= np.size(indices) <= MAX_GAMES:
        raise GolfError(f"Choose from 1 to {MAX_GAMES:,} games, in one dimension, not {quoted(which)}.")
    return np.array(indices, np.int64, ndmin=1)


def _as_array(given: object) -> Any:
    try:
        return np.asarray(given)
    except (TypeError, ValueError, RuntimeError):
        return np.asarray(None)
