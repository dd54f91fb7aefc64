"""A person who watches a recorded game, and reports it to a followed one in the fewest steps."""

from collections import defaultdict

import golfsim
from golfsim.interactive.following import FollowedGame
from golfsim.interactive.session import NEXT_HOLE
from golfsim.interactive.unseen import HAND, TOP
from golfsim.records.format import RecordFile
from golfsim.records.replay import replay_file


def recorded(path, agent, rules, players, seed=1):
    """A new game's holes, each with the engine's view at every move."""
    golfsim.simulate(agent, rules=rules, players=players, games=1, seed=seed, threads=1, record=path, overwrite=True)
    views = defaultdict(list)

    def keep(decision, _, holes):
        for index, hole in enumerate(holes):
            views[hole.record.line].append(decision.view[index])

    return [(hole, views[hole.record.line]) for hole in replay_file(RecordFile(path), keep)]


class Reporter:
    """`before` is called with the game and each step to be taken, and `deciding` with both views at each own move."""

    def __init__(self, holes, me, before=lambda game, step: None, deciding=lambda followed, true: None):
        first = holes[0][0].record
        self.game = FollowedGame(first.rules, len(first.grids), me)
        self.turns = []  # the steps of each of the opponents'
        self._before, self._deciding = before, deciding
        for number, (hole, views) in enumerate(holes):
            if number:
                self._tap(NEXT_HOLE)
            self._report(hole, views)

    def _tap(self, step):
        self._before(self.game, step)
        self.game.play(step)

    def _name_what_shows(self, cards):
        while self.game.wanted is not None and self.game.mover is not None:
            self._tap(f"card {cards[self.game.wanted]}")

    def _report(self, hole, views):
        game, rules = self.game, self.game.rules
        cards = dict(enumerate(" ".join(hole.record.grids).replace("/", " ").split())) | {TOP: hole.record.discard}
        self._name_what_shows(cards)
        for number, ((seat, phase, move), view) in enumerate(zip(hole.steps, views, strict=True)):
            verb, _, word = move.partition(" ")
            if verb in ("stock", "take"):
                cards[HAND] = word or view.ranks[view.top[0]]
                turn_start = len(game.steps)
            if seat == game.me:
                self._deciding(game.view(), view)
                self._tap(f"card {word}" if verb == "stock" else move)
            elif verb == "discard" and not view.taken[0]:
                self._tap(f"card {cards[HAND]}")
            elif verb == "knock" or (verb != "stock" and len(game.events) <= number):
                self._tap(move)
            self._name_what_shows(cards)
            if verb == "swap":
                cards[seat * rules.slots + (int(word[1]) - 1) * rules.columns + "abcdef".index(word[0])] = cards[HAND]
            if seat != game.me and phase in ("place", "flip", "knock"):
                self.turns.append(game.steps[turn_start:])
        while game.wanted is not None:
            self._tap(f"card {cards[game.wanted]}")
