"""Perfect play by plain recursion over the oracle's moves. It knows no symmetry, and shares no code with the solver."""

import copy

from tests import oracle

UNSEEN = "unseen"  # in place of a face-down card's rank, which is drawn only when it comes to light


class Recursion:
    def __init__(self, rules):
        self.rules, self.known = rules, {}
        pack = oracle.full_deck(rules, 2)
        self.chances = {rank: count / pack.total() for rank, count in pack.items() if count}

    def deal(self, top):
        return oracle.Hole(self.rules, [[UNSEEN] * self.rules.slots] * 2, top)

    def as_seen(self, hole):
        """A copy of a real hole, without the cards that lie face down."""
        hole = _copy(hole)
        for card in (card for grid in hole.grids for card in grid if not card.face_up):
            card.rank = UNSEEN
        return hole

    def game_value(self):
        return sum(chance * self.value(self.deal(top)) for top, chance in self.chances.items())

    def value(self, hole):
        """The first seat's expected margin."""
        key = (tuple(card.rank for grid in hole.grids for card in grid), hole.closer)
        if not hole.over:
            top = hole.pile[-1] if hole.phase != oracle.PLACE else (hole.held.rank, hole.taken)
            key += (top, hole.mover, hole.phase, *hole.turns)
        if key not in self.known:
            best = min if hole.mover else max
            self.known[key] = self._score(hole) if hole.over else best(self.after(hole, a) for a in hole.legal())
        return self.known[key]

    def after(self, hole, action):
        """The first seat's expected margin once the mover has chosen this action."""
        shows_a_card = action >= oracle.SLOT and hole.grid[action - oracle.SLOT].rank == UNSEEN
        if not (shows_a_card or action == oracle.STOCK):
            return self.value(self.moved(hole, action, None))
        return sum(chance * self.value(self.moved(hole, action, rank)) for rank, chance in self.chances.items())

    def moved(self, hole, action, rank):
        """A copy after an action, in which `rank` is the card that comes to light, if one does."""
        hole = _copy(hole)
        if action >= oracle.SLOT and hole.grid[action - oracle.SLOT].rank == UNSEEN:
            hole.grid[action - oracle.SLOT].rank = rank
        hole.play(action, rank)
        return hole

    def _score(self, hole):
        for card in (card for grid in hole.grids for card in grid if card.rank == UNSEEN):
            mean = 0
            for card.rank, chance in self.chances.items():
                mean += chance * self.value(hole)
            card.rank = UNSEEN
            return mean
        first, second = hole.strokes()
        return second - first


def _copy(hole):
    twin = copy.copy(hole)
    twin.grids = [[oracle.Card(card.rank, card.face_up) for card in grid] for grid in hole.grids]
    twin.held = hole.held and oracle.Card(hole.held.rank)
    for name in ("pile", "turns", "takes", "last_take", "last_discard"):
        setattr(twin, name, list(getattr(hole, name)))
    twin.seen = [[] for _ in hole.seen]
    return twin
