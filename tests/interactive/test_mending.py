"""A slip that is put right later leaves the game that would have been."""

import random

import pytest

from golfsim import GolfError, Rules
from golfsim.interactive import mending
from golfsim.interactive.following import CARD, FollowedGame
from tests.interactive.reporting import Reporter, recorded

NAMES = ["You", "Ann", "Bo"]
TABLES = [
    ("six-card", {}),
    ("six-card-knock", {"jokers": 2, "starter": "loser"}),
    ("four-card-blind", {"flip_turn": True}),
    ("skyjo", {"target": 0}),
    ("four-card", {"deck": dict.fromkeys("A2345", 5), "turn_cap": 12, "knock": "never", "placed": "down"}),
]


def played(steps, rules="four-card", players=2):
    game = FollowedGame(Rules.load(rules), players, me=0)
    for step in steps.split(", ") if isinstance(steps, str) else steps:
        game.play(step)
    return game


def with_a_slip(clean, place, rank):
    """As far as the page would have let the same taps go on. The table itself knows who starts each hole."""
    game = clean.before(place)
    try:
        game.play(CARD + rank)
        for step, moment in zip(clean.steps[place + 1 :], clean.moments[place + 1 :], strict=True):
            if game.may_choose_starter and game.mover != moment.mover:
                game.play(f"start {moment.mover}")
            if game.moment != moment:
                break
            game.play(step)
    except GolfError:
        pass
    return game


@pytest.mark.filterwarnings("ignore:The deck is new|Nobody can ever close")
@pytest.mark.parametrize(("preset", "changes"), TABLES)
def test_a_random_slip_that_is_mended_later_gives_the_clean_game(folder, preset, changes):
    rules, pick = Rules.load(preset, game_holes=2, **changes), random.Random(preset)
    clean = Reporter(recorded("r.jsonl", "greedy:epsilon=0.1", rules, 3), me=0).game
    stood = 0
    for place in pick.sample([place for place, step in enumerate(clean.steps) if step.startswith(CARD)], 4):
        rank = clean.steps[place].removeprefix(CARD)
        slipped = with_a_slip(clean, place, pick.choice([other for other in rules.ranks if other != rank]))
        if len(slipped.steps) == place:  # the wrong card was struck out
            continue
        mended = mending.with_card(slipped, place, rank, NAMES)
        reached = sum(not step.startswith("start") for step in mended.steps)
        for step in clean.steps[reached:]:
            mended.play(step)
        assert mended.transcripts == clean.transcripts
        stood += reached - place - 1
    assert stood


@pytest.mark.filterwarnings("ignore:The deck is new|Nobody can ever close")
@pytest.mark.parametrize(("preset", "changes"), TABLES)
def test_each_card_that_shows_leads_to_a_step_that_named_its_rank(folder, preset, changes):
    def check(game, _):
        seen = game.seen()
        shown = {place: rank for place, rank in enumerate([*seen.cards.ravel(), seen.held, seen.top]) if rank >= 0}
        steps = {place % (seen.cards.size + 2): step for place, step in game.trail.steps.items()}
        assert {place: game.steps[step] for place, step in steps.items()} == {
            place: CARD + game.rules.ranks[rank] for place, rank in shown.items()
        }
        assert len(set(steps.values())) == len(steps)

    Reporter(recorded("r.jsonl", "greedy:epsilon=0.1", Rules.load(preset, game_holes=1, **changes), 3), 0, check)


def test_a_mend_that_cannot_stand_names_the_conflict_and_changes_nothing():
    game = played("card 5, open a2, card Q, open b2, card Q, card Q, discard, pass, card Q")
    with pytest.raises(GolfError, match=r"a later Q \(Ann's draw, in turn 1\) would then be one too many"):
        mending.with_card(game, 0, "Q", NAMES)
    assert game.steps[0] == "card 5"


def test_a_column_that_would_have_left_the_grid_is_a_conflict():
    rules = Rules.load(remove_matches=True)
    opening = "card 9, open a1, card 5, open a2, card 6, open a1, card 2, open b1, card 3"
    game = played(f"{opening}, take, swap a1", rules)
    with pytest.raises(GolfError, match=r"your move in turn 1 \(swap a1\) could not then be made"):
        mending.with_card(game, 4, "5", NAMES)


def test_a_card_that_was_only_peeked_at_is_to_be_checked():
    game = played("card 5, open a2, card 2, open b2, card K, card 9, swap a1, card J, knock, card Q")
    for rank in "AAA34":
        game.play(CARD + rank)
    assert (game.to_check, game.scores) == ([2, 3], [[22, 9]])
    assert mending.with_card(game, game.trail.steps[2], "9", NAMES).scores == [[1, 9]]
    game.play("checked")
    assert game.to_check == []


def test_scores_can_be_entered_alone_and_edited_later():
    game = FollowedGame(Rules.load(game_holes=3, starter="loser"), 3, me=0)
    game = mending.with_scores(game, 0, [4, 20, 9], NAMES)
    game = mending.with_scores(game, 1, [-2, 0, 30], NAMES)
    game.play("next hole")
    assert game.holes[-1].starter == 2
    game = mending.with_scores(game, 0, [40, 20, 9], NAMES)
    game = mending.with_scores(game, 2, [1, 1, 1], NAMES)
    assert (game.totals, game.game_is_over) == ([39, 21, 40], True)
    with pytest.raises(GolfError, match="3 whole numbers"):
        mending.with_scores(game, 0, [1], NAMES)


def test_an_edit_that_would_have_ended_the_game_is_a_conflict():
    game = played("scores 10 20, next hole, scores 5 5", "skyjo")
    with pytest.raises(GolfError, match="hole 1 would then have ended the game"):
        mending.with_scores(game, 0, [10, 120], NAMES)


def test_anyone_can_start_and_still_does_after_an_edit():
    opening = "card 5, open a2, card 2, open b2, card K"
    assert played(f"{opening}, start 1, take").seen().mover == 1
    game = played("scores 1 9, next hole, " + opening + ", take", Rules.load("four-card", starter="loser"))
    assert mending.with_scores(game, 0, [9, 1], NAMES).seen().mover == game.seen().mover == 1
    with pytest.raises(GolfError, match="before the first turn"):
        game.play("start 0")
