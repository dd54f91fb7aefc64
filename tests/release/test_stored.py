import subprocess
import sys

import pytest

from tests.release import stored
from tests.support import ROOT

WITH_A_NEW_RULE = f"""
import sys, pydantic
sys.path.insert(0, {str(ROOT)!r})
from golfsim.rules import keys
keys.RuleKeys = pydantic.create_model("RuleKeys", __base__=keys.RuleKeys, mulligans=(int, 0))

import golfsim
from tests.release import stored
assert golfsim.Rules.load(mulligans=1).mulligans == 1
for check in stored.CHECKS:
    check()
"""


@pytest.mark.parametrize("check", stored.CHECKS, ids=lambda check: check.__name__)
def test_what_a_release_stored_opens(folder, check):
    check()


def test_it_all_still_opens_once_a_rule_is_added(folder):
    subprocess.run([sys.executable, "-c", WITH_A_NEW_RULE], check=True)
