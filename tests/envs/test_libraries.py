import copy
import runpy
import sys

import gymnasium
import numpy as np
import pytest
import torch
from pettingzoo.test import api_test, seed_test
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.vec_env import VecMonitor

from golfsim import Action, Deal, Hole, compare, load_agent
from golfsim.envs import aec_env, encode, sb3_vec_env
from golfsim.rules.model import PRESETS
from tests.support import ROOT

pytestmark = pytest.mark.filterwarnings("ignore:Action .* is illegal", "ignore:Observation", "ignore:Agents have")


@pytest.mark.parametrize("preset", PRESETS)
def test_pettingzoos_and_sb3s_checkers(preset):
    for options in ({}, {"players": 3, "episode": "game"}):
        api_test(aec_env(rules=preset, **options), num_cycles=150)
        seed_test(lambda options=options: aec_env(rules=preset, **options), num_cycles=50)
    check_env(gymnasium.make("golfsim.envs:Golf-v0", rules=preset))


def test_the_aec_environment_plays_a_hole():
    deal, player = (
        Deal(["Q 5 / 3 A", "9 6 / 8 3", "J J / 2 7"], "Q", "K 4 9 9 2 A 5 5 6 7 8 10 10 K 3 4"),
        load_agent("greedy:patience=3"),
    )
    env, hole, rewards = aec_env(rules="four-card", players=3), Hole("four-card", deal=deal), {}
    env.reset(options={"deal": deal})
    env = copy.deepcopy(env)
    for agent in env.agent_iter():
        observation, rewards[agent], ended, _, _ = env.last()
        if ended:
            env.step(None)
            continue
        view = hole.view()
        assert (agent, observation["observation"].tolist()) == (f"player_{hole.mover}", encode(view)[0].tolist())
        action = player.act(view)[0]
        hole.play(hole.legal_moves[view.legal[0, :action].sum()])
        env.step(action)
    assert [rewards[f"player_{seat}"] for seat in range(3)] == [
        (sum(hole.strokes) - 3 * mine) / 2 for mine in hole.strokes
    ]


def test_a_waiting_player_cannot_tell_what_another_has_drawn():
    seen = []
    for drawn in ("K", "7"):
        env = aec_env(rules="four-card")
        env.reset(options={"deal": Deal(["Q 5 / 3 A", "9 6 / 8 3"], "Q", drawn)})
        for action in (7, 8, 7, 8, Action.STOCK):
            env.step(action)
        seen.append([env.observe(agent)["observation"].tolist() for agent in env.agents])
    assert (seen[0][0] == seen[1][0], seen[0][1] == seen[1][1]) == (False, True)


def test_the_sb3_adapter_resets_in_the_same_step():
    env, single = sb3_vec_env(2, rules="four-card"), gymnasium.make("golfsim.envs:Golf-v0", rules="four-card")
    env.seed(3)
    assert np.array_equal(env.reset()[1], single.reset(seed=4)[0])
    ended = False
    while not ended:
        actions = np.stack(env.env_method("action_masks")).argmax(axis=1)
        observations, rewards, dones, infos = env.step(actions)
        last, reward, ended, *_ = single.step(actions[1])
        assert (rewards[1], dones[1]) == (reward, ended)
    assert np.array_equal(infos[1]["terminal_observation"], last)
    assert np.array_equal(observations[1], single.reset()[0])


@pytest.mark.parametrize(("make", "package"), [(aec_env, "pettingzoo"), (sb3_vec_env, "stable_baselines3")])
def test_a_missing_extra_gives_its_command(monkeypatch, make, package):
    for name in [name for name in sys.modules if name.startswith((package, "golfsim.envs.aec", "golfsim.envs.sb3"))]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(ModuleNotFoundError, match=f"pip install {package.replace('_', '-')}"):
        make()


def margin(agent):
    return compare(agent, "greedy", holes=2000, seed=1).margin


@pytest.mark.slow
def test_the_one_file_ppo_learns():
    torch.set_num_threads(1)
    train = runpy.run_path(str(ROOT / "experiments" / "ppo.py"))["train"]
    assert margin(train("six-card", "greedy", 1, rounds=25)) > margin(train("six-card", "greedy", 1, rounds=0)) + 10


@pytest.mark.slow
def test_maskable_ppo_learns():
    torch.set_num_threads(1)
    train = runpy.run_path(str(ROOT / "experiments" / "maskable_ppo.py"))["train"]
    agent = train("six-card", "greedy", 1, steps=250_000)
    assert margin(agent) > margin("random") + 5
    assert evaluate_policy(agent.model, VecMonitor(sb3_vec_env(8, strict=True)), 80)[0] > margin("random")
