import json

import numpy as np
import pytest
import safetensors.numpy

from golfsim import GolfError, Rules, compare, load_agent, simulate
from golfsim.agents.learned.weights import SHIPPED, load_weights, shipped_weights
from golfsim.rules.model import PRESETS
from tests.support import SAMPLES

STORED = SAMPLES / "weights-format-1.safetensors"


def test_shipped_weights_cover_every_preset_and_table_within_8_mb():
    assert all(shipped_weights(Rules.load(preset), players) for preset in PRESETS for players in range(2, 9))
    assert sum(path.stat().st_size for path in SHIPPED.rglob("*.safetensors")) < 8_000_000


@pytest.mark.parametrize("preset", PRESETS)
def test_learned_beats_expert_and_does_not_stall(preset):
    holes = 24_000 if preset == "four-card-blind" else 3000
    result = compare("learned", "expert", rules=preset, holes=holes, seed=1)
    assert result.margin > 2 * result.margin_se
    assert simulate("learned", rules=preset, players=3, holes=200, seed=1).capped == 0


@pytest.mark.parametrize("preset", PRESETS)
def test_a_hole_goes_the_same_way_whatever_is_played_beside_it(preset):
    agent = load_agent("learned")
    compiled, in_python = (
        simulate(form, rules=preset, players=3, holes=150, seed=1).summary["strokes"].tolist()
        for form in (agent, agent.act)
    )
    assert compiled == in_python


def test_it_never_plays_another_games_strategy():
    with pytest.raises(
        GolfError, match=r"no weights for six-card with jokers = 2(.|\n)*golfsim train .*--set jokers=2"
    ):
        simulate("learned", rules=Rules.load(jokers=2), holes=1)
    for game in ({"rules": "six-card"}, {"rules": "four-card", "players": 3}):
        with pytest.raises(GolfError, match="has weights for four-card, at 2 players, and none for"):
            compare(STORED, "greedy", holes=10, **game)
    assert simulate("learned", rules=Rules.load(game_holes=2), games=1).holes == 2


def rewritten(tensors=dict, about=dict):
    stored = load_weights(STORED)
    account = {"format": 1, "rules": stored.rules.model_dump(), "players": [2], "recipe": {}}
    return safetensors.numpy.save(tensors(stored.tensors), {"golfsim": json.dumps(about(account))})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: b"", "damaged, or is not a safetensors file"),
        (lambda: STORED.read_bytes()[:-100], "damaged, or is not a safetensors file"),
        (lambda: b"\x80\x04cos\nsystem\n." * 9, "damaged, or is not a safetensors file"),
        (lambda: safetensors.numpy.save({"x": np.zeros(3)}), "not made by golfsim"),
        (lambda: rewritten(about=lambda about: about | {"format": 2}), "format 2.*Upgrade"),
        (lambda: rewritten(about=lambda about: about | {"players": 2}), "account of its rules and training is damaged"),
        (lambda: rewritten(lambda old: old | {"tokens": old["tokens"][:5]}), "float32 tensor tokens"),
        (lambda: rewritten(lambda old: old | {"heads.bias": old["heads.bias"] * np.nan}), "heads.bias is damaged"),
    ],
)
def test_bad_weights_name_their_fault(folder, content, cause):
    (folder / "bad.safetensors").write_bytes(content())
    with pytest.raises(GolfError, match=f"bad.safetensors.*{cause}"):
        load_agent("bad.safetensors")
