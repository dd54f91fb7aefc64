"""What one server takes on. docs/page.md states these."""

from golfsim.machine import usable_cores

MOST_REQUEST_BYTES = 500_000
MOST_STEPS = 20_000  # in a game
LONGEST_NAME = 14
LONGEST_RULES_NAME = 30
MOST_SETTINGS = 100  # of house rules
MOST_GAMES = 2000
MOST_RULE_SETS = 100
MOST_CARDS = 100  # strategy cards for house rules
SEARCHES_AT_ONCE = 2
LONGEST_WAIT = 10  # seconds, for a turn to search
GAMES_IN_MEMORY = 16  # any other is played again from its saved steps


def spare_threads() -> int:
    """For a search or a new card. One core is left to answer taps."""
    return max(usable_cores() - 1, 1)
