"""The short card in words. Each sentence is one part of what `settings` makes of it. Nothing here loads Numba."""

from golfsim.agents.card.chart import Line, Short, has_long_columns, has_low_columns, is_race, spoiled_ranks
from golfsim.agents.card.form import can_close
from golfsim.agents.card.vocabulary import cards_up_to, match_word, plural
from golfsim.rules.model import Rules


def short_text(short: Short, rules: Rules) -> str:
    sentences = [short_taking(short, rules), *short_lines(short, rules).values(), short_closing(short, rules)]
    return " ".join(filter(None, dict.fromkeys(sentences)))


def short_taking(short: Short, rules: Rules) -> str:
    to_match = f"to {match_word(rules)}, or " * bool(rules.matches)
    if has_low_columns(rules):
        return f"Take the discard only {to_match}if low ({cards_up_to(short.take_up_to, rules, briefly=True)})."
    return f"Take the discard only {to_match}if it's {cards_up_to(short.take_up_to, rules)}."


def short_lines(short: Short, rules: Rules) -> dict[Line, str]:
    """In the order in which they are read. Two lines may share a sentence."""
    match = match_word(rules)
    spoiled = _spoiled(rules)
    lines = {}
    if has_low_columns(rules):
        never = f", never {match}ing {spoiled}" * bool(spoiled)
        together = f"Put low cards together in columns{never}; {match} others."
        lines = dict.fromkeys((Line.TOGETHER, Line.MATCH), together)
    elif rules.matches:
        lines[Line.MATCH] = f"{match.capitalize()} {f'anything but {spoiled}' if spoiled else 'if you can'}."
    if has_long_columns(rules):
        lines[Line.TOGETHER] = "Keep like cards together in columns."
    when = f"while opponents have {short.cover_while}+" if is_race(rules) else f"with {short.cover_up_to} or less"
    unknown = "a face-down card" if is_race(rules) else "an unknown card"
    lines[Line.COVER] = f"{'Otherwise cover' if lines else 'Cover'} {unknown} {when}."
    lines[Line.BETTER] = f"Otherwise replace your highest{f' un{match}ed' * bool(rules.matches)}, if higher."
    if is_race(rules) and rules.matches:
        blocking = f"Never throw what the next player could {match}."
        lines |= dict.fromkeys((Line.BLOCK_BY_COVERING, Line.BLOCK_BY_REPLACING), blocking)
    return lines


def _spoiled(rules: Rules) -> str:
    """In a word, if it can be."""
    spoiled = spoiled_ranks(rules)
    negatives = [rank for rank in rules.ranks if rules.values[rank] < 0]
    return "negatives" if len(spoiled) > 1 and spoiled == negatives else plural(spoiled)


def short_closing(short: Short, rules: Rules) -> str:
    if not can_close(rules):
        return ""
    unknown = f"unknown cards count {short.own_card}"
    if rules.knock != "never":
        early = f"total plus turn is {short.close_at} or less"
        return f"Knock if your {early}, or total is {short.sure_at} or less; {unknown}."
    if is_race(rules):
        return f"Go out {f'with a {match_word(rules)}, or ' * bool(rules.matches)}on {short.close_at} or less."
    return f"Go out on a total of {short.close_at} or less; {unknown}."
