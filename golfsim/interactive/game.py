"""One person's game against agents: asking for their moves, telling the others', and keeping the score."""

from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from golfsim.advice.advise import advice_on
from golfsim.advice.question import Question, Standing
from golfsim.advice.wording import gap_words
from golfsim.agents.base import Agent
from golfsim.engine.batch import BatchState, Decision
from golfsim.engine.state import FACE_UP, NONE, PUBLIC
from golfsim.engine.view import View
from golfsim.errors import GolfError
from golfsim.files import Spool
from golfsim.games.transcript import transcripts
from golfsim.interactive import commands
from golfsim.interactive.screen import draw_scorecard, draw_table, face, wrapped
from golfsim.records.format import HUMAN, record_lines
from golfsim.rules.cards import HIDDEN, REMOVED
from golfsim.rules.moves import Action, Phase, slot_name
from golfsim.rules.wording import counted, describe, listed, penalty_words
from golfsim.runs.chunks import uninterrupted
from golfsim.runs.config import RunConfig

_LONGEST_NAME = 14
_HINTED_MOVES = 4


class TerminalGame:
    """`agents` has None in the person's seat. `ask` raises `EOFError` when the input ends."""

    def __init__(
        self,
        config: RunConfig,
        agents: Sequence[Agent | None],
        remember: bool,
        record: Spool | None,
        ask: Callable[[str], str],
        show: Callable[[str], None],
    ) -> None:
        self._config, self._agents, self._remember, self._record = config, agents, remember, record
        self._ask, self._show, self._typed = ask, show, deque[str]()
        self._rules, self._players, self._me = config.rules, config.players, list(agents).index(None)
        names = [agent.name.rpartition("/")[2][:_LONGEST_NAME] if agent else "You" for agent in agents]
        self._names = [
            f"{name} {names[: seat + 1].count(name)}" if names.count(name) > 1 else name
            for seat, name in enumerate(names)
        ]
        self.holes: list[list[int]] = []
        self._batch = BatchState(config.rules, config.players, 1, config.seed, whole_games=True)
        self._batch.keep_history()
        self._batch.pause_after_each_hole()
        self._batch.seat(agents, stops=list(Phase))
        self._truth = self._batch.truth()

    def play(self) -> bool:
        """Says whether the game was played to its end."""
        rules, batch = self._rules, self._batch
        batch.start(batch.everyone, 0)
        length = f"until a total reaches {rules.target}" if rules.target else counted(rules.game_holes, "hole")
        self._say(f"Golf: {self._config}. The game lasts {length}, and the lowest total wins.")
        self._show(commands.HELP)
        with suppress(EOFError):
            self._play_hole()
            while batch.deal_next_holes():
                self._play_hole()
            totals = np.sum(self.holes, axis=0)
            winners = [name for name, total in zip(self._names, totals, strict=True) if total == totals.min()]
            verb = "share the game" if winners[1:] else "win the game" if winners == ["You"] else "wins the game"
            self._say(f"\n{listed(winners)} {verb}, with a total of {totals.min()}.")
            return True
        return False

    def _say(self, text: str) -> None:
        self._show(wrapped(text))

    def _play_hole(self) -> None:
        batch = self._batch
        self._show(f"\n=== Hole {len(self.holes) + 1} ===")
        story: list[str] = []
        for decision in batch.decisions():
            agent, closer = self._agents[decision.seat], self._truth.closer[0]
            actions = agent.act(decision.view) if agent else np.array([self._choose(decision.view)])
            before = self._truth.cards[0, decision.seat].tolist()
            batch.move(decision.games, actions)
            story += self._telling(decision, int(actions[0]), before)
            self._tell(decision.seat, story, now=agent is None or self._is_done(decision))
            if self._truth.closer[0] != closer:
                self._tell_closing(decision.seat, knocked=actions[0] == Action.KNOCK)
        with uninterrupted():
            self._keep(*transcripts(batch, batch.everyone))
        self._show_result()

    def _is_done(self, decision: Decision) -> bool:
        """Whether a move was the last of its player's opening or turn."""
        opened = decision.snapshot.phase == Phase.OPEN and self._truth.phase[0] != Phase.OPEN
        return bool(opened or self._truth.mover[0] != decision.seat)

    def _tell(self, seat: int, story: list[str], now: bool) -> None:
        """An agent's turn is told as one sentence. Each part has its verb first, in the form that follows "you"."""
        if now and story:
            parts = story if seat == self._me else [part.replace(" ", "s ", 1) for part in story]
            self._say(f"{self._names[seat]} {listed(parts)}.")
            story.clear()

    def _telling(self, decision: Decision, action: int, before: list[int]) -> list[str]:
        """What the person may know of a move that has just been made. `before` is the mover's grid as it was."""
        rules, view, seat = self._rules, decision.view, decision.seat
        cards, status, mine = self._truth.cards[0, seat].tolist(), self._truth.status[0, seat], seat == self._me
        slot, ranks, top = action - Action.SLOT, rules.ranks, rules.ranks[max(self._truth.top[0], 0)]
        place = slot_name(max(slot, 0), rules.columns)
        cleared = cards.count(REMOVED) > before.count(REMOVED)
        story = []
        if action == Action.STOCK:
            story += ["reshuffle the pile"] * (not view.stock_size[0])
            story += [f"draw {_a(ranks[self._truth.held[0]])}" if mine else "draw from the stock"]
        elif action == Action.TAKE:
            story += [f"take the {ranks[view.top[0]]}"]
        elif action == Action.DISCARD:
            story += [f"discard the {ranks[view.held[0]]}"]
        elif action >= Action.SLOT and view.phase == Phase.PLACE:
            card = f"the {ranks[view.held[0]]}" if mine or status[slot] & PUBLIC else "it face down"
            card = "it" if view.taken[0] and not mine else card
            story += [f"put {card} in {place}", f"throw out {_a(ranks[before[slot]])}"]
        elif action >= Action.SLOT:
            name = _a(ranks[before[slot]])
            paying = f"pay {rules.peek_cost} to " * (view.phase == Phase.DRAW)
            looking = f"{paying}look at {place}" + f", which is {name}" * mine
            story += [f"turn up {name} in {place}" if status[slot] & FACE_UP else looking]
        return story + [f"clear a column of {top}s"] * int(cleared)

    def _tell_closing(self, seat: int, knocked: bool) -> None:
        verb = ("knock" if knocked else "go out") if seat == self._me else ("knocks" if knocked else "goes out")
        self._say(f"{self._names[seat]} {verb}!{' Everyone else has one more turn.' * self._rules.last_lap}")

    def _choose(self, view: View) -> int:
        if not self._typed and (view.phase in (Phase.DRAW, Phase.KNOCK) or self._is_first_opening(view)):
            self._show_table(view)
        while True:
            if not self._typed:
                self._typed += commands.split_line(self._ask(f"{commands.prompt_for(view)} > "))
                continue
            command = self._typed.popleft()
            if request := commands.request_in(command):
                self._answer(request, view)
                continue
            try:
                return commands.action_for(command, view)
            except GolfError as error:
                self._typed.clear()
                self._say(str(error))

    def _is_first_opening(self, view: View) -> bool:
        return view.phase == Phase.OPEN and not (view.face_up[0, 0] | view.peeked[0, 0]).any()

    def _answer(self, request: str, view: View) -> None:
        if request == "quit":
            raise EOFError
        if request == "hint":
            self._hint(view)
        elif request == "table":
            self._show_table(view)
        else:
            self._show(commands.HELP if request == "help" else wrapped("\n".join(describe(self._rules))))

    def _hint(self, view: View) -> None:
        """It plays for the game on a last hole that has totals behind it, and otherwise for the margin."""
        last = view.holes_left[0] == 0 and bool(self.holes)
        standing = Standing(tuple(view.totals[0].tolist()), 0) if last else None
        facts = advice_on(view, self._config, Question("game" if last else "margin", standing)).to_dict()
        if last and facts["moves"][0]["game_win"] == facts["moves"][-1]["game_win"]:  # the game is decided
            facts = advice_on(view, self._config, Question()).to_dict()
        others = [move for move in facts["moves"][1:] if not move["same_as"]][:_HINTED_MOVES]
        gaps = ", ".join(f"{move['move']} {gap_words(move, facts['aim'], facts['exact'])}" for move in others)
        self._say(
            "\n".join([f"Hint: {facts['sentence']}", *facts["plan"], *[f"Behind by: {gaps}."] * (len(others) > 1)])
        )

    def _show_table(self, view: View) -> None:
        seats = [(self._me + player) % self._players for player in range(self._players)]
        faces = [
            [
                face(rank if face_up or self._remember else HIDDEN, self._rules, face_up, peeked)
                for rank, face_up, peeked in zip(*grid, strict=True)
            ]
            for grid in zip(view.cards[0].tolist(), view.face_up[0].tolist(), view.peeked[0].tolist(), strict=True)
        ]
        headings = [
            self._names[seat] + " (closed)" * int(view.closer[0] == player) for player, seat in enumerate(seats)
        ]
        pile = f"Discard: {view.ranks[view.top[0]]}   " if view.top[0] != NONE else ""
        stock = "endless" if self._rules.endless else counted(view.stock_size[0], "card")
        last = "   This is your last turn." * int(view.closer[0] != NONE)
        self._show(f"\n{draw_table(faces, headings, self._rules)}\n{pile}Stock: {stock}{last}")

    def _keep(self, transcript: dict[str, Any]) -> None:
        self.holes.append(transcript["strokes"])
        if self._record:
            names = [agent.name if agent else HUMAN for agent in self._agents]
            self._record.add(record_lines([transcript], self._rules, names))
            self._record.synced()

    def _show_result(self) -> None:
        rules, closer = self._rules, self._truth.closer[0]
        faces = [[face(rank, rules, True, False) for rank in grid] for grid in self._truth.cards[0]]
        headings = [f"{name}: {strokes}" for name, strokes in zip(self._names, self.holes[-1], strict=True)]
        self._show(f"\nThe hole is over.\n\n{draw_table(faces, headings, rules)}")
        if closer == NONE:
            self._say(f"Nobody closed in {counted(rules.turn_cap, 'turn')}, so the cards were scored as they lay.")
        if self._truth.penalised[0]:
            self._say(
                f"{self._names[closer]} closed and did not win outright, and such a closer {penalty_words(rules)}."
            )
        if closer != NONE and rules.closer_bonus:
            self._say(f"A closer who is not beaten adds {rules.closer_bonus}.")
        self._show(f"\n{draw_scorecard(self._names, self.holes)}")
        self._typed.clear()


def _a(rank: str) -> str:
    return f"{'an' if rank in ('A', 'X', '8', '11', '18') else 'a'} {rank}"
