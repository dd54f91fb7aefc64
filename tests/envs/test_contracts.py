"""What Gymnasium's own vector environments do, and what TorchRL, Tianshou, Minari and Stable-Baselines3 rely on."""

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv

from golfsim import Deal, GolfError, Hole, Rules
from golfsim.envs import aec_env, sb3_vec_env

GOLF = "golfsim.envs:Golf-v0"
DEAL = Deal(["Q 5 / 3 A", "9 6 / 8 3"], "Q", "K 4 9")


def native_and_sync(mode, **options):
    return (
        gymnasium.make_vec(GOLF, 5, rules="four-card", autoreset_mode=mode, **options),
        gymnasium.make_vec(GOLF, 5, "sync", {"autoreset_mode": mode}, rules="four-card", **options),
    )


def assert_same(results):
    *arrays, infos = zip(*results, strict=True)
    assert all(np.array_equal(*pair) for pair in arrays)
    for key in ("_action_mask", "action_mask", "seat"):
        assert np.array_equal(*(info[key][info["_action_mask"]] for info in infos)), key


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("limit", [{}, {"max_episode_steps": 8}])
def test_every_autoreset_mode_and_partial_reset_is_as_in_the_sync_environment(mode, limit):
    envs, generator, at_the_limit = native_and_sync(mode, **limit), np.random.default_rng(1), 0
    assert envs[0].autoreset_mode is envs[0].metadata["autoreset_mode"] is mode
    assert_same(env.reset(seed=7) for env in envs)
    for step in range(150):
        actions = (envs[0].action_masks() * generator.uniform(0.1, 1, (5, 9))).argmax(axis=1)
        results = [env.step(actions) for env in envs]
        assert_same(results)
        terminated, truncated = results[0][2:4]
        at_the_limit += (terminated & truncated).sum()
        mask = terminated | truncated | (np.arange(5) == step % 23)
        if mask.any() and (mode is AutoresetMode.DISABLED or step % 23 < 5):
            assert_same(env.reset(options={"reset_mask": mask.copy()}) for env in envs)
    assert bool(at_the_limit) == bool(limit)


def test_a_seed_of_none_carries_on():
    envs = native_and_sync(AutoresetMode.NEXT_STEP)
    assert_same(env.reset(seed=1) for env in envs)
    assert_same(env.reset(seed=[9, None, 9, None, 0]) for env in envs)


def test_a_finished_game_is_not_stepped_without_autoreset():
    env = gymnasium.make_vec(GOLF, 1, autoreset_mode="disabled", max_episode_steps=1)
    env.reset(seed=1)
    env.step([5])
    with pytest.raises(gymnasium.error.ResetNeeded, match="reset_mask"):
        env.step([6])


@pytest.mark.parametrize("make", [lambda: gymnasium.make(GOLF), lambda: gymnasium.make_vec(GOLF, 3)])
def test_the_generator_and_its_seed_settle_the_deals(make):
    def deals(env, **seed):
        return [env.reset(**seed)[0].tolist(), *(env.reset()[0].tolist() for _ in range(4))]

    env = make()
    assert deals(env) == deals(make(), seed=env.np_random_seed)
    played = []
    for seed in (1, 1, 2):
        env.np_random = np.random.default_rng(seed)
        played.append(deals(env))
    assert played[0] == played[1] != played[2]


def test_a_holes_seed_cannot_be_set():
    with pytest.raises(AttributeError):
        Hole(seed=1).seed = 2


def test_a_spec_with_house_rules_survives_json():
    rules = Rules.load("four-card", jokers=2, multi_match={2: -5}, match_values={"K": -3}, decks="endless")
    env = gymnasium.make(GOLF, rules=rules, opponents=["expert", "greedy"])
    again = gymnasium.make(EnvSpec.from_json(env.spec.to_json()))
    assert again.unwrapped.rules == rules
    assert np.array_equal(again.reset(seed=1)[0], env.reset(seed=1)[0])


def test_the_aec_mask_can_be_kept_out_of_the_infos():
    usual, plain = aec_env(), aec_env(mask_in_info=False)
    for env in (usual, plain):
        env.reset(seed=1)
    assert "action_mask" in usual.infos["player_0"]
    assert not any("action_mask" in info for info in plain.infos.values())
    assert np.array_equal(plain.observe("player_0")["action_mask"], usual.infos["player_0"]["action_mask"])


def test_too_many_games_are_refused_with_the_memory_that_they_need(monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: type("Memory", (), {"total": 8e9}))
    with pytest.raises(GolfError, match=r"16,777,216 games .* need about [\d.]+ GB"):
        gymnasium.make_vec(GOLF, 2**24, rules="skyjo", players=8)


@pytest.mark.parametrize(
    "options", [[{"seat": seat} for seat in (0, 1, 0, 1)], [{}, {"deal": DEAL}, {"seat": 1}, {}], {"deal": DEAL}]
)
def test_sb3_options_are_as_in_the_dummy_environment(options):
    envs = sb3_vec_env(4, rules="four-card"), DummyVecEnv([lambda: gymnasium.make(GOLF, rules="four-card")] * 4)
    for env in envs:
        env.seed(5)
        env.set_options(options)
    for _ in range(2):
        assert np.array_equal(*(env.reset() for env in envs))
        assert np.array_equal(*([info["seat"] for info in env.reset_infos] for env in envs))


def test_sb3_refuses_what_it_cannot_do_for_some_games():
    env = sb3_vec_env(4)
    env.reset()
    assert len(env.env_method("action_masks", indices=[1, 3])) == len(env.get_attr("rules", [0, 2])) == 2
    with pytest.raises(GolfError, match="cannot be for only some"):
        env.env_method("set_opponents", "expert", indices=[1])
    with pytest.raises(GolfError, match="Unknown reset option"):
        env.set_options({"sead": 1}) or env.reset()


def test_sb3_logs_episodes():
    model = MaskablePPO("MlpPolicy", sb3_vec_env(4, rules="four-card"), n_steps=64, n_epochs=1, seed=1).learn(256)
    assert len(model.ep_info_buffer) > 4
    assert all(episode["l"] > 1 and abs(episode["r"]) <= 80 for episode in model.ep_info_buffer)
