"""Trains the networks behind `aim=game`, which turn `learned`'s value of a move into a chance of winning the game.

    python experiments/train_spread.py

The cards do not depend on the totals, nor does the play of an opponent who goes for the margin. So each decision that
is recorded serves for any totals, and they are drawn anew at each step of fitted Q-iteration. It takes 15 minutes.
"""

from typing import NamedTuple

import numpy as np
import safetensors.torch
import torch
from torch import nn

from golfsim import Action, Phase, load_agent
from golfsim.agents.learned import inputs
from golfsim.agents.learned.coverage import FAMILIES
from golfsim.agents.learned.game_aim import (
    LEAST_VARIANCE,
    OUTPUTS,
    RIVALS_LUCK,
    SPREAD_FILES,
    STANDING_INPUTS,
    UNITS,
    hole_variance,
)
from golfsim.agents.learned.rule_features import rank_sd, rule_traits
from golfsim.agents.learned.weights import shipped_weights
from golfsim.engine.batch import BatchState
from golfsim.engine.effects import effects_of
from golfsim.engine.features.margins import margins
from golfsim.engine.state import NONE
from golfsim.learning.examples import describe
from golfsim.learning.soap import Soap
from golfsim.learning.tables import draw_family_table
from golfsim.rules.model import PRESETS, preset

SEED = 1
FAMILY_TABLES = 70
HOLES = {"six-card-knock": 240_000, "six-card": 90_000, "four-card": 30_000, "four-card-open": 20_000}
CARDS = 40_000  # in the grids of any other preset's holes, and a quarter as many at a family's table
CANDIDATES = 4  # moves of each decision
STEPS = {True: 50_000, False: 24_000}  # by `has_stakes`
BATCH, RATE = 2048, 3e-3
HOLES_LEFT = torch.tensor([0.0] * 6 + [1, 1, 1, 2, 2, 3, 5, 7])
HAS_CLOSED = inputs.MY_COUNTS + 2  # which the stage overrules, so it must have no weight


class Decisions(NamedTuple):
    """Of one seat. Strokes are in card sds."""

    moves: np.ndarray  # (n, CANDIDATES, inputs)
    margins: np.ndarray  # (n, CANDIDATES), as learned values them. -inf for a move that is not legal
    played: np.ndarray  # (n): which candidate
    following: np.ndarray  # (n): how many rows later the same hole's next decision is, or 0
    final_margin: np.ndarray  # (n)


def tables(generator):
    """Rules, players and holes."""
    for name in PRESETS:
        rules = preset(name)
        yield rules, 2, HOLES.get(name, CARDS // rules.slots // 2)
        for players in (3, 5):
            yield rules, players, CARDS // rules.slots // players
    for _ in range(FAMILY_TABLES):
        rules, players = draw_family_table(generator, preset(generator.choice(FAMILIES)))
        if shipped_weights(rules, players):
            yield rules, players, CARDS // 4 // rules.slots // players


def described(decision, policy, actions, values):
    after = describe(decision.snapshot, policy, actions)
    after.numbers[:, HAS_CLOSED] = 0
    stage = np.where(after.stage == NONE, inputs.TO_KNOCK, after.stage)
    stage = np.where(actions.ravel() == Action.PASS, inputs.PLAYED, stage)
    correction = np.where(np.isfinite(values.ravel()), values.ravel() - after.lead, 0) / rank_sd(decision.view.rules)
    columns = [after.numbers[:, : inputs.SURPLUS], correction, np.eye(inputs.STAGES)[stage]]
    return np.column_stack(columns).astype(np.float16).reshape(*actions.shape, -1)


def record(rules, players, holes, generator):
    """Seat 0 strays now and then, and is keener or slower to close in each hole, as the totals would make it."""
    valuer, card_sd = load_agent("learned:aim=margin"), rank_sd(rules)
    batch = BatchState(rules, players, holes, int(generator.integers(2**40, 2**41)))
    batch.seat([None, *[load_agent("learned:ply=0,aim=margin")] * (players - 1)])
    batch.start(batch.everyone, batch.everyone, first_seats=batch.everyone % players)
    keenness = generator.normal(0, card_sd, holes)
    parts = []
    for decision in batch.decisions():
        view = decision.view
        values = valuer.values(view)
        closes = effects_of(view).closes
        best_close = np.where(closes, values, -np.inf).argmax(axis=1)
        is_best_close = closes & (np.arange(values.shape[1]) == best_close[:, None])
        strays = generator.gumbel(size=values.shape) * card_sd * 0.15
        actions = np.argsort(-(values + 100 * is_best_close), axis=1)[:, :CANDIDATES].copy()
        wishes = values + strays + closes * keenness[decision.games, None] * (view.turn[:, None] < 25)
        played = np.take_along_axis(wishes, actions, axis=1).argmax(axis=1)
        if view.phase != Phase.OPEN:
            values = np.take_along_axis(values, actions, axis=1)
            legal = np.where(np.isfinite(values), actions, actions[:, :1])
            moves = described(decision, valuer.policy(rules, players), legal, values)
            parts.append((moves, (values / card_sd).astype(np.float32), played, decision.games))
        batch.move(decision.games, actions[np.arange(view.n), played])
    moves, values, played, games = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(games, kind="stable")
    games = games[order]
    following = np.append(games[1:] == games[:-1], False).astype(np.int64)
    final = (margins(batch.truth().strokes)[games, 0] / card_sd).astype(np.float32)
    return Decisions(moves[order], values[order], played[order], following, final)


def chance_within(deviations):
    stretched = deviations * (0.79 + 0.18 * deviations**2)
    return 0.5 + 0.5 * stretched / (1 + stretched**2).sqrt()


class Spread(nn.Module):
    """The same sums as `game_aim.for_the_game`."""

    def __init__(self, move_inputs):
        super().__init__()
        self.hidden = nn.Linear(move_inputs + STANDING_INPUTS + inputs.RULE_TRAITS, UNITS)
        self.output = nn.Linear(UNITS, OUTPUTS)
        with torch.no_grad():
            self.output.weight *= 0.1
            self.output.bias.copy_(torch.tensor([0.5, 2, 2, 2, 0]))

    def forward(self, moves, margin, table, lead, luck, nearness):
        """`moves` and `margin` have an axis of candidates. `table` is the standing and the rules."""
        by_move, by_table = self.hidden.weight.split([moves.shape[-1], table.shape[-1]], dim=1)
        hidden = moves @ by_move.T + (table @ by_table.T + self.hidden.bias)[:, None]
        odds, gap, first_width, second_width, shift = self.output(hidden.relu()).unbind(-1)
        share = chance_within(odds)
        mean = lead[:, None] + margin + shift * nearness[:, None]
        first = chance_within((mean + (1 - share) * gap) / (first_width**2 + LEAST_VARIANCE + luck[:, None]).sqrt())
        second = chance_within((mean - share * gap) / (second_width**2 + LEAST_VARIANCE + luck[:, None]).sqrt())
        return share * first + (1 - share) * second


def loss_of(network, decisions, rows, traits, variance, rivals_luck):
    luck = variance * (HOLES_LEFT[torch.randint(len(HOLES_LEFT), rows.shape)] + rivals_luck)
    spread = (luck + variance).sqrt()
    lead = torch.randn(rows.shape) * spread * 1.1
    nearness = variance / spread**2
    table = torch.column_stack([nearness, nearness * (lead / spread).clamp(-3, 3), traits])
    standing = (table, lead, luck, nearness)

    played = decisions.played[rows]
    margin = decisions.margins[rows, played][:, None].requires_grad_()
    chance = network(decisions.moves[rows, played][:, None].float(), margin, *standing)[:, 0]
    (slope,) = torch.autograd.grad(chance.sum(), margin, retain_graph=True)
    with torch.no_grad():
        later = rows + decisions.following[rows]
        is_over = later == rows
        later_margins = decisions.margins[later]
        chances = network(decisions.moves[later].float(), later_margins.clamp(min=-99), *standing)
        final = decisions.final_margin[rows]
        outcome = chance_within((lead + final) / (luck + LEAST_VARIANCE).sqrt())
        target = torch.where(is_over, outcome, chances.amax(dim=1))
        # What the margin then does averages 0, so most of the target's luck can be taken out of it.
        surprise = torch.where(is_over, final, later_margins.amax(dim=1)) - margin[:, 0]
        target -= slope[:, 0] * surprise
    return ((chance - target) ** 2 / nearness).mean()


def fit(played_tables, recorded, steps):
    decisions = Decisions(*(torch.from_numpy(np.concatenate(column)) for column in zip(*recorded, strict=True)))
    table_of = torch.repeat_interleave(torch.tensor([len(each.played) for each in recorded]))
    by_table = [
        torch.tensor(np.array(column), dtype=torch.float32)
        for column in (
            [rule_traits(rules, players) for rules, players, _ in played_tables],
            [hole_variance(rules) / rank_sd(rules) ** 2 for rules, _, _ in played_tables],
            [RIVALS_LUCK * (players > 2) for _, players, _ in played_tables],
        )
    ]
    network = Spread(decisions.moves.shape[-1])
    is_met = [decisions.moves[:, 0].ne(0).any(dim=0), torch.ones(STANDING_INPUTS, dtype=bool), by_table[0].any(dim=0)]
    optimiser = Soap(network.parameters())
    for step in range(steps):
        rows = torch.randint(len(table_of), (BATCH,))
        loss = loss_of(network, decisions, rows, *(column[table_of[rows]] for column in by_table))
        optimiser.param_groups[0]["lr"] = RATE * (1 - step / steps)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        if step % 2000 == 0:
            print(f"step {step}: loss {loss:.5f}", flush=True)
    with torch.no_grad():
        network.hidden.weight[:, ~torch.cat(is_met)] = 0
    return network.state_dict()


if __name__ == "__main__":
    torch.manual_seed(SEED)
    torch.set_num_threads(1)
    generator = np.random.default_rng(SEED)
    every_table = list(tables(generator))
    for has_stakes in (True, False):
        played_tables = [table for table in every_table if table[0].has_stakes == has_stakes]
        recorded = [record(*table, generator) for table in played_tables]
        print(f"{sum(len(each.played) for each in recorded):,} decisions", flush=True)
        safetensors.torch.save_file(fit(played_tables, recorded, STEPS[has_stakes]), SPREAD_FILES[has_stakes])
