import signal
from dataclasses import replace
from unittest import mock

import numpy as np
import pandas as pd
import pytest
import torch

from golfsim import Action, GolfError, Interrupted, Phase, Rules, View, compare, exploit, load_agent, train
from golfsim.agents.learned.agent import Learned
from golfsim.agents.learned.inputs import PLAYED
from golfsim.agents.learned.numbers import numbers_in_use
from golfsim.agents.learned.packing import PackedNetwork
from golfsim.agents.learned.rule_features import rank_sd
from golfsim.agents.learned.weights import SHIPPED, SHIPPED_V1, layer_widths, load_weights, shipped_weights
from golfsim.engine.view import snapshot_of
from golfsim.learning.examples import describe, describe_choices
from golfsim.learning.model import Network, choice_rows
from golfsim.learning.selfplay import SelfPlay
from tests.support import dealt, wander

TINY = {"rules": "four-card", "layers": [8], "holes": 600, "seed": 1, "threads": 1}


TABLES = [("six-card-knock", 2), ("four-card-blind", 3), ("skyjo", 4), (Rules.load(jokers=2, penalty="double"), 3)]


def decisions(rules, players):
    """Snapshots of some early moves, each with an action that the network is asked about."""
    game, generator = dealt(rules, players, 70), np.random.default_rng(1)
    for decision in game.decisions():
        actions = wander(decision.view, generator)
        # A slot may take the value of a like one before it, so only the first with each card is compared.
        grids, slots = decision.view.cards[:, 0], np.maximum(actions - Action.SLOT, 0)
        is_first = (grids == np.take_along_axis(grids, slots[:, None], 1)).argmax(axis=1) == slots
        chosen = (actions != Action.TAKE) & (decision.view.turn < 20) & is_first
        if chosen.any():
            yield snapshot_of(decision.view[chosen]), actions[chosen]
        game.move(decision.games, actions)


def in_torch(rules, players, folder=SHIPPED):
    tensors = shipped_weights(rules, players, folder).tensors
    return Network(layer_widths(tensors), tensors).requires_grad_(False)


@pytest.mark.parametrize(("rules", "players"), TABLES)
def test_the_network_without_torch_equals_torch(rules, players):
    rules, errors = Rules.load(rules), []
    network, policy = in_torch(rules, players), load_agent("learned").policy(rules, players)
    for snapshot, actions in decisions(rules, players):
        worth = snapshot.action_values(policy).action[np.arange(len(actions)), actions]
        examples = describe(snapshot, policy, actions)
        features, stage, _ = network.value_rows(examples, rules, players)
        values = examples.lead + network(features, stage.clamp(min=0))[0].numpy() * rank_sd(rules)
        asked = (examples.stage >= 0) & (actions != Action.STOCK)
        errors += abs(worth - values)[asked].tolist()
    assert len(errors) > 400
    assert max(errors) < 0.002


@pytest.mark.parametrize(("rules", "players"), [*TABLES, ("six-card", 2), (Rules.load(last_lap=True), 3)])
def test_the_numbers_that_the_policy_head_skips_are_always_zero(rules, players):
    rules = Rules.load(rules)
    policy = load_agent("learned:ply=0").policy(rules, players)
    numbers = np.vstack([describe(sights, policy, actions).numbers for sights, actions in decisions(rules, players)])
    ever_set = set(np.flatnonzero(numbers.any(axis=0)))
    assert len(ever_set) > 30
    assert ever_set <= set(numbers_in_use(rules))


@pytest.mark.parametrize(("rules", "players"), TABLES)
def test_the_policy_head_without_torch_equals_torch(rules, players):
    rules, errors = Rules.load(rules), []
    head, policy = in_torch(rules, players).policy, load_agent("learned:ply=0").policy(rules, players)
    for snapshot, actions in decisions(rules, players):
        worth = snapshot.action_values(policy).action[np.arange(len(actions)), actions]
        choices = describe_choices(snapshot, policy, np.column_stack([actions, actions]), np.zeros((len(actions), 2)))
        position, moves, leads, _ = choice_rows(choices, rules, players)
        errors += abs(worth - (leads + head(position, moves))[:, 0].numpy() * rank_sd(rules)).tolist()
    assert len(errors) > 500
    assert np.median(errors) < 0.05  # as it works in 16 bits
    assert max(errors) < 0.3


def test_the_new_network_contains_one_of_format_1():
    rules = Rules.load("six-card-knock")
    old = shipped_weights(rules, 2, SHIPPED_V1)
    new = replace(old, tensors=in_torch(rules, 2, SHIPPED_V1).export())
    for snapshot, _ in decisions(rules, 2):
        if snapshot.phase == Phase.KNOCK:
            before, after = (Learned(weights).values(View(snapshot)) for weights in (old, new))
            assert after == pytest.approx(before, abs=1e-3)


@pytest.mark.slow
def test_the_luck_taken_out_of_the_targets_does_not_bias_them():
    """With λ = 1 a target is a real result less its luck, so the network's own errors must not show in it."""
    rules, optimal, exact = Rules.load("four-card-open"), load_agent("optimal"), []
    network = PackedNetwork(shipped_weights(rules, 2).tensors, rules, 2)

    def with_exact_values(snapshot, policy, actions):
        rows, games = describe(snapshot, policy, actions), np.arange(len(actions))
        guessed = snapshot.action_values(policy).action[games, actions]
        exact.append((rows, optimal.values(View(snapshot))[games, actions], guessed))
        return rows

    with mock.patch("golfsim.learning.selfplay.describe", with_exact_values):
        SelfPlay(rules, 2, network, None, seed=1, trace_decay=1).play(range(6000))
    played = [(rows.margin - truth, guess - truth, rows.stage == PLAYED) for rows, truth, guess in exact]
    target_error, network_error, is_played = map(np.concatenate, zip(*played, strict=True))
    assert np.polyfit(network_error[is_played], target_error[is_played], 1)[0] < 0.45


def test_a_training_that_started_from_the_learned_of_0_2_carries_on(folder):
    options = TINY | {"layers": None, "out": "mine.safetensors"}
    with pytest.raises(KeyboardInterrupt):
        train(**options, start=SHIPPED_V1 / "four-card.2-8.safetensors", progress=press_ctrl_c)
    started_from = load_weights("mine.checkpoint.safetensors").recipe["start"]
    assert train(**options, start="learned").to_dict()["recipe"]["start"] == started_from


def test_training_refines_the_weights_for_house_rules():
    rules = Rules.load(columns=5)
    assert (
        compare(
            train(rules=rules, holes=1, start="learned", seed=1).agent, "greedy", rules=rules, holes=500, seed=1
        ).margin
        > 3
    )


@pytest.mark.slow
def test_a_short_training_improves_on_its_start(folder):
    training = train(rules=Rules.load(jokers=2), holes=6000, seed=1, threads=1, out="mine.safetensors")
    curve = pd.read_csv("mine.curve.csv")
    assert curve["margin"].iloc[-1] > curve["margin"].iloc[0] + 0.5
    assert sorted(path.name for path in folder.iterdir()) == ["mine.curve.csv", "mine.curve.png", "mine.safetensors"]
    stored = load_weights("mine.safetensors")
    assert (stored.rules.jokers, stored.players, stored.recipe["seed"]) == (2, (2,), 1)
    from_file, in_memory = (
        compare(agent, "greedy", rules=stored.rules, holes=500, seed=2)
        for agent in ("mine.safetensors", training.agent)
    )
    assert from_file.margin == in_memory.margin > 3


def test_a_seed_repeats_a_training_by_holes():
    first, second = (train(**TINY, players=[2, 3]).agent.weights for _ in range(2))
    assert (first.digest, first.players) == (second.digest, (2, 3))


def test_training_leaves_the_callers_generators_alone(monkeypatch):
    reseeded = []
    for device, function in ((torch.cuda, "manual_seed_all"), (torch.cuda, "manual_seed"), (torch.mps, "manual_seed")):
        monkeypatch.setattr(device, function, reseeded.append)
    before = torch.get_rng_state()
    train(**TINY | {"holes": 1})
    assert torch.equal(torch.get_rng_state(), before)
    assert not reseeded


def press_ctrl_c(done, total):
    if done > total / 3:
        signal.raise_signal(signal.SIGINT)


def test_a_stopped_training_keeps_the_earlier_file_and_carries_on(folder):
    (folder / "mine.safetensors").write_bytes(b"earlier")
    with pytest.raises(GolfError, match="overwrite=True"):
        train(**TINY, out="mine.safetensors")
    with pytest.raises(KeyboardInterrupt):
        train(**TINY, out="mine.safetensors", overwrite=True, progress=press_ctrl_c)
    assert (folder / "mine.safetensors").read_bytes() == b"earlier"

    (folder / "mine.safetensors").unlink()
    with pytest.raises(GolfError, match="other settings: layers"):
        train(**TINY | {"layers": [16]}, out="mine.safetensors")
    with pytest.raises(GolfError, match="cannot use the device"):
        train(**TINY | {"layers": [16]}, out="mine.safetensors", overwrite=True, device="abacus")
    shares = []
    train(**TINY | {"seed": None}, out="mine.safetensors", progress=lambda done, total: shares.append(done / total))
    assert shares[0] > 1 / 2
    assert load_weights("mine.safetensors").recipe["seed"] == 1


@pytest.mark.slow
def test_a_best_response_finds_an_agents_weakness():
    found = exploit("greedy", rules="four-card", minutes=0.02, holes=4000, seed=1)
    assert found.margin > 3
    assert found.verdict.startswith("greedy can be beaten by at least")
    assert found.to_dict()["measuring_seed"] != 1


@pytest.mark.slow
def test_an_exploit_that_is_stopped_while_measuring_has_no_result_and_can_be_run_again(folder):
    def press_when_measuring(done, total):
        if total == 1500:
            signal.raise_signal(signal.SIGINT)

    options = {"rules": "four-card", "minutes": 0.001, "holes": 3000, "seed": 1, "out": "best.safetensors"}
    with pytest.raises(Interrupted) as stop:
        exploit("greedy", **options, progress=press_when_measuring)
    assert stop.value.result is None
    assert exploit("greedy", **options).training.path.exists()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"device": "abacus"}, "cannot use the device 'abacus'"),
        ({"layers": [8, 9999]}, "width must be a whole number from 1 to 512"),
        ({"start": "missing.safetensors"}, "no such file"),
        ({"start": "learned"}, "starting weights have the layers"),
        ({"players": [2, 9]}, "from 2 to 8"),
    ],
)
def test_bad_requests(options, cause):
    with pytest.raises(GolfError, match=cause):
        train(**TINY | options)
