"""What a Python agent is shown: the mover's knowledge in many games, as NumPy arrays."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from golfsim.engine.history import History, recalled
from golfsim.engine.rows import Ints
from golfsim.engine.snapshot import Snapshot
from golfsim.engine.state import FACE_UP, LOOKED_AT, NONE, PLACED, PUBLIC, REMEMBERED, SLOT
from golfsim.errors import GolfError, quoted
from golfsim.rules.cards import card_name, join_grid
from golfsim.rules.model import Rules
from golfsim.rules.moves import Phase, move_name

Flags = NDArray[np.bool_]

_LABEL_MIXER = np.uint64(0x9E3779B97F4A7C15)


class View:
    """`n` games, all in one phase. Player 0 is the mover, and player 1 moves next.

    Each field is built when first read, and is the agent's own copy. A rank is an index into `ranks`.
    """

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self.phase: Phase = snapshot.phase
        self.rules: Rules = snapshot.rules
        self.players: int = snapshot.players
        self.n: int = len(snapshot.spots)

    def __len__(self) -> int:
        return self.n

    def __getitem__(self, which: Any) -> "View":
        """The view of some of the games, chosen as from an array."""
        return View(self._snapshot.of_games(which))

    @cached_property
    def ranks(self) -> tuple[str, ...]:
        """The name of each rank."""
        return self.rules.ranks

    @cached_property
    def values(self) -> Ints:
        """(ranks): strokes."""
        return np.array([self.rules.values[rank] for rank in self.ranks], np.int64)

    @cached_property
    def legal(self) -> Flags:
        """(n, 5 + slots): which actions are legal."""
        return self._snapshot.read("legal", SLOT + self.rules.slots).astype(bool)

    @cached_property
    def cards(self) -> Ints:
        """(n, players, slots): the rank where the mover knows it, otherwise -1; removed, -2."""
        return self._snapshot.read("cards", self.players, self.rules.slots)

    @cached_property
    def face_up(self) -> Flags:
        """(n, players, slots)."""
        return (self._status & FACE_UP).astype(bool)

    @cached_property
    def peeked(self) -> Flags:
        """(n, players, slots): face down, and its owner knows it."""
        peeked = (self._status & LOOKED_AT).astype(bool)
        peeked[:, 0] &= (self._status[:, 0] & REMEMBERED).astype(bool)
        return peeked

    @cached_property
    def placed(self) -> Flags:
        """(n, players, slots): face down, and its owner put it there."""
        return (self._status & PLACED).astype(bool)

    @cached_property
    def public(self) -> Flags:
        """(n, players, slots): everyone has seen it, as it is face up or came from the pile."""
        return (self._status & PUBLIC).astype(bool)

    @cached_property
    def history(self) -> History:
        """Every move of the hole, as the mover saw it. An agent asks for it by having `history = True`."""
        snapshot = self._snapshot
        if snapshot.log is None:
            raise GolfError(
                "These games keep no history. An agent asks for it with `history = True`, at the top of its file or "
                "as an attribute, and Games with history=True."
            )
        cards = snapshot.read("cards", snapshot.players, snapshot.rules.slots)
        return recalled(snapshot.log, np.zeros(len(cards), np.int64), cards, snapshot.read("held"))

    @cached_property
    def _status(self) -> Ints:
        return self._snapshot.read("status", self.players, self.rules.slots)

    @cached_property
    def top(self) -> Ints:
        """(n): the top discard (after a take, the card beneath), or -1."""
        return self._snapshot.read("top")

    @cached_property
    def held(self) -> Ints:
        """(n): the card in hand, or -1."""
        return self._snapshot.read("held")

    @cached_property
    def taken(self) -> Flags:
        """(n): the held card came from the discard pile."""
        return self._snapshot.read("taken").astype(bool)

    @cached_property
    def unseen(self) -> Ints:
        """(n, ranks): cards whose place the mover does not know: the stock and unknown grid cards."""
        return self._snapshot.read("unseen", len(self.ranks))

    @cached_property
    def stock_size(self) -> Ints:
        """(n)."""
        return self._snapshot.read("stock_size")

    @cached_property
    def reshuffled(self) -> Ints:
        """(n, ranks): those of `unseen` that the latest reshuffle is known to have put in the stock."""
        return self._snapshot.read("reshuffled", len(self.ranks))

    @cached_property
    def last_take(self) -> Ints:
        """(n, players): the rank taken from the pile in each player's latest turn, or -1."""
        return self._snapshot.read("last_take", self.players)

    @cached_property
    def last_discard(self) -> Ints:
        """(n, players): the rank left on the pile in each player's latest turn, or -1."""
        return self._snapshot.read("last_discard", self.players)

    @cached_property
    def fees(self) -> Ints:
        """(n, players): peek costs in this hole."""
        return self._snapshot.read("fees", self.players)

    @cached_property
    def totals(self) -> Ints:
        """(n, players): strokes in the game's earlier holes."""
        return self._snapshot.read("totals", self.players)

    @cached_property
    def holes_left(self) -> Ints:
        """(n): holes after this one; -1 when playing to a target."""
        return self._snapshot.read("holes_left")

    @cached_property
    def hole_id(self) -> Ints:
        """(n): a label that stays the same through a hole. It tells nothing of the cards."""
        low, high = self._snapshot.read("label", 2).astype(np.uint64).T
        label = (low | high << np.uint64(32)) + np.uint64(self._snapshot.salt)
        return np.asarray(label * _LABEL_MIXER >> np.uint64(1), np.int64)

    @cached_property
    def closer(self) -> Ints:
        """(n): the player who has closed, or -1."""
        return self._snapshot.read("closer")

    @cached_property
    def turn(self) -> Ints:
        """(n): turns that the mover has finished in this hole."""
        return self._snapshot.read("turns", 1)[:, 0]

    @cached_property
    def noise(self) -> NDArray[np.float64]:
        """(n): a fresh seeded number in [0, 1)."""
        return self._snapshot.read("noise") / 2**32

    def grids(self, index: int = 0) -> list[str]:
        """The grids of game `index` in the usual notation, from the mover's on."""
        game = self[index]
        by_player = zip(game.cards[0], game.face_up[0], game.peeked[0], strict=True)
        names = [
            [card_name(rank, game.ranks, *marks) for rank, *marks in zip(*grid, strict=True)] for grid in by_player
        ]
        return [join_grid(grid, game.rules.columns) for grid in names]

    def describe(self, index: int = 0) -> str:
        """The position and legal moves of game `index`, in the usual notation."""
        game = self[index]
        lines = [f"Phase {game.phase.name}, turn {game.turn[0] + 1}"]
        for player, grid in enumerate(game.grids()):
            who = f"opponent {player}" if player else "me"
            lines.append(f"{who}: {grid}{', who has closed' * int(game.closer[0] == player)}")
        piles = {"top": game.top[0], "taken" if game.taken[0] else "drawn": game.held[0]}
        lines += [f"{name}: {game.ranks[rank]}" for name, rank in piles.items() if rank != NONE]
        moves = [
            f"{move_name(int(action), game.phase, self.rules)} ({action})" for action in np.flatnonzero(game.legal)
        ]
        return "\n  ".join([*lines, f"legal moves: {', '.join(moves)}"])


def snapshot_of(view: View) -> Snapshot:
    """What lies behind a view, for golfsim's own agents."""
    return view._snapshot


def as_actions(answer: object, games: int) -> Ints:
    """A fresh array, if the answer is an integer for each game. The error reads on from a name and a verb."""
    try:
        actions = np.asarray(answer)
    except (TypeError, ValueError, RuntimeError):
        actions = np.asarray(None)
    if actions.dtype.kind not in "iu" or actions.shape != (games,):
        found = f"{actions.dtype} of shape {actions.shape}" if actions.ndim else quoted(answer)
        raise GolfError(f"{found}, where an integer array of shape ({games},) is needed: one action for each game.")
    return np.array(actions, np.int64)


def illegal_move(view: View, index: int, action: int) -> str:
    """Names an action that one game does not allow, with its position and its legal moves."""
    named = 0 <= action < SLOT + view.rules.slots
    move = f"'{move_name(action, view.phase, view.rules)}' (action {action})" if named else action
    return f"the illegal move {move}.\n{view.describe(index)}"


def checked_actions(snapshot: Snapshot, answer: object) -> Ints:
    """An agent's answer as actions, if it is a legal one for each game. The error reads on from its name."""
    try:
        actions = as_actions(answer, len(snapshot.spots))
    except GolfError as error:
        raise GolfError(f"returned {error}") from None
    if (index := snapshot.first_illegal(actions)) != NONE:
        raise GolfError(f"chose {illegal_move(View(snapshot), index, int(actions[index]))}")
    return actions
