import subprocess
import sys

import pytest

from tests.release import stored
from tests.support import ROOT

NEW_RULE = f"""
import sys, pydantic
sys.path.insert(0, {str(ROOT)!r})
from golfsim.rules import keys
keys.RuleKeys = pydantic.create_model("RuleKeys", __base__=keys.RuleKeys, mulligans=(int, 0))

import golfsim
assert golfsim.Rules.load(mulligans=1).mulligans == 1
"""
STORED = """
from tests.release import stored
for check in stored.CHECKS:
    check()
"""
REFUSALS = """
import pytest
rules = golfsim.Rules.load("four-card-open", mulligans=1)
for agent in ("learned", "learned-v1", "optimal", "casual"):
    with pytest.raises(golfsim.GolfError, match="mulligans = 1"):
        golfsim.simulate(agent, rules=rules, holes=1)
with pytest.raises(golfsim.GolfError, match="mulligans = 1 is a rule that the solver does not know"):
    golfsim.solve(rules=rules)
advice = golfsim.advise("9 K / 7 ?", "K 2 / A 3", top="A", rules=rules, seconds=0.01).to_dict()
assert (advice["agent"], advice["exact"]) == ("expert", False)
"""


@pytest.mark.parametrize("check", stored.CHECKS, ids=lambda check: check.__name__)
def test_what_a_release_stored_opens(folder, check):
    check()


@pytest.mark.slow
def test_it_all_still_opens_once_a_rule_is_added(folder):
    subprocess.run([sys.executable, "-c", NEW_RULE + STORED], check=True)


def test_a_new_rule_is_refused_by_whatever_was_not_taught_it(folder):
    subprocess.run([sys.executable, "-c", NEW_RULE + REFUSALS], check=True)
