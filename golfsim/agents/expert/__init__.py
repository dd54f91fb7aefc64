"""The strong heuristic. Read `judgement` for how it thinks, and `reading` for what it notices."""

import functools
import tomllib
from pathlib import Path

from golfsim.agents.base import CompiledAgent
from golfsim.agents.expert.judgement import decide
from golfsim.agents.expert.params import ExpertParams
from golfsim.engine.features.gains import describe_geometry
from golfsim.engine.policy import Policy
from golfsim.engine.rulebook import squares_of
from golfsim.engine.sight import OTHERS
from golfsim.engine.simd import Memory
from golfsim.rules.model import Rules
from golfsim.rules.wording import nearest_preset

_WIDEST_SCORE = 4000  # in units, which leaves room in 16 bits to add and subtract scores
TUNED_FILE = Path(__file__).with_name("tuned.toml")


@functools.cache
def _tuned() -> dict[str, dict[str, dict[str, float]]]:
    return tomllib.loads(TUNED_FILE.read_text(encoding="utf-8"))


def tuned_parameters(rules: Rules, players: int) -> dict[str, float]:
    """Those of the preset that differs least from these rules, at the nearest table size."""
    by_players = _tuned()[nearest_preset(rules)]
    return by_players[min(by_players, key=lambda size: (abs(int(size) - players), -int(size)))]


class Expert(CompiledAgent):
    default_holes = 2_000_000

    def compile(self, rules: Rules, players: int) -> Policy:
        memory = Memory(ExpertParams)
        params = memory.array[0]
        for name, value in tuned_parameters(rules, players).items():
            params[name] = value if self.parameters[name] is None else self.parameters[name]
        values = [rules.values[rank] for rank in rules.ranks]
        params["spread"] = max(max(values) - min(values), 1)
        bonuses = rules.columns * max(
            map(abs, [rules.match_score, *rules.match_values.values(), *rules.multi_match.values()])
        )
        bonuses += len(squares_of(rules)) * abs(rules.square_bonus)
        params["unit"] = min(max(_WIDEST_SCORE // (rules.slots * max(1, *map(abs, values)) + bonuses), 1), 32)
        params["opening_order"][: rules.slots] = sorted(
            range(rules.slots), key=lambda slot: slot % rules.columns if params["stack"] else slot
        )
        describe_geometry(rules, params["geometry"])
        return Policy(decide, memory, OTHERS, opens_blind=True, effort=5)
