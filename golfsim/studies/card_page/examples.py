"""Worked examples: positions from a card's own play, with the move that it made and the sums behind it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from golfsim.agents.card.agent import CardPlayer, Reasons
from golfsim.agents.card.numbers import Card
from golfsim.agents.card.wording import verb
from golfsim.engine.batch import BatchState
from golfsim.engine.view import Flags, View
from golfsim.rules.cards import HIDDEN, REMOVED
from golfsim.rules.moves import Action, Phase
from golfsim.studies.closing import chance_in, closing_phases
from golfsim.studies.facts import GridFacts

MOST_EXAMPLE_WORDS = 34  # of all three
_HOLES, _SEED, _MOST_TURNS = 512, 1, 20


@dataclass(frozen=True)
class Face:
    rank: str  # empty if the player does not know it
    lies: str  # up, down, peeked or gone
    chosen: bool = False

    @property
    def spoken(self) -> str:
        """For a screen reader."""
        lying = {"up": "", "down": "face-down ", "peeked": "peeked ", "gone": "removed "}[self.lies]
        return f"{lying}{self.rank or 'card'}{', marked' * self.chosen}"


@dataclass(frozen=True)
class Example:
    mine: list[list[Face]]
    theirs: list[list[Face]]
    pile: str  # what the single card is
    card: Face
    words: str


def worked_examples(card: Card) -> list[Example]:
    """A take, a placing and a closing, against one opponent. A plainer case stands in for one that never comes up."""
    player = CardPlayer(card)
    found = dict[tuple[int, int], Example]()
    batch = BatchState(card.rules, 2, _HOLES, _SEED)
    batch.seat([player] * 2, stops=list(Phase))
    batch.start(batch.everyone, batch.everyone)
    for decision in batch.decisions():
        view = decision.view
        if view.turn.min() > _MOST_TURNS or {(0, 0), (1, 0), (2, 0)} <= found.keys():
            break
        reasons = player.reasons(view)
        for kind, games in _cases(card, GridFacts(view, reasons.action), reasons):
            if kind not in found and games.any():
                found[kind] = _example(card, player, view[int(games.argmax())])
        batch.move(decision.games, reasons.action)
    best = {kind[0]: kind for kind in sorted(found, reverse=True)}
    return [found[best[topic]] for topic in sorted(best)[:3]]


def _cases(card: Card, position: GridFacts, reasons: Reasons) -> Iterator[tuple[tuple[int, int], Flags]]:
    """The games that would serve, by topic and then from the most telling."""
    view = position.view
    action = reasons.action
    numbers = card.numbers
    # With no rank in common between the players, no cost of feeding clouds the sums.
    in_hand = np.column_stack([position.mine, position.card])
    shares_a_rank = ((in_hand[:, :, None] == view.cards[:, 1, None]) & (in_hand[:, :, None] >= 0)).any(axis=(1, 2))
    midway = (view.turn >= 2) & (view.closer < 0) & ~shares_a_rank
    staying = ~position.closing_slot.any(axis=1)
    if position.drawing:
        takes = (action == Action.TAKE) & staying
        yield (0, 0), takes & midway & position.pairs & (position.card_value > max(numbers.take_up_to, position.mean))
        yield (0, 1), takes & midway
        yield (0, 2), (action == Action.STOCK) | takes
        yield (3, 0), action == Action.STOCK
    if position.placing:
        swaps = (action >= Action.SLOT) & staying & ~view.taken
        on_unknown = (position.usual_slot & position.unknown).any(axis=1) & ~position.pairs
        on_known = np.where(position.unknown, -np.inf, position.gains).max(axis=1)
        has_worse = (on_known > 0) & (on_known < reasons.saving)
        yield (1, 0), swaps & midway & on_unknown & has_worse & (position.card_value > numbers.take_up_to)
        yield (1, 1), swaps
        yield (1, 2), action == Action.DISCARD
    if view.phase in closing_phases(card.rules):
        chance = chance_in(position)
        by_sums = reasons.doubled_score / 2 <= numbers.share * reasons.theirs + numbers.offset
        closes = chance.games & (action == chance.close) & by_sums
        is_sure = chance.known <= (-np.inf if numbers.sure_at is None else numbers.sure_at)
        yield (
            (2, 0),
            closes & midway & ~is_sure & (chance.known > 0) & ((reasons.theirs | reasons.doubled_score) % 2 == 0),
        )
        yield (2, 1), closes


def _example(card: Card, player: CardPlayer, game: View) -> Example:
    action, saving, doubled_score, theirs = (int(part[0]) for part in player.reasons(game))
    position = GridFacts(game, np.array([action]))
    numbers = card.numbers
    slot = action - Action.SLOT
    rank = game.ranks[position.card[0]]
    chance = chance_in(position) if game.phase in closing_phases(card.rules) else None
    if chance and chance.games[0] and chance.close[0] == action:
        start = f"Turn {game.turn[0] + 1}: you" if numbers.per_turn else "You"
        their_count = f", they count {theirs}" * bool(numbers.share)
        words = f"{start} count {doubled_score / 2:g}{their_count}. {verb(card.rules).capitalize()}."
    elif action == Action.TAKE:
        words = f"Take the {rank}: it {'matches, and ' * bool(position.pairs[0])}saves {saving}."
    elif action >= Action.SLOT:
        words = f"The marked place is best: it saves {saving}."
    else:
        words = f"Leave the {rank}, and draw." if position.drawing else f"Discard the {rank}."
    pile = "Drawn" if position.placing and not game.taken[0] else "Taken" if position.placing else "Discard"
    single = Face(rank, "up", action == Action.TAKE)
    return Example(_grid(game, 0, slot), _grid(game, 1), pile, single, words)


def _grid(game: View, player: int, chosen: int = -1) -> list[list[Face]]:
    faces = []
    for slot, rank in enumerate(game.cards[0, player].tolist()):
        lies = "up" if game.face_up[0, player, slot] else "peeked" if game.peeked[0, player, slot] else "down"
        name = "" if rank in (HIDDEN, REMOVED) else game.ranks[rank]
        faces.append(Face(name, "gone" if rank == REMOVED else lies, slot == chosen))
    columns = game.rules.columns
    return [faces[first : first + columns] for first in range(0, len(faces), columns)]
