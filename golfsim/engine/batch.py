"""A batch of games: the one class that starts, steps, clones, loads and determinizes them."""

import functools
import math
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from golfsim.engine import exchange, rows
from golfsim.engine.census import Census
from golfsim.engine.chance import stream_seed
from golfsim.engine.determinization import load_worlds, renew
from golfsim.engine.exchange import ANY_SEAT
from golfsim.engine.features.compact import CompactObservations
from golfsim.engine.features.observation import Observations, encoding_of
from golfsim.engine.history import PLAYER, History, Log, log_moves, recalled
from golfsim.engine.hooks import force_chosen_cards
from golfsim.engine.jit import address_of
from golfsim.engine.loop import CERTAIN, LoopConfig, advance
from golfsim.engine.luck import Luck, measure_luck, score_again
from golfsim.engine.policy import Player, Policy
from golfsim.engine.queue import Outcome
from golfsim.engine.rows import Ints
from golfsim.engine.rulebook import most_moves, round_steps, rulebook
from golfsim.engine.sight import Sight
from golfsim.engine.simd import LANES, Memory
from golfsim.engine.snapshot import Snapshot
from golfsim.engine.state import HIGHEST_STARTS, NONE, OVER, PLACE, SCORED, Block, Scores
from golfsim.engine.truth import Truth
from golfsim.engine.view import Flags, View, snapshot_of
from golfsim.errors import GolfError
from golfsim.rules.limits import MAX_GAME_HOLES
from golfsim.rules.model import Rules
from golfsim.rules.moves import Phase

Cards = tuple[list[list[int]], int, list[int]]
"""A chosen deal: the grids, the discard and the first cards of the stock."""

BYTES_FOR_A_GAME = Block.dtype.itemsize // LANES + 200  # with what its drivers keep
_REFILL_ROUNDS = (3, 4.5)  # what a refill costs, in rounds of the simplest policies: for small grids, and for large
_PYTHON_COST = 10  # as `Policy.cost`
_DEAR = 20  # from this cost on, idle lanes are a greater waste than refilling or moving them
_MOVING_ROUNDS = 80  # what it costs to take a lane to another batch and back, in the same rounds
_LEAST_WORK_TO_PACK = 64 * LANES  # games, times the cost of a round


@dataclass(frozen=True)
class Decision:
    """The games that wait for one seat in one phase, and what that seat knows there."""

    seat: int
    games: Ints
    snapshot: Snapshot

    @property
    def view(self) -> View:
        return View(self.snapshot)


class BatchState:
    """`size` games, in blocks of 64. Nothing else writes their memory.

    Its methods trust their arguments: the public classes check what users give.
    """

    def __init__(
        self, rules: Rules, players: int, size: int, seed: int | str, salt: int = 0, whole_games: bool = False
    ) -> None:
        """`salt` gives other labels to the same deals, so that a replayed deal looks new to an agent."""
        self.rules, self.players, self.size, self.seed = rules, players, size, seed
        self.salt, self.whole_games = salt, whole_games
        self.everyone = np.arange(size)
        self._blocks = Memory(Block, -(-size // LANES))
        self._lanes = len(self._blocks.array) * LANES
        for field, value in (("phase", SCORED), ("action", NONE), ("forced", NONE)):
            self._blocks.array[field] = value
        # The loop's config holds bare addresses, so whatever it points to is kept here.
        self._rulebook, self._memory = rulebook(rules, players), Memory(LoopConfig)
        self._hooks: dict[Callable[[int, int, int], None], Any] = {}
        self._policies: list[Policy | None] = [None] * players
        self._outcomes: Memory | None = None
        self._seated: Sequence[Player | None] = [None] * players
        self._stops: Collection[Phase] = ()
        self._uncompiled: list[tuple[int, Phase]] = []  # the steps at which a seated player is asked in Python
        self._fallible: list[tuple[int, Phase]] = []  # those at which a compiled policy may fail to answer
        self._config, self._address = self._memory.array[0], self._memory.address
        self._config["rules"], self._config["blocks"] = self._rulebook.address, self._blocks.address
        self._config["count"], self._config["whole_games"] = len(self._blocks.array), whole_games
        self._config["seeds"] = stream_seed(seed, "cards"), stream_seed(seed, "noise")
        self._config["refill_cost"] = self._refill_cost(_PYTHON_COST)

    # Setting up

    def seat(self, seated: Sequence[Player | None], stops: Collection[Phase] = ()) -> None:
        """A player for each seat. The caller moves for an empty seat, and for everyone in the phases of `stops`."""
        self._seated, self._stops = seated, stops
        if any(player and player.history for player in seated) and not self.keeps_history and self._is_unplayed():
            self.keep_history()
        self._policies = [player.policy(self.rules, self.players) if player else None for player in seated]
        for seat, (player, policy) in enumerate(zip(seated, self._policies, strict=True)):
            forgets = round(player.forget * CERTAIN) if player else 0
            phases = sum(1 << phase for phase in Phase if self._is_compiled(seat, phase))
            self._config["seat"][seat] = (*_as_seat(policy, phases), forgets)
        steps = round_steps(self.rules, self.players)
        self._uncompiled = [step for step in steps if seated[step[0]] and not self._is_compiled(*step)]
        fallible = [seat for seat, policy in enumerate(self._policies) if policy and policy.may_fail]
        self._fallible = [step for step in steps if step[0] in fallible and self._is_compiled(*step)]
        self._config["refill_cost"] = self._refill_cost(self._round_cost)

    def _refill_cost(self, round_cost: float) -> float:
        """In rounds of one lane."""
        return _REFILL_ROUNDS[self.rules.slots > 8] * LANES / round_cost if round_cost < _DEAR else 0

    @property
    def _round_cost(self) -> float:
        """What a round costs with these players, in rounds of the simplest policies."""
        return sum(policy.cost if policy else _PYTHON_COST for policy in self._policies) / self.players

    def _is_unplayed(self) -> bool:
        truth = self.truth()
        return not (truth.turns.any() or truth.status.any() or (truth.phase == PLACE).any())

    def _is_compiled(self, seat: int, phase: Phase) -> bool:
        policy = self._policies[seat]
        return policy is not None and phase not in policy.python_phases and phase not in self._stops

    def _hook(self, function: Callable[[int, int, int], None], memory: Any) -> Any:
        self._hooks[function] = memory
        self._config["hooks"] = len(self._hooks)
        for index, (hook, array) in enumerate(self._hooks.items()):
            self._config["hook"][index] = address_of(hook), array.ctypes.data
        return memory

    def keep_history(self) -> None:
        """Logs every move. Call it before any is made."""
        # Most of it is never used, so it is not cleared. Read it through `_logged`.
        self._hook(log_moves, np.empty((most_moves(self.rules, self.players), self._lanes), np.int64))

    @property
    def keeps_history(self) -> bool:
        return log_moves in self._hooks

    def measure_luck(self, seat: int) -> Any:
        """(blocks, LANES): the luck in a seat's margin, which grows from now on. Every policy must have values."""
        luck = Memory(Luck, len(self._blocks.array)).array
        luck["seat"] = seat
        return self._hook(measure_luck, luck)["margin"]

    def pause_after_each_hole(self) -> None:
        """A whole game then goes on only when `deal_next_holes` is called."""
        self._config["pauses"] = True

    # Starting

    def start(self, games: Ints, deals: Ints | int, first_seats: Ints | int = 0) -> None:
        """Deals new games in these places. The deal, the opening and the first turn begin at `first_seats`."""
        exchange.start(self._address, games, _one_each(deals, games), _one_each(first_seats, games))

    def lay_out(self, games: Ints, deals: Sequence[Cards]) -> None:
        """Replaces the cards of holes just dealt, with one deal for each or one for all. The rest are the stock."""
        which, rules = np.arange(len(games)) % len(deals), self.rules
        grids, tops, stocks = zip(*deals, strict=True)
        counts = np.tile(rules.counts(self.players), (len(deals), 1))
        dealt = np.column_stack([np.reshape(grids, (len(deals), -1)), tops])
        np.subtract.at(counts, (np.arange(len(deals))[:, None], dealt), int(not rules.endless))
        places = (np.arange(self.players) - self.truth(games).first_seat[:, None]) % self.players
        self._write(games, card=np.array(grids)[which[:, None], places], top=np.array(tops)[which])
        self._write(games, stock=counts.cumsum(axis=1)[which], chosen=np.array([*map(len, stocks)])[which])
        if longest := max(map(len, stocks)):
            last_first = np.array([stock[::-1] + [0] * (longest - len(stock)) for stock in stocks])
            self._room_for_chosen(longest)[:longest, games] = last_first[which].T

    def _room_for_chosen(self, cards: int) -> Any:
        earlier = self._hooks.get(force_chosen_cards, np.zeros((0, self._lanes), np.int8))
        return self._hook(force_chosen_cards, np.pad(earlier, ((0, max(cards - len(earlier), 0)), (0, 0))))

    def choose_starters(self, games: Ints, starters: Ints | int) -> None:
        """Says who draws first, in holes in which nobody has yet. In one just dealt, that may be `HIGHEST_STARTS`."""
        if not self.rules.opening_cards or (self.truth(games).phase == Phase.DRAW).all():
            # With no card showing, the tie for the highest goes to whoever was dealt to first.
            starters = np.where(starters == HIGHEST_STARTS, self.truth(games).first_seat, starters)
            self._write(games, mover=starters)
        self._write(games, starter=starters)

    def place_in_games(self, games: Ints, holes: Ints, totals: Ints) -> None:
        """Makes holes just dealt the later ones of whole games, with these numbers and these totals before them.

        A number of NONE makes a single hole.
        """
        left = np.full(len(games), NONE) if self.rules.target else np.maximum(self.rules.game_holes - 1 - holes, 0)
        self._write(games, hole=np.maximum(holes, 0), holes_left=np.where(holes == NONE, 0, left), totals=totals)

    def rearrange(self, games: Ints, cards: Ints, held: Ints, top: Ints, stock: Ints) -> None:
        """Changes which card lies where, in the shapes that `Truth` has. A hole that is over is scored again."""
        truth = self.truth(games)
        self._write(games, card=cards, held=held, top=top, stock=stock.cumsum(axis=1))
        self._write(games, phase=np.where(truth.over, OVER, truth.phase))
        self.advance()

    def deal_next_holes(self) -> bool:
        """After a pause. Says whether any game goes on."""
        return exchange.deal_next_holes(self._address)

    def queue(self, numbers: range) -> None:
        """Lines up single holes or whole games, each to be dealt as soon as a lane is free.

        Such games are known by their outcomes and not by their places, so they use every lane of the last block.
        """
        queue = self._config["queue"]
        queue["games"], queue["started"], queue["first"] = len(numbers), 0, numbers.start

    def collect(self, games: int, census: Census | None = None) -> None:
        """Keeps an `Outcome` for each hole of that many games, which may be none, and counts every hole in a census."""
        self._census = census
        self._config["census"] = (address_of(census.count), census.memory.address) if census else (0, 0)
        if games:
            self._make_room(games * (self.rules.game_holes if self.whole_games and not self.rules.target else 1))

    def _make_room(self, holes: int) -> None:
        earlier, self._outcomes = self._outcomes, Memory(Outcome, holes + LANES)
        if earlier:
            self._outcomes.bytes[: len(earlier.bytes)] = earlier.bytes
        self._config["queue"]["outcomes"], self._config["queue"]["room"] = self._outcomes.address, holes + LANES

    @property
    def outcomes(self) -> Any:
        """Single holes' are in order, and those of whole games as they ended. None if none were collected."""
        return self._outcomes and self._outcomes.array[: self._config["queue"]["reported"]]

    # Stepping

    def advance(self) -> None:
        """Lets the compiled policies play as far as they can."""
        while not advance(self._address):
            self._make_room(2 * int(self._config["queue"]["room"]))
        for seat, phase in self._fallible:
            if decision := self.waiting(seat, phase):
                self._seated[seat].act(decision.view)  # type: ignore[union-attr]
                raise GolfError("An agent failed once in a position, and not again. Take randomness from game.noise.")

    def move(self, games: Ints, actions: Ints, drawn: Ints | None = None) -> None:
        """Makes legal moves, and advances. A draw gives its card of `drawn`, if the stock has one of that rank."""
        if drawn is not None:
            self._write(games, forced=drawn)
        self.hand_in(games, actions)
        self.advance()

    def hand_in(self, games: Ints, actions: Ints) -> None:
        """Gives moves to be made at the next advance. -1 is no move."""
        exchange.hand_in(self._address, games, actions)

    def waiting(self, seat: int, phase: Phase) -> Decision | None:
        """The games in which a seat, or `ANY_SEAT`, is to move in a phase."""
        count = exchange.count_sights(self._address, seat, int(phase))
        if not count:
            return None
        sights = Memory(Sight, count)
        games, spots = np.empty((2, count * LANES), np.int64)
        found = exchange.fill_sights(self._address, seat, int(phase), sights.address, games, spots)
        order = np.argsort(games[:found], kind="stable") if seat == ANY_SEAT else slice(found)
        games, spots = games[order], spots[order]
        log = self._log(games, self.truth(games).mover) if self.keeps_history else None
        return Decision(seat, games, Snapshot(self.rules, self.players, phase, sights, spots, self.salt, log))

    def _visit(self, steps: list[tuple[int, Phase]]) -> Iterator[Decision]:
        """Goes round some seats and phases until nobody waits at any."""
        found = True
        while found:
            found = False
            for seat, phase in steps:
                if decision := self.waiting(seat, phase):
                    found = True
                    yield decision

    def decisions(self) -> Iterator[Decision]:
        """Plays to the end, and gives each decision that falls to the caller. Answer it with `move`."""
        self.advance()
        steps = [step for step in round_steps(self.rules, self.players) if not self._is_compiled(*step)]
        for decision in self._visit(steps):
            player = self._seated[decision.seat]
            if player is None or decision.snapshot.phase in self._stops:
                yield decision
            else:
                self.move(decision.games, player.act(decision.view))

    def play(self, between: Callable[[], None] = lambda: None) -> None:
        """Lets the seated players move as far as they can. `between` is called before each call to Python."""
        self.advance()
        for decision in self._visit(self._uncompiled) if self._uncompiled else ():
            between()
            self.move(decision.games, self._seated[decision.seat].act(decision.view))  # type: ignore[union-attr]

    def finish(self, seated: Sequence[Player]) -> None:
        """Has some players finish every game, and leaves the seats empty."""
        try:
            self.seat(seated)
            is_plain = not (self._uncompiled or self._fallible or self.whole_games)
            is_worth_packing = self.size > LANES and self.size * self._round_cost >= _LEAST_WORK_TO_PACK
            if is_plain and is_worth_packing and self._hooks.keys() <= {measure_luck}:
                self._finish_packed(seated)
            else:
                self.play()
        finally:
            self._config["moving_cost"] = 0
            self.seat([None] * self.players)

    def _finish_packed(self, seated: Sequence[Player]) -> None:
        """A block takes as long as its longest hole, so the long holes are packed together in a batch of their own."""
        self._config["moving_cost"] = math.ceil(_MOVING_ROUNDS / self._round_cost)
        self._config["idle_to_move"] = LANES // (2 if self._round_cost < _DEAR else 4)
        self.advance()
        games = np.flatnonzero(self._blocks.array["phase"].ravel() != SCORED)
        if not len(games):
            return
        rest = self.clone(games)
        luck = self._hooks.get(measure_luck)
        if luck is not None:
            their_luck = rest.measure_luck(luck["seat"][0])
            their_luck.flat[: len(games)] = luck["margin"].flat[games]
        rest.finish(seated)
        rows.copy_back(rest._blocks, self._blocks, games, rows.parts_in_use(self.rules, self.players))
        if luck is not None:
            luck["margin"].flat[games] = their_luck.flat[: len(games)]

    # Seeing

    def truth(self, games: Ints | None = None) -> Truth:
        return Truth(self.rules, self.players, self._blocks, self.everyone if games is None else games)

    @functools.cached_property
    def _survey(self) -> tuple[Any, int]:
        memory = Memory(exchange.Numbers, (exchange.STROKES + self.players) * len(self._blocks.array))
        return memory.bytes.view(np.int32).reshape(-1, self._lanes), memory.address

    def survey(self) -> Any:
        """(rows, lanes) int32: how every game stands, in the rows that `exchange` names. The next call reuses it."""
        array, address = self._survey
        exchange.survey(self._address, address)
        return array

    @functools.cached_property
    def _encoding(self) -> Memory:
        return encoding_of(self.rules, self.players)[0]

    @functools.cached_property
    def _all_games(self) -> Memory:
        return self._as_bytes(np.ones(self.size, bool))

    def _as_bytes(self, chosen: Flags) -> Memory:
        memory = Memory(exchange.Bytes, len(self._blocks.array))
        memory.bytes[: self.size] = chosen
        return memory

    def observe(self, seat: int, out: Observations, only: Flags | None = None) -> None:
        """Writes each game's observation in its row of `out`, for a seat or for `ANY_SEAT`: its mover."""
        chosen = self._all_games if only is None else self._as_bytes(only)
        exchange.observe(self._address, self._encoding.address, seat, chosen.address, out)

    def observe_compactly(self, seat: int, out: CompactObservations, only: Flags | None = None) -> None:
        """The same, in bytes."""
        chosen = self._all_games if only is None else self._as_bytes(only)
        exchange.observe_compactly(self._address, seat, chosen.address, out)

    def _logged(self, games: Ints) -> Ints:
        """(moves, games): the log's entries, with NONE past each game's last."""
        lengths = rows.read(self._blocks, "moves", games)
        entries = self._hooks[log_moves][: lengths.max(initial=0), games]
        return np.where(np.arange(len(entries))[:, None] < lengths, entries, NONE)

    def _load_log(self, entries: Ints) -> None:
        self.keep_history()
        self._hooks[log_moves][: len(entries), : self.size] = entries

    def _log(self, games: Ints, counted_from: Ints) -> Log:
        log = np.ascontiguousarray(self._logged(games).T)[..., None].view(np.int8)
        players = log[..., PLAYER]
        log[..., PLAYER] = np.where(players == NONE, NONE, (players - counted_from[:, None]) % self.players)
        return log

    def history(self, games: Ints, seats: Ints) -> tuple[History, Ints]:
        """Each game's moves as one of `seats`, or `EVERYONE`, saw them; and that seat's cards as they were dealt."""
        truth = self.truth(games)
        cards = truth.cards
        return recalled(self._log(games, np.zeros_like(games)), seats, cards, truth.held), cards

    def final_scores(self, redeals: int) -> Memory:
        """`Scores` for each block of finished holes: after each redeal of the cards that nobody saw, or else once."""
        count = len(self._blocks.array)
        scores = Memory(Scores, count * max(redeals, 1))
        score_again(self._rulebook.address, self._blocks.address, count, redeals, scores.address)
        return scores

    # Copying

    def clone(self, games: Ints | None = None, seed: int | str | None = None, salt: int | None = None) -> "BatchState":
        """A copy of some games, or of all, with no players and no queue. With a seed, all cards to come are new."""
        games, whole = (self.everyone, True) if games is None else (games, False)
        salt = self.salt if salt is None else salt
        copy = BatchState(
            self.rules, self.players, len(games), self.seed if seed is None else seed, salt, self.whole_games
        )
        if whole:
            copy._blocks.bytes[:] = self._blocks.bytes
        else:
            rows.copy(self._blocks, copy._blocks, games, rows.parts_in_use(self.rules, self.players))
        if self.keeps_history:
            copy._load_log(self._logged(games))
        if (chosen := self._hooks.get(force_chosen_cards)) is not None:
            padding = ((0, 0), (0, copy._lanes - len(games)))
            copy._hook(force_chosen_cards, np.ascontiguousarray(np.pad(chosen[:, games], padding)))
        if seed is not None:
            copy._write(copy.everyone, deal=copy.everyone * MAX_GAME_HOLES + copy.truth().hole)
            renew(copy._address, False)
        return copy

    def put(self, games: Ints, source: "BatchState") -> None:
        """Overwrites some games with those of another batch of the same table, which has one for each."""
        rows.copy_back(source._blocks, self._blocks, games, rows.parts_in_use(self.rules, self.players))
        if self.keeps_history:
            entries = source._logged(source.everyone)
            self._hooks[log_moves][: len(entries), games] = entries
        if (chosen := source._hooks.get(force_chosen_cards)) is not None:
            self._room_for_chosen(len(chosen))[: len(chosen), games] = chosen[:, : source.size]

    def branch(self, games: Ints, salt: int) -> "BatchState":
        """A clone in which every turn uses up a random number, so that branches of one game draw alike."""
        copy = self.clone(games, salt=salt)
        copy._write(copy.everyone, in_step=True)
        return copy

    def determinize(self, seed: int | str) -> "BatchState":
        """A copy in which all that each mover cannot see is dealt again, evenly."""
        copy = self.clone(seed=seed)
        renew(copy._address, True)
        return copy

    @classmethod
    def imagined(cls, sights: Snapshot, worlds: range, belief: Memory | None, copies: int) -> "BatchState":
        """Determinizations for a search, repeated `copies` times, with the mover in seat 0.

        The games of `sights` must fill whole blocks, and so must the worlds. World `i` is of game `i`, counted round
        and round, and its number alone settles its cards.
        """
        batch = cls(sights.rules, sights.players, len(worlds) * copies, 0)
        batch._config["seeds"] = 0, 1
        sources = np.arange(worlds.start // LANES, worlds.stop // LANES) % len(sights.sights.array)
        load_worlds(batch._address, sights.sights.address, sources, belief.address if belief else 0, worlds.start)
        repeated = batch._blocks.bytes.reshape(copies, -1)
        repeated[1:] = repeated[0]
        return batch

    @classmethod
    def from_view(
        cls, view: View, worlds: int, seed: int | str, whole_games: bool = False, history: bool = False
    ) -> "BatchState":
        """`worlds` even determinizations of each game in turn, with the mover in seat 0.

        With `history`, they carry on the view's.
        """
        snapshot = snapshot_of(view)
        batch = cls(snapshot.rules, snapshot.players, len(snapshot.spots) * worlds, seed, whole_games=whole_games)
        sights, sources = snapshot.sights_of_worlds(worlds)
        load_worlds(batch._address, sights.address, sources, 0, 0)
        batch._retire_spare_lanes()
        if whole_games:  # each world's later holes need deals of their own
            batch._write(batch.everyone, deal=(batch.size + batch.everyone) * MAX_GAME_HOLES)
        if history:
            entries = np.ascontiguousarray(snapshot.log).view(np.int64)[..., 0].T
            batch._load_log(entries.repeat(worlds, axis=1))
            batch._write(batch.everyone, moves=(entries != NONE).sum(axis=0).repeat(worlds))
        return batch

    def __reduce__(self) -> tuple[Any, ...]:
        """Like a clone, a pickled batch has no players and no queue."""
        arguments = self.rules, self.players, self.size, self.seed, self.salt, self.whole_games
        hooks = self._hooks | ({log_moves: self._logged(self.everyone)} if self.keeps_history else {})
        return BatchState, arguments, (self._blocks, hooks)

    def __setstate__(self, state: tuple[Memory, dict[Any, Any]]) -> None:
        blocks, hooks = state
        self._blocks.bytes[:] = blocks.bytes
        for hook, array in hooks.items():
            if hook is log_moves:
                self._load_log(array)
            else:
                self._hook(hook, array.copy())

    def _retire_spare_lanes(self) -> None:
        """Makes each lane past the last game a finished game with no hole to come, so that nothing ever moves in it."""
        self._write(np.arange(self.size, self._lanes), phase=SCORED, holes_left=0)

    def _write(self, games: Ints, **fields: Any) -> None:
        for field, values in fields.items():
            rows.write(self._blocks, field, games, values)


def _one_each(values: Ints | int, games: Ints) -> Ints:
    return values if isinstance(values, np.ndarray) else np.full(len(games), values, np.int64)


def _as_seat(policy: Policy | None, phases: int) -> tuple[int, ...]:
    """The fields of a `Seat` that come from its policy. `phases` has a bit for each that it plays in the loop."""
    if not (policy and phases):
        return 0, 0, 0, 0, 0, False
    opening_parts = 0 if policy.opens_blind else policy.parts
    return policy.address, phases, policy.settings.address, policy.parts, opening_parts, policy.may_fail
