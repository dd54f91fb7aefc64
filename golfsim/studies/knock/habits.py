"""Ways in which a person might decide when to close, each played for whole games."""

from golfsim.agents.card.numbers import Card
from golfsim.studies.changes import Change
from golfsim.studies.closing import closes_when
from golfsim.studies.closing_rule import closes_as
from golfsim.studies.experiments import Experiments, beaten
from golfsim.studies.findings import Row
from golfsim.studies.knock.thresholds import at_most

COUNT = 5
_HOLES = 2  # times those of an experiment, as nine of them make one game


def habit_table(experiments: Experiments, card: Card, threshold: int) -> list[Row]:
    """The agent closes by each habit in turn, and makes every other move itself."""
    rules = experiments.config.rules
    habits = {
        "card": closes_as(card),
        "short": closes_as(card.shortened()),
        "threshold": at_most(rules, threshold),
        "ahead": closes_when(rules, lambda chance: chance.lead > 0),
        "never": closes_when(rules, lambda chance: ~chance.games),
    }
    return [{"habit": name} | _results(experiments, habit) for name, habit in habits.items()]


def _results(experiments: Experiments, habit: Change) -> Row:
    duel = experiments.duel_of_games(habit, _HOLES * experiments.holes)
    row = {"games": duel["game_win"].size} | duel["game_win"].share().columns("games_won")
    row |= duel["closes"].share().columns("closes")
    return row | beaten(duel).columns("beaten")
