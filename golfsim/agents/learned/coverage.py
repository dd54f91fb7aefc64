"""The house rules that the shipped weights cover: those that `learning.tables` draws for their training."""

from golfsim.rules.cards import JOKER
from golfsim.rules.model import DEFAULT_PRESET, Rules, preset
from golfsim.rules.understood import ORIGINAL_KEYS, as_setting, untaught_keys

UNDERSTOOD = ORIGINAL_KEYS  # `beyond_cover` refuses some values of these
GRIDS = ((2, 2), (2, 3), (2, 4), (3, 3))  # rows and columns
MOST_JOKERS = 4
MOST_STROKES = 15  # for a card, either way
UNREACHED_CAP = 100  # turns. The agent closes long before, so higher caps make the same game


def beyond_cover(rules: Rules) -> str | None:
    """What these rules have that is not covered, if anything."""
    if untaught := untaught_keys(rules, UNDERSTOOD):
        return f"the rule {as_setting(rules, untaught[0])}"
    pack = {rank: count for rank, count in rules.deck.items() if rank != JOKER}
    if pack != dict(preset(DEFAULT_PRESET).deck):
        return "a pack that is not the standard one"
    if rules.jokers + rules.deck.get(JOKER, 0) > MOST_JOKERS:
        return f"more than {MOST_JOKERS} jokers in a pack"
    if any(abs(rules.values[rank]) > MOST_STROKES for rank in rules.ranks):
        return f"a card worth more than {MOST_STROKES} either way"
    if (rules.rows, rules.columns) not in GRIDS:
        return f"a grid of {rules.rows} by {rules.columns}"
    if rules.turn_cap < UNREACHED_CAP:
        return f"a turn_cap under {UNREACHED_CAP}"
    return None
