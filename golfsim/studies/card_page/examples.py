"""Worked examples: positions from a card's own play, with the move that it made and the sums behind it."""

from collections.abc import Iterator
from dataclasses import dataclass

from golfsim.agents.card.agent import CardPlayer
from golfsim.agents.card.chart import Line
from golfsim.agents.card.numbers import Card
from golfsim.agents.card.reasons import Reasons, explain, reasons_of
from golfsim.agents.card.wording import lines, verb
from golfsim.engine.batch import BatchState
from golfsim.engine.view import Flags, View
from golfsim.rules.cards import HIDDEN, REMOVED
from golfsim.rules.moves import Action, Phase

_HOLES = 512
_SEED = 1
_MOST_TURNS = 20
_SHOWN = 3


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
        if view.turn.min() > _MOST_TURNS or {(topic, 0) for topic in range(_SHOWN)} <= found.keys():
            break
        reasons = reasons_of(player, view)
        for kind, games in _cases(card, view, reasons):
            if kind not in found and games.any():
                found[kind] = _example(card, player, view[int(games.argmax())])
        batch.move(decision.games, reasons.action)
    best = {kind[0]: kind for kind in sorted(found, reverse=True)}
    return [found[best[topic]] for topic in sorted(best)[:_SHOWN]]


def _cases(card: Card, view: View, reasons: Reasons) -> Iterator[tuple[tuple[int, int], Flags]]:
    """The games that would serve, by topic and then from the most telling."""
    action = reasons.action
    still_open = view.closer < 0
    midway = still_open & (view.turn >= 2)
    if view.phase == Phase.DRAW:
        takes = still_open & (action == Action.TAKE)
        yield (0, 0), takes & midway & (reasons.line == Line.MATCH) & (view.values[view.top] > card.chart.own_card)
        yield (0, 1), takes
        yield (3, 0), still_open & (action == Action.STOCK)
    closes = action == Action.KNOCK
    if view.phase == Phase.PLACE:
        placed = still_open & ~view.taken & (reasons.line > Line.NONE) & (reasons.line < Line.GO_OUT)
        yield (1, 0), placed & midway & (reasons.line == Line.TOGETHER) & (reasons.matches == 0)
        yield (1, 1), placed & (action >= Action.SLOT)
        yield (1, 2), placed
        closes = (reasons.line == Line.GO_OUT) & (action >= Action.SLOT)
    yield (2, 0), closes & midway & (reasons.mine > 0) & (reasons.mine < reasons.limit)
    yield (2, 1), closes


def _example(card: Card, player: CardPlayer, game: View) -> Example:
    action, _, reason = explain(player, card.numbers, game)
    line = Line(reasons_of(player, game).line[0])
    is_placing = game.phase == Phase.PLACE
    if action == Action.KNOCK or (is_placing and line == Line.GO_OUT):
        words = f"{verb(card.rules).capitalize()}. {reason}"
    elif is_placing:
        numbered = lines(card.chart, card.rules)[line]
        move = "Discard it" if action == Action.DISCARD else "Put it in the marked place"
        words = f"{move}, by line {numbered.number} ({numbered.name})."
    else:
        words = f"{'Take it' if action == Action.TAKE else 'Draw'}. {reason}"
    rank = game.ranks[game.held[0] if is_placing else game.top[0]]
    single = Face(rank, "up", action == Action.TAKE)
    return Example(
        _grid(game, 0, action - Action.SLOT), _grid(game, 1), "In hand" if is_placing else "Discard", single, words
    )


def _grid(game: View, player: int, chosen: int = -1) -> list[list[Face]]:
    faces = []
    for slot, rank in enumerate(game.cards[0, player].tolist()):
        lies = "up" if game.face_up[0, player, slot] else "peeked" if game.peeked[0, player, slot] else "down"
        name = "" if rank in (HIDDEN, REMOVED) else game.ranks[rank]
        faces.append(Face(name, "gone" if rank == REMOVED else lies, slot == chosen))
    columns = game.rules.columns
    return [faces[first : first + columns] for first in range(0, len(faces), columns)]
