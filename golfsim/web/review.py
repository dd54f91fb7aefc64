"""A game's finished holes: each decision with its loss, and the record."""

import math
from typing import Any

import numpy as np

from golfsim.advice.hints import aims_at_the_game
from golfsim.advice.judge import Grades, Judge
from golfsim.advice.wording import as_order
from golfsim.engine.view import View
from golfsim.errors import GolfError
from golfsim.interactive.following import START
from golfsim.interactive.seen import Seen
from golfsim.interactive.session import Session
from golfsim.records.format import HUMAN, record_lines
from golfsim.rules.moves import move_name
from golfsim.rules.wording import counted
from golfsim.stats.estimates import with_interval
from golfsim.web.drawing import drawn, spot_of
from golfsim.web.saved import SavedGame
from golfsim.web.screens import SEARCH_SEED

_SLIGHT = 0.005  # strokes. A loss that would print as 0
_SLIGHT_CHANCE = 0.005
_REACH_OF_95 = 1.96  # standard errors in half of a 95% interval


def review_screen(session: Session, names: list[str], hole: int) -> dict[str, Any]:
    """`hole` is counted from 1."""
    if not 1 <= hole <= len(session.scores):
        raise GolfError(f"There is no hole {hole} to review: this game has finished {len(session.scores)}.")
    if not session.holes[hole - 1].transcript:
        raise GolfError(f"Only the scores of hole {hole} were entered, so there is no play to review.")
    events = session.at_end_of(hole - 1).events
    moves = [(event.view, event.action) for event in events if event.view and event.view.legal.sum() > 1]
    judge = Judge(session.rules, session.players)
    for_the_game = bool(moves) and aims_at_the_game(moves[0][0])
    graded = [judge.grade(view, np.array([action]), SEARCH_SEED, for_the_game) for view, action in moves]
    lost_se = math.hypot(*(each.loss_se[0] for each in graded))
    lost = with_interval(sum(each.loss[0] for each in graded), _REACH_OF_95 * lost_se)
    playouts = sum(each.playouts[0] for each in graded)
    method = f" From {playouts:,} deals played out (seed {SEARCH_SEED}). ± is the 95% interval." * bool(playouts)
    aim = " This near the end, a move is marked only if it gave up some of the chance to win the game." * for_the_game
    from_me = names[session.me :] + names[: session.me]
    return {
        "played_out": session.played_out,
        "summary": f"You scored {session.scores[hole - 1][session.me]}, and gave away {lost} strokes "
        f"in {counted(len(moves), 'decision')}.",
        "method": f"Each figure is what a move cost beside the best one, going by what you knew.{aim}{method}",
        "decisions": [
            _decision(*move, grade, for_the_game, from_me) for move, grade in zip(moves, graded, strict=True)
        ],
    }


def _decision(view: View, played: int, grade: Grades, for_the_game: bool, names: list[str]) -> dict[str, Any]:
    best = int(grade.best[0])
    loss = float(grade.loss[0])
    half_width = _REACH_OF_95 * float(grade.loss_se[0])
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
        "loss_unit": "wins in 100 games" if for_the_game else "strokes",
    }


def record_of(session: Session, saved: SavedGame) -> bytes:
    """The holes that were played out. The seed would tell the cards to come, and real cards have none."""
    if not session.transcripts:
        raise GolfError("No hole has been played out yet, so there is nothing to record.")
    left_out = ["seed", "deal"]
    # A record of a whole game is held to its rules, so one with other scores or starters is written as single holes.
    if any(hole.typed for hole in session.holes) or any(step.startswith(START) for step in session.steps):
        left_out += ["game", "hole", "totals"]
    holes = [{key: hole[key] for key in hole if key not in left_out} for hole in session.transcripts]
    names = [*saved.opponents[: saved.seat], HUMAN, *saved.opponents[saved.seat :]]
    return record_lines(holes, session.rules, names)
