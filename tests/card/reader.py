"""A player who has the rules of the game and the printed page, and nothing else.

It reads every sentence of the page's steps, and fails on one that it does not know. It shares no code with the card.
"""

import html
import re
from dataclasses import dataclass

from golfsim import Action, Phase
from tests.oracle import grid_score

N = r"(-?\d+)"
CAP = rf"(?:, (?:up to|from 0 to) {N}|, if positive)?"
GONE = "gone"


def words_of(page):
    """All that a person sees as text. The cards of the examples are pictures."""
    return html.unescape(re.sub(r"<style>.*?</style>|<title>.*?</title>|<[^>]*>", " ", page, flags=re.DOTALL)).split()


@dataclass
class Grid:
    ranks: list  # None where the mover does not know the card
    face_down: list
    peeked: list
    fees: int


class Reader:
    def __init__(self, page, rules):
        self.rules, steps = rules, "".join(re.findall(r"<section>.*?</section>", page, re.DOTALL))
        rows = [re.findall(r"<td>(.*?)</td>", row) for row in re.findall(r"<tr>(.*?)</tr>", steps)]
        self.table = list(zip(*rows, strict=True))
        self.unread = html.unescape(" ".join(re.findall(r"<p>(.*?)</p>", steps)))
        read = self.read
        self.opens_down = read(r"Start left, and go (down|across)\.") == ["down"]
        self.flat = read(rf"Score your grid, with unknown cards (?:by the table|as {N})\.")[0]
        self.settled = read(rf"Subtract {N} for each (?:matched column|column that is matched, or all {N} or less)\.")
        self.alike = read(rf"For each line one card short of a match, subtract one like card's score{CAP}\.")
        self.take = read(
            rf"Take the discard only if it saves {N} or more, and (matches for you or )?scores {N} or less\."
        )
        self.take_out = read(rf"But take {N} or less to go out\.")
        (self.discarding,) = read(rf"Make the move that saves most from your count; discarding saves {N}\.")
        self.feeding = read(rf"Throwing what matches for the next player costs its score{CAP}\.")
        assert read(r"(Ties): discard, then the column with most unknown cards, then reading order\.")
        read(r"Turn up the first (card|unknown card \(or failing that, known one\)) whose column-mates show most\.")
        self.last_turn = read(rf"Unknown cards count {N}\.")
        assert read(r"(Skip) (?:the subtracting|the cost|the subtracting and the cost)\.") or not (
            self.last_turn and (self.settled or self.alike or self.feeding)
        )
        self.read_closing()
        self.flips = read(r"Otherwise, if ready to go out, flip (your last|a) card instead of drawing\.")
        read(r"Never (?:pay to peek|flip instead of drawing)\.")
        assert not re.sub(r"[;,.]|\b(and|add|or)\b", "", self.unread).strip(), self.unread

    def read(self, pattern):
        """The parts of a sentence, which is then struck out; or None if the page lacks it."""
        found = re.search(pattern, self.unread)
        if not found:
            return None
        self.unread = self.unread.replace(found[0], "", 1)
        return [int(part) if part and re.fullmatch(N, part) else part for part in found.groups()] or [True]

    def number(self, pattern, default=0):
        return (self.read(pattern) or [default])[0]

    def read_closing(self):
        read, number = self.read, self.number
        self.own = number(rf"Score (?:your grid|the grid you would end with)(?:, with unknown cards as {N})?") or 0
        times = read(rf"(?:{N} times |(twice) )?your turn number")
        self.per_turn = 0 if times is None else 2 if times[1] else 1 if times[0] is None else times[0]
        self.per_face_down = number(rf"{N} per face-down card, beyond one, of the opponent with fewest")
        self.per_feed = number(rf"{N} if the discard matches for the next player")
        self.counts_saving = bool(read(r"subtract(?:ing)? half of what the swap saves"))
        self.share = self.offset = 0
        if alone := read(rf"(?:Knock|Go out) if that is {N} or less"):
            (self.offset,) = alone
        elif limit := read(rf"(?:Knock|Go out) if that is at (?:most (?:{N} over )?|least {N} under )(half )?the best"):
            self.share, self.offset = 0.5 if limit[2] else 1, (limit[0] or 0) - (limit[1] or 0)
            assert read(r"opponent's (?:showing )?score")
        self.never_seen = self.peeked = number(rf"counting hidden cards as {N}")
        if both := read(rf"counting never-seen cards as {N}(?:,| and) peeked ones as {N}"):
            self.never_seen, self.peeked = both
        self.pairs_over = number(rf"a peeked card's column as 0 if it shows over {N}", None)
        self.sure = number(rf"on a grid of {N} or less", None)
        self.patience = number(rf"from turn {N}", None)
        read(r"always (?:knock|go out)")
        read(r"Otherwise keep a card face down|Turn your last card up only to knock")

    def act(self, view):
        return [self.move(view, game) for game in range(view.n)]

    def move(self, view, game):
        names = {-1: None, -2: GONE} | dict(enumerate(view.ranks))
        parts = (view.cards[game].tolist(), (~view.face_up[game]).tolist(), view.peeked[game].tolist(), view.fees[game])
        self.me, *self.others = (Grid([names[n] for n in cards], *rest) for cards, *rest in zip(*parts, strict=True))
        self.turn, self.is_last = int(view.turn[game]) + 1, view.closer[game] >= 0
        legal, top, held, rules = view.legal[game], names[view.top[game]], names[view.held[game]], self.rules
        slots = [slot for slot in range(rules.slots) if legal[Action.SLOT + slot]]
        on_last = sum(self.me.face_down) == 1 and not self.is_last
        if legal[Action.KNOCK] and self.would_close(self.me.ranks, top):
            return Action.KNOCK
        if view.phase == Phase.KNOCK:
            return Action.PASS
        if view.phase == Phase.OPEN:
            return Action.SLOT + min(slots, key=lambda slot: (slot % rules.columns * self.opens_down, slot))
        if view.phase == Phase.FLIP:
            if legal[Action.PASS] and on_last and not self.would_close(self.me.ranks, top):
                return Action.PASS
            return Action.SLOT + max(slots, key=self.wish_to_flip)
        if view.phase == Phase.DRAW:
            (urge, saving, _), _ = max(self.swaps(top, on_last), key=lambda swap: swap[0])
            least, matches, highest = self.take
            wanted = rules.values[top] <= highest or (matches and self.matches_for(self.me, top))
            goes_out = urge > 0 and self.take_out and rules.values[top] <= self.take_out[0]
            if (wanted and saving >= least) or goes_out:
                return Action.TAKE
            may_flip = self.flips and not self.is_last and (on_last or self.flips == ["a"])
            if may_flip and self.would_close(self.me.ranks, top):
                return Action.SLOT + max(slots, key=self.wish_to_flip)
            return Action.STOCK
        moves = self.swaps(held, on_last)
        if legal[Action.DISCARD]:
            urge = self.urge(self.me.ranks, held) if on_last and rules.flip_on_discard != "never" else 0
            urge = urge if rules.flip_on_discard == "forced" else max(urge, 0)
            moves.insert(0, ((urge, self.discarding - self.cost(held), 99), Action.DISCARD))
        return max(moves, key=lambda move: move[0])[1]

    def column(self, slot):
        return range(slot % self.rules.columns, self.rules.slots, self.rules.columns)

    def wish_to_flip(self, slot):
        mates = [self.me.ranks[other] for other in self.column(slot) if other != slot]
        return self.me.ranks[slot] is None, sum(self.rules.values[rank] for rank in mates if rank)

    def swaps(self, card, on_last):
        """Each as ((the urge to go out, its saving, its column's unknown cards), the action), in reading order."""
        moves, mine = [], self.me.ranks
        before = self.count(mine)
        for slot, old in enumerate(mine):
            if old != GONE and not self.is_locked(self.me, slot):
                after = [card if place == slot else rank for place, rank in enumerate(mine)]
                closes = on_last and self.me.face_down[slot] and self.rules.placed == "up"
                unknown = sum(mine[other] is None for other in self.column(slot))
                saving = before - self.count(after) - self.cost(old)
                merit = self.urge(after, old, saving) if closes else 0, saving, unknown
                moves.append((merit, Action.SLOT + slot))
        return moves

    def urge(self, ranks, thrown, saving=0):
        return int(self.rules.knock == "never") if self.would_close(ranks, thrown, saving) else -1

    def score(self, ranks, unknown=0):
        return grid_score(self.rules, [None if rank == GONE else rank for rank in ranks]) + unknown * ranks.count(None)

    def unknown_count(self):
        if self.is_last:
            return self.last_turn[0]
        fewest = min(sum(grid.face_down) - sum(grid.peeked) for grid in self.others)
        counts = [int(count) for span, count in self.table if fewest >= int(re.match(r"\d+", span)[0])]
        return counts[0] if self.table else self.flat

    def lines(self, kinds):
        rules = self.rules
        rows = [list(range(first, first + rules.columns)) for first in range(0, rules.slots, rules.columns)]
        by_kind = {"row": rows, "column": [list(self.column(first)) for first in range(rules.columns)]}
        if "diagonal" in rules.matches:
            by_kind["diagonal"] = [[row[side * n + min(side, 0)] for n, row in enumerate(rows)] for side in (1, -1)]
        return [line for kind in kinds for line in by_kind.get(kind, [])]

    def short_of_one(self, cards):
        """The rank that all of a line's cards but one have, if any."""
        return {rank for rank in cards if rank not in (None, GONE) and cards.count(rank) == len(cards) - 1}

    def count(self, ranks):
        total, values = self.score(ranks, self.unknown_count()), self.rules.values
        if self.is_last:
            return total
        for line in self.lines(["column"]) if self.settled else []:
            cards, (less, low) = [ranks[slot] for slot in line], self.settled
            if all(card not in (None, GONE) for card in cards):
                total -= less * (len(set(cards)) == 1 or (low is not None and all(values[c] <= low for c in cards)))
        for line in self.lines(self.rules.matches) if self.alike else []:
            for rank in self.short_of_one([ranks[slot] for slot in line]) if len(line) > 2 else []:
                total -= self.capped(values[rank], self.alike[0])
        return total

    def capped(self, value, most):
        return max(value if most is None else min(value, most), 0)

    def is_locked(self, grid, slot):
        kept = {"none": None, "face-up": [slot], "column": self.column(slot)}[self.rules.locked]
        return kept is not None and not any(grid.face_down[other] for other in kept)

    def matches_for(self, grid, card):
        return any(
            card in self.short_of_one([grid.ranks[slot] for slot in line])
            and not any(grid.ranks[slot] != card and self.is_locked(grid, slot) for slot in line)
            for line in self.lines(self.rules.matches)
        )

    def cost(self, thrown):
        feeds = self.feeding and not self.is_last and self.matches_for(self.others[0], thrown)
        return self.capped(self.rules.values[thrown], self.feeding[0]) if feeds else 0

    def their_score(self, grid):
        score = self.score(grid.ranks) + grid.fees
        for slot, rank in enumerate(grid.ranks):
            if rank is None and grid.peeked[slot]:
                shown = [self.rules.values[grid.ranks[other]] for other in self.column(slot) if grid.ranks[other]]
                is_pair = self.pairs_over is not None and shown and shown[0] > self.pairs_over
                score += -shown[0] if is_pair else self.peeked
            elif rank is None:
                score += self.never_seen
        return score

    def would_close(self, ranks, thrown, saving=0):
        grid = self.score(ranks, self.own)
        mine = grid + self.per_turn * self.turn + self.per_feed * self.matches_for(self.others[0], thrown)
        mine += self.per_face_down * (min(sum(other.face_down) for other in self.others) - 1)
        mine -= self.counts_saving * saving / 2
        is_sure = (self.sure is not None and grid <= self.sure) or (self.patience and self.turn >= self.patience)
        return is_sure or mine <= self.share * min(map(self.their_score, self.others)) + self.offset
