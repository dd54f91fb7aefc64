import numpy as np
import pytest

from golfsim import Rules, load_agent
from golfsim.engine.batch import BatchState
from golfsim.engine.features.margins import margins, win_shares
from golfsim.rules.moves import Action, Phase
from golfsim.search.results import BEATEN, STROKES
from golfsim.search.rollout import Counting, rollout
from golfsim.search.worlds import TrueWorlds, sample_worlds

DRAWS = [Action.TAKE, Action.STOCK]


def first_draws(players, games, seat):
    batch = BatchState(Rules.load("six-card-knock"), players, games, seed=1)
    batch.seat([load_agent("greedy")] * players, stops=[Phase.DRAW])
    batch.start(batch.everyone, batch.everyone, first_seats=seat)
    return batch, next(batch.decisions())


@pytest.mark.parametrize("games", [1, 100])
def test_true_worlds_end_as_branches_played_by_hand_do(games):
    batch, decision = first_draws(4, games, seat=2)
    seated, seat = [load_agent("greedy")] * 4, decision.seat
    played = rollout(TrueWorlds(batch, decision.games, seat, salt=1), DRAWS, seated)
    assert seat == 2
    for index, move in enumerate(DRAWS):
        branch = batch.branch(decision.games, 0)
        branch.seat(seated)
        branch.move(branch.everyone, np.full(games, move))
        truth = branch.truth()
        assert (played.results[index, :, STROKES] == truth.strokes[:, seat]).all()
        assert (played.margins[index] == margins(truth.strokes)[:, seat]).all()
        assert (played.wins[index] == win_shares(truth.strokes)[:, seat]).all()
        assert (played.results[index, :, BEATEN] == (truth.penalised != 0) & (truth.closer == seat)).all()


def test_a_python_agent_plays_on_and_no_worlds_give_no_results():
    batch, decision = first_draws(2, 10, seat=0)
    greedy = load_agent("greedy")
    in_python = load_agent(lambda view: greedy.act(view))
    worlds = TrueWorlds(batch, decision.games, 0, salt=1)
    assert (rollout(worlds, DRAWS, [in_python] * 2).results == rollout(worlds, DRAWS, [greedy] * 2).results).all()
    assert rollout(TrueWorlds(batch, decision.games[:0], 0, salt=1), DRAWS, [greedy] * 2).margins.shape == (2, 0)


def test_luck_is_carried_with_the_long_holes_that_are_packed_together():
    worlds = sample_worlds(first_draws(2, 1, seat=0)[1].view, None, seed=3)
    seated, counting = [load_agent("learned:ply=0")] * 2, Counting(redeals=2, without_luck=True)
    packed = rollout(worlds[:512], DRAWS[:1], seated, counting)
    by_block = [rollout(worlds[first : first + 64], DRAWS[:1], seated, counting) for first in range(0, 512, 64)]
    assert np.array_equal(packed.results, np.hstack([block.results for block in by_block]))
    assert packed.turns == sum(block.turns for block in by_block)


def test_a_sampled_world_is_settled_by_its_number():
    worlds, seated = sample_worlds(first_draws(2, 1, seat=0)[1].view, None, seed=3), [load_agent("greedy")] * 2
    whole, half = rollout(worlds[:128], DRAWS, seated), rollout(worlds[64:128], DRAWS[::-1], seated)
    assert (whole.results[::-1, 64:] == half.results).all()


def test_taking_out_luck_or_stopping_at_a_leaf_keeps_the_mean_and_lowers_the_noise():
    learned = load_agent("learned:ply=0")
    worlds = sample_worlds(first_draws(2, 1, seat=0)[1].view, None, seed=3)[:4096]
    plain = rollout(worlds, DRAWS, [learned] * 2).margins
    steady = rollout(worlds, DRAWS, [learned] * 2, counting=Counting(redeals=8, without_luck=True)).margins
    assert (steady.std(axis=1) < 0.9 * plain.std(axis=1)).all()
    assert (abs((steady - plain).mean(axis=1)) < 3 * (steady - plain).std(axis=1) / 64).all()

    cut_short = rollout(worlds, DRAWS, [learned] * 2, leaf=lambda view: np.full(view.n, 1000.0))
    assert (cut_short.margins == 1000).mean() > 0.99  # hardly any hole ends within the first lap
    assert np.isnan(cut_short.wins[cut_short.margins == 1000]).all()
