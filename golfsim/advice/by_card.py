"""What a strategy card would do in the position that advice was asked about."""

from typing import NamedTuple

import numpy as np

from golfsim.advice import wording
from golfsim.advice.analysis import Analysis
from golfsim.agents.card.agent import PlaysNumbers
from golfsim.agents.card.reasons import explain
from golfsim.agents.catalogue import HABITS
from golfsim.agents.loader import load_agent
from golfsim.agents.spec import Spec


class CardsMove(NamedTuple):
    action: int
    line: str
    reason: str
    sentence: str


def by_card(analysis: Analysis) -> CardsMove | None:
    """None unless the agent that was named is `basic` or a card's file."""
    named = analysis.question.agent
    if named is None or not (named.is_card or named.source == "basic"):
        return None
    to_the_letter = {key: value for key, value in named.parameters.items() if key not in HABITS}
    player = load_agent(Spec(named.source, parameters=to_the_letter))
    assert isinstance(player, PlaysNumbers)
    view = analysis.view
    # The completions of a typed position differ only in what a card ignores, and in the turn if that was guessed.
    game = view[int(np.abs(view.turn - int(np.median(view.turn))).argmin())]
    action, line, reason = explain(player, player.numbers(view.rules, view.players), game)
    twins = {option.action: option.twin for option in analysis.options}
    verdict = ", which is the best move" if twins[action] == analysis.best.twin else ", which is not the best move"
    sentence = f"The card says to {wording.as_order(action, view)}{verdict}. See {line}: {reason}"
    return CardsMove(action, line, reason, sentence)
