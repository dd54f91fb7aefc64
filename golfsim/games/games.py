"""Many games at once, with every seat played from Python."""

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from golfsim.agents.base import Agent
from golfsim.agents.loader import load_agent, shared_agent
from golfsim.agents.seating import seating
from golfsim.agents.spec import AgentLike, Spec, parse_agent
from golfsim.engine.batch import BatchState
from golfsim.engine.exchange import ANY_SEAT, LEGAL, MOVER, PHASE, STROKES, screen_actions
from golfsim.engine.features.margins import Floats, margins
from golfsim.engine.features.observation import Observations, encoding_of
from golfsim.engine.history import History
from golfsim.engine.rows import Ints
from golfsim.engine.state import NONE, SCORED, SLOT
from golfsim.engine.view import Flags, View, as_actions, illegal_move, snapshot_of
from golfsim.errors import GolfError, checked_flag, checked_seed, quoted, whole_number
from golfsim.games.arguments import MAX_GAMES, check_room, chosen_deals, game_indices, game_mask, is_whole_game
from golfsim.rules.limits import MAX_GAME_HOLES
from golfsim.rules.model import DEFAULT_PRESET, Rules, RulesLike, checked_table
from golfsim.rules.moves import Phase

_Answers = TypeVar("_Answers", Ints, Floats)


class Games:
    """`n` games, each with its own mover and phase. Arrays by player are in seat order, and each is the caller's own.

    Args:
        n: How many games.
        rules: A preset's name, a rule file, or `Rules`.
        players: From 2 to 8.
        seed: Game `i` is deal `i` of `simulate` under this seed. By default, a new one is drawn.
        episode: `"hole"`, or `"game"` for all the holes of a whole game.
        autoreset: Whether a game that ends is dealt again in the same step. `ended` says which were.
        history: Whether to keep each hole's moves, for `history` and for agents that ask for them.
        deals: The number of each game's deal; or a `Deal` for each game, or one for all.
    """

    def __init__(
        self,
        n: int,
        rules: RulesLike = DEFAULT_PRESET,
        players: int = 2,
        seed: int | None = None,
        episode: str = "hole",
        autoreset: bool = False,
        history: bool = False,
        deals: Any = None,
    ) -> None:
        rules, players = checked_table(rules, players)
        n = whole_number("n", n, 1, MAX_GAMES)
        seed = checked_seed(seed)
        check_room(n, rules, players, checked_flag("history", history))
        numbers, cards = chosen_deals(deals, n, rules, players)
        batch = BatchState(rules, players, n, seed, whole_games=is_whole_game(episode))
        if history:
            batch.keep_history()
        self._hold(batch, seed, numbers, checked_flag("autoreset", autoreset))
        self._deal(batch.everyone)
        if cards:
            batch.lay_out(batch.everyone, cards)
        self._look()

    def _hold(self, batch: BatchState, seed: int, numbers: Ints, autoreset: bool) -> None:
        self._batch = batch
        self._seed = seed
        self._autoreset = autoreset
        # A game's next deal is a stride on from its last, so that no two games are ever dealt alike.
        self._numbers = numbers
        self._stride = int(np.ptp(numbers)) + 1
        self._agents: dict[tuple[Any, str, int], Agent] = {}
        self._ended = np.zeros(batch.size, bool)
        self._final_strokes = np.zeros((batch.size, batch.players), np.int64)  # true only where a game has ended

    def _deal(self, games: Ints) -> None:
        self._batch.start(games, self._numbers[games] * (MAX_GAME_HOLES if self._batch.whole_games else 1))
        self._numbers[games] += self._stride

    def _look(self) -> None:
        self._survey = self._batch.survey()[:, : self.n]

    @classmethod
    def from_view(
        cls, view: View, worlds: int = 1, seed: int | None = None, episode: str = "hole", history: bool = False
    ) -> "Games":
        """Games that the mover of each game of a view could not tell from the real one. The mover has seat 0.

        Args:
            view: What an agent was given. The worlds of its game `i` start at index `i * worlds`.
            worlds: How many times to deal each game's hidden cards, every unseen card being as likely as another.
            seed: An agent that is to repeat its play takes this from `view.noise`.
            episode: `"hole"` ends with this hole, and `"game"` goes on to the end of the view's whole game.
            history: Whether they carry on the view's history, which about doubles the time of a playout.
        """
        if not isinstance(view, View) or not len(view):
            raise GolfError(f"from_view needs a View of one game or more, not {quoted(view)}.")
        snapshot = snapshot_of(view)
        seed = checked_seed(seed)
        worlds = whole_number("worlds", worlds, 1, MAX_GAMES // len(snapshot.spots))
        if checked_flag("history", history) and snapshot.log is None:
            raise GolfError("This view has no history to carry on. Its agent, or its Games, must ask for one.")
        check_room(worlds * len(snapshot.spots), snapshot.rules, snapshot.players, history)
        batch = BatchState.from_view(
            view, worlds, f"worlds {seed}", whole_games=is_whole_game(episode), history=history
        )
        games = cls.__new__(cls)
        games._hold(batch, seed, _unused_numbers(batch), autoreset=False)
        games._look()
        return games

    # How things stand

    @property
    def n(self) -> int:
        return self._batch.size

    @property
    def rules(self) -> Rules:
        return self._batch.rules

    @property
    def players(self) -> int:
        return self._batch.players

    @property
    def seed(self) -> int:
        return self._seed

    @property
    def over(self) -> Flags:
        """(n)."""
        return np.asarray(self._survey[PHASE] == SCORED)

    @property
    def ended(self) -> Flags:
        """(n): the latest step ended the game, even if `autoreset` has since dealt another."""
        return self._ended.copy()

    @property
    def mover(self) -> Ints:
        """(n): the seat that is to move, or -1 once the game is over."""
        return np.where(self.over, np.int64(NONE), self._survey[MOVER])

    @property
    def phase(self) -> Ints:
        """(n): a `Phase`, or -1 once the game is over."""
        return np.where(self.over, np.int64(NONE), self._survey[PHASE])

    @property
    def legal(self) -> Flags:
        """(n, 5 + slots): the mover's legal actions. A game that is over has none."""
        return np.asarray(_unpacked(SLOT + self.rules.slots).take(self._survey[LEGAL], axis=0))

    @property
    def strokes(self) -> Ints:
        """(n, players): the sum of the episode's finished holes."""
        strokes = self._survey[STROKES:].T.astype(np.int64)
        return np.asarray(strokes if self._batch.whole_games else strokes - self._batch.truth().totals)

    @property
    def final_strokes(self) -> Ints:
        """(n, players): the `strokes` of each game that `ended`, which `autoreset` would lose. The other rows are 0."""
        return np.where(self._ended[:, None], self._final_strokes, np.int64(0))

    def observe(self, seat: int | None = None) -> Observations:
        """(n, features) float32: the observation of `Golf-v0`, for a seat or else for each game's mover."""
        seat = ANY_SEAT if seat is None else self._seat(seat)
        observations = np.empty((self.n, encoding_of(self.rules, self.players)[1]), np.float32)
        self._batch.observe(seat, observations)
        return observations

    def state(self) -> Ints:
        """(n, players * slots + 2 + ranks): every card, for a centralised critic and never for a player.

        A row has each grid's ranks (-2 if removed), the top discard and the card in hand (-1 if there is none), and
        how many of each rank are in the stock. The stock has no order until it is drawn from.
        """
        truth = self._batch.truth()
        return np.column_stack([truth.cards.reshape(self.n, -1), truth.top, truth.held, truth.stock])

    def views(self) -> list[tuple[Ints, View]]:
        """For each phase that any game is in: the indices of those games, in order, and what their movers know."""
        return list(self._views(ANY_SEAT))

    def _views(self, seat: int) -> Iterator[tuple[Ints, View]]:
        for phase in Phase:
            if decision := self._batch.waiting(seat, phase):
                yield decision.games, decision.view

    def history(self, seat: int | None = None) -> History:
        """Every move of each game's hole as a seat saw it, or else as its mover did. `player` holds seats.

        A game that is over has no mover, so without a seat it shows what the whole table saw.
        """
        if not self._batch.keeps_history:
            raise GolfError("These games keep no history. Make them with history=True.")
        seats = np.where(self.over, self.players, self.mover) if seat is None else np.full(self.n, self._seat(seat))
        return self._batch.history(self._batch.everyone, seats)[0]

    def _seat(self, seat: int) -> int:
        return whole_number("seat", seat, 0, self.players - 1)

    # Playing

    def step(self, actions: Any, mask: Any = None) -> Floats:
        """Makes one move in each game. If any is illegal, none is made.

        Args:
            actions: (n) integers. Those of finished games are ignored.
            mask: (n) booleans. Only the games where it is true are moved, and the other actions are ignored.

        Returns:
            (n, players): each seat's margin in a hole that has just ended, and otherwise 0.
        """
        playing = ~self.over
        actions = self._checked(actions, mask)
        before = self._survey[STROKES:].copy()
        self._batch.move(self._batch.everyone, actions)
        self._look()
        gained = self._survey[STROKES:] - before
        self._ended = playing & self.over
        self._final_strokes = (self._survey[STROKES:].copy() if self._batch.whole_games else gained).T
        self._deal_again()
        rewards = np.zeros((self.n, self.players))
        scored = np.flatnonzero(gained.any(axis=0) if self._batch.whole_games else self._ended)
        if len(scored):
            rewards[scored] = margins(gained.take(scored, axis=1).T)
        return rewards

    def _checked(self, answer: object, mask: Any) -> Ints:
        """The actions, with NONE in each game that is not to move."""
        legal = self._survey[LEGAL] if mask is None else self._survey[LEGAL] * game_mask(mask, self.n)
        try:
            actions = as_actions(answer, self.n)
        except GolfError as error:
            raise GolfError(f"step was given {error}") from None
        if (game := screen_actions(legal, actions)) != NONE:
            ((_, view),) = self[game].views()
            move = illegal_move(view, 0, int(actions[game]))
            raise GolfError(f"No move was made: in game {game}, seat {self.mover[game]} was given {move}")
        return actions

    def _deal_again(self) -> None:
        if self._autoreset and len(over := np.flatnonzero(self.over)):
            self._deal(over)
            self._look()

    def reset(self, mask: Any = None) -> None:
        """Deals new games: all of them, or those where `mask`, of `n` booleans, is true."""
        games = self._batch.everyone if mask is None else np.flatnonzero(game_mask(mask, self.n))
        self._deal(games)
        self._ended[games] = False
        self._look()

    def act(self, agent: AgentLike) -> Ints:
        """(n): an agent's action for each game's mover, and -1 where the game is over. No move is made."""
        return self._ask(agent, lambda player: player.act, np.full(self.n, NONE))

    def values(self, agent: AgentLike) -> Floats:
        """(n, 5 + slots): the mover's expected margin after each action, and -inf where that is illegal.

        Args:
            agent: One that values its moves, such as `learned` or `montecarlo`.
        """
        return self._ask(agent, lambda player: player.values, np.full(self.legal.shape, -np.inf, np.float64))

    def _ask(self, agent: AgentLike, question: Callable[[Agent], Callable[[View], Any]], answers: _Answers) -> _Answers:
        spec = parse_agent(agent)
        first = self._player(spec, 0)
        if first.forget:
            raise GolfError(f"{first.name} forgets cards, which it can do only in a seat of its own. Use play_out.")
        # A user's agent may keep a memory, which must not pass from one seat to another.
        for seat in range(self.players) if first.fixed_batch else [ANY_SEAT]:
            for games, view in self._views(seat):
                answers[games] = question(self._player(spec, max(seat, 0)))(view)
        return answers

    def _player(self, spec: Spec, seat: int) -> Agent:
        """A file is run, and a class is made, once for each seat."""
        if spec.built_in and not any(isinstance(value, Spec) for value in spec.parameters.values()):
            return shared_agent(spec.name)
        if isinstance(spec.source, Agent) and not spec.parameters:
            return spec.source
        if not isinstance(spec.source, str | type):
            return load_agent(spec)
        key = spec.source, spec.name, seat
        if key not in self._agents:
            self._agents[key] = load_agent(spec)
        return self._agents[key]

    def play_out(self, agents: AgentLike | Sequence[AgentLike]) -> Ints:
        """Has `agents`, one for each seat or one for all, finish every game. Gives `strokes`: (n, players)."""
        players = [self._player(spec, seat) for seat, spec in enumerate(seating(agents, self.players))]
        self._ended = ~self.over
        try:
            self._batch.finish(players)
        finally:
            self._look()
            self._ended &= self.over
            self._final_strokes = self.strokes
        strokes = self.strokes
        self._deal_again()
        return strokes

    # Copying

    def clone(self, seed: int | None = None) -> "Games":
        """A copy, which goes on to draw the same cards. With a seed, the cards still to be drawn are new."""
        seed = None if seed is None else checked_seed(seed)
        self._check_room(self.n)
        return self._copy(self._batch.clone(seed=None if seed is None else f"clone {seed}"), seed)

    def determinize(self, seed: int | None = None) -> "Games":
        """A copy in which all that each game's mover cannot see is dealt again. By default, a new seed is drawn."""
        seed = checked_seed(seed)
        self._check_room(self.n)
        return self._copy(self._batch.determinize(f"determinization {seed}"), seed)

    def __getitem__(self, which: Any) -> "Games":
        """A copy of some games, chosen as from an array: by an index, a slice, indices or booleans."""
        games = game_indices(which, self.n)
        self._check_room(len(games))
        return self._copy(self._batch.clone(games), None, games)

    def __setitem__(self, which: Any, other: "Games") -> None:
        """Writes copies of other games into some places: one game for each place, or one for all."""
        games = game_indices(which, self.n)
        self._check_copying(other, len(games))
        sources = np.arange(len(games)) % other.n
        is_whole = other.n == len(games) and other is not self
        self._batch.put(games, other._batch if is_whole else other._batch.clone(sources))
        self._ended[games] = other._ended[sources]
        self._final_strokes[games] = other._final_strokes[sources]
        self._look()

    def _check_copying(self, other: object, places: int) -> None:
        if not isinstance(other, Games):
            raise GolfError(f"Only Games can be written into Games, not {quoted(other)}.")
        faults = {
            "they have other rules": other.rules != self.rules,
            f"they have {other.players} players, and these have {self.players}": other.players != self.players,
            "they have another episode": other._batch.whole_games != self._batch.whole_games,
            "they keep no history, and these do": self._batch.keeps_history and not other._batch.keeps_history,
            f"there are {other.n:,} of them, for {places:,} places": other.n not in (1, places),
        }
        for cause, is_at_fault in faults.items():
            if is_at_fault:
                raise GolfError(f"Those games cannot be written into these: {cause}.")

    def _check_room(self, n: int) -> None:
        check_room(n, self.rules, self.players, self._batch.keeps_history)

    def _copy(self, batch: BatchState, new_seed: int | None, games: Ints | slice = slice(None)) -> "Games":
        twin = type(self).__new__(type(self))
        vars(twin).update(vars(self))
        twin._batch = batch
        twin._ended = self._ended[games].copy()
        twin._final_strokes = self._final_strokes[games].copy()
        twin._agents = dict(self._agents)
        twin._numbers = self._numbers[games].copy()
        if new_seed is not None:
            twin._seed = new_seed
            twin._numbers = _unused_numbers(batch)
            twin._stride = batch.size
        twin._look()
        return twin

    __copy__ = clone
    __iter__ = None  # or Python would index on past the last game

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_agents": {}}

    def __len__(self) -> int:
        return self.n

    def __repr__(self) -> str:
        return f"<Games: {self.n:,} for {self.players} players, {self.over.sum():,} over, seed {self.seed}>"


@functools.cache
def _unpacked(actions: int) -> Flags:
    """Row `i` has the bits of `i`."""
    return (np.arange(2**actions)[:, None] >> np.arange(actions) & 1).astype(bool)


def _unused_numbers(batch: BatchState) -> Ints:
    """Deal numbers beyond those that a batch with a new seed gives to its games."""
    return batch.everyone + batch.size * MAX_GAME_HOLES
