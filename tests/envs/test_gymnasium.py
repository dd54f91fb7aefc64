import copy
import pickle
import random
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from hypothesis import given, settings

from golfsim import Action, Deal, GolfError, Hole, Rules, load_agent, load_records, simulate
from golfsim.envs import encode, observation_layout
from golfsim.rules.model import PRESETS
from tests.support import ROOT, dealt, redeal, tables, wander

GOLF = "golfsim.envs:Golf-v0"
DEAL = Deal(["Q 5 / 3 A", "9 6 / 8 3"], "Q", "K 4")


def any_legal(masks, generator):
    return (masks * generator.integers(1, 100, np.shape(masks))).argmax(axis=-1)


def greedy_from_observations(observations, masks, layout, values):
    """`greedy` for six-card, from nothing but what the environment gives."""

    def field(name):
        return observations[:, layout[name].slice].reshape(-1, *layout[name].shape)

    mine, phase = field("cards")[:, 0], field("phase").argmax(axis=1)
    card = np.where(phase[:, None] == 2, field("held"), field("top"))[:, None]
    worth, beside = np.where(mine.any(axis=2), mine @ values * 52, 284), np.roll(mine, 3, axis=1)
    beside_worth = np.roll(worth, 3, axis=1)
    before = np.where((mine * beside).any(axis=2), 0, worth + beside_worth)
    gains = before - np.where((card * beside).any(axis=2), 0, card @ values * 52 + beside_worth)
    place = np.where((gains.max(axis=1) > 0) | (masks[:, 2] == 0), 5 + gains.argmax(axis=1), 2)
    return np.select([phase == 1, phase == 2], [gains.max(axis=1) >= 3 * 52, place], masks.argmax(axis=1))


@pytest.mark.filterwarnings("error", "ignore:Action .* is illegal")
@pytest.mark.parametrize("options", [{}, {"players": 5, "episode": "game", "reward": "win"}])
@pytest.mark.parametrize("preset", PRESETS)
def test_gymnasiums_checker(preset, options):
    check_env(gymnasium.make(GOLF, rules=preset, **options).unwrapped)


def test_greedy_through_the_environment_scores_as_in_simulate():
    env, layout, view = (
        gymnasium.make_vec(GOLF, 20_000, seat=0, reward="strokes"),
        observation_layout(),
        Hole(seed=1).view(),
    )
    observations, info = env.reset(seed=1)
    strokes, playing = np.zeros(env.num_envs), np.ones(env.num_envs, bool)
    while playing.any():
        observations, rewards, ended, _, info = env.step(
            greedy_from_observations(observations, info["action_mask"], layout, view.values)
        )
        strokes -= rewards * playing
        playing &= ~ended
    expected = simulate(holes=1_000_000, seed=1).summary["strokes"][0]
    assert strokes.mean() == pytest.approx(expected, abs=3 * strokes.std() / np.sqrt(len(strokes)))


@pytest.mark.parametrize("preset", PRESETS)
def test_a_recorded_hole_plays_the_same_from_any_seat_and_encodes_the_same(folder, preset):
    # Enough cards that no reshuffle takes the deal out of the record's hands.
    rules = Rules.load(preset, decks=255 // sum(Rules.load(preset).deck.values()))
    simulate("greedy:patience=6", rules=rules, players=3, holes=3, seed=1, record="r.jsonl")
    records, agent = load_records("r.jsonl"), load_agent("greedy:patience=6")
    for seat in range(3):
        deal, env = records.deal(seat + 1), gymnasium.make(GOLF, rules=rules, opponents=[agent] * 2)
        hole = Hole(rules, deal=deal)
        observation, info = env.reset(options={"deal": deal, "seat": seat})
        for move in records.moves.loc[records.moves["index"] == seat + 1, "move"]:
            if hole.mover == seat:
                assert np.array_equal(observation, encode(hole.view())[0])
                assert np.array_equal(info["action_mask"], hole.view().legal[0])
                observation, reward, ended, _, info = env.step(agent.act(hole.view())[0])
            hole.play(move)
        assert (ended, info["seat"], info["strokes"].tolist()) == (True, seat, np.roll(hole.strokes, -seat).tolist())
        assert reward == (sum(hole.strokes) - 3 * hole.strokes[seat]) / 2


@pytest.mark.filterwarnings("ignore:Action .* is illegal")
@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
@pytest.mark.parametrize("episode", ["hole", "game"])
@settings(max_examples=8)
@given(table=tables(max_players=4, max_turns=4))
def test_the_vector_environment_is_many_single_ones(table, mode, episode):
    options = {"rules": table[0], "players": table[1], "opponents": "random", "episode": episode}
    native = gymnasium.make_vec(GOLF, 3, autoreset_mode=mode, **options)
    looped = gymnasium.make_vec(GOLF, 3, "sync", {"autoreset_mode": mode}, **options)
    generator = np.random.default_rng(1)
    ours, theirs = native.reset(seed=5), looped.reset(seed=5)
    for _ in range(60):
        assert ours[0] in native.observation_space
        for mine, other in zip(ours[:-1], theirs[:-1], strict=True):
            assert np.array_equal(mine, other)
        for key in ("action_mask", "seat", "strokes", "capped"):
            assert np.array_equal(ours[-1][key], theirs[-1][key]), key
        for game in np.flatnonzero(theirs[-1].get("_final_obs", [])):
            assert np.array_equal(ours[-1]["final_obs"][game], theirs[-1]["final_obs"][game])
            for key in ("strokes", "capped", "illegal_action"):
                assert np.array_equal(ours[-1]["final_info"][key][game], theirs[-1]["final_info"][key][game])
        actions = np.where(generator.random(3) < 0.1, 4, any_legal(ours[-1]["action_mask"], generator))
        ours, theirs = native.step(actions), looped.step(actions)


def test_threads_and_python_opponents_change_nothing():
    def run(**options):
        env, generator = (
            gymnasium.make_vec(GOLF, 9000, rules="four-card", players=3, **options),
            np.random.default_rng(1),
        )
        steps = [env.reset(seed=1)]
        for _ in range(12):
            steps.append(env.step(any_legal(steps[-1][-1]["action_mask"], generator)))
        return steps[-1]

    expected = run(threads=1)
    assert data_equivalence(run(threads=3), expected, exact=True)
    assert data_equivalence(run(opponents=load_agent("greedy").act), expected, exact=True)


@pytest.mark.parametrize("reward", ["margin", "strokes", "win"])
@pytest.mark.parametrize("preset", ["six-card-knock", "skyjo"])
def test_a_games_rewards_add_up_to_its_result(preset, reward):
    env = gymnasium.make(GOLF, rules=preset, players=3, opponents="random", episode="game", reward=reward)
    generator, results = np.random.default_rng(1), set()
    for seed in range(8):
        (_, info), total, ended = env.reset(seed=seed), 0, False
        while not ended:
            _, paid, ended, _, info = env.step(any_legal(info["action_mask"], generator))
            total += paid
        mine, *others = strokes = info["strokes"].tolist()
        win = (mine == min(strokes)) / strokes.count(mine)
        assert total == pytest.approx({"margin": np.mean(others) - mine, "strokes": -mine, "win": win}[reward])
        assert max(strokes) >= 100
        results.add(total)
    assert len(results) > 1


def test_seats_are_random_unless_chosen():
    seats = gymnasium.make_vec(GOLF, 6000, players=3).reset(seed=1)[1]["seat"]
    assert np.bincount(seats) == pytest.approx([2000] * 3, abs=130)
    assert set(gymnasium.make_vec(GOLF, 50, players=3, seat=2).reset(seed=1)[1]["seat"]) == {2}


def test_a_hole_that_ends_before_the_learners_turn_is_paid_for_with_a_pass():
    rules = Rules.load("four-card-blind", opening_cards=0, last_lap=False)
    env = gymnasium.make(GOLF, rules=rules, opponents="greedy:knock_at=99", seat=1)
    _, info = env.reset(options={"deal": DEAL})
    assert np.flatnonzero(info["action_mask"]).tolist() == [Action.PASS]
    assert env.step(Action.PASS)[1:4] == (19 - 26, True, False)


def test_a_capped_hole_is_scored_and_terminates():
    env = gymnasium.make(
        GOLF, rules=Rules.load(columns=2, opening_cards=0, turn_cap=1), opponents="greedy:take_at=99", seat=0
    )
    env.reset(options={"deal": Deal(DEAL.grids, "Q", "K J")})
    env.step(Action.STOCK)
    _, reward, terminated, truncated, info = env.step(Action.DISCARD)
    assert (reward, terminated, truncated, info["capped"]) == (26 - 19, True, False, True)
    assert all(type(flag) is bool for flag in (terminated, truncated, info["capped"], info["illegal_action"]))


def test_max_episode_steps_truncates():
    env = gymnasium.make_vec(GOLF, 2, max_episode_steps=3)
    info = env.reset(seed=1)[1]
    flags = []
    for _ in range(8):
        *_, truncated, info = env.step(info["action_mask"].argmax(axis=1))
        flags.append(bool(truncated.all()))
    assert flags == [False, False, True, False, False, False, True, False]


def test_an_illegal_action_is_replaced_flagged_and_warned_of_once():
    env, twin = gymnasium.make(GOLF), gymnasium.make(GOLF)
    env.reset(seed=1), twin.reset(seed=1)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for action in (Action.KNOCK, 99, -1):
            observation, *_, info = env.step(action)
            assert info["illegal_action"]
            assert np.array_equal(observation, twin.step(twin.unwrapped.action_masks().argmax())[0])
    assert ["illegal" in str(warning.message) for warning in caught] == [True]


def test_strict_raises_and_plays_nothing():
    env = gymnasium.make_vec(GOLF, 2, strict=True)
    env.reset(seed=1)
    with pytest.raises(GolfError, match="Action 3 is illegal in game 1"):
        env.step([5, 3])
    assert env.step([5, 5])[4]["action_mask"][:, 5].tolist() == [0, 0]


def test_arrays_are_fresh():
    env = gymnasium.make_vec(GOLF, 4)
    first = env.reset(seed=1)
    kept = copy.deepcopy(first)
    env.action_masks()[:] = 0
    env.step(env.action_masks().argmax(axis=1))
    assert data_equivalence(first, kept, exact=True)
    assert first[1]["action_mask"].dtype == env.action_masks().dtype == np.int8


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize(
    "opponent", ["expert:epsilon=0.3", load_agent("random"), str(ROOT / "agents" / "late_knocker.py")]
)
@pytest.mark.parametrize("make", [gymnasium.make, lambda *name, **options: gymnasium.make_vec(*name, 3, **options)])
def test_a_copy_carries_on_the_game(make, opponent, duplicate):
    env, generator = make(GOLF, rules="four-card", opponents=opponent, episode="game"), np.random.default_rng(1)
    info = env.reset(seed=1, options={"deal": DEAL})[1]
    for _ in range(3):
        info = env.step(any_legal(info["action_mask"], generator))[4]
    twin, steps = duplicate(env), []
    for _ in range(25):
        steps.append((action := any_legal(info["action_mask"], generator), env.step(action)))
        info = steps[-1][1][4]
    del env
    assert all(data_equivalence(twin.step(action), result, exact=True) for action, result in steps)


def test_a_seeded_reset_keeps_the_rules_and_touches_no_global_generator():
    env = gymnasium.make(
        GOLF, rules=Rules.load(values={"J": 11, "Q": 12}, opening_cards=0, turn_cap=1), seat=0, reward="strokes"
    )
    before = random.getstate(), np.random.get_state()[1].tolist()
    env.reset(seed=7)
    env.reset(seed=7, options={"deal": {"grids": ["J Q 4 / 3 K 4", "5 5 5 / 6 6 6"], "discard": "9"}})
    env.step(Action.STOCK)
    assert env.step(Action.DISCARD)[1] == -26
    assert before == (random.getstate(), np.random.get_state()[1].tolist())


def test_opponents_can_be_replaced_in_mid_play():
    env, asked = gymnasium.make_vec(GOLF, 5, seat=0), []
    env.reset(seed=1)
    env.step([5] * 5)
    env.set_opponents(lambda view: asked.append(view.n) or view.legal.argmax(axis=1))
    env.step([6] * 5)
    assert asked == [5, 5]


@settings(max_examples=25)
@given(tables(max_players=4, max_turns=8))
def test_an_observation_holds_the_view_and_nothing_hidden(table):
    game, generator, layout = dealt(*table, 3), np.random.default_rng(1), observation_layout(*table)
    for decision in game.decisions():
        view, observations = decision.view, encode(decision.view)
        assert np.array_equal(encode(redeal(game, decision, generator)[0].view), observations)
        parts = {name: observations[:, field.slice].reshape(-1, *field.shape) for name, field in layout.items()}
        for name in ("cards", "top", "held", "last_take", "last_discard", "closer"):
            assert np.array_equal(parts[name], getattr(view, name)[..., None] == np.arange(parts[name].shape[-1])), name
        assert np.array_equal(parts["face_up"], view.face_up)
        assert np.array_equal(parts.get("peeked", np.zeros_like(view.peeked)), view.peeked)
        for name in ("unseen", "reshuffled"):
            assert np.allclose(parts[name] * table[0].counts(table[1]), getattr(view, name))
        assert all(field.low <= parts[name].min() and parts[name].max() <= field.high for name, field in layout.items())
        game.move(decision.games, wander(view, generator))


def test_rendering_shows_only_what_the_learner_knows(capsys):
    envs = {
        mode: gymnasium.make(GOLF, rules="four-card", seat=1, render_mode=mode)
        for mode in ("ansi", "human", "rgb_array")
    }
    for env in envs.values():
        env.reset(options={"deal": DEAL})
        env.step(Action.SLOT + 2)
    assert [line.split() for line in envs["ansi"].render().split("\n")[1:3]] == [["?"] * 4, ["(?)", "(?)", "(8)", "?"]]
    assert capsys.readouterr().out.endswith(envs["ansi"].render() + "\n")
    picture = envs["rgb_array"].render()
    envs["rgb_array"].reset(options={"deal": Deal(["A A / K K", "2 2 / 8 7"], "Q")})
    envs["rgb_array"].step(Action.SLOT + 2)
    assert np.array_equal(envs["rgb_array"].render(), picture)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"reward": "margins"}, "Did you mean 'margin'"),
        ({"episode": "round"}, "hole, game"),
        ({"seat": 2}, "seat must be"),
        ({"players": 4, "opponents": ["greedy"] * 2}, "cannot fill 3 seats"),
        ({"autoreset_mode": "never"}, "autoreset mode"),
        ({"num_envs": 10**9}, "num_envs must be"),
    ],
)
def test_bad_arguments(options, cause):
    with pytest.raises(GolfError, match=cause):
        gymnasium.make_vec(GOLF, **options)
