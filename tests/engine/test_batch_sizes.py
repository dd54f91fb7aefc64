"""A block has 64 lanes. However a batch was made, those past its last game never play."""

import pickle

import numpy as np
import pytest

from golfsim import Rules, load_agent
from golfsim.engine.batch import BatchState

RULES = Rules.load(game_holes=2, turn_cap=4)


def started(size, whole_games):
    batch = BatchState(RULES, 2, size, 1, whole_games=whole_games)
    batch.start(batch.everyone, batch.everyone * 1000)
    return batch


def from_a_view(games, worlds, whole_games):
    view = next(started(games, whole_games).decisions()).view
    return BatchState.from_view(view, worlds, 1, whole_games=whole_games)


WAYS = {
    "start": started,
    "clone": lambda size, whole: started(size, whole).clone(),
    "clone some": lambda size, whole: started(200, whole).clone(np.arange(size)),
    "clone with a seed": lambda size, whole: started(size, whole).clone(seed=2),
    "branch": lambda size, whole: started(200, whole).branch(np.arange(size), salt=1),
    "determinize": lambda size, whole: started(size, whole).determinize(2),
    "worlds of one game": lambda size, whole: from_a_view(1, size, whole),
    "a world of each game": lambda size, whole: from_a_view(size, 1, whole),
    "a clone of worlds": lambda size, whole: from_a_view(1, size, whole).clone(),
    "pickled worlds": lambda size, whole: pickle.loads(pickle.dumps(from_a_view(1, size, whole))),
}


@pytest.mark.parametrize("whole_games", [False, True])
@pytest.mark.parametrize("way", WAYS)
def test_only_the_games_of_a_batch_play(way, whole_games):
    greedy = load_agent("greedy")
    for size in (1, 63, 64, 100, 129):
        batch = WAYS[way](size, whole_games)
        asked = set()
        for decision in batch.decisions():
            asked.update(decision.games.tolist())
            batch.move(decision.games, greedy.act(decision.view))
        assert asked == set(range(size))
        assert batch.truth().over.all()
        assert not batch.deal_next_holes()
