"""Advice in words, made from its figures."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from golfsim.rules.cards import HIDDEN
from golfsim.rules.moves import Phase, slot_name
from golfsim.rules.wording import listed
from golfsim.stats.estimates import shown

if TYPE_CHECKING:
    from golfsim.engine.view import View

Facts = Mapping[str, Any]

_LEVEL = 0.005  # strokes. An exact gap that would print as 0
_SLIGHT_CHANCE = 0.002  # of winning. A gap that is surely smaller is not worth a thought
_PHRASES = {
    "stock": ("draw from the stock", "drawing from the stock"),
    "take": ("take the {top}{where}", "taking the {top}"),
    "discard": ("discard the {held}", "discarding it"),
    "swap": ("put the {held} in {slot}{out}", "putting it in {slot}"),
    "knock": ("knock", "knocking"),
    "pass": ("play on without knocking", "playing on"),
    "keep": ("leave your cards as they are", "flipping nothing"),
    "flip": ("flip {slot}{out}", "flipping {slot}"),
    "peek": ("pay to peek at {slot}", "peeking at {slot}"),
    "open": ("open {slot}", "opening {slot}"),
}


def phrase(move: str, facts: Facts, game: "View", ongoing: bool = False) -> str:
    """A move as an order, or if `ongoing` as a noun. Of the facts it reads `closer` and `after_take`."""
    rules, (verb, _, slot) = game.rules, move.partition(" ")
    face_down = [slot_name(place, rules.columns) for place, shown in enumerate(game.face_up[0, 0]) if not shown]
    turns_up = not facts["closer"] and (rules.placed == "up" or verb == "flip")
    destination = facts.get("after_take", "").partition(" ")[2]
    out = ", which goes out" * (turns_up and face_down == [destination if verb == "take" else slot])
    words = {"slot": slot, "out": out, "where": f" for {destination}{out}" if destination else " and put it back"}
    words |= {
        name: rules.ranks[rank] for name, rank in (("top", game.top[0]), ("held", game.held[0])) if rank != HIDDEN
    }
    return _PHRASES["keep" if (verb, game.phase) == ("pass", Phase.FLIP) else verb][ongoing].format(**words)


def gap_words(move: Facts, aim: str, exact: bool) -> str:
    """A move's shortfall: in strokes, or in points of the chance to win."""
    scale = 1 if aim == "margin" else 100
    if exact:
        return f"{move['gap'] * scale:.{2 if aim == 'margin' else 1}f}"
    return shown({key: move[key] * scale for key in ("gap", "gap_low", "gap_high")}, "gap")


def chance(move: Facts, field: str) -> str:
    """A share in whole points. Only what is certain is called 0% or 100%."""
    share, is_certain = move[field], move[f"{field}_low"] == move[f"{field}_high"] in (0, 1)
    return f"{share:.0%}" if is_certain or 0.005 < share < 0.995 else "under 1%" if share < 0.5 else "over 99%"


def summary(game: "View") -> str:
    """A position on one line."""
    mine, *theirs = game.grids()
    parts = [
        f"opponent {grid}{' (closed)' * int(player == game.closer[0])}" for player, grid in enumerate(theirs, start=1)
    ]
    cards = {"top": game.top[0], "taken" if game.taken[0] else "drawn": game.held[0]}
    return "; ".join(
        [f"you {mine}", *parts, *(f"{name} {game.ranks[rank]}" for name, rank in cards.items() if rank != HIDDEN)]
    )


def lead_sentence(facts: Facts, game: "View") -> str:
    best, *others = (move for move in facts["moves"] if not move["same_as"])
    action, aim, exact = phrase(best["move"], facts, game), facts["aim"], facts["exact"]
    action = action[0].upper() + action[1:]
    if not others:
        return (
            f"{action}: {'every move here comes to the same' if facts['moves'][1:] else 'it is the only legal move'}."
        )
    second, goal, field = others[0], *(("game", "game_win") if aim == "game" else ("hole", "win"))
    gap = (
        f"{gap_words(second, aim, exact)} {'strokes' if aim == 'margin' else f'points of the chance to win the {goal}'}"
    )
    level = [move for move in others if move["gap_low"] <= (_LEVEL if aim == "margin" else _LEVEL / 100) * exact]
    if aim != "margin" and others[-1]["gap_high"] < _SLIGHT_CHANCE:
        return f"{action}, though the choice hardly matters: you win the {goal} {chance(best, field)} of the time."
    if second in level:
        outlook = f", and you win the {goal} {chance(best, field)} of the time" * (aim != "margin")
        alike = listed([phrase(move["move"], facts, game, ongoing=True) for move in level[:3]], "or")
        return f"{action}, though it cannot be told apart from {alike}: the gap is {gap}{outlook}."
    chances = f"you then win the {goal} {chance(best, field)} of the time, against {chance(second, field)}"
    knock = next((move for move in (best, second) if move["move"] == "knock"), None)
    risk = f"; a knock is penalised {chance(knock, 'penalty')} of the time" if knock and game.rules.penalises else ""
    return f"{action}: that beats {phrase(second['move'], facts, game, ongoing=True)} by {gap}, and {chances}{risk}."


def plan_sentences(facts: Facts, game: "View") -> list[str]:
    if "after_take" not in facts:
        return []
    ranks, values = game.rules.ranks, game.rules.values
    slot = facts["after_take"].partition(" ")[2]
    by_move: dict[str, list[str]] = {}
    for rank in sorted(facts["after_stock"], key=values.__getitem__):
        by_move.setdefault(facts["after_stock"][rank].partition(" ")[2], []).append(rank)
    thrown = [f"discard {listed(by_move.pop(''), 'or')}"] if "" in by_move else []
    kept = [f"keep {listed(some, 'or')} in {place}" for place, some in by_move.items()]
    return [
        f"If you take the {ranks[game.top[0]]}, {f'put it in {slot}' if slot else 'put it back'}.",
        f"If you draw, {'; '.join(kept + thrown)}.",
    ]


def method_sentence(facts: Facts, game: "View") -> str:
    secrets = bool((game.peeked & (game.cards == HIDDEN))[0, 1:].any())
    model = facts["against"] or "a good player"
    reading = f" Cards that opponents looked at and kept are weighted by what {model} keeps." * secrets
    turn = f" This is taken to be your turn {facts['turn']}: --turn can say otherwise."
    turn *= facts["turn_estimated"] and (secrets or facts["agent"] is not None)
    if facts["exact"] and facts["agent"]:
        sampled = f"The strokes and chances are from {facts['playouts']:,} playouts, and ± is the 95% interval."
        return f"Exact: this game is solved, and the margins and gaps are those of perfect play. {sampled}{turn}"
    if facts["exact"]:
        sampled = " The game's later holes are sampled." * (facts.get("holes_left", 0) != 0)
        return f"Exact: every way that the unknown cards could lie was counted.{sampled}{reading}{turn}"
    player = facts["agent"] + ":ply=0" * (facts["ply"] == 0)
    seats = f"for you, and {facts['against']} for the others" if facts["against"] else "in every seat"
    method = f"From {facts['playouts']:,} paired playouts, with {player} playing on {seats}."
    return f"{method} ± is the 95% interval.{reading}{turn}"
