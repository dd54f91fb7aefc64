"""Players who have the rules of the game and the printed page, and nothing else.

They read every sentence of their card, and fail on one that they do not know. They share no code with the card.
"""

import html
import re
from dataclasses import dataclass
from functools import cached_property

from golfsim import Action, Phase
from tests.oracle import grid_score

N = r"(-?\d+)"
MATCH = "(?:pair|match)"
GONE = "gone"
ANY = 999


def words_of(page):
    """All that a person sees as text. The cards of the examples are pictures."""
    return html.unescape(re.sub(r"<style>.*?</style>|<title>.*?</title>|<[^>]*>", " ", page, flags=re.DOTALL)).split()


def is_within(number, band):
    """A band is such as "3", "3-5", "3+", "under 3", "3 or less", "any" or "never"."""
    band = band.removesuffix(", or a flip")
    if band in ("any", "never"):
        return band == "any"
    first, *others = (int(each) for each in re.findall(r"-?\d+", band))
    if band.startswith("under") or band.endswith("or less"):
        return number < first + band.endswith("or less")
    return number >= first if band.endswith(("+", "or more")) else first <= number <= max([first, *others])


@dataclass
class Grid:
    ranks: list  # None where the mover does not know the card
    face_down: list
    fees: int


class Table:
    def __init__(self, markup):
        (_, self.across), self.columns, *rows = (
            [html.unescape(cell) for cell in re.findall(r"<t[hd]\b[^>]*>(.*?)</t[hd]>", row)]
            for row in re.findall(r"<tr>(.*?)</tr>", markup)
        )
        self.rows = {name: cells for name, *cells in rows}

    def late_column(self, turn):
        late = re.fullmatch(r"any, from turn (\d+)", self.columns[-1])
        return -1 if late and turn >= int(late[1]) else None

    def column_of(self, number):
        bands = {n: band for n, band in enumerate(self.columns) if not band.startswith(("makes", "any, from"))}
        (found,) = (n for n, band in bands.items() if is_within(number, band))
        return found


class Reader:
    """Of the full card."""

    def __init__(self, page, rules):
        self.rules, steps = rules, "".join(re.findall(r"<section>.*?</section>", page, re.DOTALL))
        tables = [Table(each) for each in re.findall(r"<table>.*?</table>", steps, re.DOTALL)]
        self.limits = tables.pop()
        self.stages = tables.pop() if tables else None
        self.order = re.findall(r"<li><strong>(.*?)\.</strong>", steps)
        self.unread = html.unescape(" ".join(re.findall(r"<(?:p|/strong)>(.*?)</(?:p|li)>", steps)))
        self.read_counting()
        self.read_lines()
        self.read_closing()
        assert not re.sub(r"[;,.]|\b(and|or|if)\b", "", self.unread).strip(), self.unread

    def read(self, pattern):
        """The parts of a sentence, which is then struck out; or None if the page lacks it."""
        found = re.search(pattern, self.unread)
        if not found:
            return None
        self.unread = self.unread.replace(found[0], "", 1)
        return [int(part) if part and re.fullmatch(N, part) else part for part in found.groups()] or [True]

    def part(self, pattern, default=None):
        return (self.read(pattern) or [default])[0]

    def named(self, words):
        """The ranks in "2, K or A", "2s or jokers" or "3 or less"."""
        words = str(words or "").removeprefix("worth ").replace("negatives", "-1 or less")
        if words.endswith("or less"):
            return {rank for rank, value in self.rules.values.items() if is_within(value, words)}
        return {name.removesuffix("s").replace("joker", "X") for name in re.split(", | or ", words)} - {""}

    def read_counting(self):
        read, part = self.read, self.part
        for names, score in re.findall(rf"(?:^|; )(.*?) = {N}", part(r"Scores: (.*?)\.", "")):
            assert {self.rules.values[rank] for rank in self.named(names.replace(" and ", ", "))} == {int(score)}
        self.low = self.named(part(r"A card is low if it is (.*?)\."))
        counts = rf"A total is a grid's score\. Count your unknown cards as {N}, and an opponent's as {N}\."
        self.own, self.theirs = read(counts)
        read(rf"A player could {MATCH} a card if you can see that it would make them a new {MATCH}\.")
        read(r"A face-down card that you have seen is known\.")
        assert not (read(r"So their total is what shows\.") and self.theirs)
        self.adds_fees = bool(read(r"Add what they have paid to peek\."))
        self.opens_down = part(r"Open the first cards that you may, going (down|across) from the left\.") == "down"
        read(r"Turn up the first (card|unknown card \(or failing that, known one\))")
        read(r"whose column's other cards score most\.")

    def read_lines(self):
        read, part = self.read, self.part
        assert read(r"Take the discard if|Always draw from the stock")
        assert bool(read(rf"the lines below would use it to make a {MATCH}")) == bool(self.rules.matches)
        wanted, last = read(r"it is ([^.]*?) and one of lines 1 to (\d) fits it") or [None, 0]
        self.wanted, self.taking_lines = self.named(wanted), self.order[:last]
        self.flips = part(r"Failing that, flip (your last|a) card if the Go out table allows\.")
        read(r"Otherwise draw from the stock\.")
        assert read(r"Use the first line that fits the card in your hand\.")
        ways = "(?:put this one in its place)?(?:, or )?(?:discard and flip it)?"
        read(rf"If you have only one face-down card, and the Go out table allows, {ways}\.")
        read(r"Of the two, choose the lower total, or the flip on a tie\.|This is done by flipping, as Draw says\.")
        assert bool(read(rf"If it is not low, and makes a {MATCH}, put it there\.")) == bool(self.low)
        read(rf"If it makes a {MATCH}, put it there\.")
        read(r"If it is low, put it in a column with another low card,")
        read(r"in place of an unknown card or one that is not low\.")
        alike = read(
            rf"(?:Put|If it scores {N} or less, put) it in a column with a card of its own rank, in place of an"
        )
        self.alike = -ANY if alike is None else ANY if alike[0] is None else alike[0]
        read("unknown or higher card")
        in_range = r"(?:scores ([^,]*)|is in the range below)"
        self.replacing = part(rf"If your highest known card {in_range}, and is higher than this one, replace it\.")
        self.covering = part(rf"(?:Put|If it {in_range}, put) it in place of an unknown card\.") or "any"
        read(r"If your highest known card is higher than this one, replace it\.")
        read(
            rf"If the next player could {MATCH} it, keep it: in place of an unknown card or, failing that, your highest"
        )
        assert read(r"Throw it away\.")
        spares = read(r"But if it is low and can lower your total in any place at all, put it where that falls most\.")
        self.spared = self.low if spares else ()
        read(r"If that would turn up your last card too soon, put it where your total ends lowest\.")
        skipped = part(r"Never replace: (.*?)\.", "").split("; ")
        assert any(each.startswith("cards in a") for each in skipped) == bool(self.rules.matches)
        self.kept = {rank for each in skipped if not each.startswith(("cards", "your")) for rank in self.named(each)}
        first, also = read(r"After line (\d), also never replace (.*?)\.") or [None, ""]
        assert first is None or self.order[first - 1] in ("Pair", "Match")
        read(r"Your highest card is the highest of the rest\.")
        self.blocks = "the next player could" in also
        assert ("cards of one rank in a column" in also) == (alike is not None)
        self.spoiled = self.named(part(rf"Never {MATCH} (.*?)\."))
        assert read(
            r"If a line fits several places, replace the card that counts most\. On a tie, choose the column with most"
        )
        self.by_mates = bool(part(r"unknown cards,( then the one whose other cards score most,)? then the first in"))
        assert read("reading order")

    def read_closing(self):
        read = self.read
        limit = r"is at most the number in the table\."
        assert read(
            rf"(?:At the \w+ of your turn, knock if your total|Go out if the total that you would end with) {limit}"
        )
        read(r"Go by the opponent whose total is lowest\.")
        self.per_feed = self.part(rf"First add {N} to your total if the next player could {MATCH} the top discard\.", 0)
        read(r"Leave your last one down, unless the (?:Knock|Go out) table allows\.")
        self.last_take = self.part(
            rf"Take the discard if it lowers your total, and (?:makes a {MATCH} or )?scores {N} or less"
        )
        read(r"Once someone has (?:knocked|gone out), forget Draw and Place\.")
        read(r"Put your card where your total falls most, or discard it if none falls\.")

    def act(self, view):
        return [self.move(view, game) for game in range(view.n)]

    def move(self, view, game):
        names = {-1: None, -2: GONE} | dict(enumerate(view.ranks))
        parts = (view.cards[game].tolist(), (~view.face_up[game]).tolist(), view.fees[game])
        self.me, *self.others = (Grid([names[n] for n in cards], *rest) for cards, *rest in zip(*parts, strict=True))
        self.turn, closed = int(view.turn[game]) + 1, view.closer[game] >= 0
        self.is_last = closed and self.last_take is not None
        self.on_last = sum(self.me.face_down) == 1 and not closed
        legal, top, held, rules = view.legal[game], names[view.top[game]], names[view.held[game]], self.rules
        slots = [slot for slot in range(rules.slots) if legal[Action.SLOT + slot]]
        if legal[Action.KNOCK] and self.would_close(self.me.ranks, top):
            return Action.KNOCK
        if view.phase == Phase.KNOCK:
            return Action.PASS
        if view.phase == Phase.OPEN:
            return Action.SLOT + min(slots, key=lambda slot: (slot % rules.columns * self.opens_down, slot))
        if view.phase == Phase.FLIP:
            if legal[Action.PASS] and self.on_last and not self.would_close(self.me.ranks, top):
                return Action.PASS
            return Action.SLOT + max(slots, key=self.wish_to_flip)
        if view.phase == Phase.PLACE:
            return self.place(held, legal[Action.DISCARD])[1]
        if self.takes(top):
            return Action.TAKE
        may_flip = self.flips and not closed and (self.on_last or self.flips == "a")
        if may_flip and self.would_close(self.me.ranks, top):
            return Action.SLOT + max(slots, key=self.wish_to_flip)
        return Action.STOCK

    def takes(self, card):
        line, action = self.place(card, may_discard=False)
        slot = action - Action.SLOT
        matches = self.makes_match(card, slot) and card not in self.spoiled
        if self.is_last:
            return line == "lowers" and (matches or self.rules.values[card] <= self.last_take)
        return line not in (None, "lowers", "Block") if matches else card in self.wanted and line in self.taking_lines

    def place(self, card, may_discard):
        """The line that decides, and the action."""
        rules, mine = self.rules, self.me.ranks
        slots = [slot for slot, old in enumerate(mine) if old != GONE and not self.is_locked(self.me, slot)]
        after = {slot: [card if place == slot else rank for place, rank in enumerate(mine)] for slot in slots}
        falls = {slot: self.total(mine, self.own) - self.total(after[slot], self.own) for slot in slots}
        last = [slot for slot in slots if self.on_last and self.me.face_down[slot] and rules.placed == "up"]
        ready = [slot for slot in last if self.would_close(after[slot], mine[slot], card, slot)]
        flips_out = self.on_last and rules.flip_on_discard != "never" and self.would_close(mine, card)
        if self.on_last and rules.flip_on_discard == "forced" and not flips_out and len(slots) > len(last) - len(ready):
            may_discard = False
        if rules.knock == "never" and flips_out and may_discard and not any(falls[slot] > 0 for slot in ready):
            return "Go out", Action.DISCARD
        if rules.knock == "never" and ready:
            return "Go out", Action.SLOT + ready[0]
        allowed = [slot for slot in slots if slot in ready or slot not in last]
        for line in [] if self.is_last else self.order:
            if fitting := self.fitting(line, card, allowed):
                return line, Action.SLOT + max(fitting, key=lambda slot: (self.worth(slot), *self.liking(slot)))
        best = max(allowed or slots, key=lambda slot: (falls[slot], *self.liking(slot)))
        lowers = (self.is_last or card in self.spared) and best in allowed and falls[best] > 0
        return "lowers" if lowers else None, Action.DISCARD if may_discard and not lowers else Action.SLOT + best

    def fitting(self, line, card, slots):
        values, mine = self.rules.values, self.me.ranks
        slots = [slot for slot in slots if mine[slot] not in self.kept and not self.is_matched(slot)]
        slots = [slot for slot in slots if not (card in self.spoiled and self.makes_match(card, slot))]
        if line in ("Pair", "Match"):
            return [slot for slot in slots if card not in self.low and self.makes_match(card, slot)]
        unknown = [slot for slot in slots if mine[slot] is None]
        known = [slot for slot in slots if mine[slot] and not (self.blocks and self.could_match(mine[slot]))]
        known = [slot for slot in known if not (mine[slot] in self.mates(slot) and self.worth(slot) <= self.alike)]
        higher = [slot for slot in known if self.worth(slot) > values[card]]
        match line:
            case "Low" if card in self.low:
                return [
                    slot for slot in unknown + known if mine[slot] not in self.low and {*self.mates(slot)} <= self.low
                ]
            case "Alike" if values[card] <= self.alike:
                return sorted(slot for slot in unknown + higher if card in self.mates(slot))
            case "Replace":
                return [slot for slot in higher if is_within(self.worth(slot), self.range_of(line, self.replacing))]
            case "Cover" if is_within(values[card], self.range_of(line, self.covering)):
                return unknown
            case "Improve":
                return higher
            case "Block" if self.could_match(card):
                return unknown or known
        return []

    def range_of(self, line, steady):
        if self.stages is None:
            return steady
        (cells,) = (cells for name, cells in self.stages.rows.items() if name.startswith(line))
        stage = self.turn if self.stages.across == "Your turn" else max(self.fewest(), 1)
        return cells[self.stages.late_column(self.turn) or self.stages.column_of(stage)]

    def fewest(self):
        return min(sum(grid.face_down) for grid in self.others)

    def worth(self, slot):
        return self.rules.values.get(self.me.ranks[slot], self.own)

    def column(self, slot):
        return range(slot % self.rules.columns, self.rules.slots, self.rules.columns)

    def mates(self, slot):
        return [self.me.ranks[other] for other in self.column(slot) if other != slot]

    def shown_beside(self, slot):
        return sum(self.rules.values.get(rank, 0) for rank in self.mates(slot))

    def liking(self, slot):
        return [*self.mates(slot), self.me.ranks[slot]].count(None), self.by_mates * self.shown_beside(slot), -slot

    def wish_to_flip(self, slot):
        return self.me.ranks[slot] is None, self.shown_beside(slot)

    def total(self, ranks, unknown):
        return grid_score(self.rules, [None if rank == GONE else rank for rank in ranks]) + unknown * ranks.count(None)

    @cached_property
    def lines(self):
        rules = self.rules
        rows = [list(range(first, first + rules.columns)) for first in range(0, rules.slots, rules.columns)]
        by_kind = {"row": rows, "column": [list(self.column(first)) for first in range(rules.columns)]}
        if "diagonal" in rules.matches:
            by_kind["diagonal"] = [[row[side * n + min(side, 0)] for n, row in enumerate(rows)] for side in (1, -1)]
        return [line for kind in rules.matches for line in by_kind[kind]]

    def completes(self, grid, card, slot):
        return any(slot in line and all(grid.ranks[at] == card for at in line if at != slot) for line in self.lines)

    def is_matched(self, slot):
        return self.me.ranks[slot] is not None and self.completes(self.me, self.me.ranks[slot], slot)

    def makes_match(self, card, slot, grid=None):
        grid = grid or self.me
        return card is not None and grid.ranks[slot] != card and self.completes(grid, card, slot)

    def is_locked(self, grid, slot):
        kept = {"none": None, "face-up": [slot], "column": self.column(slot)}[self.rules.locked]
        return kept is not None and not any(grid.face_down[other] for other in kept)

    def could_match(self, card):
        """The next player."""
        grid = self.others[0]
        return any(
            self.makes_match(card, slot, grid) and not self.is_locked(grid, slot) for slot in range(len(grid.ranks))
        )

    def would_close(self, ranks, thrown, card=None, slot=None):
        theirs = min(self.total(grid.ranks, self.theirs) + grid.fees * self.adds_fees for grid in self.others)
        (cells,) = (cells for band, cells in self.limits.rows.items() if is_within(theirs, band))
        if self.limits.late_column(self.turn):
            return cells[-1] == "any"
        if self.limits.across != "The card that you go out with, by score":
            column = self.limits.column_of(self.turn)
        elif card is None:
            (column,) = (n for n, band in enumerate(self.limits.columns) if band.endswith("a flip"))
        else:
            matches = self.makes_match(card, slot) and card not in self.spoiled
            column = 0 if matches else self.limits.column_of(self.rules.values[card])
        return self.total(ranks, self.own) + self.per_feed * self.could_match(thrown) <= int(cells[column])


class ShortReader(Reader):
    """Of the short card. What that leaves open, such as ties, it settles in the plainest way."""

    def __init__(self, page, rules):
        self.rules, self.unread = rules, html.unescape(re.search(r'<p class="short">(.*?)</p>', page)[1])
        read, part = self.read, self.part
        self.opens_down = self.by_mates = self.flips = False
        self.kept, self.spared, self.last_take = (), (), None
        self.wanted = self.named(part(rf"Take the discard only (?:to {MATCH}, or )?if (?:low \(|it's )(.*?)\)?\."))
        self.spoiled = self.named(part(rf"(?:, never {MATCH}ing|(?:Pair|Match) anything but) (.*?)(?=[;.])"))
        self.low = self.wanted if read(rf"Put low cards together in columns; {MATCH} others\.") else set()
        read(r"(?:Pair|Match) if you can\.")
        self.alike = ANY if read(r"Keep like cards together in columns\.") else -ANY
        covering = r"(?:Otherwise c|C)over (?:an unknown card with (.*?)|a face-down card while opponents have (.*?))\."
        self.covering, self.cover_while = read(covering)
        assert read(rf"Otherwise replace your highest(?: un{MATCH}ed)?, if higher\.")
        self.blocks = bool(read(rf"Never throw what the next player could {MATCH}\."))
        self.taking_lines = ["Go out", "Pair", "Low", "Alike", "Cover", "Improve"]
        self.order = self.taking_lines + ["Block"] * self.blocks
        pack = [rules.values[rank] for rank, count in rules.deck.items() for _ in range(count)]
        self.own = part(rf"unknown cards count {N}", sum(pack) // len(pack))
        self.knocks = read(rf"Knock if your total plus turn is {N} or less, or total is {N} or less")
        self.goes_out = read(rf"Go out (with a {MATCH}, or )?on (?:a total of )?{N} or less")
        assert not re.sub(r"[;,.]", "", self.unread).strip(), self.unread

    def range_of(self, line, steady):
        return steady or ("any" if is_within(self.fewest(), self.cover_while) else "never")

    def would_close(self, ranks, thrown, card=None, slot=None):
        total = self.total(ranks, self.own)
        if self.knocks:
            return total + self.turn <= self.knocks[0] or total <= self.knocks[1]
        with_a_match, most = self.goes_out
        return total <= most or bool(with_a_match and self.makes_match(card, slot) and card not in self.spoiled)
