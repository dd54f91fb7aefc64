"""Searches one position with the simplest agent, so that the kernels of the engine and of the search are compiled."""

import gc
import os

from golfsim.agents.random import Random
from golfsim.engine.batch import BatchState
from golfsim.engine.effects import effects_of
from golfsim.engine.jit import address_of
from golfsim.engine.luck import measure_luck
from golfsim.engine.simd import LANES
from golfsim.rules.model import Rules
from golfsim.rules.moves import Action
from golfsim.search.rollout import rollout
from golfsim.search.worlds import sample_worlds


def rehearse() -> None:
    agent = Random()
    batch = BatchState(Rules.load(opening_cards=0), players=2, size=1, seed=0)
    batch.queue(range(1))
    view = next(batch.decisions()).view
    agent.act(view)
    effects_of(view)
    rollout(sample_worlds(view, model=None)[:LANES], [Action.STOCK], [agent, agent])
    address_of(measure_luck)


if __name__ == "__main__":
    gc.disable()
    rehearse()
    os._exit(0)  # somebody is waiting, and Python would take a while to free all that Numba has made
