"""`expert` under house rules."""

import pytest
from hypothesis import given, settings

from golfsim import Deal, Hole, Rules, compare, simulate
from golfsim.agents.expert.styles import house_styles, tuned_style
from golfsim.rules.wording import describe, why_holes_cannot_end
from tests.support import move_of, tables


@settings(max_examples=60)
@given(tables())
def test_it_is_never_clearly_worse_than_greedy(table):
    options = {"rules": table[0], "players": table[1], "holes": 600, "seed": 1, "threads": 1}
    alone, outnumbering = compare("expert", "greedy", **options), compare("greedy", "expert", **options)
    assert alone.margin >= -3 * alone.margin_se
    assert outnumbering.margin <= 3 * outnumbering.margin_se


@pytest.mark.parametrize(
    ("preset", "players", "changes"),
    [
        ("six-card", 2, {"placed": "down", "flip_on_discard": "optional"}),
        ("six-card", 6, {"placed": "down", "knock": "instead-of-turn", "closer_bonus": -10}),
        ("six-card", 2, {"opening": "peek", "penalty": "worst", "penalty_extra": 10}),
        ("nine-card", 2, {"turn_cap": 6}),
        ("nine-card", 2, {"jokers": 4, "flip_on_discard": "forced", "penalty_extra": 10}),
        ("four-card-blind", 2, {"knock": "after-turn", "matches": ["row"], "values": {"J": 20, "Q": 25, "K": -10}}),
    ],
)
def test_it_beats_greedy_where_it_once_lost(preset, players, changes):
    result = compare("expert", "greedy", rules=Rules.load(preset, **changes), players=players, holes=12_000, seed=1)
    assert result.margin > 3 * result.margin_se


def test_it_pays_nothing_to_see_a_card_on_its_last_turn_before_the_cap():
    def move(turn_cap):
        hole = Hole(Rules.load(turn_cap=turn_cap), deal=Deal(["9 A 5 / 5 6 6", "K 3 4 / 7 7 8"], "Q"))
        hole.play(*["open a1", "open b1"] * 2, "stock 3")
        return move_of("expert:curiosity=3,tempo=5", hole)

    assert move(1) == "swap a1" != move(50)


def test_it_knocks_for_a_reward():
    def move(closer_bonus):
        hole = Hole(Rules.load("four-card", closer_bonus=closer_bonus), deal=Deal(["Q 5 / 4 6", "9 6 / 8 3"], "Q"))
        hole.play(*["open a2", "open b2"] * 2, "stock J", "discard")
        return move_of("expert:close_at=0,chase=1,threat=0,stakes=0.2", hole)

    assert (move(-40), move(40)) == ("knock", "pass")


def test_a_near_deck_keeps_its_presets_style_and_a_wider_one_scales_it():
    tuned, standard = tuned_style("six-card", 2), Rules.load()
    assert house_styles(Rules.load(jokers=2), 2)[0] == tuned
    wider = Rules.load(values={rank: 4 * value for rank, value in standard.values.items()})
    assert house_styles(wider, 2)[0]["close_at"] == 4 * tuned["close_at"]


def test_its_parameters_count_even_where_no_style_passes_the_trial():
    rules = Rules.load(values=dict.fromkeys(Rules.load().ranks, 0))
    eager, idle = (simulate(f"expert:tempo={tempo}", rules=rules, holes=100, seed=1).turns for tempo in (9, -9))
    assert eager < idle


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"placed": "down"}, 'placed = "down" and flip_on_discard = "never"'),
        ({"turn_cap": 3}, "turn_cap = 3 is too few turns to turn up 4 cards"),
        ({"turn_cap": 5, "opening": "peek"}, "turn_cap = 5 is too few turns to turn up 6 cards"),
        ({"turn_cap": 4}, None),
        ({"placed": "down", "flip_on_discard": "forced-except-last"}, None),
        ({"placed": "down", "knock": "instead-of-turn", "turn_cap": 1}, None),
    ],
)
def test_rules_under_which_no_hole_can_end_name_the_cause(changes, cause):
    rules = Rules.load(**changes)
    said = why_holes_cannot_end(rules)
    assert (simulate("random", rules=rules, holes=3000, seed=1).capped == 3000) == (said is not None)
    assert said is None if cause is None else cause in said and said in " ".join(describe(rules))
