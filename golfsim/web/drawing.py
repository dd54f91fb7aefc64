"""A table as the page draws it. It is made from a `Seen`, so it can hold no hidden card."""

from collections.abc import Sequence
from typing import Any

from golfsim.interactive.seen import Seen
from golfsim.interactive.unseen import HAND, TOP
from golfsim.rules.cards import REMOVED
from golfsim.rules.model import Rules
from golfsim.rules.moves import slot_name


def drawn(seen: Seen, rules: Rules, names: Sequence[str]) -> dict[str, Any]:
    return {
        "columns": rules.columns,
        "ranks": rules.ranks,
        "me": seen.me,
        "mover": seen.mover,
        "closer": seen.closer,
        "closed_by": "out" if rules.knock == "never" else "knocked",
        "seats": [{"name": name, "cards": _grid(seen, rules, seat)} for seat, name in enumerate(names)],
        "top": _name(seen.top, rules),
        "held": _name(seen.held, rules),
        "holding": seen.holding,
        "stock": seen.stock_size,
    }


def spot(seat: int, slot: int, rules: Rules) -> str:
    """The page's name for a place in a grid. Its other spots are `stock`, `pile`, `hand` and its buttons."""
    return f"{seat} {slot_name(slot, rules.columns)}"


def spot_at(place: int, rules: Rules) -> str:
    """The same for a place of `Unseen`."""
    return {HAND: "hand", TOP: "pile"}.get(place) or spot(*divmod(place, rules.slots), rules)


def spot_of(move: str, seat: int) -> str:
    """What is tapped to make a move."""
    verb, _, slot = move.partition(" ")
    return f"{seat} {slot}" if slot else {"take": "pile", "discard": "pile"}.get(verb, verb)


def opponent_names(players: int) -> list[str]:
    return [f"Opponent {player}" for player in range(1, players)]


def _grid(seen: Seen, rules: Rules, seat: int) -> list[dict[str, Any]]:
    cards = zip(seen.cards[seat].tolist(), seen.face_up[seat].tolist(), seen.peeked[seat].tolist(), strict=True)
    return [
        {"spot": spot(seat, slot, rules), "rank": _name(rank, rules), "lies": _lie(rank, face_up, peeked)}
        for slot, (rank, face_up, peeked) in enumerate(cards)
    ]


def _lie(rank: int, face_up: bool, peeked: bool) -> str:
    return "removed" if rank == REMOVED else "up" if face_up else "peeked" if peeked else "down"


def _name(rank: int, rules: Rules) -> str | None:
    return rules.ranks[rank] if rank >= 0 else None
