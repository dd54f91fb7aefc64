"""What has changed in golfsim's own play, so that no run is half of one release and half of another."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from golfsim.agents import catalogue
from golfsim.agents.base import Agent
from golfsim.agents.learned.weights import SHIPPED, shipped_weights
from golfsim.agents.loader import load_agent
from golfsim.agents.spec import Spec
from golfsim.rules.keys import BETWEEN_HOLES
from golfsim.rules.model import DEFAULT_PRESET, PRESETS, Rules, preset
from golfsim.rules.wording import differences
from golfsim.runs.config import RunConfig
from golfsim.runs.fingerprint import agents_within

DEALS = "the deals"
HABITS = "knock_at, epsilon and forget"
_NAMES = {listing.maker.partition(":")[2]: name for name, listing in catalogue.BUILT_IN.items()}
_NAMES |= {"WithHabits": HABITS, "Learned": "learned", "Searching": "learned", "CardPlayer": "basic"}

Editions = dict[str, str]
"""For each part that a run uses, a mark of how it plays there. What is as it was in 0.2.0 is left out."""


@dataclass(frozen=True)
class Change:
    part: str  # `DEALS`, `HABITS`, a built-in agent's name, or "study NAME"
    touches: Callable[[Rules], bool] = lambda rules: True


def _is_far_from_every_preset(rules: Rules) -> bool:
    """Whether a hole differs from every preset's, by more than a joker or two in the default game."""
    harmless = {DEFAULT_PRESET: {"jokers"} if rules.jokers <= 2 else set()}
    return all(differences(rules, preset(name)).keys() - BETWEEN_HOLES - harmless.get(name, set()) for name in PRESETS)


# Every change of play since 0.2.0, oldest first. Only add to it: tests/runs/test_editions.py says when.
CHANGES = [
    Change("expert", _is_far_from_every_preset),  # it chooses its style by a trial against greedy
    # A card is paired in any kind of match, and not only in its column.
    *(Change(f"study {name}", lambda rules: rules.matches != ["column"]) for name in ("source", "card", "claims")),
    *(Change(f"study {name}") for name in ("card", "knock")),  # the rule for closing is part of a whole card
]


def edition(part: str, tables: Sequence[Rules]) -> int:
    """1, and one more for each change to the part that shows under any of these rules."""
    return 1 + sum(change.part == part and any(map(change.touches, tables)) for change in CHANGES)


@dataclass(frozen=True)
class Cast:
    """Who plays in a run, and at which tables."""

    seated: Sequence[tuple[Spec, RunConfig]]
    study: str | None = None
    default_agent: Spec | None = None  # who plays the study if nobody is named

    def editions(self) -> Editions:
        everywhere = [config.rules for _, config in self.seated]
        tables = {DEALS: everywhere} | ({f"study {self.study}": everywhere} if self.study else {})
        new_weights = set()
        for spec, config in self.seated:
            for agent in agents_within(load_agent(spec) if spec.is_golfsims else spec.source):
                for part in _parts_of(agent):
                    tables.setdefault(part, []).append(config.rules)
                new_weights |= _new_weights(agent, config)
            if spec.parameters.keys() & catalogue.HABITS.keys():
                tables.setdefault(HABITS, []).append(config.rules)
        numbers = {part: edition(part, rules) for part, rules in tables.items()}
        marks = {part: str(number) for part, number in numbers.items() if number > 1}
        return marks | ({"the weights of learned": " ".join(sorted(new_weights))} if new_weights else {})


def _parts_of(agent: Agent) -> list[str]:
    kind = type(agent).__name__
    own = [_NAMES[kind]] if kind in _NAMES else []
    return [*own, HABITS] if agent.forget else own


def _new_weights(agent: Agent, config: RunConfig) -> set[str]:
    """The digest of the shipped weights that an agent plays at a table, unless they are those of 0.2.0."""
    if getattr(agent, "folder", None) != SHIPPED or getattr(agent, "weights", None):
        return set()
    weights = shipped_weights(config.rules, config.players)
    return {weights.digest} if weights else set()
