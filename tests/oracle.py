"""Golf in plain, slow Python, written to be read. It shares no code with the engine."""

import itertools
from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction

OPEN, DRAW, PLACE, FLIP, KNOCKING = range(5)
STOCK, TAKE, DISCARD, KNOCK, PASS, SLOT = range(6)


def full_deck(rules, players):
    packs = {"auto": 1 if players <= 4 else 2, "endless": 1}.get(rules.decks, rules.decks)
    pack = Counter(rules.deck) + Counter(X=rules.jokers)
    return Counter({rank: count * packs for rank, count in pack.items()})


def columns_of(rules):
    return [[row * rules.columns + column for row in range(rules.rows)] for column in range(rules.columns)]


def grid_score(rules, ranks):
    """The strokes of a list of ranks, in which None is no card."""

    def alike(slots):
        return ranks[slots[0]] is not None and len({ranks[slot] for slot in slots}) == 1

    columns, size = columns_of(rules), rules.rows
    lines = {
        "column": columns,
        "row": [list(row) for row in zip(*columns, strict=True)],
        "diagonal": [[n * size + n for n in range(size)], [n * size + size - 1 - n for n in range(size)]],
    }
    matches = [
        line for kind, kinds_lines in lines.items() if kind in rules.matches for line in kinds_lines if alike(line)
    ]
    for kind, areas in (("column-pair", columns), ("anywhere", [range(len(ranks))])):
        for area in areas if kind in rules.matches else []:
            for rank in set(ranks) - {None}:
                free = [slot for slot in area if ranks[slot] == rank and not any(slot in match for match in matches)]
                matches += zip(free[::2], free[1::2], strict=False)

    strokes = sum(rules.match_values.get(ranks[match[0]], rules.match_score) for match in matches)
    for left, right in itertools.pairwise(columns):
        strokes += sum(
            rules.square_bonus for row in range(size - 1) if alike(left[row : row + 2] + right[row : row + 2])
        )
    for slot, rank in enumerate(ranks):
        if rank is not None and (rank in rules.match_keeps or not any(slot in match for match in matches)):
            strokes += rules.values[rank]
    filled = Counter(ranks[column[0]] for column in columns if alike(column))
    return strokes + sum(rules.multi_match.get(str(count), 0) for count in filled.values())


def with_penalty(rules, strokes, closer):
    strokes = list(strokes)
    if closer is not None:
        best_other = min(strokes[:closer] + strokes[closer + 1 :])
        if best_other < strokes[closer] or (rules.penalty_on_tie and best_other == strokes[closer]):
            named = {"none": 0, "double": max(strokes[closer], 0), "worst": max(strokes) - strokes[closer]}
            strokes[closer] += named.get(rules.penalty, rules.penalty) + rules.penalty_extra
        else:
            strokes[closer] = min(strokes[closer], 0) if rules.closer_scores_zero else strokes[closer]
            strokes[closer] += rules.closer_bonus
    return strokes


@dataclass
class Card:
    rank: str | None  # None once its column is removed
    face_up: bool = False
    looked_at: bool = False
    known_to: set = field(default_factory=set)
    from_reshuffle: bool = False
    placed: bool = False


class Hole:
    def __init__(self, rules, grids, discard, starter=0):
        """`starter` None leaves it to the highest face-up cards."""
        self.rules, self.players, self.starter = rules, len(grids), starter
        self.everyone = set(range(self.players))
        self.grids = [[Card(rank) for rank in grid] for grid in grids]
        self.pile = [discard]
        self.stock = full_deck(rules, self.players)
        self.endless = rules.decks == "endless"
        if not self.endless:
            self.stock.subtract([discard, *(rank for grid in grids for rank in grid)])
        assert min(self.stock.values()) >= 0
        self.reshuffles = 0
        self.seen = [[] for _ in grids]  # by each seat: (player, phase, action, top, came, went)
        self.held, self.taken, self.has_peeked = None, False, False
        self.turns, self.takes, self.fees = ([0] * self.players for _ in range(3))
        self.last_take, self.last_discard = ([None] * self.players for _ in range(2))
        self.closer, self.over, self.mover, self.phase, self.opened = None, False, 0, OPEN, 0
        if rules.opening_cards == 0:
            self.start_play()

    @property
    def grid(self):
        return self.grids[self.mover]

    def face_down(self):
        return [slot for slot, card in enumerate(self.grid) if not card.face_up]

    def legal(self):
        rules, face_down = self.rules, [SLOT + slot for slot in self.face_down()]
        if self.phase == OPEN:
            return [SLOT + slot for slot in self.face_down() if self.may_open(slot)]
        if self.phase == DRAW:
            knock = rules.knock == "instead-of-turn" and self.closer is None
            may_peek = rules.peek_cost > 0 and not self.has_peeked
            return [STOCK, TAKE] + [KNOCK] * knock + face_down * (may_peek or rules.flip_turn)
        if self.phase == PLACE:
            swaps = [SLOT + slot for slot in self.replaceable()]
            return [DISCARD] * (rules.put_back or not self.taken) + swaps
        if self.phase == FLIP:
            on_last = rules.flip_on_discard == "forced-except-last" and len(face_down) == 1
            return [PASS] * (rules.flip_on_discard == "optional" or on_last) + face_down
        return [KNOCK, PASS]

    def replaceable(self):
        columns = (
            [[slot] for slot in range(len(self.grid))] if self.rules.locked == "face-up" else columns_of(self.rules)
        )
        shown = [slot for column in columns if all(self.grid[slot].face_up for slot in column) for slot in column]
        locked = [] if self.rules.locked == "none" else shown
        return [slot for slot, card in enumerate(self.grid) if card.rank is not None and slot not in locked]

    def may_open(self, slot):
        row, column = divmod(slot, self.rules.columns)
        bottom = row == self.rules.rows - 1
        corner = (row == 0 or bottom) and column in (0, self.rules.columns - 1)
        opened = {place % self.rules.columns for place, card in enumerate(self.grid) if card.face_up or card.looked_at}
        allowed = {
            "any": True,
            "bottom": bottom,
            "corners": corner,
            "column": opened <= {column},
            "apart": column not in opened,
        }
        return allowed[self.rules.opening_slots] and not self.grid[slot].looked_at

    def play(self, action, drawn=None):
        """`drawn` is the rank that the stock gives."""
        assert not self.over
        assert action in self.legal()
        card = self.grid[action - SLOT] if action >= SLOT else None
        self.show(action, card, drawn)
        if self.phase == OPEN:
            self.open(card)
        elif self.phase == DRAW:
            self.draw(action, card, drawn)
        elif self.phase == PLACE:
            self.place(action, card)
        elif self.phase == FLIP:
            if card:
                self.turn_up(card)
            self.after_placing()
        else:
            self.closer = self.mover if action == KNOCK else None
            self.finish_turn()

    def show(self, action, card, drawn):
        """Notes what each seat sees of a move that is about to be made."""
        top = self.pile[-1] if self.pile else None
        came, to_all, went = card and card.rank, self.phase == FLIP or self.rules.flip_turn, None
        if self.phase == OPEN:
            to_all = self.rules.opening == "flip"
        elif action in (STOCK, TAKE):
            came, to_all = top if action == TAKE else drawn, action == TAKE
        elif self.phase == PLACE:
            came, went = card and self.held.rank, (card or self.held).rank
            to_all = self.taken or self.rules.placed == "up" or (card and card.face_up)
        for seat, seen in enumerate(self.seen):
            seen.append((self.mover, self.phase, action, top, came if to_all or seat == self.mover else None, went))

    def turn_up(self, card):
        card.face_up, card.looked_at, card.known_to = True, False, set(self.everyone)

    def look_at(self, card):
        card.looked_at = True
        card.known_to.add(self.mover)

    def open(self, card):
        (self.turn_up if self.rules.opening == "flip" else self.look_at)(card)
        self.opened += 1
        if self.opened == self.rules.opening_cards:
            self.remove_columns()
            self.opened, self.mover = 0, self.mover + 1
            if self.mover == self.players:
                self.start_play()

    def start_play(self):
        if self.starter is None:
            showing = [sum(self.rules.values[c.rank] for c in grid if c.face_up and c.rank) for grid in self.grids]
            self.starter = showing.index(max(showing))
        self.mover, self.phase = self.starter, DRAW

    def draw(self, action, card, drawn):
        if card and self.rules.flip_turn:
            self.turn_up(card)
            self.last_take[self.mover] = self.last_discard[self.mover] = None
            self.after_placing()
            return
        if card:
            self.look_at(card)
            self.fees[self.mover] += self.rules.peek_cost
            self.has_peeked = True
            return
        self.last_take[self.mover] = self.pile[-1] if action == TAKE else None
        if action == KNOCK:
            self.closer, self.last_discard[self.mover] = self.mover, None
            self.finish_turn()
            return
        self.phase, self.taken = PLACE, action == TAKE
        if self.taken:
            self.held = Card(self.pile.pop(), known_to=set(self.everyone))
            self.takes[self.mover] += 1
            return
        if self.stock.total() == 0:
            self.stock, self.pile = Counter(self.pile[:-1]), self.pile[-1:]
            self.reshuffles += 1
            for other in (other for grid in self.grids for other in grid):
                other.from_reshuffle = False
        assert self.stock[drawn] > 0
        self.stock[drawn] -= not self.endless
        self.held = Card(drawn, known_to={self.mover}, from_reshuffle=self.reshuffles > 0)

    def place(self, action, old):
        held, self.held, self.taken = self.held, None, False
        if old:
            self.grid[action - SLOT] = held
            held.placed = True
            (self.turn_up if old.face_up or self.rules.placed == "up" else self.look_at)(held)
        self.pile.append((old or held).rank)
        self.last_discard[self.mover] = self.pile[-1]
        if not old and self.rules.flip_on_discard != "never" and self.face_down():
            self.phase = FLIP
        else:
            self.after_placing()

    def remove_columns(self):
        for column in columns_of(self.rules) if self.rules.remove_matches else []:
            cards = [self.grid[slot] for slot in column]
            if cards[0].rank and all(card.face_up and card.rank == cards[0].rank for card in cards):
                self.pile += [card.rank for card in cards]
                for card in cards:
                    card.rank = None

    def after_placing(self):
        pile = len(self.pile)
        self.remove_columns()
        if len(self.pile) > pile:
            self.last_discard[self.mover] = self.pile[-1]
        if self.closer is None and not self.face_down():
            self.closer = self.mover
        if self.closer is None and self.rules.knock == "after-turn":
            self.phase = KNOCKING
        else:
            self.finish_turn()

    def finish_turn(self):
        self.turns[self.mover] += 1
        self.mover, self.phase, self.has_peeked = (self.mover + 1) % self.players, DRAW, False
        if self.closer is None:
            self.over = self.turns[self.mover] >= self.rules.turn_cap
        else:
            self.over = not self.rules.last_lap or self.mover == self.closer
        ran_out = self.rules.empty_stock == "end" and self.stock.total() == 0
        self.capped = self.over and self.closer is None and not ran_out
        self.over |= ran_out

    def strokes(self):
        grids = [grid_score(self.rules, [card.rank for card in grid]) for grid in self.grids]
        return with_penalty(self.rules, [a + b for a, b in zip(grids, self.fees, strict=True)], self.closer)

    def view(self):
        """What the mover knows, in the form of one game of a `View`."""
        ranks, me = list(self.rules.ranks), self.mover
        order = [(me + step) % self.players for step in range(self.players)]
        grids = [self.grids[seat] for seat in order]
        cards = [card for grid in grids for card in grid] + [self.held] * bool(self.held)

        def index(rank):
            return -1 if rank is None else ranks.index(rank)

        unseen = full_deck(self.rules, self.players)
        if not self.endless:
            unseen.subtract(self.pile + [card.rank for card in cards if me in card.known_to and card.rank])
        reshuffled = Counter(card.rank for card in cards if card.from_reshuffle and me not in card.known_to)
        reshuffled += self.stock if self.reshuffles else Counter()
        return {
            "legal": [action in self.legal() for action in range(SLOT + len(self.grid))],
            "cards": [
                [-2 if not c.rank else index(c.rank) if me in c.known_to else -1 for c in grid] for grid in grids
            ],
            "face_up": [[card.face_up for card in grid] for grid in grids],
            "peeked": [[card.looked_at for card in grid] for grid in grids],
            "placed": [[card.placed and not card.face_up for card in grid] for grid in grids],
            "public": [[card.known_to == self.everyone for card in grid] for grid in grids],
            "top": index(self.pile[-1] if self.pile else None),
            "held": index(self.held and self.held.rank),
            "taken": self.taken,
            "unseen": [unseen[rank] for rank in ranks],
            "stock_size": self.stock.total(),
            "reshuffled": [reshuffled[rank] for rank in ranks],
            "last_take": [index(self.last_take[seat]) for seat in order],
            "last_discard": [index(self.last_discard[seat]) for seat in order],
            "fees": [self.fees[seat] for seat in order],
            "closer": -1 if self.closer is None else order.index(self.closer),
            "turn": self.turns[me],
        }


def estimate(hole, new_card=None, slot=None):
    """The mover's estimate, with a card put in a slot if one is given."""
    deck = full_deck(hole.rules, hole.players)
    mean = Fraction(sum(hole.rules.values[rank] * count for rank, count in deck.items()), deck.total())
    known = [hole.mover in card.known_to or place == slot for place, card in enumerate(hole.grid)]
    ranks = [new_card if place == slot else card.rank if known[place] else None for place, card in enumerate(hole.grid)]
    return grid_score(hole.rules, ranks) + known.count(False) * mean


def greedy(hole, take_at=3, knock_at=10, patience=30):
    legal, impatient = hole.legal(), hole.turns[hole.mover] >= patience
    if KNOCK in legal and (impatient or estimate(hole) <= knock_at):
        return KNOCK
    if hole.phase not in (DRAW, PLACE):
        return PASS if PASS in legal else legal[0]
    if impatient:
        return STOCK if hole.phase == DRAW else SLOT + hole.face_down()[0]
    card, before = hole.pile[-1] if hole.phase == DRAW else hole.held.rank, estimate(hole)
    gains = {slot: before - estimate(hole, card, slot) for slot in hole.replaceable()}
    best = max(gains, key=gains.get)
    if hole.phase == DRAW:
        return TAKE if gains[best] >= take_at else STOCK
    return SLOT + best if gains[best] > 0 or DISCARD not in legal else DISCARD
