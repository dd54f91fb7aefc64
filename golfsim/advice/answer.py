"""Advice as its caller gets it: an analysis, with its words and tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from golfsim.advice import wording
from golfsim.advice.analysis import Analysis, Option, analyse, seated_for
from golfsim.advice.by_card import by_card
from golfsim.advice.completion import completed
from golfsim.advice.judge import Judge, glance
from golfsim.advice.position import Position
from golfsim.advice.question import Question
from golfsim.agents.default import why_not_learned
from golfsim.agents.learned.weights import training_command
from golfsim.engine.view import View
from golfsim.errors import Face, Message, option, typing_tip
from golfsim.frames import frame
from golfsim.rules.moves import Action, Phase, move_name
from golfsim.runs.config import RunConfig
from golfsim.stats.estimates import Estimate

if TYPE_CHECKING:
    import pandas as pd

_WORTH_A_NOTE = 0.1  # strokes, each way


@dataclass(frozen=True, repr=False)
class Advice:
    """The result of `advise`."""

    analysis: Analysis
    config: RunConfig
    notes: tuple[Message, ...] = ()  # on what was assumed
    turn_estimated: bool = False

    @property
    def best(self) -> str:
        return self.name_of(self.analysis.best.action)

    @cached_property
    def sentence(self) -> str:
        """What to do, and why."""
        return wording.lead_sentence(self.analysis)

    @property
    def exact(self) -> bool:
        return self.analysis.is_exact

    @cached_property
    def moves(self) -> "pd.DataFrame":
        """A row for each legal move, best first."""
        return frame([self._row(each) for each in self.analysis.options])

    def name_of(self, action: int, phase: Phase | None = None) -> str:
        return move_name(action, self.analysis.view.phase if phase is None else phase, self.config.rules)

    def _row(self, move: Option) -> dict[str, Any]:
        penalty = move.beaten if self.config.rules.penalises else Estimate.exactly(0)
        figures = {"margin": move.margin, "strokes": move.strokes, "win": move.win, "penalty": penalty}
        figures |= {"beaten": move.beaten} | ({"game_win": move.game_win} if move.game_win else {}) | {"gap": move.gap}
        row: dict[str, Any] = {"move": self.name_of(move.action)}
        for name, estimate in figures.items():
            row |= estimate.columns(name)
        return row | {
            "playouts": move.playouts,
            "same_as": self.name_of(move.twin) if move.twin != move.action else None,
        }

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        analysis = self.analysis
        view = analysis.view
        question = analysis.question
        standing = analysis.standing
        is_default_learned = question.agent is None and analysis.player in ("learned", "learned:ply=0")
        fields = self.config.to_dict() | {
            "best": self.best,
            "aim": question.aim,
            "phase": view.phase.name.lower(),
            "exact": self.exact,
            "agent": "learned" if is_default_learned else analysis.player,
            "against": question.against and question.against.name,
            "ply": int(analysis.player == "learned") if is_default_learned else None,
            "playouts": analysis.playouts,
            "turn": usual_turn(view),
            "turn_estimated": self.turn_estimated,
            "closer": int(view.closer[0]) if view.closer[0] > 0 else None,
        }
        if standing:
            fields |= {"totals": list(standing.totals), "holes_left": standing.holes_left, "starter": standing.starter}
        fields["moves"] = [self._row(each) for each in analysis.options]
        if analysis.plan is not None and analysis.after_take is not None:
            drawn = zip(view.ranks, analysis.plan[Action.STOCK].tolist(), strict=True)
            fields["after_take"] = self.name_of(analysis.after_take, Phase.PLACE)
            fields["after_stock"] = {rank: self.name_of(action, Phase.PLACE) for rank, action in drawn if action >= 0}
        if card := by_card(analysis):
            words = {"line": card.line, "reason": card.reason, "sentence": card.sentence}
            fields["card"] = {"move": self.name_of(card.action)} | words
        return fields | {
            "notes": [note.worded(Face.TERMINAL) for note in self.notes],
            "sentence": self.sentence,
            "plan": wording.plan_sentences(analysis),
            "method": wording.method_sentence(analysis) + self._about_the_turn,
            "setting": str(self.config),
        }

    @property
    def _about_the_turn(self) -> str:
        is_relevant = self.turn_estimated and not self.exact
        return f" This is taken to be about your turn {usual_turn(self.analysis.view)}." * is_relevant

    def __repr__(self) -> str:
        return f"<Advice: {self.sentence}>"


def usual_turn(view: View) -> int:
    """From 1, over the completions of a typed position."""
    return int(np.median(view.turn)) + 1


def advice_on_view(view: View, question: Question, config: RunConfig) -> Advice:
    analysis = analyse(view, question, config)
    return Advice(analysis, config, _on_the_player(analysis))


def advice_on_position(position: Position, notes: Sequence[Message], question: Question, config: RunConfig) -> Advice:
    view = view_of(position, question, config.seed)
    analysis = analyse(view, question, config)
    return Advice(analysis, config, (*notes, *on_the_turn(view), *_on_the_player(analysis)), position.turn is None)


def view_of(position: Position, question: Question, seed: int) -> View:
    return completed(position, seated_for(question, position.rules, position.players), seed)


def on_the_turn(view: View) -> tuple[Message, ...]:
    """A note, if the turn was guessed and the best move hangs on it."""
    early, late = np.quantile(view.turn, [0.1, 0.9], method="nearest").tolist()
    if early == late:
        return ()
    agent = Judge(view.rules, view.players).agent
    glances = [glance(view[games], agent) for games in (view.turn <= early, view.turn >= late)]
    first, last = (each.best for each in glances)
    stakes = [abs(each.margins[first] - each.margins[last]) for each in glances if each.margins is not None]
    if first == last or min(stakes, default=_WORTH_A_NOTE) < _WORTH_A_NOTE:
        return ()
    cases = (
        f"on turn {early + 1}, {wording.as_order(first, view)}, but on turn {late + 1}, {wording.as_order(last, view)}"
    )
    return (
        f"The turn was guessed, and it matters here: {cases}." + typing_tip(" Give it with " + option("turn") + "."),
    )


def _on_the_player(analysis: Analysis) -> tuple[Message, ...]:
    if analysis.question.agent or analysis.player != "expert":
        return ()
    rules, players = analysis.view.rules, analysis.view.players
    reason = f"{why_not_learned(rules, players)}, so expert played on."
    remedy = " For better advice, add " + option("agent", "mine.safetensors") + " after running: "
    return (reason + typing_tip(remedy + training_command(rules, players)),)
