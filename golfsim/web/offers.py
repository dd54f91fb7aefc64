"""The one next step of a game: what the page asks, and the step that each tap would take."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from golfsim.engine.effects import effects_of
from golfsim.engine.view import View
from golfsim.interactive.following import CARD, FollowedGame
from golfsim.interactive.narration import tell_hole_winners, tell_winners
from golfsim.interactive.session import NEXT_HOLE, Session
from golfsim.interactive.unseen import HAND, TOP
from golfsim.rules.moves import Action, Phase, move_name, slot_name
from golfsim.rules.wording import listed
from golfsim.web.drawing import spot, spot_of


@dataclass
class Offer:
    prompt: str
    seat: int  # whose grid it is about
    ways: dict[str, str] = field(default_factory=dict)  # what to tap, for each thing that an opponent may have done
    spots: dict[str, str] = field(default_factory=dict)  # the step for each card that can be tapped
    buttons: dict[str, str] = field(default_factory=dict)  # by label
    knocker: str | None = None  # the opponent whose knock can be reported
    keys: dict[str, str | None] = field(default_factory=dict)  # by rank, with None for an impossible one
    why_not: str | None = None  # of the impossible ones
    asked: str | None = None  # the spot whose card the keys name


def offer_in(session: Session, names: Sequence[str]) -> Offer:
    if session.game_is_over:
        offer = Offer(tell_winners(session, names), session.me)
    elif session.hole_is_over:
        offer = Offer(tell_hole_winners(session, names), session.me, buttons={"Next hole": NEXT_HOLE})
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
    labels = {"discard": "Discard it", "knock": "Knock", "pass": "No flip" if view.phase == Phase.FLIP else "Play on"}
    for action in np.flatnonzero(view.legal[0]).tolist():
        move = move_name(action, view.phase, view.rules)
        if move in labels:
            offer.buttons[labels[move]] = move
        if action not in (Action.KNOCK, Action.PASS):
            offer.spots[spot_of(move, seat)] = move
    return offer


def _my_prompt(view: View, followed: bool) -> str:
    legal = view.legal[0]
    rules = view.rules
    if view.phase == Phase.OPEN:
        return f"Tap a card of yours to {'turn it up' if rules.opening == 'flip' else 'look at it'}."
    if view.phase == Phase.PLACE:
        discarding = ", or discard it" * bool(legal[Action.DISCARD])
        return f"Tap where the {view.ranks[view.held[0]]} goes{discarding}."
    if view.phase == Phase.FLIP:
        return "Tap a card of yours to flip."
    if view.phase == Phase.KNOCK:
        return "Knock, or play on?"
    taps = ["the pile", "the card that you draw" if followed else "the stock"]
    purpose = "to flip" if rules.flip_turn else f"to peek for {rules.peek_cost}"
    taps += [f"a card of yours {purpose}"] * bool(legal[Action.SLOT :].any())
    return f"Your {'last ' * bool(view.closer[0] > 0)}turn. Tap {', or '.join(taps)}."


def _their_moves(view: View, seat: int, names: Sequence[str]) -> Offer:
    """Only the legal moves and the public cards of an opponent's view are read: the rest are stand-ins."""
    name = names[seat]
    rules = view.rules
    offer = _moves(view, seat, _their_prompt(view, name))
    drawing = {"Drew and kept": "tap its place", "Drew and threw": "tap it below"}
    if view.phase == Phase.PLACE and not view.taken[0]:
        offer.ways = drawing
    if view.phase != Phase.DRAW:
        return offer
    offer.ways = {f"Took the {view.ranks[view.top[0]]}": "tap the pile"} | drawing
    for slot, may_replace in enumerate(effects_of(view).may_replace[0].tolist()):
        place = slot_name(slot, rules.columns)
        if view.legal[0, Action.SLOT + slot]:
            label = f"Flipped {place}" if rules.flip_turn else f"Peeked at {place}"
            offer.buttons[label] = move_name(Action.SLOT + slot, view.phase, rules)
        if may_replace:
            offer.spots[spot(seat, slot, rules)] = f"swap {place}"
    if offer.buttons.pop("Knock", None):
        offer.knocker = name
    return offer


def _their_prompt(view: View, name: str) -> str:
    if view.phase == Phase.OPEN:
        return f"Tap a card that {name} {'turned up' if view.rules.opening == 'flip' else 'looked at'}."
    if view.phase == Phase.FLIP:
        return f"Tap the card that {name} flipped."
    if view.taken[0]:
        return f"Tap where {name} put the {view.ranks[view.held[0]]}."
    return f"What did {name} do?"


def _naming(game: FollowedGame, place: int, names: Sequence[str]) -> Offer:
    mover = game.me if game.mover is None else game.mover
    if place == TOP:
        return Offer("Which card starts the discard pile?", game.me, asked="pile")
    if place == HAND:
        return Offer(f"Which card did {'you' if mover == game.me else names[mover]} draw?", mover, asked="hand")
    seat, slot = divmod(place, game.rules.slots)
    whose = "your" if seat == game.me else f"{names[seat]}'s"
    where = f"{whose} {slot_name(slot, game.rules.columns)}"
    if game.mover is None:
        prompt = f"Play has ended. Turn the cards over: what is {where}?"
    else:
        prompt = f"Which card came out of {where}?" if game.view().phase == Phase.PLACE else f"What is {where}?"
    return Offer(prompt, seat, asked=spot(seat, slot, game.rules))


def _add_reports(offer: Offer, game: FollowedGame, names: Sequence[str]) -> None:
    """The cards that could be named, and a knock that was taken not to have come."""
    if (knocker := game.may_have_knocked) is not None:
        offer.knocker = names[knocker]
    if (possible := game.possible_cards()) is None:
        return
    offer.keys = {rank: CARD + rank if can else None for rank, can in zip(game.rules.ranks, possible, strict=True)}
    if impossible := [rank for rank, step in offer.keys.items() if step is None]:
        offer.why_not = game.why_not(listed(impossible, "or"))
