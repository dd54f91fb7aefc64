"""A claim's verdict as a card player would give it: what to do, and what hangs on it."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from golfsim.rules.wording import listed
from golfsim.studies.claims.verdicts import RIGHT, SLIGHT, UNSETTLED, WRONG
from golfsim.studies.findings import Row
from golfsim.studies.request import USUAL_GAME

Figure = Callable[[Sequence[float]], str]
"""Writes a trial's effects, of which there is one for each game that it was tried in."""


def _span(figures: Sequence[float], written: str) -> str:
    ends = dict.fromkeys(format(end, written) for end in (min(figures), max(figures)))
    return " to ".join(ends)


def _strokes(count: str) -> str:
    return f"{count} stroke" if count == "1" else f"{count} strokes"


def in_a_game(effects: Sequence[float]) -> str:
    stakes = [USUAL_GAME * abs(effect) for effect in effects]
    if max(stakes) < 1:
        return "under 1 stroke a game"
    return _strokes(_span([max(stake, 1) for stake in stakes], ".0f")) + " a game"


def in_strokes(effects: Sequence[float]) -> str:
    return _strokes(_span([abs(effect) for effect in effects], ".1f"))


def over_six(effects: Sequence[float]) -> str:
    return _span([6 + effect for effect in effects], ".1f")


def over_a_half(effects: Sequence[float]) -> str:
    return _span([0.5 + effect for effect in effects], ".0%")


@dataclass(frozen=True)
class Says:
    """A sentence for each way that a trial can come out. Each stands alone, and `{}` is the place of its figure."""

    if_right: str
    if_wrong: str
    if_slight: str = "It hardly matters: {}"  # here the figure is the most that could hang on it in a game
    figure: Figure = in_a_game


def worth(doing: str) -> Says:
    """For advice to do something, such as "Counting the cards"."""
    return Says(doing + " gains {}", doing + " costs {}", doing + " hardly matters: {}")


def in_short(outcomes: set[str]) -> str:
    """From the outcomes of all of a claim's trials."""
    if {RIGHT, WRONG} <= outcomes:
        return "Partly"
    if UNSETTLED in outcomes:
        return "Not settled"
    if RIGHT in outcomes:
        return "Partly" if SLIGHT in outcomes else "Yes"
    return "No" if WRONG in outcomes else "Hardly matters"


def in_plain_words(trials: Sequence[tuple[Says, Row]]) -> str:
    """A sentence for each case, or one for each game where the games differ. What hardly matters comes last."""
    games = {row["rules"] for _, row in trials}
    alike: dict[tuple[Says, str], list[Row]] = {}
    for says, row in sorted(trials, key=lambda trial: trial[1]["outcome"] == SLIGHT):
        alike.setdefault((says, row["outcome"]), []).append(row)

    sentences = []
    for (says, outcome), rows in alike.items():
        if outcome == UNSETTLED:
            continue
        sentence = _sentence(says, outcome, rows)
        if len(rows) < len(games):
            sentence = f"In {listed([row['rules'] for row in rows])}, {sentence[0].lower()}{sentence[1:]}"
        sentences.append(f"{sentence}.")
    if any(outcome == UNSETTLED for _, outcome in alike):
        sentences.append("The rest needs more holes." if sentences else "It needs more holes.")
    return " ".join(sentences)


def _sentence(says: Says, outcome: str, rows: Sequence[Row]) -> str:
    if outcome == SLIGHT:
        most = USUAL_GAME * max(abs(row[end]) for row in rows for end in ("joint_low", "joint_high"))
        return says.if_slight.format(f"under {_strokes(str(math.floor(most) + 1))} a game")
    sentence = says.if_right if outcome == RIGHT else says.if_wrong
    return sentence.format(says.figure([row["effect"] for row in rows]))
