"""A position that was set up directly, as its link holds it: in the notation of `advise`."""

from collections import Counter
from typing import Any, Literal

import numpy as np
from pydantic import Field

from golfsim.advice.answer import on_the_turn, usual_turn, view_of
from golfsim.advice.assumptions import with_what_is_forced
from golfsim.advice.hints import quick_hint
from golfsim.advice.position import parse_card, parse_cards, parse_fees, parse_position_grid
from golfsim.advice.question import Question
from golfsim.advice.reading import read_position
from golfsim.engine.view import View
from golfsim.errors import Face, GolfError, quoted
from golfsim.interactive.narration import YOU
from golfsim.interactive.seen import Seen
from golfsim.rules.cards import HIDDEN, join_grid, spoken
from golfsim.rules.limits import MAX_PLAYERS, MIN_PLAYERS
from golfsim.rules.model import Rules
from golfsim.rules.wording import describe, listed
from golfsim.web.drawing import drawn, opponent_names, spot
from golfsim.web.house_rules import RuleChoice, game_name
from golfsim.web.inputs import check_not_newer, opening
from golfsim.web.screens import SEARCH_SEED, search_config, shown_hint

LINK_FORMAT = 1
_HOLDING = ("drawn", "taken")
_QUESTIONS = {
    "draw": "Take it, or draw?",
    "drawn": "I drew a card. Where to?",
    "taken": "I took a card. Where to?",
    "knock": "Should I knock?",
    "flip": "Which card do I flip?",
    "open": "Which card do I look at first?",
}


class Link(RuleChoice):
    format: int = Field(ge=1)  # the page writes it last, so a link that was cut short lacks it
    grids: list[str] = Field(
        min_length=MIN_PLAYERS, max_length=MAX_PLAYERS
    )  # the asker's first. All "" before any card
    ask: Literal["draw", "drawn", "taken", "knock", "flip", "open"] = "draw"
    top: str | None = None
    held: str | None = None
    seen: str = ""
    stock: str = ""
    fees: str | None = None
    peeked: bool = False
    closer: int | None = None
    turn: int | None = None


def read_link(fields: dict[str, Any]) -> Link:
    check_not_newer("link", fields, LINK_FORMAT)
    with opening("link"):
        link = Link.model_validate(fields)
        if any(link.grids) and not all(link.grids):
            raise GolfError
        return link


def position_screen(link: Link) -> dict[str, Any]:
    """A position is built a card at a time, so one that cannot be answered yet is still drawn."""
    with opening("link"):
        rules = link.rules()
        counts = rules.counts(len(link.grids))
        seen = _seen(link, rules)
    used = Counter([*seen.cards.ravel().tolist(), seen.top, seen.held])
    spent = [name for rank, name in enumerate(rules.ranks) if used[rank] >= counts[rank] and not rules.endless]
    screen = {
        "title": game_name(rules),
        "rules": describe(rules, names_keys=False),
        "table": drawn(seen, rules, [YOU, *opponent_names(len(link.grids))]),
        "questions": {ask: _QUESTIONS[ask] for ask in _QUESTIONS if _can_arise(ask, rules)},
        "has_secrets": rules.has_secrets,
        "private": [spot(0, slot, rules) for slot in rules.openable if rules.opening == "peek"],
        "has_fees": rules.peek_cost > 0,
        "removes": rules.remove_matches,
        "spent": spent,
        "why_not": f"No {listed([*map(spoken, spent)], 'or')} is left: every one is on the table." if spent else None,
    }
    try:
        view, notes = view_in(link)
    except GolfError as error:
        return screen | {"problem": error.worded(Face.PAGE), "notes": [], "hint": None}
    return screen | {"problem": None, "notes": notes, "hint": shown_hint(quick_hint(view, search_config(view)), 0)}


def view_in(link: Link) -> tuple[View, list[str]]:
    """With a note on all that is assumed."""
    rules = link.rules()
    if link.ask in _HOLDING and link.held is None:
        raise GolfError("Tap the card in hand, and say what it is.")
    if link.ask not in _HOLDING and link.top is None:
        raise GolfError("Tap the pile, and say what its top card is. Then tap each other card that you know.")
    if link.ask == "knock" and rules.knock == "never":
        raise GolfError("Nobody knocks in this game. Ask where a card goes, and the advice says whether to go out.")
    _check_typed(link, rules)
    mine, *theirs = _grids(link, rules)
    position = read_position(
        rules,
        mine,
        theirs,
        top=link.top,
        drawn=link.held if link.ask == "drawn" else None,
        taken=link.held if link.ask == "taken" else None,
        knock=link.ask == "knock",
        flip=link.ask == "flip",
        opening=link.ask == "open",
        closer=link.closer,
        seen=link.seen,
        stock=link.stock,
        fees=link.fees,
        peeked=link.peeked,
        turn=link.turn,
    )
    position, assumed = with_what_is_forced(position, fees_given=link.fees is not None)
    view = view_of(position, Question(), SEARCH_SEED)
    notes = [note.worded(Face.PAGE) for note in (*assumed, *on_the_turn(view))]
    if link.turn is None and link.ask != "open":
        notes.append(f"By the cards, this is taken to be about your turn {usual_turn(view)}.")
    return view, notes


def _check_typed(link: Link, rules: Rules) -> None:
    """The fields that are typed, in the page's own words for them."""
    for field, text in (("the buried discards", link.seen), ("the stock", link.stock)):
        for word in text.replace(",", " ").split():
            try:
                parse_cards("", word, rules)
            except GolfError:
                raise GolfError(f"In {field}, {quoted(word)} is not a card of this game.") from None
    if link.turn is not None and not 1 <= link.turn <= rules.turn_cap + rules.last_lap:
        raise GolfError(f"Your turn number is from 1 to {rules.turn_cap}. Correct it, or leave it blank.")
    try:
        parse_fees(link.fees, len(link.grids))
    except GolfError:
        raise GolfError("Give what each player has paid to peek, yours first, as in 0 2.") from None


def _can_arise(ask: str, rules: Rules) -> bool:
    needs = {"flip": rules.flip_on_discard != "never", "open": rules.opening_cards}
    return bool(needs.get(ask, True))


def _grids(link: Link, rules: Rules) -> list[str]:
    return [grid or join_grid(["?"] * rules.slots, rules.columns) for grid in link.grids]


def _seen(link: Link, rules: Rules) -> Seen:
    grids = np.array([parse_position_grid(grid, rules) for grid in _grids(link, rules)])
    cards, face_up, peeked = np.moveaxis(grids, -1, 0)
    holding = link.ask in _HOLDING
    return Seen(
        me=0,
        cards=cards,
        face_up=face_up != 0,
        peeked=peeked != 0,
        top=parse_card("top", link.top, rules),
        held=parse_card("held", link.held, rules) if holding else HIDDEN,
        holding=holding,
        stock_size=None,
        mover=0,
        closer=link.closer,
    )
