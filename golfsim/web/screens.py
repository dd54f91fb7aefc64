"""All that the page shows of a game in progress, and of a hint."""

from dataclasses import asdict
from typing import Any

from golfsim.advice.hints import Hint, quick_hint
from golfsim.advice.wording import capitalised
from golfsim.engine.scorecard import scorecard
from golfsim.engine.view import View
from golfsim.interactive.following import CARD, START, FollowedGame
from golfsim.interactive.mending import entries
from golfsim.interactive.narration import tell_moves, tell_scoring, with_article
from golfsim.interactive.session import Session
from golfsim.rules.cards import card_name, join_grid, spoken
from golfsim.rules.wording import describe, listed
from golfsim.runs.config import RunConfig
from golfsim.web.drawing import drawn, spot, spot_at, spot_of
from golfsim.web.house_rules import RuleChoice, game_name
from golfsim.web.limits import spare_threads
from golfsim.web.offers import offer_in
from golfsim.web.saved import SavedGame

SEARCH_SEED = 1  # so that a position always gets the same advice. It has nothing to do with any deal


def about(session: Session, saved: SavedGame) -> dict[str, Any]:
    """For the list of games."""
    label = f"{_title(session, saved)}, {'with' if saved.followed else 'against'} {listed(saved.opponents)}"
    progress = "Finished" if session.game_is_over else _hole(session)
    to_review = max(session.played_out, default=None)
    return {"label": label, "progress": progress, "to_review": to_review, "is_over": session.game_is_over}


def _title(session: Session, saved: SavedGame) -> str:
    return saved.rules_name or game_name(session.rules)


def _hole(session: Session) -> str:
    rules, number = session.rules, len(session.holes)
    return f"Hole {number}, to {rules.target}" if rules.target else f"Hole {number} of {rules.game_holes}"


def game_screen(session: Session, saved: SavedGame, with_hint: bool) -> dict[str, Any]:
    """A followed game always has its hint."""
    rules, names = session.rules, saved.names
    story = list(tell_moves(session.events, session, names))
    is_scored = session.hole_is_over and not session.holes[-1].typed
    is_hinting = (with_hint or saved.followed) and session.awaits_my_move
    screen = {
        "title": _title(session, saved),
        "rules": describe(rules, names_keys=False),
        "setting": RuleChoice.of(rules).model_dump() | {"players": session.players},
        "followed": saved.followed,
        "hole": _hole(session),
        "hole_number": len(session.holes),
        "table": drawn(session.seen(), rules, names),
        "offer": asdict(offer_in(session, names)),
        "hint": shown_hint(quick_hint(view := session.view(), search_config(view)), session.me) if is_hinting else None,
        "story": story + list(tell_scoring(session, names)) if is_scored else story,
        "last": _last_step(session, story, names),
        "scores": session.scores,
        "totals": session.totals,
        "played_out": session.played_out,
        "parts": _score_parts(session) if is_scored else None,
        "awaits_me": session.awaits_my_move,
        "awaits_agent": session.awaits_agent,
        "hole_is_over": session.hole_is_over,
        "game_is_over": session.game_is_over,
        "can_undo": session.can_undo,
        "can_redo": bool(saved.undone) and not session.awaits_agent,
        "entries": [],
        "entry_at": {},
    }
    if isinstance(session, FollowedGame):
        screen["entries"] = [asdict(entry) for entry in entries(session, len(session.holes) - 1, names)]
        screen["entry_at"] = {spot_at(place, rules): step for place, step in session.trail.steps.items()}
    return screen


def _last_step(session: Session, story: list[str], names: list[str]) -> str:
    """In words, so that a slip is seen at once."""
    if session.holes[-1].typed:
        return "This hole's scores were entered by hand."
    has_begun = bool(session.places_in(len(session.holes) - 1))
    if not has_begun or session.steps[-1].startswith(START):
        starter = "" if session.starter is None else f" First to play: {names[session.starter]}."
        return f"The cards are dealt.{starter}"
    if isinstance(session, FollowedGame):
        is_no_move = session.moments[-1].mover is None or session.has_half_a_move or not story
        if is_no_move and session.steps[-1].startswith(CARD):
            entry = entries(session, len(session.holes) - 1, names)[-1]
            return f"{capitalised(entry.where)}: {with_article(spoken(entry.rank))}."
    has_closed = bool(session.events) and session.events[-1].closed
    return " ".join(story[-2:] if has_closed else story[-1:])


def _score_parts(session: Session) -> list[dict[str, Any]]:
    """For each seat: its sum in words, such as "17 + 10 for being beaten", and the spots of its matched cards."""
    rules, seen = session.rules, session.seen()
    parts = []
    for seat, (strokes, fees) in enumerate(zip(session.scores[-1], session.fees, strict=True)):
        grid = join_grid([card_name(rank, rules.ranks) for rank in seen.cards[seat].tolist()], rules.columns)
        scored = scorecard(grid, rules)
        on_cards = sum(card["strokes"] for card in scored.cards)
        terms = {
            "for matches": scored.strokes - on_cards,
            "for peeks": fees,
            "for being beaten" if session.penalised else "for ending it": strokes - scored.strokes - fees,
        }
        added = [f" {'+' if amount > 0 else '-'} {abs(amount)} {why}" for why, amount in terms.items() if amount]
        matched = [spot(seat, slot, rules) for slot, card in enumerate(scored.cards) if card["matched"]]
        parts.append({"sum": f"{on_cards}{''.join(added)} = {strokes}" if added else str(strokes), "matched": matched})
    return parts


def search_config(view: View) -> RunConfig:
    return RunConfig(view.rules, view.players, SEARCH_SEED, spare_threads())


def shown_hint(hint: Hint, seat: int) -> dict[str, Any]:
    return asdict(hint) | {"spots": [spot_of(move, seat) for move in hint.moves]}
