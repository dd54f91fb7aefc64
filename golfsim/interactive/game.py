"""A session at the terminal: asking for the person's moves, telling the others', and showing the score."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from golfsim.advice import wording
from golfsim.advice.analysis import analyse
from golfsim.advice.hints import question_in_play
from golfsim.advice.question import DEFAULT_SECONDS
from golfsim.agents.base import Agent
from golfsim.engine.state import NONE
from golfsim.engine.view import View
from golfsim.errors import GolfError
from golfsim.interactive import commands
from golfsim.interactive.narration import YOU, numbered, tell_moves, tell_scoring, tell_winners
from golfsim.interactive.screen import draw_scorecard, draw_table, face, wrapped
from golfsim.interactive.session import NEXT_HOLE, Session
from golfsim.records.format import HUMAN, record_lines
from golfsim.rules.cards import HIDDEN
from golfsim.rules.moves import Phase, move_name
from golfsim.rules.wording import counted, describe
from golfsim.runs.chunks import uninterrupted
from golfsim.runs.config import RunConfig
from golfsim.runs.spool import Spool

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
        self._config = config
        self._agents = agents
        self._remember = remember
        self._record = record
        self._ask = ask
        self._show = show
        self._typed = deque[str]()
        self._rules = config.rules
        self._players = config.players
        self._me = list(agents).index(None)
        self._names = numbered([agent.name.rpartition("/")[2][:_LONGEST_NAME] if agent else YOU for agent in agents])
        self._session = Session(config.rules, agents, self._me, config.seed)
        self.scores: list[list[int]] = []  # of the holes that have been kept

    def play(self) -> bool:
        """Says whether the game was played to its end."""
        rules, session = self._rules, self._session
        length = f"until a total reaches {rules.target}" if rules.target else counted(rules.game_holes, "hole")
        self._say(f"Golf: {self._config}. The game lasts {length}, and the lowest total wins.")
        self._show(commands.HELP)
        with suppress(EOFError):
            self._play_hole()
            while not session.game_is_over:
                session.play(NEXT_HOLE)
                self._play_hole()
            self._say(f"\n{tell_winners(session, self._names)}")
            return True
        return False

    def _say(self, text: str) -> None:
        self._show(wrapped(text))

    def _say_each(self, sentences: Iterable[str]) -> None:
        for sentence in sentences:
            self._say(sentence)

    def _play_hole(self) -> None:
        session = self._session
        self._show(f"\n=== Hole {len(session.holes)} ===")
        while not session.hole_is_over:
            told = len(session.events)
            if session.awaits_agent:
                session.play_agents_turn()
            else:
                self._play_my_move(session.view())
            self._say_each(tell_moves(session.events[told:], session, self._names))
        with uninterrupted():
            self._keep()
        self._show_result()

    def _play_my_move(self, view: View) -> None:
        """Asks until the person has made a move, or taken one back."""
        if not self._typed and (view.phase in (Phase.DRAW, Phase.KNOCK) or self._is_first_opening(view)):
            self._show_table(view)
        while True:
            if not self._typed:
                self._typed += commands.split_line(self._ask(f"{commands.prompt_for(view)} > "))
                continue
            command = self._typed.popleft()
            request = commands.request_in(command)
            try:
                if request == "undo":
                    return self._undo()
                if request is None:
                    action = commands.action_for(command, view)
                    return self._session.play(move_name(action, view.phase, self._rules))
            except GolfError as error:
                self._typed.clear()
                self._say(str(error))
            else:
                self._answer(request, view)

    def _undo(self) -> None:
        """Only within the hole, as the earlier ones are in the record."""
        session = self._session
        mine = [event for event in session.events if event.seat == self._me]
        if not mine:
            raise GolfError("You have made no move in this hole, so there is nothing to undo.")
        session.undo()
        self._say(f"Taken back: {move_name(mine[-1].action, mine[-1].phase, self._rules)}.")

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
        analysis = analyse(view, question_in_play(view, DEFAULT_SECONDS), self._config)
        others = analysis.distinct[1:][:_HINTED_MOVES]
        aim = analysis.question.aim
        gaps = [f"{move_name(move.action, view.phase, self._rules)} {wording.gap_figure(move, aim)}" for move in others]
        lines = [f"Hint: {wording.lead_sentence(analysis)}", *wording.plan_sentences(analysis)]
        self._say("\n".join(lines + [f"Behind by: {', '.join(gaps)}."] * (len(others) > 1)))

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

    def _keep(self) -> None:
        self.scores = self._session.scores
        if self._record:
            names = [agent.name if agent else HUMAN for agent in self._agents]
            self._record.add(record_lines(self._session.transcripts[-1:], self._rules, names))
            self._record.synced()

    def _show_result(self) -> None:
        rules = self._rules
        faces = [[face(rank, rules, True, False) for rank in grid] for grid in self._session.seen().cards]
        headings = [f"{name}: {strokes}" for name, strokes in zip(self._names, self.scores[-1], strict=True)]
        self._show(f"\nThe hole is over.\n\n{draw_table(faces, headings, rules)}")
        self._say_each(tell_scoring(self._session, self._names))
        self._show(f"\n{draw_scorecard(self._names, self.scores)}")
        self._typed.clear()
