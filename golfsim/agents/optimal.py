"""The agent that plays perfectly, where the game can be solved."""

from golfsim.agents.base import CompiledAgent
from golfsim.engine.policy import Policy
from golfsim.rules.model import Rules
from golfsim.solver.scope import check_solvable, is_solvable
from golfsim.solver.solution import solution_of


class Optimal(CompiledAgent):
    """Makes the move with the highest exact expected margin, against an opponent who does the same."""

    default_holes = 500_000

    def compile(self, rules: Rules, players: int) -> Policy:
        if not is_solvable(rules, players):
            check_solvable(rules, players)
        return solution_of(rules).policy

    def policy(self, rules: Rules, players: int) -> Policy:
        # Other agents' policies are kept by the hundred, and one of these can hold gigabytes.
        return self.compile(rules, players)
