"""The dict, history and compact forms of the observation."""

import copy

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from hypothesis import given, settings

from golfsim import Deal, Games, GolfError, Rules
from golfsim.envs import encode, observation_layout, sb3_vec_env
from tests.support import tables, wander

GOLF = "golfsim.envs:Golf-v0"
FORMS = ["dict", "history", "compact"]

pytestmark = pytest.mark.filterwarnings("ignore:Action .* is illegal")


@pytest.mark.parametrize("form", FORMS)
def test_gymnasiums_checker(form):
    check_env(gymnasium.make(GOLF, rules="skyjo", players=3, episode="game", observation=form).unwrapped)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_the_vector_form_is_many_single_ones(form, mode):
    options = {"rules": Rules.load("four-card-blind", turn_cap=9), "opponents": "expert", "observation": form}
    native = gymnasium.make_vec(GOLF, 5, **options, autoreset_mode=mode)
    plain = gymnasium.make_vec(GOLF, 5, "sync", vector_kwargs={"autoreset_mode": mode}, **options)
    assert native.observation_space == plain.observation_space
    (observations, info), (expected, _) = native.reset(seed=1), plain.reset(seed=1)
    generator = np.random.default_rng(1)
    for step in range(60):
        assert data_equivalence(observations, expected, exact=True)
        assert observations in native.observation_space
        native = copy.deepcopy(native) if step == 7 else native
        actions = (info["action_mask"] * generator.random((5, 9))).argmax(axis=1)
        (observations, *_, info), (expected, *_, other) = native.step(actions), plain.step(actions)
        for game in np.flatnonzero(info.get("_final_obs", [])):
            assert data_equivalence(info["final_obs"][game], other["final_obs"][game], exact=True)


@pytest.mark.parametrize("form", FORMS)
def test_encode_gives_what_the_environment_does(form):
    deal = Deal(["9 6 / 8 3", "Q 5 / 3 A"], "K", "7 4 2 J 10 5")
    env = gymnasium.make(GOLF, rules="four-card-blind", opponents="greedy:knock_at=-9", observation=form)
    games, (observation, _) = (
        Games(1, "four-card-blind", deals=deal, history=True),
        env.reset(options={"deal": deal, "seat": 1}),
    )
    for _ in range(9):
        while games.mover[0] == 0:
            games.step(games.act("greedy:knock_at=-9"))
        encoded = encode(games.views()[0][1], form)
        assert data_equivalence(
            observation, encoded[0] if form == "compact" else {key: encoded[key][0] for key in encoded}
        )
        games.step(actions := games.act("greedy:knock_at=-9"))
        observation, *_ = env.step(actions[0])


def test_history_tells_a_hidden_swap_from_a_discard():
    def after(grid, drawn, placing):
        def opponent(view):
            return np.where(
                view.legal[:, placing] & (view.phase == 2), placing, view.legal.argmax(axis=1) + (view.phase == 4)
            )

        env = gymnasium.make(GOLF, rules="four-card-blind", opponents=opponent, observation="history")
        env.reset(options={"deal": Deal([grid, "9 6 / 8 3"], "K", drawn), "seat": 1})
        env.step(7)
        return env.step(8)[0]["history"]

    swapped, discarded = after("4 5 / 3 A", "Q", 5), after("Q 5 / 3 A", "4", 2)
    assert swapped[4:6].tolist() == [[1, 1, 0, 12, -1, -1], [1, 2, 5, 12, -1, 3]]
    assert discarded[4:6].tolist() == [[1, 1, 0, 12, -1, -1], [1, 2, 2, 12, -1, 3]]


@settings(max_examples=25)
@given(tables(max_turns=8))
def test_the_compact_fields_are_the_views(table):
    games, generator = Games(3, *table, seed=1, episode="game"), np.random.default_rng(1)
    layout = observation_layout(*table, "compact")
    for _ in range(80):
        for _, view in games.views():
            rows = encode(view, "compact").astype(int)
            found = {name: rows[:, field.slice].reshape(view.n, *field.shape) for name, field in layout.items()}
            assert all(found[name].max() <= field.high for name, field in layout.items())
            expected = {
                name: getattr(view, name) + 1 for name in ("top", "held", "last_take", "last_discard", "closer")
            }
            expected |= {name: getattr(view, name) for name in ("taken", "unseen", "reshuffled", "stock_size")}
            expected["fees"] = np.minimum(view.fees, 255)
            expected["cards"] = np.where(view.cards == -2, len(view.ranks), view.cards) + 1
            expected["marks"] = view.face_up + 2 * view.public + 4 * view.peeked + 8 * view.placed
            expected["holes_left"], expected["phase"] = np.minimum(view.holes_left + 1, 255), [view.phase + 1] * view.n
            expected["totals"] = np.stack(np.divmod(view.totals + 2**15, 256), axis=-1)
            for name, value in expected.items():
                assert found[name].ravel().tolist() == np.ravel(value).tolist(), name
            assert found["turns"][:, 0].tolist() == view.turn.tolist()
        games.step(wander(games, generator))


def test_stable_baselines_gets_dicts_too():
    env = sb3_vec_env(3, observation="dict", max_episode_steps=1)
    _, _, _, infos = env.step(env.reset()["mask"].argmax(axis=1))
    assert infos[2]["terminal_observation"] in env.observation_space


def test_an_unknown_form_is_refused():
    with pytest.raises(GolfError, match="Choose from: flat, dict, history, compact"):
        gymnasium.make(GOLF, observation="image")
