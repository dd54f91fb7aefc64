"""The strong heuristic. Read `judgement` for how it thinks, and `reading` for what it notices.

Under house rules it plays the first of its `styles` that passes a `trial` against `greedy`, or else as `greedy` does.
"""

import functools

from golfsim.agents.base import CompiledAgent
from golfsim.agents.catalogue import BUILT_IN
from golfsim.agents.expert.judgement import decide
from golfsim.agents.expert.params import ExpertParams
from golfsim.agents.expert.styles import Style, house_styles, preset_played, tuned_style
from golfsim.agents.greedy import Greedy
from golfsim.agents.trial import passes_trial
from golfsim.engine.features.gains import describe_geometry
from golfsim.engine.policy import Policy
from golfsim.engine.rulebook import squares_of
from golfsim.engine.sight import OTHERS
from golfsim.engine.simd import Memory
from golfsim.rules.model import Rules

_WIDEST_SCORE = 4000  # in units, which leaves room in 16 bits to add and subtract scores
_WIDEST_DRAWS = 80_000  # in units, for the sum over the deck of what each card could gain
_FINEST_UNIT = 32
_USUAL_PATIENCE = 3
_BASELINE = Greedy(**{name: parameter.default for name, parameter in BUILT_IN["greedy"].parameters.items()})


class Expert(CompiledAgent):
    default_holes = 2_000_000

    def compile(self, rules: Rules, players: int) -> Policy:
        given = {name: value for name, value in self.parameters.items() if value is not None}
        style = _proven_style(rules, players)
        if style is None and not given:
            return _BASELINE.policy(rules, players)
        return _policy((style or house_styles(rules, players)[-1]) | given, rules, players)


class _Candidate(CompiledAgent):
    """A style on trial."""

    def compile(self, rules: Rules, players: int) -> Policy:
        return _policy(self.parameters, rules, players)


@functools.lru_cache(maxsize=256)
def _proven_style(rules: Rules, players: int) -> Style | None:
    """A preset's own style, or else the first that beats `greedy` under these house rules, if any does."""
    if name := preset_played(rules):
        return tuned_style(name, players)
    for style in house_styles(rules, players):
        if passes_trial(_Candidate(**style), _BASELINE, rules, players):
            return style
    return None


def _policy(style: Style, rules: Rules, players: int) -> Policy:
    memory = Memory(ExpertParams)
    params = memory.array[0]
    params["patience"] = _USUAL_PATIENCE
    for name, value in style.items():
        params[name] = value
    values = [rules.values[rank] for rank in rules.ranks]
    params["spread"] = max(max(values) - min(values), 1)
    params["unit"] = _unit(rules, players)
    params["minds_cap"] = preset_played(rules) is None
    params["opening_order"][: rules.slots] = sorted(
        range(rules.slots), key=lambda slot: slot % rules.columns if params["stack"] else slot
    )
    describe_geometry(rules, params["geometry"])
    return Policy(decide, memory, OTHERS, opens_blind=True, cost=5)


def _unit(rules: Rules, players: int) -> int:
    """The most parts that a stroke can be cut into, with every merit still within 16 bits."""
    highest = max(1, *(abs(rules.values[rank]) for rank in rules.ranks))
    bonus = max(map(abs, [rules.match_score, *rules.match_values.values(), *rules.multi_match.values()]))
    widest = rules.slots * highest + rules.columns * bonus + len(squares_of(rules)) * abs(rules.square_bonus)
    return max(min(_WIDEST_SCORE // widest, _WIDEST_DRAWS // (sum(rules.counts(players)) * highest), _FINEST_UNIT), 1)
