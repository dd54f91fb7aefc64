import numpy as np
import pytest

from golfsim import GolfError, Rules
from golfsim.engine.view import snapshot_of
from golfsim.interactive.following import FollowedGame
from golfsim.rules.model import PRESETS
from tests.interactive.reporting import Reporter, recorded
from tests.support import VIEW_FIELDS

TIGHT = {"deck": dict.fromkeys("A2345", 4), "turn_cap": 12}  # which is reshuffled every few turns
TABLES = [
    *((preset, {}, players, "expert") for preset, players in zip(PRESETS, (4, 3, 2, 5, 2, 4, 3, 8, 2), strict=True)),
    ("four-card-blind", TIGHT | {"knock": "never", "flip_on_discard": "optional"}, 4, "random"),
    ("four-card", TIGHT | {"peek_cost": 1, "put_back": True, "placed": "down", "knock": "never"}, 4, "random"),
    ("six-card", TIGHT | {"remove_matches": True, "opening_cards": 0, "starter": "closer"}, 3, "random"),
    ("six-card", {"flip_turn": True, "locked": "column", "empty_stock": "end", "starter": "winner"}, 4, "random"),
]
FIELDS = {*VIEW_FIELDS, "placed", "public", "reshuffled", "legal"} - {"hole_id", "noise"}


def assert_same(followed, true):
    for field in FIELDS:
        assert np.array_equal(getattr(followed, field), getattr(true, field)), field
    for field in ("under", "starter", "looks"):
        assert snapshot_of(followed).read(field) == snapshot_of(true).read(field), field


def played(steps, rules="six-card", players=2, me=0):
    game = FollowedGame(Rules.load(rules), players, me)
    for step in steps.split(", "):
        game.play(step)
    return game


@pytest.mark.parametrize(("preset", "changes", "players", "agent"), TABLES)
def test_a_reported_game_has_the_engines_views_and_scores_in_few_taps(folder, preset, changes, players, agent):
    holes = recorded("r.jsonl", agent, Rules.load(preset, game_holes=2, target=0, **changes), players)
    compared = []
    reporter = Reporter(holes, me=1, deciding=lambda *views: compared.append(assert_same(*views)))
    game = reporter.game
    assert len(compared) == sum(seat == 1 for hole, _ in holes for seat, _, _ in hole.steps)
    assert game.game_is_over
    for transcript, (hole, _) in zip(game.transcripts, holes, strict=True):
        for key in ("grids", "discard", "strokes", "starter", "totals"):
            assert transcript[key] == getattr(hole.record, key)
        assert sorted(transcript["moves"]) == sorted(hole.record.moves)  # a forced opening may be in another order
    assert max(len(turn) - ("knock" in turn or "flip" in " ".join(turn)) for turn in reporter.turns) <= 3
    assert "deck" not in changes or any(event.reshuffled for hole in (0, 1) for event in game.at_end_of(hole).events)


def test_undo_goes_back_through_every_step_and_hole(folder):
    def state(game):
        seen = game.seen()
        return seen.cards.tolist(), seen.top, seen.held, seen.mover, game.wanted, game.may_have_knocked, game.scores

    states = []
    holes = recorded("r.jsonl", "greedy", Rules.load("four-card", game_holes=2), 2)
    game = Reporter(holes, me=0, before=lambda game, _: states.append(state(game))).game
    for earlier in reversed(states):
        game.undo()
        assert state(game) == earlier
    with pytest.raises(GolfError, match="nothing to undo"):
        game.undo()


def test_a_fifth_king_is_refused_but_for_an_endless_pack():
    kings = "card K, open a1, card K, open b1, card K, open a1, card K, open b1"
    game = played(kings)
    assert [rank for rank, can in zip(game.rules.ranks, game.possible_cards(), strict=True) if not can] == ["K"]
    with pytest.raises(GolfError, match="No K is left"):
        game.play("card K")
    assert played(f"{kings}, card K", "four-card-open").awaits_my_move


def test_a_refused_step_changes_nothing():
    game = played("card 5, open a1, card K, open b1, card 2, open a1, card 3, open b1, card 4", me=1)
    for step in ("swap z9", "knock", "card 99", "next hole", "stock K"):
        with pytest.raises(GolfError):
            game.play(step)
    assert (len(game.steps), game.seen().holding, game.seen().stock_size) == (9, False, 39)
