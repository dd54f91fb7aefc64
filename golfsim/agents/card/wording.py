"""A card in a player's words. Each sentence is one step of `moves`. Nothing here loads Numba."""

import itertools
from dataclasses import dataclass, field

from golfsim.agents.card.numbers import Numbers, can_close, keys_for
from golfsim.rules.model import Rules
from golfsim.rules.wording import listed

_HALF_THE_SAVING = "half of what the swap saves"


@dataclass(frozen=True)
class Step:
    heading: str
    sentences: list[str]
    table: list[list[str]] = field(default_factory=list)  # rows, each with its heading first

    def __str__(self) -> str:
        """On one line."""
        cases = [f"{count} at {fewest}" for fewest, count in list(zip(*self.table, strict=True))[1:]]
        table = f" {self.table[1][0]} {listed(cases)}, by the {self.table[0][0].lower()}." if cases else ""
        return f"{self.heading}: {' '.join(self.sentences)}{table}"


def verb(rules: Rules) -> str:
    return "go out" if rules.knock == "never" else "knock"


def steps(numbers: Numbers, rules: Rules) -> list[Step]:
    """All that decides a move."""
    found = [
        Step("Open", _opening(numbers, rules)),
        _counting(numbers, rules),
        Step("Draw", _drawing(numbers, rules)),
        Step("Place", _placing(numbers, rules)),
        Step("Flip", _flipping(rules)),
        Step(
            verb(rules).capitalize(),
            [*closing_rule(numbers, rules), *_last_card(numbers, rules)] if can_close(rules) else [],
        ),
        Step("Last turn", _last_turn(numbers, rules)),
    ]
    return [step for step in found if step.sentences]


def _values(rules: Rules) -> list[int]:
    return [rules.values[rank] for rank in rules.ranks]


def _up_to(most: int, rules: Rules) -> str:
    """How a card's score is kept from 0 to `most`, as far as any card needs it."""
    is_capped = most < max(_values(rules))
    has_negatives = min(_values(rules)) < 0
    if has_negatives:
        return f", from 0 to {most}" if is_capped else ", if positive"
    return f", up to {most}" * is_capped


def _opening(numbers: Numbers, rules: Rules) -> list[str]:
    if not 0 < rules.opening_cards < len(rules.openable):
        return []
    down = numbers.open_together or (rules.opening_slots == "column" and rules.opening_cards > 1)
    return [f"Start left, and go {'down' if down else 'across'}."]


def _counting(numbers: Numbers, rules: Rules) -> Step:
    most = rules.slots - rules.opening_cards
    counts = {fewest: getattr(numbers, f"unknown_at_{fewest}") for fewest in (4, 3, 2, 1) if fewest <= max(most, 1)}
    columns = []
    for count, alike in itertools.groupby(counts, counts.__getitem__):
        high, *lower = alike
        low = min([high, *lower])
        high = most if high == max(counts) else high
        low -= low == 1 and rules.has_secrets
        span = str(low) if low >= high else f"{low}+" if high == most else f"{low}\N{EN DASH}{high}"
        columns.append((span, str(count)))
    less = []
    if numbers.settled:
        has_low = numbers.settled_up_to >= min(_values(rules))
        kind = f"column that is matched, or all {numbers.settled_up_to} or less" if has_low else "matched column"
        less.append(f"Subtract {numbers.settled} for each {kind}.")
    if numbers.two_alike:
        cap = _up_to(numbers.two_alike, rules)
        less.append(f"For each line one card short of a match, subtract one like card's score{cap}.")
    if len(columns) == 1:
        return Step("Count", [f"Score your grid, with unknown cards as {counts[1]}.", *less])
    kind = "never-seen" if rules.has_secrets else "face-down"
    headings = (f"Fewest {kind} cards of any opponent", "Unknown cards count")
    table = [list(row) for row in zip(headings, *columns, strict=True)]
    return Step("Count", ["Score your grid, with unknown cards by the table.", *less], table)


def _drawing(numbers: Numbers, rules: Rules) -> list[str]:
    wanted = f"{'matches for you or ' * bool(rules.matches)}scores {numbers.take_up_to} or less"
    sentences = [f"Take the discard only if it saves {numbers.take_saving} or more, and {wanted}."]
    if numbers.take_to_go_out is not None:
        sentences.append(f"But take {numbers.take_to_go_out} or less to go out.")
    if rules.flip_turn and rules.knock == "never":
        card = "your last card" if rules.placed == "up" else "a card"
        sentences.append(f"Otherwise, if ready to go out, flip {card} instead of drawing.")
    elif rules.flip_turn:
        sentences.append("Never flip instead of drawing.")
    return sentences + ["Never pay to peek."] * bool(rules.peek_cost)


def _placing(numbers: Numbers, rules: Rules) -> list[str]:
    feeding = f"Throwing what matches for the next player costs its score{_up_to(numbers.feeding, rules)}."
    return [
        f"Make the move that saves most from your count; discarding saves {numbers.flip_saving}.",
        *[feeding] * bool(numbers.feeding),
        "Ties: discard, then the column with most unknown cards, then reading order.",
    ]


def _flipping(rules: Rules) -> list[str]:
    has_choice = rules.flip_on_discard != "never" or (
        rules.flip_turn and rules.placed == "down" and rules.knock == "never"
    )
    which = "unknown card (or failing that, known one)" if rules.has_secrets else "card"
    return [f"Turn up the first {which} whose column-mates show most."] * has_choice


def _last_turn(numbers: Numbers, rules: Rules) -> list[str]:
    if "unknown_on_last_turn" not in keys_for(rules):
        return []
    skipped = ["the subtracting"] * bool(numbers.settled or numbers.two_alike) + ["the cost"] * bool(numbers.feeding)
    return [f"Unknown cards count {numbers.unknown_on_last_turn}.", *[f"Skip {listed(skipped)}."] * bool(skipped)]


def closing_rule(numbers: Numbers, rules: Rules) -> list[str]:
    """Two sentences: how to score oneself, and when that is low enough."""
    knocks = rules.knock != "never"
    act = verb(rules)
    counting = "Score your grid" if knocks else "Score the grid you would end with"
    if "own_card" in keys_for(rules):
        counting += f", with unknown cards as {numbers.own_card}"
    added = []
    if numbers.per_turn:
        added.append({1: "", 2: "twice "}.get(numbers.per_turn, f"{numbers.per_turn} times ") + "your turn number")
    if numbers.per_face_down:
        added.append(f"{numbers.per_face_down} per face-down card, beyond one, of the opponent with fewest")
    if numbers.per_feed:
        added.append(f"{numbers.per_feed} if the discard matches for the next player")
    counting += f"; add {', and '.join(added)}" * bool(added)
    counting += f"; subtract {_HALF_THE_SAVING}" * (numbers.counts_saving and not knocks)

    always = []
    if numbers.sure_at is not None:
        always.append(f"on a grid of {numbers.sure_at} or less")
    if numbers.patience is not None and numbers.patience <= rules.turn_cap:
        always.append(f"from turn {numbers.patience}")
    surely = f"; always {act} {', or '.join(always)}" * bool(always)
    return [f"{counting}.", f"{act.capitalize()} if that is {_limit(numbers, rules)}{surely}."]


def _limit(numbers: Numbers, rules: Rules) -> str:
    if not numbers.share:
        return f"{numbers.offset} or less"
    only_showing = not (numbers.unknown_card or numbers.peeked_card or numbers.spots_pairs)
    theirs = f"{'half ' * (numbers.share < 1)}the best opponent's {'showing ' * only_showing}score"
    if numbers.offset < 0:
        limit = f"at least {-numbers.offset} under {theirs}"
    else:
        limit = f"at most {f'{numbers.offset} over ' * bool(numbers.offset)}{theirs}"
    if only_showing:
        return limit
    if not rules.has_secrets or (numbers.peeked_card == numbers.unknown_card and not numbers.spots_pairs):
        return f"{limit}, counting hidden cards as {numbers.unknown_card}"
    counts = [f"never-seen cards as {numbers.unknown_card}", f"peeked ones as {numbers.peeked_card}"]
    counts += [f"a peeked card's column as 0 if it shows over {numbers.unknown_card}"] * numbers.spots_pairs
    return f"{limit}, counting {listed(counts)}"


def _last_card(numbers: Numbers, rules: Rules) -> list[str]:
    if rules.knock == "never":
        return ["Otherwise keep a card face down."]
    turns_up = rules.placed == "up" or rules.flip_on_discard != "never"
    return [
        f"Turn your last card up only to knock{f', subtracting {_HALF_THE_SAVING}' * numbers.counts_saving}."
    ] * turns_up
