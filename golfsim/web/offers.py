"""The one next step of a game: what the page asks, and the step that each tap would take."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from golfsim.engine.effects import effects_of
from golfsim.engine.view import View
from golfsim.interactive.following import CARD, CHECKED, START, FollowedGame
from golfsim.interactive.narration import tell_hole_winners, tell_winners, whose
from golfsim.interactive.session import NEXT_HOLE, Session
from golfsim.interactive.unseen import HAND, TOP
from golfsim.rules.cards import spoken
from golfsim.rules.moves import Action, Phase, move_name, slot_name
from golfsim.web.drawing import spot, spot_at, spot_of


@dataclass
class Offer:
    prompt: str
    seat: int  # whose grid it is about
    ways: dict[str, str] = field(default_factory=dict)  # what to tap, for each thing that an opponent may have done
    spots: dict[str, str] = field(default_factory=dict)  # the step for each card that can be tapped
    buttons: dict[str, tuple[str, str]] = field(default_factory=dict)  # a label and a step, by the button's own place
    instead: tuple[str, dict[str, str]] | None = None  # a button's label, and the spots after it has been tapped
    keys: dict[str, str | None] = field(default_factory=dict)  # by rank, with None for an impossible one
    asked: str | None = None  # the spot whose card the keys name
    to_check: list[str] = field(default_factory=list)  # spots
    starters: list[tuple[str, str]] = field(default_factory=list)  # the name and the step of each who could start


def offer_in(session: Session, names: Sequence[str]) -> Offer:
    if isinstance(session, FollowedGame) and session.to_check:
        offer = Offer("Check the cards that lay face down. Tap any that is wrong.", session.me)
        offer.to_check = [spot_at(place, session.rules) for place in session.to_check]
        offer.buttons["check"] = "They are right", CHECKED
    elif session.game_is_over:
        offer = Offer(tell_winners(session, names), session.me)
    elif session.hole_is_over:
        offer = Offer(tell_hole_winners(session, names), session.me, buttons={"next": ("Next hole", NEXT_HOLE)})
    elif session.awaits_my_move:
        offer = _moves(session.view(), session.me, _my_prompt(session.view(), isinstance(session, FollowedGame)))
    elif not isinstance(session, FollowedGame):
        offer = Offer(f"{names[session.mover or 0]} is thinking…", session.me)
    elif session.wanted is not None:
        offer = _naming(session, session.wanted, names)
    else:
        offer = _their_moves(session.view(), session.mover or 0, names)
    if isinstance(session, FollowedGame):
        _add_reports(offer, session, names)
    return offer


def _moves(view: View, seat: int, prompt: str) -> Offer:
    offer = Offer(prompt, seat)
    passing = ("no-flip", "No flip") if view.phase == Phase.FLIP else ("play-on", "Play on")
    buttons = {"discard": ("discard", "Discard"), "knock": ("knock", "Knock"), "pass": passing}
    for action in np.flatnonzero(view.legal[0]).tolist():
        move = move_name(action, view.phase, view.rules)
        if move in buttons:
            place, label = buttons[move]
            offer.buttons[place] = label, move
        if action not in (Action.KNOCK, Action.PASS):
            offer.spots[spot_of(move, seat)] = move
    return offer


def _card(view: View, rank: int) -> str:
    return spoken(view.ranks[rank])


def _my_prompt(view: View, followed: bool) -> str:
    legal = view.legal[0]
    rules = view.rules
    if view.phase == Phase.OPEN:
        return f"Tap a card of yours to {'turn it up' if rules.opening == 'flip' else 'look at it'}."
    if view.phase == Phase.PLACE:
        discarding = ", or discard it" * bool(legal[Action.DISCARD])
        return f"Tap where the {_card(view, view.held[0])} goes{discarding}."
    if view.phase == Phase.FLIP:
        return "Tap a card of yours to flip."
    if view.phase == Phase.KNOCK:
        return "Knock, or play on?"
    taps = ["the pile", "the key of the card you draw" if followed else "the stock"]
    purpose = "to flip" if rules.flip_turn else f"to peek for {rules.peek_cost}"
    taps += [f"a card of yours {purpose}"] * bool(legal[Action.SLOT :].any())
    return f"Your {'last ' * bool(view.closer[0] > 0)}turn. Tap {', or '.join(taps)}."


def _their_moves(view: View, seat: int, names: Sequence[str]) -> Offer:
    """Only the legal moves and the public cards of an opponent's view are read: the rest are placeholders."""
    name = names[seat]
    rules = view.rules
    offer = _moves(view, seat, _their_prompt(view, name))
    drawing = {"Drew and kept": "tap its place", "Drew and threw": "tap its key below"}
    if view.phase == Phase.PLACE and not view.taken[0]:
        offer.ways = drawing
    if view.phase != Phase.DRAW:
        return offer
    offer.ways = {f"Took the {_card(view, view.top[0])}": "tap the pile"} | drawing
    if looks := {tapped: move for tapped, move in offer.spots.items() if move not in ("stock", "take")}:
        offer.instead = "Flipped a card" if rules.flip_turn else "Paid to peek", looks
    for slot in np.flatnonzero(effects_of(view).may_replace[0]).tolist():
        offer.spots[spot(seat, slot, rules)] = move_name(Action.SLOT + slot, Phase.PLACE, rules)
    if "knock" in offer.buttons:
        offer.buttons["knock"] = f"{name} knocked", "knock"
    return offer


def _their_prompt(view: View, name: str) -> str:
    if view.phase == Phase.OPEN:
        return f"Tap a card that {name} {'turned up' if view.rules.opening == 'flip' else 'looked at'}."
    if view.phase == Phase.FLIP:
        return f"Tap the card that {name} flipped."
    if view.taken[0]:
        return f"Tap where {name} put the {_card(view, view.held[0])}."
    return f"What did {name} do{' on their last turn' * bool(view.closer[0] > 0)}?"


def _naming(game: FollowedGame, place: int, names: Sequence[str]) -> Offer:
    mover = game.me if game.mover is None else game.mover
    if place == TOP:
        return Offer("Which card starts the discard pile?", game.me, asked="pile")
    if place == HAND:
        return Offer(f"Which card did {'you' if mover == game.me else names[mover]} draw?", mover, asked="hand")
    seat, slot = divmod(place, game.rules.slots)
    where = f"{whose(seat, game.me, names)} {slot_name(slot, game.rules.columns)}"
    if game.mover is None:
        prompt = f"Turn the cards over. What is {where}?"
    else:
        prompt = f"Which card came out of {where}?" if game.view().phase == Phase.PLACE else f"What is {where}?"
    return Offer(prompt, seat, asked=spot(seat, slot, game.rules))


def _add_reports(offer: Offer, game: FollowedGame, names: Sequence[str]) -> None:
    """The cards that could be named, a knock that was taken not to have come, and who else could start."""
    if (knocker := game.may_have_knocked) is not None:
        offer.buttons["knock"] = f"{names[knocker]} knocked", "knock"
    if game.may_choose_starter:
        offer.starters = [(name, f"{START}{seat}") for seat, name in enumerate(names)]
    if (possible := game.possible_cards()) is None:
        return
    offer.keys = {rank: CARD + rank if can else None for rank, can in zip(game.rules.ranks, possible, strict=True)}
