"""What each token means under some rules, in terms that name no rank.

A network's first layer is learnt over these traits and the rules' own. Its row for a token is the sum of those for the
token's traits, which is worked out once for the rules at hand. So one network can play with any values, and it costs
no more to run than one that knew a single game. Stored weights depend on every trait and its place.
"""

import functools
import itertools

import numpy as np
from numpy.typing import ArrayLike, NDArray

from golfsim.agents.learned import inputs
from golfsim.agents.learned.inputs import RULE_TRAITS, TOKEN_TRAITS
from golfsim.agents.learned.weights import Tensors
from golfsim.engine.features.estimate import deck_mean
from golfsim.engine.features.margins import Floats
from golfsim.engine.rulebook import columns_of, match_groups, squares_of
from golfsim.rules.limits import MAX_PLAYERS, MAX_RANKS, MAX_SLOTS, MIN_PLAYERS
from golfsim.rules.model import Rules

# With traits and weights in multiples of these, their sums are exact, and so the same on every processor.
_TRAIT_STEP, _WEIGHT_STEP = 2**-12, 2**-22
_CARD_KNOTS = (-3, -1.9, -1.4, -0.9, -0.4, 0.2, 0.7, 1.2, 2.5)  # in units from the mean
_FEW_CARD_KNOTS = (-2, -1, 0, 1.2)
_COUNT_KNOTS = (0, 1, 2, 3, 4, 6, MAX_SLOTS)
_TURN_KNOTS = (0, 1, 2, 4, 8, inputs.TURNS_COUNTED)


def rank_sd(rules: Rules) -> float:
    """The spread of a card's strokes. Inputs in this unit have the same size in any game."""
    return max(float(np.std([rules.values[rank] for rank in rules.ranks])), 1)


def links_of(rules: Rules) -> list[tuple[int, int]]:
    """The pairs of slots that share a column, a match or a square."""
    groups = [*columns_of(rules), *squares_of(rules), *(slots for _, slots in match_groups(rules))]
    return sorted({link for slots in groups for link in itertools.combinations(sorted(slots), 2)})


def _hats(values: ArrayLike, knots: tuple[float, ...]) -> Floats:
    """(values, knots): each value shared between the knots on either side, so that weights draw any curve."""
    return np.column_stack([np.interp(np.asarray(values), knots, peak) for peak in np.eye(len(knots))])


def _in_steps(numbers: NDArray[np.floating], step: float = _TRAIT_STEP) -> Floats:
    return np.asarray(np.round(numbers.astype(float) / step) * step)


def _scaled_values(rules: Rules) -> Floats:
    values = np.array([rules.values[rank] for rank in rules.ranks]) - float(deck_mean(rules, MIN_PLAYERS))
    return np.pad(values / rank_sd(rules), (0, MAX_RANKS - len(values)))


def _pair_traits(rules: Rules) -> Floats:
    """(pairs, traits)."""
    second, first = np.tril_indices(inputs.MARKS)  # a known card's mark is the lower
    values = _scaled_values(rules)[np.stack([first, second]) % MAX_RANKS]
    both_known = second < inputs.UNKNOWN
    one_known = (first < inputs.UNKNOWN) & (second >= inputs.UNKNOWN)
    matched = both_known & (first % MAX_RANKS == second % MAX_RANKS)
    face_down = np.stack([(marks >= inputs.KNOWN) & (marks < inputs.UNKNOWN) for marks in (first, second)])
    hidden_kinds = itertools.combinations_with_replacement((inputs.UNKNOWN, inputs.SECRET, inputs.LAID), 2)
    ones = np.ones(len(first))
    by_case = [
        (matched, np.column_stack([ones, values[0], face_down.sum(axis=0)])),
        (both_known & ~matched, _hats(values.max(axis=0), _CARD_KNOTS)),
        (both_known & ~matched, _hats(values.min(axis=0), _CARD_KNOTS)),
        (both_known & ~matched, np.abs(values[0] - values[1])[:, None] ** 2 / 4),
        (one_known & (second == inputs.UNKNOWN), _hats(values[0], _CARD_KNOTS)),
        (one_known & (second == inputs.SECRET), _hats(values[0], _FEW_CARD_KNOTS)),
        (one_known & (second == inputs.LAID), _hats(values[0], _FEW_CARD_KNOTS)),
        (~matched, np.column_stack([face_down.sum(axis=0), (face_down * values).sum(axis=0)])),
        *(((first == low) & (second == high), ones[:, None]) for low, high in hidden_kinds),
        (second == inputs.GONE, ones[:, None]),
    ]
    # However many links a grid has, its traits add up to about those of its cards taken two by two.
    traits = np.hstack([case[:, None] * traits for case, traits in by_case])
    return np.asarray(traits * rules.slots / (2 * len(links_of(rules))))


@functools.lru_cache(maxsize=4)
def token_traits(rules: Rules, players: int) -> Floats:
    """(tokens, traits)."""
    pairs = _pair_traits(rules)
    counts = np.arange(MAX_SLOTS + 1.0)
    seats = np.arange(MAX_PLAYERS + 1) - 1
    card = np.vstack([np.zeros(len(_FEW_CARD_KNOTS)), _hats(_scaled_values(rules), _FEW_CARD_KNOTS)])
    face_down, unknown = np.tril_indices(MAX_SLOTS + 1)
    by_first_token = {
        inputs.MY_PAIR: pairs,
        inputs.THEIR_PAIR: pairs,
        inputs.CLOSER: np.column_stack([seats > 0, seats == 1, np.maximum(seats - 1, 0) / (players - 1)]),
        inputs.THEIR_FACE_DOWN: _hats(counts, _COUNT_KNOTS),
        inputs.FEWEST_FACE_DOWN: _hats(counts, _COUNT_KNOTS)[:, 1:],
        inputs.THEIR_TURNS: _hats(np.arange(inputs.TURNS_COUNTED), _TURN_KNOTS),
        inputs.THEIR_TAKE: card[:, 1:] * rules.has_secrets,
        inputs.THEIR_DISCARD: card[:, 1:] * rules.has_secrets,
        inputs.STAGE: np.eye(inputs.FORMAT_1_STAGES),
        inputs.MY_FACE_DOWN: np.hstack([_hats(face_down, _COUNT_KNOTS), _hats(unknown, _COUNT_KNOTS)[:, 1:]]),
        inputs.TOP: card,
    }
    blocks = [
        np.pad(traits, ((first, inputs.TOKENS - first - len(traits)), (0, 0)))
        for first, traits in by_first_token.items()
    ]
    return _in_steps(np.hstack(blocks))


def rule_traits(rules: Rules, players: int) -> Floats:
    """The rules and the size of the table, as numbers of about 1."""
    card_sd = rank_sd(rules)
    counts = np.array(rules.counts(players))
    shares = counts / counts.sum()
    values = _scaled_values(rules)[: len(counts)]
    grid_sd = card_sd * rules.slots**0.5
    flat_penalty = rules.penalty if isinstance(rules.penalty, int) else 0
    per_match = np.array([rules.match_values.get(rank, rules.match_score) for rank in rules.ranks])
    kept = np.array([rules.values[rank] * (rank in rules.match_keeps) for rank in rules.ranks])
    table = [1 / (players - 1), players / MAX_PLAYERS, rules.slots / 6 - 1, rules.rows - 2]
    pack = [
        0 if rules.endless else 52 / counts.sum(),
        0 if rules.endless else players * rules.slots / counts.sum(),
        13 * (shares**2).sum() - 1,
        float(deck_mean(rules, players)) / card_sd - 1,
        4 / card_sd - 1,
        values.min() / 2 + 1,
        values.max() - 1,
        (shares * values**2).sum() - 1,
    ]
    turn = [
        rules.opening == "peek",
        rules.opening_cards / rules.slots,
        rules.placed == "down",
        rules.put_back,
        *(rules.flip_on_discard == kind for kind in ("optional", "forced", "forced-except-last")),
        card_sd / (card_sd + 4 * rules.peek_cost) if rules.peek_cost else 0,
    ]
    matching = [
        *(kind in rules.matches for kind in ("column", "row", "diagonal", "column-pair", "anywhere")),
        rules.remove_matches,
        (shares * per_match).sum() / (2 * card_sd),
        (shares * kept).sum() * 4 / card_sd,
        rules.multi_match.get("2", 0) / (4 * card_sd),
        rules.square_bonus / (4 * card_sd),
    ]
    ending = [
        rules.knock == "after-turn",
        rules.knock == "instead-of-turn",
        rules.last_lap,
        (flat_penalty + rules.penalty_extra) / grid_sd,
        rules.penalty == "double",
        rules.penalty == "worst",
        rules.closer_bonus / grid_sd,
    ]
    since_format_2 = [
        rules.flip_turn,
        rules.locked == "face-up",
        rules.locked == "column",
        # How soon the stock could end the hole, which matters little where it outlasts the play.
        min(players * rules.slots / (counts.sum() - players * rules.slots), 2) if rules.empty_stock == "end" else 0,
        rules.closer_scores_zero,
    ]
    return _in_steps(np.array([*table, *pack, *turn, *matching, *ending, *since_format_2], float))


def at_table(tensors: Tensors, rules: Rules, players: int) -> Tensors:
    """Stored tensors as the kernels want them, with the rules folded in.

    `rows` has the first layer's row for each token, and then for each number. The first layer of format 1, which
    names each rank, adds to them as it is.
    """
    rows = np.zeros((inputs.TOKENS + inputs.NUMBERS, len(tensors["layers.0.bias"])))
    tokens, numbers = rows[: inputs.TOKENS], rows[inputs.TOKENS :]
    folded: dict[str, NDArray[np.floating]] = {"rows": rows}
    if "tokens" in tensors:
        tokens += tensors["tokens"]
        numbers[inputs.FORMAT_1_NUMBERS] += tensors["layers.0.weight"].T
    if "traits" in tensors:
        of_rules = rule_traits(rules, players)
        weights = _in_steps(tensors["traits"].T, _WEIGHT_STEP)
        tokens += token_traits(rules, players) @ weights[:TOKEN_TRAITS]
        numbers[inputs.NETWORK_NUMBERS] += weights[TOKEN_TRAITS:-RULE_TRAITS]
        folded["layers.0.bias"] = tensors["layers.0.bias"] + of_rules @ weights[-RULE_TRAITS:]
        position, by_rules = np.split(_in_steps(tensors["policy.position"], _WEIGHT_STEP), [-RULE_TRAITS], axis=1)
        position[:, inputs.SURPLUS :] += (by_rules @ of_rules)[:, None]  # exactly one phase is on, so these are biases
        folded["policy.position"] = position
    return {**tensors, **{name: tensor.astype(np.float32) for name, tensor in folded.items()}}
