"""All that the page shows of a game, of its review, and of a hint."""

from dataclasses import asdict
from typing import Any

import numpy as np

from golfsim.advice.grading import judge_for
from golfsim.advice.wording import phrase
from golfsim.engine.view import View
from golfsim.errors import GolfError
from golfsim.interactive.hindsight import Verdict, verdicts
from golfsim.interactive.hints import Hint, quick_hint
from golfsim.interactive.narration import tell_moves, tell_scoring
from golfsim.interactive.seen import Seen
from golfsim.interactive.session import Session
from golfsim.records.format import HUMAN, record_lines
from golfsim.rules.moves import Action, move_name
from golfsim.rules.wording import counted, describe, title
from golfsim.stats.estimates import with_interval
from golfsim.web.drawing import drawn, spot_of
from golfsim.web.offers import offer_in
from golfsim.web.saved import SavedGame
from golfsim.web.strategy import card_address

SEARCH_SEED = 1  # so that a position always gets the same advice. It has nothing to do with any deal
_SLIGHT = 0.005  # strokes. A loss that would print as 0


def game_screen(session: Session, names: list[str], with_hint: bool) -> dict[str, Any]:
    rules, scores, number = session.rules, session.scores, len(session.holes)
    story = list(tell_moves(session.events, session, names))
    hinting = with_hint and session.awaits_my_move
    return {
        "title": title(rules),
        "rules": describe(rules),
        "card": card_address(rules, session.players),
        "hole": f"Hole {number}, to {rules.target}" if rules.target else f"Hole {number} of {rules.game_holes}",
        "table": drawn(session.seen(), rules, names),
        "offer": asdict(offer_in(session, names)),
        "hint": shown_hint(quick_hint(session.view()), session.me) if hinting else None,
        "story": story + list(tell_scoring(session, names)) if session.hole_is_over else story,
        "scores": scores,
        "totals": np.sum([[0] * session.players, *scores], axis=0).tolist(),
        "awaits_me": session.awaits_my_move,
        "awaits_agent": session.awaits_agent,
        "hole_is_over": session.hole_is_over,
        "game_is_over": session.game_is_over,
        "can_undo": session.can_undo,
    }


def shown_hint(hint: Hint, seat: int) -> dict[str, Any]:
    return asdict(hint) | {"spots": [spot_of(move, seat) for move in hint.moves]}


def review_screen(session: Session, names: list[str], hole: int) -> dict[str, Any]:
    """`hole` is counted from 1."""
    if not 1 <= hole <= len(session.scores):
        raise GolfError(f"There is no hole {hole} to review: this game has finished {len(session.scores)}.")
    found = verdicts(session.at_end_of(hole - 1).events, SEARCH_SEED)
    from_me = names[session.me :] + names[: session.me]
    judge = judge_for(session.rules, session.players).name
    playouts = sum(verdict.playouts for verdict in found)
    method = f"{playouts:,} playouts by {judge}, seed {SEARCH_SEED}. ± is the 95% interval" if playouts else judge
    half_width = sum(verdict.half_width for verdict in found)  # the errors share their worlds, so they may all add up
    lost = with_interval(sum(verdict.loss for verdict in found), half_width)
    return {
        "holes": len(session.scores),
        "summary": f"You scored {session.scores[hole - 1][session.me]}, and gave away {lost} strokes "
        f"in {counted(len(found), 'decision')}.",
        "method": f"A loss is the shortfall from the best move, from what you knew. Judged by {method}.",
        "decisions": [_decision(verdict, from_me) for verdict in found],
    }


def _decision(verdict: Verdict, names: list[str]) -> dict[str, Any]:
    view = verdict.view
    played, best = (move_name(action, view.phase, view.rules.columns) for action in (verdict.played, verdict.best))
    is_mistake = verdict.loss > max(verdict.half_width, _SLIGHT)
    return {
        "table": drawn(Seen.of_view(view), view.rules, names),
        "turn": int(view.turn[0]) + 1 if view.phase else None,
        "played": _words(verdict.played, view),
        "played_spot": spot_of(played, 0),
        "better": _words(verdict.best, view) if is_mistake else None,
        "better_spot": spot_of(best, 0) if is_mistake else None,
        "loss": verdict.loss,
        "loss_words": with_interval(verdict.loss, verdict.half_width),
    }


def _words(action: int, view: View) -> str:
    if action == Action.TAKE:  # where it went is the next decision
        return f"take the {view.ranks[view.top[0]]}"
    return phrase(move_name(action, view.phase, view.rules.columns), {"closer": view.closer[0] > 0}, view)


def record_of(session: Session, saved: SavedGame) -> bytes:
    """The finished holes. The seed would tell the cards to come, and real cards have none."""
    if not session.scores:
        raise GolfError("No hole is finished yet, so there is nothing to record.")
    holes = [{key: hole[key] for key in hole if key not in ("seed", "deal")} for hole in session.transcripts]
    names = [*saved.opponents[: saved.seat], HUMAN, *saved.opponents[saved.seat :]]
    return record_lines(holes, session.rules, names)
