"""The full card in a player's words. Each sentence is one step of `moves`. Nothing here loads Numba."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from golfsim.agents.card.chart import Chart, Line, chart_keys, goes_out_by_card, spoiled_ranks
from golfsim.agents.card.form import can_close
from golfsim.agents.card.vocabulary import band_names, card_scores, cards_up_to, match_word, plural, ranks_up_to
from golfsim.rules.cards import spoken
from golfsim.rules.model import Rules
from golfsim.rules.wording import listed

_NEVER = "never"


@dataclass(frozen=True)
class Table:
    down: str  # what the rows go by
    across: str  # and the columns
    columns: list[str]
    rows: dict[str, list[str]]

    def markdown(self) -> str:
        first, *others = self.columns
        rows = [[self.down, f"{self.across}: {first}", *others], ["---", *["--:"] * len(self.columns)]]
        rows += [[name, *cells] for name, cells in self.rows.items()]
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)

    def __str__(self) -> str:
        """On one line."""
        rows = [f"{self.down} {name}: {', '.join(cells)}.".strip() for name, cells in self.rows.items()]
        return " ".join([f"{self.across}: {', '.join(self.columns)}.", *rows])


@dataclass(frozen=True)
class Numbered:
    """One of the lines that say where a card goes."""

    number: int
    name: str
    sentence: str


Part = str | Table | list[Numbered]


@dataclass(frozen=True)
class Step:
    heading: str
    parts: Sequence[Part]


def verb(rules: Rules) -> str:
    return "go out" if rules.knock == "never" else "knock"


def steps(chart: Chart, rules: Rules, players: int) -> list[Step]:
    """All that decides a move."""
    found = [
        Step("Count", _counting(chart, rules)),
        Step("Open", _opening(chart, rules)),
        Step("Draw", drawing(chart, rules)),
        Step("Place", _placing(chart, rules, players)),
        Step("Flip", flipping(rules)),
        Step(verb(rules).capitalize(), _closing(chart, rules, players)),
        Step("Last turn", last_turn(chart, rules)),
    ]
    return [step for step in found if step.parts]


def _counting(chart: Chart, rules: Rules) -> list[str]:
    by_score: dict[int, list[str]] = {}
    for rank in rules.ranks:
        if rank != str(rules.values[rank]):
            by_score.setdefault(rules.values[rank], []).append(spoken(rank))
    scores = [f"{listed(ranks)} = {score}" for score, ranks in sorted(by_score.items())]
    sentences = [f"Scores: {'; '.join(scores)}."] * bool(scores)
    if _has_low_cards(chart, rules):
        sentences.append(f"A card is low if it is {cards_up_to(chart.low_up_to or 0, rules)}.")
    sentences += ["A face-down card that you have seen is known."] * rules.has_secrets
    showing = " So their total is what shows." * (can_close(rules) and not chart.unknown_card and not rules.peek_cost)
    paragraphs = [" ".join(sentences), _totals(chart, rules) + showing]
    if chart.blocks or chart.per_feed:
        match = match_word(rules)
        paragraphs.append(f"A player could {match} a card if you can see that it would make them a new {match}.")
    return [paragraph for paragraph in paragraphs if paragraph]


def _totals(chart: Chart, rules: Rules) -> str:
    theirs = f", and an opponent's as {chart.unknown_card}" * can_close(rules)
    fees = " Add what they have paid to peek." * bool(rules.peek_cost and theirs)
    return f"A total is a grid's score. Count your unknown cards as {chart.own_card}{theirs}.{fees}"


def _has_low_cards(chart: Chart, rules: Rules) -> bool:
    return chart.low_up_to is not None and bool(ranks_up_to(chart.low_up_to, rules))


def _opening(chart: Chart, rules: Rules) -> list[str]:
    if not 0 < rules.opening_cards < len(rules.openable):
        return []
    down = chart.open_together or (rules.opening_slots == "column" and rules.opening_cards > 1)
    return [f"Open the first cards that you may, going {'down' if down else 'across'} from the left."]


def drawing(chart: Chart, rules: Rules) -> list[str]:
    last = max((each.number for line, each in lines(chart, rules).items() if line >= Line.BETTER), default=0)
    reasons = [f"the lines below would use it to make a {match_word(rules)}"] * bool(rules.matches)
    if last and ranks_up_to(chart.take_up_to, rules):
        fitting = f"one of lines 1 to {last}" if last > 1 else "line 1"
        reasons.append(f"it is {cards_up_to(chart.take_up_to, rules)} and {fitting} fits it")
    sentences = [f"Take the discard if {', or if '.join(reasons)}."] * bool(reasons)
    if rules.flip_turn and rules.knock == "never" and can_close(rules):
        card = "your last card" if rules.placed == "up" else "a card"
        sentences.append(f"Failing that, flip {card} if the Go out table allows.")
    sentences.append("Otherwise draw from the stock." if sentences else "Always draw from the stock.")
    return [" ".join(sentences)]


def lines(chart: Chart, rules: Rules) -> dict[Line, Numbered]:
    """Those that can ever fit, in order. The two ways to block are one line of the page."""
    match = match_word(rules)
    scores = card_scores(rules)
    has_low = _has_low_cards(chart, rules)
    worded = {}
    if rules.knock == "never" and can_close(rules):
        worded[Line.GO_OUT] = "Go out", _going_out(rules)
    if rules.matches:
        unless = "is not low, and " * has_low
        worded[Line.MATCH] = match.capitalize(), f"If it {unless}makes a {match}, put it there."
    if has_low:
        where = "in place of an unknown card or one that is not low"
        worded[Line.TOGETHER] = "Low", f"If it is low, put it in a column with another low card, {where}."
    elif chart.alike_up_to is not None and chart.alike_up_to >= scores[0]:
        start = "Put" if chart.alike_up_to >= scores[-1] else f"If it scores {chart.alike_up_to} or less, put"
        where = "in place of an unknown or higher card"
        worded[Line.TOGETHER] = "Alike", f"{start} it in a column with a card of its own rank, {where}."
    ranges = _stage_ranges(chart, rules)
    if "Replace" in ranges:
        which = f"scores {ranges['Replace'][0]}" if _is_steady(ranges) else "is in the range below"
        worded[Line.REPLACE] = (
            "Replace",
            f"If your highest known card {which}, and is higher than this one, replace it.",
        )
    if "Cover" in ranges:
        which = f"scores {ranges['Cover'][0]}" if _is_steady(ranges) else "is in the range below"
        start = "Put" if which == "scores any" else f"If it {which}, put"
        worded[Line.COVER] = "Cover", f"{start} it in place of an unknown card."
    if chart.any_better:
        worded[Line.BETTER] = "Improve", "If your highest known card is higher than this one, replace it."
    if chart.blocks:
        where = "in place of an unknown card or, failing that, your highest"
        worded[Line.BLOCK_BY_COVERING] = "Block", f"If the next player could {match} it, keep it: {where}."
    worded[Line.DISCARD] = "Discard", _discarding(rules, has_low)
    numbered = {line: Numbered(number, *words) for number, (line, words) in enumerate(worded.items(), 1)}
    return numbered | ({Line.BLOCK_BY_REPLACING: numbered[Line.BLOCK_BY_COVERING]} if chart.blocks else {})


def _going_out(rules: Rules) -> str:
    ways = ["put this one in its place"] * (rules.placed == "up") + ["discard and flip it"] * _flips(rules)
    if not ways:
        return "This is done by flipping, as Draw says."
    choice = " Of the two, choose the lower total, or the flip on a tie." * (len(ways) > 1)
    return f"If you have only one face-down card, and the Go out table allows, {', or '.join(ways)}.{choice}"


def _flips(rules: Rules) -> bool:
    return rules.flip_on_discard != "never"


def _discarding(rules: Rules, has_low: bool) -> str:
    may_be_barred = rules.flip_on_discard == "forced"
    barred = " If that would turn up your last card too soon, put it where your total ends lowest." * may_be_barred
    spared = " But if it is low and can lower your total in any place at all, put it where that falls most." * has_low
    return f"Throw it away.{spared}{barred}"


def _stage_ranges(chart: Chart, rules: Rules) -> dict[str, list[str]]:
    """The scores that each of two lines applies to, in each stage. A line that never applies is left out."""
    lowest, highest = card_scores(rules)[0], card_scores(rules)[-1]
    ranges = {
        "Replace": [_NEVER if least > highest else f"{least} or more" for least in chart.replace_from],
        "Cover": [
            _NEVER if most < lowest else "any" if most >= highest else f"{most} or less" for most in chart.cover_up_to
        ],
    }
    if chart.late_turn:
        ranges["Replace"].append(_NEVER)
        ranges["Cover"].append("any")
    return {name: cells for name, cells in ranges.items() if {*cells} != {_NEVER}}


def _is_steady(ranges: dict[str, list[str]]) -> bool:
    return all(len({*cells}) == 1 for cells in ranges.values())


def _stage_table(chart: Chart, rules: Rules, players: int) -> Table:
    """In the order of play, with neighbours that are alike as one column."""
    ranges = _stage_ranges(chart, rules)
    cells = list(zip(*ranges.values(), strict=True))
    splits = [split for index, split in enumerate(chart.stages) if cells[index] != cells[index + 1]]
    merged = [cell for cell, _ in itertools.groupby(cells[: len(chart.stages) + 1])]
    columns = list(zip(band_names(splits, least=1), merged, strict=True))
    across = "Your turn"
    if rules.knock == "never":
        across = "Fewest face-down cards of any opponent" if players > 2 else "Opponent's face-down cards"
        columns.reverse()
    if chart.late_turn:
        columns.append((_late(chart), cells[-1]))
    labels = {"Replace": "Replace: your highest scores", "Cover": "Cover: this card scores"}
    rows = {labels[name]: [cell[index] for _, cell in columns] for index, name in enumerate(ranges)}
    return Table("", across, [name for name, _ in columns], rows)


def _late(chart: Chart) -> str:
    return f"any, from turn {chart.late_turn}"


def _placing(chart: Chart, rules: Rules, players: int) -> list[Part]:
    parts: list[Part] = [*_left_alone(chart, rules), "Use the first line that fits the card in your hand."]
    parts.append(list(dict.fromkeys(lines(chart, rules).values())))
    if not _is_steady(_stage_ranges(chart, rules)):
        parts.append(_stage_table(chart, rules, players))
    several = "If a line fits several places, replace the card that counts most."
    shows_most = " then the one whose other cards score most," * chart.beside_highest
    ties = f"On a tie, choose the column with most unknown cards,{shows_most} then the first in reading order."
    return [*parts, f"{several} {ties}"]


def _left_alone(chart: Chart, rules: Rules) -> list[str]:
    match = match_word(rules)
    always = [f"cards in a {match}"] * bool(rules.matches)
    if chart.keep_up_to is not None and (kept := ranks_up_to(chart.keep_up_to, rules)):
        always.append(plural(kept))
    if can_close(rules) and rules.placed == "up":
        always.append(f"your last face-down card, unless the {verb(rules).capitalize()} table allows")
    mostly = [f"a card that the next player could {match}"] * chart.blocks
    if chart.alike_up_to is not None and chart.alike_up_to >= card_scores(rules)[0]:
        low = f" that score {chart.alike_up_to} or less" * (chart.alike_up_to < card_scores(rules)[-1])
        mostly.append(f"cards of one rank in a column{low}")
    sentences = [f"Never replace: {'; '.join(always)}."] * bool(always)
    if mostly:
        matching = lines(chart, rules)[Line.MATCH].number
        sentences.append(f"After line {matching}, also never replace {', or '.join(mostly)}.")
    sentences += ["Your highest card is the highest of the rest."] * bool(sentences)
    if spoiled := spoiled_ranks(rules):
        sentences.append(f"Never {match} {plural(spoiled)}.")
    return [" ".join(sentences)] * bool(sentences)


def flipping(rules: Rules) -> list[str]:
    if not (_flips(rules) or (rules.flip_turn and rules.placed == "down" and rules.knock == "never")):
        return []
    which = "unknown card (or failing that, known one)" if rules.has_secrets else "card"
    may_wait = rules.flip_on_discard in ("optional", "forced-except-last") and can_close(rules)
    last = f" Leave your last one down, unless the {verb(rules).capitalize()} table allows." * may_wait
    return [f"Turn up the first {which} whose column's other cards score most.{last}"]


def closing_sentence(chart: Chart, rules: Rules) -> str:
    """How to read the table of limits."""
    if rules.knock == "never":
        sentence = "Go out if the total that you would end with is at most the number in the table."
    else:
        when = "At the end of your turn" if rules.knock == "after-turn" else "At the start of your turn"
        sentence = f"{when}, knock if your total is at most the number in the table."
    if chart.per_feed:
        feeds = f"the next player could {match_word(rules)} the top discard"
        sentence += f" First add {chart.per_feed} to your total if {feeds}."
    return sentence


def closing_table(chart: Chart, rules: Rules) -> Table:
    if goes_out_by_card(rules):
        across = "The card that you go out with, by score"
        columns = [f"makes a {match_word(rules)}", *band_names(chart.last_cards)]
        if _flips(rules) or rules.flip_turn:
            columns[1 + sum(chart.own_card >= split for split in chart.last_cards)] += ", or a flip"
    else:
        across = "Your turn" if rules.knock != "never" else "Your last card"
        columns = band_names(chart.turns, least=1)
    first = int(goes_out_by_card(rules) and not rules.matches)
    names = band_names(chart.their_totals)
    rows = {name: [str(limit) for limit in row[first:]] for name, row in zip(names, chart.limits, strict=True)}
    if chart.late_turn:
        columns.append(_late(chart))
        rows = {name: [*cells, "any"] for name, cells in rows.items()}
    return Table("Opponent's total", across, columns[first:], rows)


def closing_rule(chart: Chart, rules: Rules) -> list[str]:
    """All that it takes to apply the table of limits without the rest of the card."""
    return [_totals(chart, rules), closing_sentence(chart, rules)]


def _closing(chart: Chart, rules: Rules, players: int) -> list[Part]:
    if not can_close(rules):
        return []
    which = " Go by the opponent whose total is lowest." * (players > 2)
    return [closing_sentence(chart, rules) + which, closing_table(chart, rules)]


def last_turn(chart: Chart, rules: Rules) -> list[str]:
    if "last_take_up_to" not in chart_keys(rules):
        return []
    wanted = f"{f'makes a {match_word(rules)} or ' * bool(rules.matches)}scores {chart.last_take_up_to} or less"
    closed = "gone out" if rules.knock == "never" else "knocked"
    taking = f"Take the discard if it lowers your total, and {wanted}."
    placing = "Put your card where your total falls most, or discard it if none falls."
    return [f"Once someone has {closed}, forget Draw and Place. {taking} {placing}"]
