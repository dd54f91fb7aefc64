"""All that the page shows of a game, of its review, and of a hint."""

import math
from dataclasses import asdict
from typing import Any

import numpy as np

from golfsim.advice.hints import Hint, question_in_play, quick_hint
from golfsim.advice.judge import Grades, Judge
from golfsim.advice.wording import as_order
from golfsim.engine.view import View
from golfsim.errors import GolfError
from golfsim.interactive.narration import tell_moves, tell_scoring
from golfsim.interactive.seen import Seen
from golfsim.interactive.session import Session
from golfsim.records.format import HUMAN, record_lines
from golfsim.rules.moves import move_name
from golfsim.rules.wording import counted, describe, title
from golfsim.runs.config import RunConfig, checked_threads
from golfsim.stats.estimates import with_interval
from golfsim.web.drawing import drawn, spot_of
from golfsim.web.offers import offer_in
from golfsim.web.saved import SavedGame
from golfsim.web.strategy import card_address

SEARCH_SEED = 1  # so that a position always gets the same advice. It has nothing to do with any deal
_SLIGHT = 0.005  # strokes. A loss that would print as 0
_SLIGHT_CHANCE = 0.005
_95 = 1.96  # standard errors


def game_screen(session: Session, names: list[str], with_hint: bool) -> dict[str, Any]:
    rules = session.rules
    scores = session.scores
    number = len(session.holes)
    story = list(tell_moves(session.events, session, names))
    hinting = with_hint and session.awaits_my_move
    return {
        "title": title(rules),
        "rules": describe(rules),
        "card": card_address(rules, session.players),
        "hole": f"Hole {number}, to {rules.target}" if rules.target else f"Hole {number} of {rules.game_holes}",
        "table": drawn(session.seen(), rules, names),
        "offer": asdict(offer_in(session, names)),
        "hint": shown_hint(quick_hint(view := session.view(), search_config(view)), session.me) if hinting else None,
        "story": story + list(tell_scoring(session, names)) if session.hole_is_over else story,
        "scores": scores,
        "totals": np.sum([[0] * session.players, *scores], axis=0).tolist(),
        "awaits_me": session.awaits_my_move,
        "awaits_agent": session.awaits_agent,
        "hole_is_over": session.hole_is_over,
        "game_is_over": session.game_is_over,
        "can_undo": session.can_undo,
    }


def search_config(view: View) -> RunConfig:
    threads = max(checked_threads(None) - 1, 1)  # one core is left to answer taps
    return RunConfig(view.rules, view.players, SEARCH_SEED, threads)


def shown_hint(hint: Hint, seat: int) -> dict[str, Any]:
    return asdict(hint) | {"spots": [spot_of(move, seat) for move in hint.moves]}


def review_screen(session: Session, names: list[str], hole: int) -> dict[str, Any]:
    """`hole` is counted from 1."""
    if not 1 <= hole <= len(session.scores):
        raise GolfError(f"There is no hole {hole} to review: this game has finished {len(session.scores)}.")
    events = session.at_end_of(hole - 1).events
    moves = [(event.view, event.action) for event in events if event.view and event.view.legal.sum() > 1]
    judge = Judge(session.rules, session.players)
    for_the_game = bool(moves) and question_in_play(moves[0][0], 0).aim == "game"
    graded = [judge.grade(view, np.array([action]), SEARCH_SEED, for_the_game) for view, action in moves]
    lost = with_interval(sum(each.loss[0] for each in graded), _95 * math.hypot(*(each.loss_se[0] for each in graded)))
    playouts = sum(each.playouts[0] for each in graded)
    method = (
        f"{playouts:,} playouts by {judge.name}, seed {SEARCH_SEED}. ± is the 95% interval" if playouts else judge.name
    )
    aim = " This near the end, a move is marked only if it gave up some of the chance to win the game." * for_the_game
    from_me = names[session.me :] + names[: session.me]
    return {
        "holes": len(session.scores),
        "summary": f"You scored {session.scores[hole - 1][session.me]}, and gave away {lost} strokes "
        f"in {counted(len(moves), 'decision')}.",
        "method": f"A loss is the shortfall from the best move, from what you knew.{aim} Judged by {method}.",
        "decisions": [
            _decision(*move, grade, for_the_game, from_me) for move, grade in zip(moves, graded, strict=True)
        ],
    }


def _decision(view: View, played: int, grade: Grades, for_the_game: bool, names: list[str]) -> dict[str, Any]:
    best = int(grade.best[0])
    loss = float(grade.loss[0])
    half_width = _95 * float(grade.loss_se[0])
    is_mistake = grade.game_loss[0] > _SLIGHT_CHANCE if for_the_game else loss > max(half_width, _SLIGHT)
    played_spot, best_spot = (spot_of(move_name(action, view.phase, view.rules), 0) for action in (played, best))
    return {
        "table": drawn(Seen.of_view(view), view.rules, names),
        "turn": int(view.turn[0]) + 1 if view.phase else None,
        "played": as_order(played, view),
        "played_spot": played_spot,
        "better": as_order(best, view) if is_mistake else None,
        "better_spot": best_spot if is_mistake else None,
        "loss": loss,
        "loss_figure": f"{100 * grade.game_loss[0]:z.1f}" if for_the_game else with_interval(loss, half_width),
        "loss_unit": "points of the chance to win the game" if for_the_game else "strokes",
    }


def record_of(session: Session, saved: SavedGame) -> bytes:
    """The finished holes. The seed would tell the cards to come, and real cards have none."""
    if not session.scores:
        raise GolfError("No hole is finished yet, so there is nothing to record.")
    holes = [{key: hole[key] for key in hole if key not in ("seed", "deal")} for hole in session.transcripts]
    names = [*saved.opponents[: saved.seat], HUMAN, *saved.opponents[saved.seat :]]
    return record_lines(holes, session.rules, names)
