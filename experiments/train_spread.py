"""Trains the network behind `aim=game`, which tells how a hole's margin is spread about `learned`'s value of a move.

    python experiments/train_spread.py

Moves, good and bad, are played out once on the true cards, at the presets and at family tables. It takes a few minutes.
"""

import numpy as np
import safetensors.torch
import torch
from torch import nn

from golfsim import Action, Phase, load_agent
from golfsim.agents.learned import inputs
from golfsim.agents.learned.coverage import FAMILIES
from golfsim.agents.learned.game_aim import LEAST_VARIANCE, OUTPUTS, SPREAD_FILE, UNITS
from golfsim.agents.learned.rule_features import rank_sd, rule_traits
from golfsim.agents.learned.weights import shipped_weights
from golfsim.engine.batch import BatchState
from golfsim.engine.state import NONE
from golfsim.learning.examples import describe
from golfsim.learning.soap import Soap
from golfsim.learning.tables import draw_family_table
from golfsim.rules.model import PRESETS, preset
from golfsim.search.rollout import rollout
from golfsim.search.worlds import TrueWorlds

SEED = 1
FAMILY_TABLES = 70
CARDS = 160_000  # in the grids of a preset's holes, and a tenth as many at a family's table
SAMPLED = 0.3  # of the decisions
STEPS, BATCH, RATE = 6000, 4096, 4e-3
HAS_CLOSED = inputs.MY_COUNTS + 2  # which the stage overrules, so it must have no weight


def tables(generator):
    for name in PRESETS:
        rules = preset(name)
        yield rules, 2, CARDS * (3 if name.startswith("six") else 1)
        yield rules, int(generator.integers(3, 6)), CARDS // 3
    for _ in range(FAMILY_TABLES):
        rules, players = draw_family_table(generator, preset(generator.choice(FAMILIES)))
        if shipped_weights(rules, players):
            yield rules, players, CARDS // 10


def examples(rules, players, cards, generator):
    """Rows of the network's inputs, each ending with how far the margin then lay from its value, in card sds."""
    valuer, player = load_agent("learned:aim=margin"), load_agent("learned:ply=0,aim=margin")
    seated, card_sd = [player] * players, rank_sd(rules)
    batch = BatchState(rules, players, cards * 6 // (players * rules.slots**2), int(generator.integers(2**40, 2**41)))
    batch.seat(seated, stops=[phase for phase in Phase if phase != Phase.OPEN])
    batch.start(batch.everyone, batch.everyone)
    for decision in batch.decisions():
        chosen = np.flatnonzero(generator.random(decision.view.n) < SAMPLED)
        if len(chosen) > 8:
            values = valuer.values(decision.view[chosen])
            temperature = card_sd * (2 if decision.view.phase == Phase.KNOCK else 0.5)
            moves = (values + generator.gumbel(size=values.shape) * temperature).argmax(axis=1)
            margin = values[np.arange(len(moves)), moves]
            after = describe(decision.snapshot.of_games(chosen), valuer.policy(rules, players), moves)
            after.numbers[:, HAS_CLOSED] = 0
            stage = np.where(
                moves == Action.PASS, inputs.PLAYED, np.where(after.stage == NONE, inputs.TO_KNOCK, after.stage)
            )
            ended = rollout(TrueWorlds(batch, decision.games[chosen], decision.seat, salt=1), [moves], seated).margins[
                0
            ]
            surprise = ended + generator.uniform(-0.5, 0.5, len(moves)) - margin
            columns = [
                after.numbers[:, : inputs.SURPLUS],
                (margin - after.lead) / card_sd,
                np.eye(inputs.STAGES)[stage],
            ]
            traits = np.tile(rule_traits(rules, players), (len(moves), 1))
            yield np.column_stack([*columns, traits, surprise / card_sd]).astype(np.float32)
        batch.move(decision.games, player.act(decision.view))


def log_likelihood(outputs, surprise):
    stretched = outputs[:, 0] * (0.79 + 0.18 * outputs[:, 0] ** 2)
    share = (0.5 + 0.5 * stretched / (1 + stretched**2).sqrt()).clamp(1e-4, 1 - 1e-4)
    shares = torch.stack([share, 1 - share], dim=1)
    means = torch.stack([1 - share, -share], dim=1) * outputs[:, 1:2]
    variances = outputs[:, 2:] ** 2 + LEAST_VARIANCE
    return (shares.log() - variances.log() / 2 - (surprise[:, None] - means) ** 2 / (2 * variances)).logsumexp(dim=1)


def fit(rows):
    hidden, output = nn.Linear(rows.shape[1] - 1, UNITS), nn.Linear(UNITS, OUTPUTS)
    with torch.no_grad():
        hidden.weight[:, ~rows[:, :-1].any(dim=0)] = 0
        output.weight *= 0.1
        output.bias.copy_(torch.tensor([0.5, 2, 2, 2]))
    network = nn.ModuleDict({"hidden": hidden, "output": output})
    optimiser = Soap(network.parameters())
    for step in range(STEPS):
        some = rows[torch.randint(len(rows), (BATCH,))]
        loss = -log_likelihood(output(hidden(some[:, :-1]).relu()), some[:, -1]).mean()
        optimiser.param_groups[0]["lr"] = RATE * (1 - step / STEPS)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        if step % 1000 == 0:
            print(f"step {step}: loss {loss:.3f}", flush=True)
    with torch.no_grad():
        hidden.weight[:, ~rows[:, :-1].any(dim=0)] = 0
    return network.state_dict()


if __name__ == "__main__":
    torch.manual_seed(SEED)
    torch.set_num_threads(1)
    generator = np.random.default_rng(SEED)
    rows = np.vstack([part for table in tables(generator) for part in examples(*table, generator)])
    print(f"{len(rows):,} examples", flush=True)
    safetensors.torch.save_file(fit(torch.from_numpy(rows)), SPREAD_FILE)
