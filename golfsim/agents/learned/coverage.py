"""The house rules that the shipped weights cover. `learning.tables` draws them for their training.

A **family** is a preset with the changes that people commonly make, and each has a network of its own. One more network
plays a far wider range of tables, less well.
"""

from golfsim.rules.cards import JOKER
from golfsim.rules.keys import BETWEEN_HOLES
from golfsim.rules.model import DEFAULT_PRESET, PRESETS, Rules, preset
from golfsim.rules.understood import ORIGINAL_KEYS, TURN_KEYS, as_setting, untaught_keys
from golfsim.rules.wording import differences

UNDERSTOOD = ORIGINAL_KEYS | TURN_KEYS | {"closer_scores_zero"}  # by the kernels, whatever the weights
GRIDS = ((2, 2), (2, 3), (2, 4), (3, 3))  # rows and columns
MOST_JOKERS = 4
MOST_STROKES = 15  # for a card, either way
UNREACHED_CAP = 100  # turns. The agent closes long before, so higher caps make the same game

FAMILIES = [name for name in PRESETS if preset(name).deck == preset(DEFAULT_PRESET).deck]
_VARIED_IN_A_FAMILY = {
    *("decks", "jokers", "values", "opening_cards", "opening_slots", "put_back", "flip_on_discard", "turn_cap"),
    *("knock", "last_lap", "match_score", "match_values", "match_keeps"),
    *("penalty", "penalty_extra", "penalty_on_tie", "closer_bonus", "closer_scores_zero"),
    *TURN_KEYS,
    *BETWEEN_HOLES,
}


def is_in_family(rules: Rules, of: Rules) -> bool:
    changed = {key.partition(".")[0] for key in differences(rules, of)}
    return changed <= _VARIED_IN_A_FAMILY and not _beyond_any_training(rules)


def beyond_cover(rules: Rules) -> str | None:
    """What these rules have that the network for the widest range was not trained for, if anything."""
    if reason := _beyond_any_training(rules):
        return reason
    if untaught := untaught_keys(rules, ORIGINAL_KEYS):
        return f"the rule {as_setting(rules, untaught[0])} in a game so far from every preset"
    return None


def _beyond_any_training(rules: Rules) -> str | None:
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
