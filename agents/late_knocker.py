"""An agent that changes one decision of another: it plays as `expert`, but will not knock early.

    golfsim sweep first_turn=0..6 agents/late_knocker.py expert --rules six-card-knock

A class is made once for each seat, and its constructor's arguments become parameters.
"""

import numpy as np

import golfsim
from golfsim import Action, Phase, View


class LateKnocker:
    def __init__(self, first_turn: int = 3) -> None:
        self.first_turn = first_turn
        self.expert = golfsim.load_agent("expert")

    def act(self, view: View) -> np.ndarray:
        actions = self.expert.act(view)
        too_soon = (actions == Action.KNOCK) & (view.turn + 1 < self.first_turn)
        # Under some rules a knock takes the place of a draw.
        return np.where(too_soon, Action.PASS if view.phase == Phase.KNOCK else Action.STOCK, actions)
