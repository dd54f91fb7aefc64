"""Who plays in a study, and how many holes they have time for."""

from dataclasses import dataclass, replace

from golfsim.agents.base import Agent
from golfsim.agents.default import default_agent, why_not_learned
from golfsim.agents.learned.agent import Learned
from golfsim.agents.learned.weights import SHIPPED
from golfsim.agents.loader import load_agent, shared_agent
from golfsim.agents.optimal import Optimal
from golfsim.agents.spec import Spec, parse_agent
from golfsim.runs.config import RunConfig
from golfsim.studies.request import FEWEST_HOLES, Request

EXPERT = parse_agent("expert")
_OF_ONE_TABLE = ("knock", "source")  # studies whose main findings need no other number of players
_LEAST_SHARE_FOR_LEARNED = 0.1  # of the usual holes. With fewer, its noise would outweigh its strength


@dataclass(frozen=True)
class Sizes:
    """The holes of one experiment that let a study end in its time, for two players on six cards."""

    with_expert: int
    with_learned: int  # at ply=0

    def holes_for(self, spec: Spec, config: RunConfig) -> int:
        """They shrink for a slower agent, and for a larger table."""
        agent = load_agent(spec)
        if isinstance(_bare(agent), Learned):
            holes = self.with_learned * agent.default_holes / shared_agent("learned:ply=0").default_holes
        else:
            holes = self.with_expert * min(agent.default_holes / shared_agent("expert").default_holes, 1)
        return max(int(holes * _share_of_holes(config)), FEWEST_HOLES // 10)


def _share_of_holes(config: RunConfig) -> float:
    return min((6 / config.rules.slots) ** 2 * 2 / config.players, 1)


def _bare(agent: Agent) -> Agent:
    """Without any habits or search that it was given."""
    return getattr(agent, "inner", agent)


@dataclass(frozen=True)
class Participants:
    agent: Spec  # makes every move that is not under test
    against: Spec | None  # the opponents, if they do not play as the agent does
    were_named: bool  # whether the user chose the agent

    @classmethod
    def for_study(cls, request: Request, config: RunConfig) -> "Participants":
        """Noise is a study's largest error, so `learned` plays at its fastest depth, and only where it has time."""
        name = default_agent(config.rules, config.players, may_solve=request.name in _OF_ONE_TABLE, fastest=True)
        if name != "optimal" and _share_of_holes(config) < _LEAST_SHARE_FOR_LEARNED:
            name = EXPERT.name
        return cls(request.agent or parse_agent(name), request.against, request.agent is not None)

    @property
    def opponent(self) -> Spec:
        return self.against or self.agent

    @property
    def weaker(self) -> Spec:
        """The opponent against which the agent's skill is measured."""
        return self.against or parse_agent("random" if self.agent.name == "greedy" else "greedy")

    @property
    def suits_one_game(self) -> bool:
        """Whether the agent plays from weights or tables, which may be of no use under other rules."""
        return isinstance(_bare(load_agent(self.agent)), Learned | Optimal)

    def without_weights(self) -> "Participants":
        """`expert` takes the place of an agent that plays from weights or tables."""
        return replace(self, agent=EXPERT) if self.suits_one_game else self

    def for_other_rules(self, config: RunConfig) -> "Participants":
        """`learned` stays wherever its shipped weights are the stronger choice."""
        agent = _bare(load_agent(self.agent))
        finds_weights = isinstance(agent, Learned) and agent.weights is None and agent.folder == SHIPPED
        if finds_weights and not why_not_learned(config.rules, config.players):
            return self
        return self.without_weights()

    def at_full_strength(self, config: RunConfig) -> "Participants":
        """For the few figures that say what advice costs."""
        if self.were_named or self.agent.name == "optimal":
            return self
        return replace(self, agent=parse_agent(default_agent(config.rules, config.players, may_solve=False)))
