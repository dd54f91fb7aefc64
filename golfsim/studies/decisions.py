"""`decisions`: the table of decisions in the manual's notation, as a dataframe or streamed to a file."""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from golfsim.agents.loader import load_agent
from golfsim.agents.spec import Spec
from golfsim.engine.rows import Ints
from golfsim.engine.rulebook import most_moves
from golfsim.engine.view import View, as_actions, snapshot_of
from golfsim.errors import GolfError
from golfsim.rules.cards import BETWEEN_GRIDS, REMOVED, card_name
from golfsim.rules.model import Rules
from golfsim.rules.moves import Action, Phase, move_name
from golfsim.runs.chunks import run_chunks
from golfsim.runs.config import Progress, RunConfig
from golfsim.runs.match import Match
from golfsim.runs.table_file import table_file
from golfsim.stats.sums import Chunk
from golfsim.studies.decision_table import DecisionPoint, Query, Rows, decision_table
from golfsim.studies.request import Chooser

FORMAT = 1
_USUAL_HOLES = 20_000
_MOST_HOLES_AT_ONCE = 2048
_MOST_ROWS_AT_ONCE = 2**22  # even if every hole of a chunk ran to the turn cap
_FIRST_COLUMNS = ["deal", "seat", "turn", "phase", "move", "top", "held", "me", "opponents"]
_MARKS = ((True, False), (False, True), (False, False))  # whether a card is face up, and whether it was peeked at


@dataclass(frozen=True, repr=False)
class DecisionFile:
    """The result of `decisions` with `out`."""

    config: RunConfig
    agents: list[str]
    path: Path
    holes: int
    decisions: int
    capped: int

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        counts = {"agents": self.agents, "holes": self.holes, "decisions": self.decisions, "capped": self.capped}
        return self.config.to_dict() | counts | {"file": str(self.path)}

    def __repr__(self) -> str:
        return f"<DecisionFile: {self.decisions:,} decisions of {self.holes:,} holes in {self.path}; {self.config}>"


class Tabulator:
    """Plays the holes that `simulate` would, and writes their decisions as a card player would."""

    def __init__(
        self,
        config: RunConfig,
        specs: Sequence[Spec],
        holes: int | None,
        phases: Sequence[Phase],
        play_out: Mapping[str, Chooser],
    ) -> None:
        self._config = config
        self._names = [spec.name for spec in specs]
        self._match = Match(config, [load_agent(spec) for spec in specs])
        self._holes = holes or min(_USUAL_HOLES, *(agent.default_holes for agent in self._match.agents))
        self._phases = phases
        self._play_out = play_out
        self._about = {"format": FORMAT, **config.to_dict(), "agents": self._names, "holes": self._holes}

    def as_dataframe(self, progress: Progress | None) -> pd.DataFrame:
        parts: list[pa.Table] = []
        _, capped = self._play(parts.append, progress)
        table: pd.DataFrame = pa.concat_tables(parts).to_pandas()
        table.attrs = {"golfsim": self._about | {"capped": capped}}
        return table

    def to_file(self, path: Path, progress: Progress | None) -> DecisionFile:
        with table_file(path, self._config.overwrite, self._about) as add:
            decisions, capped = self._play(add, progress)
        return DecisionFile(self._config, self._names, path, self._holes, decisions, capped)

    def _play(self, add: Callable[[pa.Table], None], progress: Progress | None) -> tuple[int, int]:
        """Gives how many rows there were, and how many holes were capped."""
        done = capped = 0
        sizes = []

        def fold(chunk: Chunk) -> None:
            nonlocal done, capped
            done += chunk.samples
            capped += chunk.sums["capped"]
            if chunk.sums["rows"] is not None:
                add(chunk.sums["rows"])
                sizes.append(len(chunk.sums["rows"]))
            if progress:
                progress(done, self._holes)

        config = self._config
        largest = min(_MOST_HOLES_AT_ONCE, _MOST_ROWS_AT_ONCE // most_moves(config.rules, config.players))
        run_chunks(self._chunk, fold, range(self._holes), config.threads, self._match.pace_in_python(largest))
        if not sizes:
            raise GolfError(f"None of {self._holes:,} holes came to such a decision.")
        return sum(sizes), capped

    def _chunk(self, deals: range, stop: threading.Event) -> Chunk:
        table = decision_table(self._config, self._match.agents, deals, Query(self._phases, self._rows_of), stop)
        rows = None if table.rows is None else _in_notation(table.rows, self._config.rules, self._config.players)
        return Chunk(len(deals), {"rows": rows, "capped": table.capped})

    def _rows_of(self, point: DecisionPoint) -> Rows:
        """Each card is kept as a number, and only the rows that are wanted are put into words."""
        view = point.view
        marks = np.where(view.face_up, 0, np.where(view.peeked, 1, 2))
        codes = (view.cards - REMOVED) * len(_MARKS) + marks
        columns: dict[str, Any] = {"top": view.top, "held": view.held}
        columns |= {f"card {place}": code for place, code in enumerate(codes.reshape(view.n, -1).astype(np.int8).T)}
        moves = {name: _actions_of(name, chooser, view) for name, chooser in self._play_out.items()}
        return Rows(columns=columns, play_out=moves)


def _actions_of(name: str, chooser: Chooser, view: View) -> Ints | Action:
    if isinstance(chooser, Action):
        return chooser
    answer = chooser(View(snapshot_of(view)))  # a view of its own, which it may change
    try:
        return as_actions(answer, view.n)
    except GolfError as error:
        raise error.within(f"The function for {name} returned ") from None


def _in_notation(rows: pd.DataFrame, rules: Rules, players: int) -> pa.Table:
    """In order of deal, and then of move."""
    rows = rows.sort_values("deal", kind="stable")
    ranks = rules.ranks
    actions = Action.SLOT + rules.slots
    moves = [move_name(action, phase, rules) for phase in Phase for action in range(actions)]
    faces = [card_name(rank, ranks, *marks) for rank in range(REMOVED, len(ranks)) for marks in _MARKS]
    cards = [_named(faces, rows.pop(f"card {place}")) for place in range(players * rules.slots)]
    grids = _joined(_joined(cards, rules.columns, " "), rules.rows, " / ")
    words = {
        "move": _named(moves, rows["phase"].astype(int) * actions + rows["move"]),
        "phase": _named([phase.name.lower() for phase in Phase], rows["phase"]),
        "top": _named(ranks, rows["top"]),
        "held": _named(ranks, rows["held"]),
        "me": grids[0],
        "opponents": _joined(grids[1:], players - 1, BETWEEN_GRIDS)[0],
    }
    columns = {name: rows[name].to_numpy() for name in rows.columns} | words
    return pa.table(dict.fromkeys(_FIRST_COLUMNS) | columns)


def _named(names: Sequence[str], numbers: pd.Series) -> pa.Array:
    """A negative number has no name."""
    return pa.array(names, pa.string()).take(pa.array(numbers.to_numpy(), mask=numbers.to_numpy() < 0))


def _joined(texts: list[pa.Array], at_a_time: int, separator: str) -> list[pa.Array]:
    starts = range(0, len(texts), at_a_time)
    return [pc.binary_join_element_wise(*texts[start : start + at_a_time], separator) for start in starts]
