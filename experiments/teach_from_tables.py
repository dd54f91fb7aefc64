"""Teaches the weights of `six-card` from the solved game's exact values, and then refines them on one real pack.

    python experiments/teach_from_tables.py [TEACHING_MINUTES REFINING_MINUTES]

It leaves the weights in build/teaching, and measures each against the solution and against `learned`, for
results/six-card/teaching.csv. It needs the `train` extra.
"""

import sys
from dataclasses import replace
from unittest import mock

import numpy as np
import pandas as pd
from six_card import ENDLESS, FOLDER, REAL, SEED, default_games_learned

import golfsim
from golfsim.agents.learned.depths import at_depth
from golfsim.agents.learned.weights import SHIPPED, load_weights
from golfsim.engine.batch import BatchState
from golfsim.engine.state import NONE
from golfsim.learning.examples import Afterstates, Choices, describe, joined
from golfsim.learning.recipe import Recipe, Tuning
from golfsim.learning.selfplay import SelfPlay
from golfsim.learning.training import trained
from golfsim.rules.moves import Action, Phase
from golfsim.runs.folder import save_file

GRADED_HOLES = 40_000
COMPARED_HOLES = 600_000


class Lessons(SelfPlay):
    """The network plays as in any training, but what each move is worth comes from the tables."""

    def play(self, deals: range) -> tuple[Afterstates, Choices]:
        self._random = np.random.default_rng([self.seed, deals.start])
        self._card_sd = self.rules.card_sd
        self._policy = self.network.one_ply(thorough=False)
        self._choices = []
        optimal = golfsim.load_agent("optimal").policy(self.rules, self.players)
        batch = BatchState(self.rules, self.players, len(deals), self.seed)
        batch.start(batch.everyone, deals.start + batch.everyone)
        examples = []
        for decision in batch.decisions():
            snapshot = decision.snapshot
            exact = snapshot.action_values(optimal).action
            played = self._explore(snapshot.action_values(self._policy).action)
            rival = self._with_gumbel_noise(exact, temperature=0.5).argmax(axis=1)
            is_draw = snapshot.phase == Phase.DRAW
            taught = np.full((len(played), 1), Action.STOCK) if is_draw else np.column_stack([played, rival])
            examples.append(describe(snapshot, self._policy, taught))
            examples[-1].margin[:] = np.take_along_axis(exact, taught, axis=1).ravel()
            if self._random.random() < 0.4 or not self._choices:
                self._note_choices(snapshot, exact)
            batch.move(decision.games, played)
        rows = joined(examples)
        return rows.only(rows.stage != NONE), joined(self._choices)


def train(name: str, rules: golfsim.Rules, start: object, minutes: float, rate: float) -> str:
    recipe = Recipe.checked(rules, 2, minutes, holes=None, layers=None, start=start, seed=SEED, threads=1)
    out = f"build/teaching/{name}.safetensors"
    with trained(replace(recipe, tuning=Tuning(rate, trace_decay=0.2)), False, out, True, "cpu", None, None):
        return out


def measure(name: str, path: str, minutes: float) -> dict[str, object]:
    weights = load_weights(path)
    graded = golfsim.solve(default_games_learned(weights=weights), rules=ENDLESS, holes=GRADED_HOLES, seed=SEED)
    row = {"weights": name, "minutes": minutes, "seed": SEED} | graded.agents.filter(regex="^loss").iloc[0].to_dict()
    on_one_pack = at_depth(1, "margin", replace(weights, rules=REAL))
    match = golfsim.compare(on_one_pack, "learned", rules=REAL, holes=COMPARED_HOLES, seed=SEED).to_dict()
    row |= {key: value for key, value in match.items() if key.startswith(("margin", "holes"))}
    print(row, flush=True)
    return row


if __name__ == "__main__":
    teaching, refining = map(float, sys.argv[1:] or (4, 2))
    golfsim.solve(rules=ENDLESS, seed=SEED)
    with mock.patch("golfsim.learning.fitting.SelfPlay", Lessons):
        taught = train("taught", ENDLESS, SHIPPED / "six-card.2.safetensors", teaching, rate=1.5e-3)
    rows = [measure("taught", taught, teaching)]
    rows.append(measure("refined", train("refined", REAL, taught, refining, rate=3e-4), refining))
    save_file(FOLDER / "teaching.csv", pd.DataFrame(rows))
