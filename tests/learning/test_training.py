import signal

import numpy as np
import pandas as pd
import pytest
import torch

from golfsim import Action, GolfError, Interrupted, Rules, compare, exploit, load_agent, train
from golfsim.agents.learned.agent import stroke_unit
from golfsim.agents.learned.weights import layer_widths, load_weights, shipped_weights
from golfsim.engine.view import snapshot_of
from golfsim.learning.examples import describe
from golfsim.learning.model import ValueNetwork
from tests.support import dealt, wander

TINY = {"rules": "four-card", "layers": [8], "holes": 600, "seed": 1, "threads": 1}


@pytest.mark.parametrize(("preset", "players"), [("six-card-knock", 2), ("four-card-blind", 3), ("skyjo", 4)])
def test_play_without_torch_equals_torch(preset, players):
    rules, generator = Rules.load(preset), np.random.default_rng(1)
    tensors, policy = shipped_weights(rules, players).tensors, load_agent("learned").policy(rules, players)
    network, game, compared = ValueNetwork(rules, layer_widths(tensors)), dealt(rules, players, 70), 0
    network.start_from(tensors)
    for decision in game.decisions():
        actions = wander(decision.view, generator)
        chosen = (actions > Action.TAKE) & (decision.view.turn < 20)
        if chosen.any():
            snapshot = snapshot_of(decision.view[chosen])
            worth = snapshot.action_values(policy).action[np.arange(chosen.sum()), actions[chosen]]
            examples = describe(snapshot, policy, actions[chosen])
            values = network(*map(torch.from_numpy, examples[:3]))[0].detach().numpy()
            assert worth == pytest.approx(examples.lead + values * stroke_unit(rules), abs=1e-3)
            compared += len(worth)
        game.move(decision.games, actions)
    assert compared > 500


def test_a_short_training_improves_on_its_start(folder):
    training = train(rules=Rules.load(jokers=2), holes=30_000, seed=1, threads=1, out="mine.safetensors")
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
    with pytest.raises(GolfError, match="--overwrite"):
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


def test_a_best_response_finds_an_agents_weakness():
    found = exploit("greedy", rules="four-card", minutes=0.02, holes=4000, seed=1)
    assert found.margin > 3
    assert found.verdict.startswith("greedy can be beaten by at least")
    assert found.to_dict()["measuring_seed"] != 1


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
