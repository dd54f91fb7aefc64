"""`exploit`'s local best response, in a game with a peek and a knock whose exact best response is known."""

import pandas as pd
import pytest

from golfsim import Rules, compare, load_agent, train
from golfsim.learning import lookahead
from golfsim.runs.config import RunConfig
from tests.support import ROOT

# The game of experiments/exact_response.py, which stores OpenSpiel's exact figure for it.
TINY = Rules.load(
    "four-card", deck={"K": 2, "9": 8}, opening_cards=1, turn_cap=1, matches=[], penalty=10, penalty_on_tie=True
)
DEALS = 100


@pytest.mark.slow
def test_it_finds_most_of_the_exact_gain_and_no_more(monkeypatch):
    (stored,) = pd.read_csv(ROOT / "results" / "exact" / "responses.csv").itertuples()
    untrained = train(rules=TINY, holes=4, seed=1, threads=1).agent
    alone = compare(untrained, stored.agent, rules=TINY, holes=50_000, seed=1, threads=1)
    room = stored.exact - alone.margin

    monkeypatch.setattr(lookahead, "MAX_COUNT", DEALS)  # so that nothing depends on the clock
    config = RunConfig.checked(TINY, 2, 1, 1)
    gain = lookahead.search_gain(untrained, load_agent(stored.agent), config, 10**6, None)
    assert 0.7 * room < gain.mean < room + 2 * gain.se
